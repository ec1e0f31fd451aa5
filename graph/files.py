"""Writing a file so that a crash leaves all of it or none."""

from __future__ import annotations

import os
from pathlib import Path


def is_writable(path: Path) -> bool:
    return os.access(path, os.W_OK, effective_ids=os.access in os.supports_effective_ids)


def put_in_place(draft: Path, path: Path) -> None:
    """Give a finished file its name. Both are on the disk when this returns."""
    _sync(draft, os.O_RDWR)
    draft.replace(path)
    if hasattr(os, "O_DIRECTORY"):  # Windows can't sync a folder
        _sync(path.parent, os.O_DIRECTORY)


def _sync(path: Path, flags: int) -> None:
    handle = os.open(path, flags)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
