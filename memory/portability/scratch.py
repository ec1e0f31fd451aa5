"""Folders for unfinished files. One that a killed process left is removed when the next is made."""

from __future__ import annotations

import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

LOCK_NAME = ".in-use"
UNLOCKED_SECONDS = 60.0
"""A folder with no lock in it may have just been made, or be in use by a release that took none."""


@contextmanager
def scratch_folder(parent: Path, prefix: str = ".partial-") -> Iterator[Path]:
    for left in parent.glob(f"{prefix}*/"):
        if re.fullmatch(r"\w{8}", left.name.removeprefix(prefix)) and not left.is_symlink():
            with suppress(OSError):  # it is in use, or another user's, or has just gone
                _remove_if_abandoned(left)
    with tempfile.TemporaryDirectory(prefix=prefix, dir=parent) as name, FileLock(Path(name, LOCK_NAME)):
        yield Path(name)


def _remove_if_abandoned(folder: Path) -> None:
    files = list(folder.iterdir())
    if folder / LOCK_NAME in files and len(files) > 1:
        with FileLock(folder / LOCK_NAME, blocking=False):
            pass
    elif time.time() - max(path.stat().st_mtime for path in (folder, *files)) < UNLOCKED_SECONDS:
        return
    shutil.rmtree(folder)
