"""One checked-out copy of a repository's files, and what a trust is tied to."""

from __future__ import annotations

import hashlib
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from memory.checkouts import top_of
from memory.projects.checkout import checkout_at


@dataclass(frozen=True)
class Worktree:
    top: Path
    """As it was spelt, which is how an agent's calls spell it."""

    @classmethod
    def holding(cls, folder: str | Path) -> Worktree:
        real = top_of(Path(os.path.realpath(folder)))
        spelt = top_of(Path(os.path.abspath(folder)))  # noqa: PTH100
        return cls(spelt if os.path.realpath(spelt) == str(real) else real)

    @cached_property
    def real(self) -> Path:
        return Path(os.path.realpath(self.top))

    @property
    def key(self) -> str:
        return _digest(bytes(self.real))

    @property
    def is_linked(self) -> bool:
        """It was made by `git worktree add`."""
        return checkout_at(self.real).root != self.real

    def repository(self, *, mark: bool = False) -> str:
        """The same for a repository's worktrees and after a move, and never for a clone.

        It comes from the random id in Git's folder, which `mark` makes. With none, the path decides.
        """
        checkout = checkout_at(self.real)
        if mark:
            checkout.ensure_mark()
        found = checkout.mark()
        return _digest(f"mark {found}".encode() if found else bytes(checkout.root))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
