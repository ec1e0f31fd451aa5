"""One namespace as this process holds it: a graph and its indexes, following the journal."""

from __future__ import annotations

import logging
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any

from graph.analysis import Analysis
from graph.changes import Change, Delete, Put, SetState, decode, load_analysis
from graph.errors import StoreError
from graph.journal.entries import Diverged, Head
from graph.journal.log import Journal
from graph.search.index import Index
from graph.store.copies import Copy, Seal, sweep
from graph.store.database import GraphDatabase
from graph.store.engine import GraphFailure

log = logging.getLogger("memory")

LAST_ARRIVAL_STATE = "last_arrival"

# About 400 short memories. An empty graph file is already several megabytes, and this much replays at once.
FILE_FROM_BYTES = 1 << 20
FLUSH_CHANGES = 256
FLUSH_SHARE = 50
"""A write to the engine costs in proportion to the graph, so the backlog may reach one part in this many."""
REPLAY_BYTES = 16 << 20
# Graph files never shrink, so one that has outgrown its contents is dropped and rebuilt.
BLOAT_FACTOR = 5
BLOAT_ALLOWANCE_BYTES = 128 << 20


class Replica:
    """Not thread-safe: `Storage` lends it to one thread at a time. With no `folder`, it touches no file."""

    def __init__(
        self, journal: Journal, namespace: str, folder: Path | None, engine: str, *, may_use_disk: bool
    ) -> None:
        self._journal, self._namespace, self._folder, self._engine = journal, namespace, folder, engine
        self._copy: Copy | None = None
        self._seal: Seal | None = None
        self._may_use_disk = may_use_disk
        self.head = journal.head(namespace)
        self.memo: dict[Hashable, Any] = {}
        self.summarised: dict[str, frozenset[str]] = {}
        self.index = Index()
        self.states: dict[str, Any] = {}
        self.last_arrival = 0
        self._open_graph(self._load)
        try:
            for memory_id, usage in journal.activity.usage(namespace).items():
                self.index.set_usage(memory_id, usage)
        except BaseException:
            self.discard()
            raise

    def catch_up(self) -> None:
        """Apply what other writers appended. Raises `Diverged` when only a rebuild will do."""
        head = self._journal.head(self._namespace)
        if head.epoch != self.head.epoch or not self.database.is_intact():
            raise Diverged(self._namespace)
        if head != self.head:
            self._replay(self.head, head, self.apply)
            self.head = head

    def apply(self, change: Change) -> None:
        self.database.apply(change)
        match change:
            case Put(memory, analysis):
                self.index.put(memory, analysis)
                self.last_arrival = max(self.last_arrival, memory.order)
            case Delete(memory_id) if memory_id in self.index:
                self.index.remove(memory_id)
            case SetState(key, None):
                self.states.pop(key, None)
            case SetState(key, value):
                self.states[key] = value
                if key == LAST_ARRIVAL_STATE:
                    self.last_arrival = max(self.last_arrival, value)

    def analysis(self, memory_id: str) -> Analysis:
        return load_analysis(self.database.extraction(memory_id), self.index.vectors(memory_id).tobytes())

    def tidy(self) -> None:
        """Write a full backlog, and move a graph that has outgrown memory into a file."""
        if self._copy is None and self._wants_file():
            outgrown = self.database
            self._open_graph(lambda copy: self._build_graph(copy, self._apply_to_graph))
            outgrown.close()
        elif self.database.unwritten >= max(FLUSH_CHANGES, len(self.index) // FLUSH_SHARE):
            self.database.flush()

    def close(self) -> None:
        """Seal the files, so that the next owner replays only what comes after them."""
        copy, sealed = self._copy, False
        try:
            if copy is not None and self.database.is_intact() and self._is_worth_keeping(copy):
                copy.seal(self._unchanged_seal() or self._save(copy))
                sealed = self._is_worth_keeping(copy)  # a purge may have swept the folder meanwhile
        except (StoreError, OSError) as error:
            log.warning("The graph file was not saved, and will be rebuilt from the journal: %s", error)
        finally:
            self.database.close()
            self._release_copy(keep=sealed)

    def discard(self) -> None:
        self.database.close()
        self._release_copy(keep=False)

    def _wants_file(self) -> bool:
        return self._may_use_disk and self._folder is not None and self.head.size >= FILE_FROM_BYTES

    def _is_worth_keeping(self, copy: Copy) -> bool:
        is_bloated = copy.size() > BLOAT_FACTOR * self.head.size + BLOAT_ALLOWANCE_BYTES
        return not is_bloated and self._journal.head(self._namespace).epoch == self.head.epoch

    def _unchanged_seal(self) -> Seal | None:
        """The seal that the files came with, while a short replay is cheaper than saving them again."""
        if self._seal is None or self.database.has_written:
            return None
        return self._seal if self.head.seq - self._seal.head.seq < FLUSH_CHANGES else None

    def _save(self, copy: Copy) -> Seal:
        self.database.save()
        self.database.close()
        self.index.save(copy.folder)
        return copy.measure(self.head)

    def _open_graph(self, fill: Callable[[Copy | None], None]) -> None:
        """Have `fill` set up the graph: in a copy on disk where one is wanted and works, else in memory."""
        if self._folder:
            sweep(self._folder, self.head.epoch)
        if self._folder and self._wants_file():
            try:
                self._copy = Copy(self._folder, self.head.epoch, self._engine)
                return fill(self._copy)
            except BaseException as error:
                self._release_copy(keep=False)
                if not isinstance(error, GraphFailure | OSError):
                    raise
                log.warning("Can't keep the graph in a file, so it is held in memory: %s", error)
                self._may_use_disk = False
        return fill(None)

    def _load(self, copy: Copy | None) -> None:
        if copy is None or not self._reuse(copy):
            self.index, self.states = Index(), {}
            self._build_graph(copy, self.apply)

    def _reuse(self, copy: Copy) -> bool:
        """Take up sealed files. That sets the head back to theirs, for `catch_up` to advance."""
        if (seal := copy.unseal()) is None:
            return False
        try:
            self.index = Index.load(copy.folder)
        except StoreError as error:
            log.info("Building the graph again: %s", error)
            return False
        self.database = GraphDatabase(self._engine, copy.graph_path)
        try:
            self.states = self.database.states()
        except BaseException:
            self.database.close()
            raise
        self.last_arrival = max(self.index.last_order(), self.states.get(LAST_ARRIVAL_STATE, 0))
        self.head, self._seal = seal.head, seal
        return True

    def _build_graph(self, copy: Copy | None, apply: Callable[[Change], None]) -> None:
        if copy is not None:
            copy.clear()
        path = None if copy is None else copy.graph_path
        self.database = GraphDatabase(self._engine, path, expected_bytes=self.head.size)
        try:
            self._replay(Head(), self.head, apply)
            if copy is not None:
                self.database.flush()  # now, while a failure can still fall back to memory
        except BaseException:
            self.database.close()
            raise

    def _apply_to_graph(self, change: Change) -> None:
        self.database.apply(change)

    def _replay(self, start: Head, end: Head, apply: Callable[[Change], None]) -> None:
        unwritten = 0
        for entry in self._journal.between(self._namespace, start, end):
            if change := decode(entry):
                apply(change)
            unwritten += len(entry.payload or b"")
            if unwritten >= REPLAY_BYTES:
                self.database.flush()
                unwritten = 0

    def _release_copy(self, *, keep: bool) -> None:
        copy, self._copy = self._copy, None
        if copy is not None:
            copy.release(keep=keep)
