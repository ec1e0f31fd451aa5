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

    def marked(self) -> Worktree:
        """With a random id in Git's folder, if it has such a folder."""
        checkout_at(self.real).ensure_mark()
        return Worktree(self.top)

    @cached_property
    def ids(self) -> list[str]:
        """What its repository is known by. The first is what a new trust is tied to.

        That comes from the random id, so it is the same for worktrees and after a move, and never for a
        clone. The last comes from the path, which is all that a folder has before `git init`.
        """
        checkout = checkout_at(self.real)
        names = [f"mark {mark}".encode()] if (mark := checkout.mark()) else []
        return [_digest(each) for each in (*names, bytes(checkout.root))]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
