"""Where a folder stands in a Git repository. It reads Git's files, never runs Git, and is light to import."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

MAX_POINTER_BYTES = 8192


def top_of(folder: Path) -> Path:
    """The top of the checkout that holds a folder. Outside a repository, the folder itself."""
    for candidate in (folder, *folder.parents):
        with suppress(OSError):  # a folder that can't be searched holds no repository of ours
            if (candidate / ".git").is_dir() or (candidate / ".git").is_file():
                return candidate
    return folder


def main_folder(marker: Path) -> Path | None:
    """The repository of a worktree, if it names the worktree in return. A submodule has none."""
    own = follow(marker, "gitdir:")
    common = own and follow(own / "commondir")
    if own is None or common is None or own.parent.parent != common or follow(own / "gitdir") != marker:
        return None
    return common.parent if common.name == ".git" else common


def follow(pointer: Path, prefix: str = "") -> Path | None:
    """The path that one of Git's pointer files holds."""
    try:
        if not pointer.is_file():
            return None
        with pointer.open("rb") as file:
            target = os.fsdecode(file.read(MAX_POINTER_BYTES)).removeprefix(prefix).strip()
        return Path(os.path.realpath(pointer.parent / target)) if target else None
    except (OSError, ValueError):
        return None
