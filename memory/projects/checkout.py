"""Telling one checkout from another, by a few file reads."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memory.checkouts import follow, main_folder, top_of

if TYPE_CHECKING:
    from collections.abc import Iterator

MARK_FILE = "coherent-memory-id"
"""In Git's own folder, so it moves with the repository, and no commit or clone can carry it."""
MARK_CHARACTERS = 32
MAX_LABEL_CHARACTERS = 60
DIGEST_CHARACTERS = 12
MAX_CONFIG_BYTES = 1 << 20


class Checkout(NamedTuple):
    """A repository with all its worktrees, or a plain folder, which has no `git`."""

    root: Path
    git: Path | None

    def names(self) -> Iterator[str]:
        """Names for a project that begins here. Stores hold memories under the first: never change it."""
        name = self.root.name.removesuffix(".git")[:MAX_LABEL_CHARACTERS]
        label = "".join(letter if letter.isalnum() or letter in "._-" else "-" for letter in name)
        first = f"project:{label}-{hashlib.sha256(bytes(self.root)).hexdigest()[:DIGEST_CHARACTERS]}"
        yield first
        yield from (f"{first}-{number}" for number in count(2))

    def mark(self) -> str:
        """A random id, which a stranger's folder can't know. Empty if it has none."""
        if self.git is None or not _is_plain_file(path := self.git / MARK_FILE):
            return ""
        with suppress(OSError), path.open("rb") as file:
            return file.read(MARK_CHARACTERS).decode("ascii", errors="replace")
        return ""

    def ensure_mark(self) -> None:
        """A repository that can't be written to stays without, and is known by its path."""
        if self.git is None or self.mark():
            return
        with suppress(OSError):
            (self.git / MARK_FILE).unlink(missing_ok=True)
            with (self.git / MARK_FILE).open("x", encoding="ascii") as file:
                file.write(os.urandom(MARK_CHARACTERS // 2).hex() + "\n")

    def stamp(self) -> str:
        """It changes when there is something new to learn: a remote, or a first commit."""
        if self.git is None:
            return "folder"
        with suppress(OSError):
            return f"{(self.git / 'config').stat().st_mtime_ns} {(self.git / 'logs').exists()}"
        return "repository"


def checkout_at(folder: str | Path) -> Checkout:
    """A `.git` that only points at a repository gets nothing of it, unless that points back."""
    top = top_of(Path(os.path.realpath(folder)))
    marker = top / ".git"
    if main := main_folder(marker):
        return Checkout(main, main / ".git" if (main / ".git").is_dir() else main)
    with suppress(OSError):
        if marker.is_dir():
            return Checkout(top, None if marker.is_symlink() else marker)
    module = follow(marker, "gitdir:")
    return Checkout(top, module if module and top in _work_trees(module) else None)


def _work_trees(module: Path) -> set[Path]:
    """A submodule's repository names its folder in `core.worktree`."""
    if _is_plain_file(config := module / "config"):
        with suppress(OSError, ValueError), config.open("rb") as file:
            pairs = (os.fsdecode(line).partition("=") for line in file.readlines(MAX_CONFIG_BYTES))
            named = (value.strip() for key, _, value in pairs if key.strip() == "worktree")
            return {Path(os.path.realpath(module / each)) for each in named}
    return set()


def _is_plain_file(path: Path) -> bool:
    with suppress(OSError):
        return path.is_file() and not path.is_symlink()
    return False
