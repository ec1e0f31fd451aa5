"""Which namespace a folder's memories belong to. It reads Git's files, and never runs Git."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from memory.checkouts import MAX_POINTER_BYTES, follow, main_folder, top_of

MAX_LABEL_CHARACTERS = 60
DIGEST_CHARACTERS = 12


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
            ((follow(candidate / ".git", "gitdir:") or candidate / ".git") / "HEAD").open("rb") as head,
        ):
            _, _, branch = os.fsdecode(head.read(MAX_POINTER_BYTES)).strip().partition("refs/heads/")
            return {"project": candidate.as_posix(), "branch": branch}
    return {"project": folder}


def _root_of(folder: Path) -> Path:
    top = top_of(folder)
    return main_folder(top / ".git") or top
