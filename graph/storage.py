"""An open store: its journal, and a bounded pool of the namespaces in use."""

from __future__ import annotations

import atexit
import ctypes
import logging
import os
import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from graph.errors import StoreError
from graph.files import is_writable
from graph.folder import GRAPHS_FOLDER, open_journal
from graph.folder import RUN_FOLDER as RUN_FOLDER
from graph.forking import require_process, unforked
from graph.janitor import Janitor
from graph.journal.entries import Diverged
from graph.journal.names import alias
from graph.replica import Replica
from graph.scrubbing import Scrubber
from graph.store.copies import namespace_folder, sweep
from graph.store.engine import GraphFailure, default_engine
from graph.usage import UsageBuffer

log = logging.getLogger("memory")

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
        self, path: Path, *, postgres_url: str | None = None, engine: str | None = None, max_open: int = 16
    ) -> None:
        self.path, self.engine = path, engine or default_engine()
        self.journal = open_journal(path, postgres_url)
        self.usage = UsageBuffer(self.journal)
        self.scrubber = Scrubber(self.journal, self._sweep_to_head)
        self.sweepers: list[Callable[[str], None]] = []
        """Each is called with a namespace after a purge, to clear a copy of its text held elsewhere."""
        self._max_open = max_open
        self._slots: OrderedDict[str, _ReplicaSlot] = OrderedDict()
        self._lock = threading.Lock()
        self._judging: weakref.WeakValueDictionary[str, threading.RLock] = weakref.WeakValueDictionary()
        self._closed = False
        self._process = os.getpid()
        self._keeps_graphs = is_writable(path) and not self.journal.database.read_only
        self._janitor = Janitor(self.journal, self._follow_purge) if postgres_url else None
        self._has_started = False
        _open_storages.add(self)

    def start(self) -> None:
        """Finish the purges that a kill cut short, and follow other machines'. Set `sweepers` first."""
        if self._has_started:
            return
        self._has_started = True
        if not self.journal.database.read_only:
            self.scrubber.finish_or_warn()
        if self._janitor:
            self._janitor.start()

    @contextmanager
    def replica(self, namespace: str, *, may_lag: bool = False) -> Iterator[Replica]:
        """The namespace for this thread alone, caught up with the journal unless it `may_lag`."""
        with unforked(), self._borrowed(namespace) as slot:
            if slot.replica and (slot.depth or may_lag):  # a nested call sees the outer one's drafts too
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
        """After a purge, remove every copy of the old text that this machine holds outside a replica."""
        try:
            self._sweep_to_head(namespace)
        finally:
            self.scrubber.finish(may_wait=True)

    def sweep_machine(self, namespace: str, epoch: int) -> None:
        """Remove the graphs, cached text and spools from before this epoch."""
        if slot := self._slots.get(namespace):
            with slot.lock:
                if slot.replica and slot.replica.head.epoch < epoch:
                    slot.drop()
        self._sweep_files(namespace, epoch)

    def _follow_purge(self, stored_name: str, epoch: int) -> None:
        """An erased namespace's alias finds its files, but only its name finds what this process holds."""
        with self._lock:
            name = next((name for name in self._slots if alias(name) == stored_name), stored_name)
            replica = slot.replica if (slot := self._slots.get(name)) else None
        if replica and replica.head.epoch < epoch:
            with self.replica(name):
                pass  # it follows the purge as it catches up
        self.sweep_machine(name, epoch)

    def _sweep_to_head(self, namespace: str) -> None:
        """It takes no namespace's lock, since the caller may hold another's. A stale graph is never read."""
        self._sweep_files(namespace, self.journal.head(namespace).epoch)

    def _sweep_files(self, namespace: str, epoch: int) -> None:
        try:
            sweep(self._folder(namespace), epoch)
        except OSError as error:
            raise StoreError(f"The purge is recorded, but an old graph file is left: {error}") from error
        for sweeper in self.sweepers:
            sweeper(namespace)

    def close(self) -> None:
        if self._process != os.getpid():
            return
        with self._lock:
            if self._closed:
                return
            self._closed = True
            slots, self._slots = list(self._slots.values()), OrderedDict()
        try:
            if self._janitor:
                self._janitor.stop()
            self.usage.flush()
            for slot in slots:
                _close(slot)
            self.scrubber.close()
        finally:
            self.journal.database.close()

    def _folder(self, namespace: str) -> Path:
        return namespace_folder(self.path / GRAPHS_FOLDER / self.journal.store_id, namespace)

    @contextmanager
    def _borrowed(self, namespace: str) -> Iterator[_ReplicaSlot]:
        require_process(self._process)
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
                    folder = self._folder(namespace) if self._keeps_graphs else None
                    on_disk = slot.failures < FILE_FAILURES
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


def _abandon_all() -> None:
    """A child must never free its parent's graphs, locks and connections: their destructors act on them."""
    for storage in list(_open_storages):
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(storage))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_all)


def _close(slot: _ReplicaSlot) -> None:
    with slot.lock:
        replica, slot.replica = slot.replica, None
        if replica is not None:
            replica.close()
