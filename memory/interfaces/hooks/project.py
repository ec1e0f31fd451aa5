"""Which namespace a folder's memories belong to. It reads Git's files, and never runs Git."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from pathlib import Path

MAX_LABEL_CHARACTERS = 60
DIGEST_CHARACTERS = 12
_MAX_POINTER_BYTES = 8192


def namespace_for(folder: str) -> str:
    """The namespace of the repository that holds a folder, such as `project:api-3fa9c2d41b07`.

    Subfolders and worktrees share it. Outside a repository, the folder itself is the project.
    It follows from where the repository is, not from its remote, which any clone could claim.
    """
    root = _root_of(Path(os.path.realpath(folder)))
    name = root.name.removesuffix(".git")[:MAX_LABEL_CHARACTERS]
    label = "".join(letter if letter.isalnum() or letter in "._-" else "-" for letter in name)
    return f"project:{label}-{hashlib.sha256(bytes(root)).hexdigest()[:DIGEST_CHARACTERS]}"


def checkout_of(folder: object) -> dict[str, str]:
    """The `project` and `branch` of the checkout that holds a folder, as far as they are known."""
    if not isinstance(folder, str) or not folder:
        return {}
    for candidate in (Path(folder), *Path(folder).parents):
        with (
            suppress(OSError, ValueError),
            ((_follow(candidate / ".git", "gitdir:") or candidate / ".git") / "HEAD").open("rb") as head,
        ):
            _, _, branch = os.fsdecode(head.read(_MAX_POINTER_BYTES)).strip().partition("refs/heads/")
            return {"project": candidate.as_posix(), "branch": branch}
    return {"project": folder}


def _root_of(folder: Path) -> Path:
    for candidate in (folder, *folder.parents):
        marker = candidate / ".git"
        with suppress(OSError):  # a folder that can't be searched holds no repository of ours
            if marker.is_dir():
                return candidate
            if marker.is_file():
                return _main_folder(marker) or candidate
    return folder


def _main_folder(marker: Path) -> Path | None:
    """The repository of a worktree, if it names the worktree in return. A submodule has none."""
    own = _follow(marker, "gitdir:")
    common = own and _follow(own / "commondir")
    if own is None or common is None or _follow(own / "gitdir") != marker:
        return None
    return common.parent if common.name == ".git" else common


def _follow(pointer: Path, prefix: str = "") -> Path | None:
    """The path that one of Git's pointer files holds."""
    try:
        if not pointer.is_file():
            return None
        with pointer.open("rb") as file:
            target = os.fsdecode(file.read(_MAX_POINTER_BYTES)).removeprefix(prefix).strip()
        return Path(os.path.realpath(pointer.parent / target)) if target else None
    except (OSError, ValueError):
        return None
