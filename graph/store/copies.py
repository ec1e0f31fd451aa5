"""Graph files on disk. Each copy has one owner, and is trusted only if it was sealed and is unchanged.

A damaged file can crash the engine as it opens, so the seal is removed while a copy is in use, and holds a
checksum of each file.
"""

from __future__ import annotations

import itertools
import json
import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import xxhash
from filelock import FileLock, Timeout

from graph.journal import names
from graph.journal.entries import Head
from graph.store.schema import VERSION

SEAL = "seal.json"
SLOW_TO_FREE_BYTES = 1 << 20


class Seal(NamedTuple):
    head: Head
    """Where in the journal the files stand."""
    checksums: dict[str, str]


def namespace_folder(root: Path, namespace: str) -> Path:
    return root / names.digest(namespace)


def sweep(folder: Path, epoch: int) -> None:
    """Delete a namespace's copies from before a purge. A live owner follows it before reading again."""
    for copy in folder.glob("*-*"):
        made_in = copy.name.partition("-")[0]
        if made_in.isdigit() and int(made_in) < epoch:
            with _freed_afterwards(copy):
                _remove(copy)


class Copy:
    """The first copy of a namespace's graph that no other owner holds."""

    def __init__(self, folder: Path, epoch: int, engine: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        # Not the engine's own lock, which any `open(path).close()` in this process would drop.
        for slot in itertools.count():
            self._lock = FileLock(folder / f"{slot}.lock", thread_local=False)
            with suppress(Timeout):
                self._lock.acquire(blocking=False)
                break
        self._slot = slot
        self.folder = folder / f"{epoch}-{slot}"
        self._layout = f"{engine} {VERSION}"

    @property
    def graph_path(self) -> Path:
        return self.folder / "graph"

    def renew(self, epoch: int) -> None:
        """Leave the files of an earlier epoch for an empty folder, and keep the slot."""
        _remove(self.folder)
        self.folder = self.folder.with_name(f"{epoch}-{self._slot}")
        self.clear()

    def unseal(self) -> Seal | None:
        """Take the seal off the files. None if they can't be trusted."""
        try:
            seal = json.loads((self.folder / SEAL).read_bytes())
            (self.folder / SEAL).unlink()
            if seal["layout"] == self._layout and seal["files"] == self._checksums():
                return Seal(Head(*seal["head"]), seal["files"])
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None
        return None

    def measure(self, head: Head) -> Seal:
        """The seal of the files as they are now."""
        return Seal(head, self._checksums())

    def seal(self, seal: Seal) -> None:
        fields = {"layout": self._layout, "head": seal.head, "files": seal.checksums}
        (self.folder / SEAL).write_text(json.dumps(fields))

    def clear(self) -> None:
        _remove(self.folder)
        self.folder.mkdir(parents=True)

    def size(self) -> int:
        return sum(path.stat().st_size for path in self._files())

    def release(self, *, keep: bool) -> None:
        try:
            if not keep:
                _remove(self.folder)
        finally:
            self._lock.release()

    def _files(self) -> list[Path]:
        return [path for path in self.folder.rglob("*") if path.is_file()]

    def _checksums(self) -> dict[str, str]:
        checksums = {}
        for path in self._files():
            digest = xxhash.xxh3_128()
            with path.open("rb") as file:
                while block := file.read(1 << 20):
                    digest.update(block)
            checksums[path.relative_to(self.folder).as_posix()] = digest.hexdigest()
        return checksums


@contextmanager
def _freed_afterwards(folder: Path) -> Iterator[None]:
    """Deleting an open file only takes its name. A thread then waits while the system frees its space."""
    held = ExitStack()
    with suppress(OSError):  # a file that can't be held is freed as it is deleted
        for path in folder.iterdir() if os.name == "posix" else ():
            if path.stat().st_size > SLOW_TO_FREE_BYTES:
                held.enter_context(path.open("rb"))
    try:
        yield
    finally:
        try:
            threading.Thread(target=held.close, name="memory-freeing", daemon=True).start()
        except RuntimeError:  # the process is ending
            held.close()


def _remove(folder: Path) -> None:
    # Another process may be sweeping the same folder; only what is left at the end is a failure.
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(FileNotFoundError):
        shutil.rmtree(folder)
