"""A disposable copy of each checkout's namespace, which spares a hook from opening the journal."""

from __future__ import annotations

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from graph.errors import StoreError
from memory.locations import make_private, run_folder
from memory.projects.checkout import Checkout


class Cached(NamedTuple):
    namespace: str
    stamp: str
    had_git: bool
    """If not, its origin and commits are still to be learnt."""


def read(store: Path, checkout: Checkout) -> Cached | None:
    try:
        return Cached(*json.loads(_file(store, checkout).read_bytes()))
    except (OSError, ValueError, TypeError):  # the journal has the answer
        return None


def write(store: Path, checkout: Checkout, cached: Cached) -> None:
    path = _file(store, checkout)
    draft = path.with_suffix(f".{os.urandom(8).hex()}")
    with suppress(OSError):  # a read-only store is only slower
        make_private(path.parent)
        draft.write_text(json.dumps(cached), encoding="ascii")
        draft.replace(path)


def clear(store: Path) -> None:
    try:
        for path in list(_folder(store).glob("*")):
            path.unlink(missing_ok=True)
    except OSError as error:
        raise StoreError(f"An old copy of a project's name is left: {error}") from error


def _folder(store: Path) -> Path:
    return run_folder(store) / "projects"


def _file(store: Path, checkout: Checkout) -> Path:
    key = ascii((str(checkout.root), checkout.git is None, checkout.mark()))
    return _folder(store) / hashlib.sha256(key.encode()).hexdigest()[:32]
