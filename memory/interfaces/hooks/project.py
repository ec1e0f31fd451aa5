"""Which namespace a folder's memories belong to. For a checkout seen before, it only reads a few files."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from graph.errors import StoreError
from memory.checkouts import MAX_POINTER_BYTES, follow
from memory.locations import holds_store
from memory.projects import cache
from memory.projects.checkout import checkout_at


def namespace_for(folder: str, store: Path | None = None) -> str:
    """The namespace of the repository that holds a folder, such as `project:api-3fa9c2d41b07`.

    Subfolders, worktrees and clones share it, and it follows a move. A remote alone earns nothing, since any
    folder could claim one: see `memory.projects.registry`. Outside a repository, the folder itself is the
    project. With no store to ask, this is the name that the path gives.
    """
    checkout = checkout_at(folder)
    if store is None or (checkout.git is None and not holds_store(store)):
        return next(checkout.names())
    cached = cache.read(store, checkout)
    if cached and cached.stamp == checkout.stamp():
        return cached.namespace

    from memory.projects.registry import open_registry

    try:
        with open_registry(store) as registry:
            return registry.settle(checkout)
    except StoreError:
        if cached is None:
            raise
        return cached.namespace  # so a capture can wait in the spool; the server reports the store's trouble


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
