"""Removing a file that we made, with the folders that were there only for it."""

from __future__ import annotations

import glob
import os
from pathlib import Path


def remove(path: Path) -> None:
    path.unlink()
    if path.suffix == ".py":
        compiled = path.with_name("__pycache__")
        for each in compiled.glob(f"{glob.escape(path.stem)}.*.pyc"):
            each.unlink()
        _prune(compiled)
    _prune(path.parent)


def _prune(folder: Path) -> None:
    """The home folder stays, and so does one that a variable names: Codex won't start without CODEX_HOME."""
    kept = {Path.home(), *(Path(os.path.expanduser(value)) for value in os.environ.values())}  # noqa: PTH111
    while folder not in kept and folder.is_dir() and not folder.is_symlink() and not any(folder.iterdir()):
        folder.rmdir()
        folder = folder.parent
