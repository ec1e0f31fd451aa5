"""An open store: its journal, and a bounded pool of the namespaces in use."""

from __future__ import annotations

import atexit
import logging
import os
import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from graph.errors import IncompatibleStore, StoreError
from graph.janitor import Janitor
from graph.journal.database import Database
from graph.journal.entries import Diverged
from graph.journal.log import Journal
from graph.journal.sqlite import FILE_NAME, SqliteDatabase
from graph.replica import Replica
from graph.store.copies import namespace_folder, sweep
from graph.store.engine import GraphFailure
from graph.usage import UsageBuffer

log = logging.getLogger("memory")

GRAPHS_FOLDER = "graphs"
RUN_FOLDER = "run"
"""Where servers and hooks keep keys, addresses and spools. It may exist before the journal does."""
REBUILD_TRIES = 5
FILE_FAILURES = 2
"""After so many failures of the engine, as on a nearly full disk, an open namespace stays in memory."""


@dataclass
class _ReplicaSlot:
    lock: threading.RLock = field(default_factory=threading.RLock)
    replica: Replica | None = None
    borrowers: int = 0
    depth: int = 0
    failures: int = 0

    def drop(self) -> None:
        replica, self.replica = self.replica, None
        if replica is not None:
            replica.discard()


class Storage:
    """Safe to share between threads. Calls on one namespace take turns; namespaces run side by side."""

    def __init__(
        self, path: Path, *, postgres_url: str | None = None, engine: str = "kuzu", max_open: int = 16
    ) -> None:
        self.path, self.engine = path, engine
        self.journal = Journal(_open_database(path, postgres_url))
        self.usage = UsageBuffer(self.journal.activity)
        self.sweepers: list[Callable[[str], None]] = []
        """Each is called with a namespace after a purge, to clear a copy of its text held elsewhere."""
        self._max_open = max_open
        self._slots: OrderedDict[str, _ReplicaSlot] = OrderedDict()
        self._lock = threading.Lock()
        self._judging: weakref.WeakValueDictionary[str, threading.RLock] = weakref.WeakValueDictionary()
        self._closed = False
        self._process = os.getpid()
        self._janitor = Janitor(self.journal, self.sweep_machine) if postgres_url else None
        _open_storages.add(self)

    @contextmanager
    def replica(self, namespace: str) -> Iterator[Replica]:
        """The namespace, caught up with the journal, for this thread alone."""
        with self._borrowed(namespace) as slot:
            if slot.depth and slot.replica:  # a nested call sees the outer one's state, drafts included
                yield slot.replica
                return
            replica = self._current(slot, namespace)
            slot.depth += 1
            try:
                yield replica
            except (GraphFailure, Diverged) as error:
                slot.failures += isinstance(error, GraphFailure)
                slot.drop()
                raise
            finally:
                slot.depth -= 1
            self._tidy(slot)

    def judging(self, namespace: str) -> threading.RLock:
        """The lock behind `Namespace.turn_to_judge`."""
        with self._lock:
            return self._judging.setdefault(namespace, threading.RLock())

    def discard(self, namespace: str) -> None:
        """Drop this process's graph of the namespace. The next call rebuilds it."""
        with self._borrowed(namespace) as slot:
            slot.drop()

    def sweep(self, namespace: str) -> None:
        """After a purge, remove every copy of the old text that this machine holds."""
        self.discard(namespace)
        try:
            self.sweep_machine(namespace, self.journal.head(namespace).epoch)
        finally:
            self.journal.database.scrub()

    def sweep_machine(self, namespace: str, epoch: int) -> None:
        """Remove the graphs, cached text and spools from before this epoch."""
        if slot := self._slots.get(namespace):
            with slot.lock:
                if slot.replica and slot.replica.head.epoch < epoch:
                    slot.drop()
        try:
            sweep(self._folder(namespace), epoch)
        except OSError as error:
            raise StoreError(f"The purge is recorded, but an old graph file is left: {error}") from error
        for sweeper in self.sweepers:
            sweeper(namespace)

    def close(self) -> None:
        with self._lock:
            if self._closed or self._process != os.getpid():
                return
            self._closed = True
            slots, self._slots = list(self._slots.values()), OrderedDict()
        try:
            if self._janitor:
                self._janitor.stop()
            self.usage.flush()
            for slot in slots:
                _close(slot)
        finally:
            self.journal.database.close()

    def _folder(self, namespace: str) -> Path:
        return namespace_folder(self.path / GRAPHS_FOLDER / self.journal.store_id, namespace)

    @contextmanager
    def _borrowed(self, namespace: str) -> Iterator[_ReplicaSlot]:
        with self._lock:
            self._require_open()
            slot = self._slots.get(namespace) or self._slots.setdefault(namespace, _ReplicaSlot())
            self._slots.move_to_end(namespace)
            slot.borrowers += 1
            evicted = self._evict()
        try:
            for idle in evicted:
                _close(idle)
            with slot.lock:
                self._require_open()
                yield slot
        finally:
            with self._lock:
                slot.borrowers -= 1

    def _require_open(self) -> None:
        if self._closed:
            raise StoreError("This store is closed.")
        if self._process != os.getpid():
            raise StoreError("A store can't be used across a fork. Open it again in the new process.")

    def _evict(self) -> list[_ReplicaSlot]:
        excess = len(self._slots) - self._max_open
        if excess <= 0:
            return []
        idle = [name for name, slot in self._slots.items() if not slot.borrowers]
        return [self._slots.pop(name) for name in idle[:excess]]

    def _current(self, slot: _ReplicaSlot, namespace: str) -> Replica:
        # A purge in another process can cut across a rebuild, which then starts again.
        for _ in range(REBUILD_TRIES):
            try:
                if slot.replica is None:
                    folder, on_disk = self._folder(namespace), slot.failures < FILE_FAILURES
                    slot.replica = Replica(self.journal, namespace, folder, self.engine, may_use_disk=on_disk)
                slot.replica.catch_up()
                return slot.replica
            except Diverged:
                slot.drop()
            except BaseException as error:
                slot.failures += isinstance(error, GraphFailure)
                slot.drop()  # it may have applied half of an append
                raise
        raise StoreError(f"The journal of namespace {namespace!r} kept changing while it was replayed.")

    def _tidy(self, slot: _ReplicaSlot) -> None:
        """The caller's work is done and durable, so a failure here must not look like its failure."""
        try:
            if slot.replica is not None:
                slot.replica.tidy()
        except (StoreError, OSError) as error:
            log.warning("The graph will be rebuilt from the journal: %s", error)
            slot.failures += 1
            slot.drop()
        except BaseException:
            slot.drop()
            raise


_open_storages: weakref.WeakSet[Storage] = weakref.WeakSet()


@atexit.register
def _close_all() -> None:
    """A program that never calls `close` still saves its usage counts and graph files."""
    for storage in list(_open_storages):
        storage.close()


def _close(slot: _ReplicaSlot) -> None:
    with slot.lock:
        replica, slot.replica = slot.replica, None
        if replica is not None:
            replica.close()


def _open_database(path: Path, postgres_url: str | None) -> Database:
    try:
        if path.exists() and not path.is_dir():
            raise IncompatibleStore(f"{path} is a file. A store is a folder.")
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        names = {child.name for child in path.iterdir() if not child.name.startswith(".")}
    except OSError as error:
        raise StoreError(f"Can't open a store at {path}: {error}.") from error
    expected = {RUN_FOLDER, "lost+found"} | ({GRAPHS_FOLDER} if postgres_url else set())
    if FILE_NAME not in names and names - expected:
        raise IncompatibleStore(f"{path} is not a memory store, and not empty. Choose a new or empty folder.")
    if postgres_url:
        from graph.journal.postgres import PostgresDatabase

        return PostgresDatabase(postgres_url)
    return SqliteDatabase(path / FILE_NAME)
