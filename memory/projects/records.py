"""The checkouts that use a namespace are part of its state, so a backup has them and `erase` takes them."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

from graph.changes import SetState, decode, encode
from graph.journal.log import Journal
from memory.projects.checkout import Checkout, checkout_at

CHECKOUTS_STATE = "checkouts"


class Known(NamedTuple):
    path: str
    """Percent-encoded, since a path need not be Unicode."""
    is_repository: bool
    mark: str
    origin: str
    """A digest of the address, or empty."""
    commits: list[str]
    since: float

    @property
    def root(self) -> Path:
        return Path(os.fsdecode(unquote_to_bytes(self.path)))

    def is_of(self, checkout: Checkout) -> bool:
        mine = self.root, self.is_repository, self.mark
        return mine == (checkout.root, checkout.git is not None, checkout.mark())

    def present(self) -> Checkout | None:
        """The checkout, if it is still where it was seen."""
        checkout = checkout_at(self.root)
        return checkout if self.is_of(checkout) else None


def spelt(root: Path) -> str:
    return quote(bytes(root))


def digest_of(address: str | Path | None) -> str:
    return hashlib.sha256(os.fsencode(address)).hexdigest() if address else ""


def read(journal: Journal) -> dict[str, list[Known]]:
    """A namespace that all its checkouts have left is among them, so that no newcomer inherits it."""
    found = {}
    for namespace in journal.namespaces():
        entry = journal.latest(namespace, CHECKOUTS_STATE)
        if isinstance(state := entry and decode(entry), SetState):
            found[namespace] = [Known(**each) for each in state.value]
    return found


def write(journal: Journal, namespace: str, checkouts: list[Known]) -> None:
    state = SetState(CHECKOUTS_STATE, [each._asdict() for each in checkouts])
    with journal.locked(namespace):
        journal.append(namespace, journal.head(namespace), [encode(state, "state")])
