"""One namespace as this process holds it: a graph and its indexes, following the journal."""

from __future__ import annotations

import logging
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from graph.analysis import Analysis
from graph.changes import REINDEX, Change, Delete, Put, SetState, decode, load_analysis
from graph.errors import StoreError
from graph.journal.entries import Diverged, Head
from graph.journal.log import Journal
from graph.journal_records import JournalRecords
from graph.records import Memory
from graph.replica_files import ReplicaFiles, Saved, is_bloated
from graph.search.index import Index
from graph.store.copies import Copy
from graph.store.database import GraphDatabase
from graph.store.engine import Engine

log = logging.getLogger("memory")

Result = TypeVar("Result")

LAST_ARRIVAL_STATE = "last_arrival"

# About 400 short memories. An empty graph file is already several megabytes, and this much replays at once.
FILE_FROM_BYTES = 1 << 20
FLUSH_CHANGES = 256
FLUSH_SHARE = 50
"""A write to the engine costs in proportion to the graph, so the backlog may reach one part in this many."""
REPLAY_BYTES = 16 << 20


class Replica:
    """Not thread-safe: `Storage` lends it to one thread at a time. With no `folder`, it touches no file.

    A purge takes the graph and leaves the index. Records then come from the journal, until a Cypher
    query has the graph built again.
    """

    def __init__(
        self, journal: Journal, namespace: str, folder: Path | None, engine: str, *, may_use_disk: bool
    ) -> None:
        self._journal, self._namespace, self._engine = journal, namespace, engine
        self._files = ReplicaFiles(folder, engine, may_use_disk=may_use_disk)
        self._database: GraphDatabase | None = None
        self._records = JournalRecords(journal, namespace)
        self._reads_journal = True
        self.head = journal.head(namespace)
        self.memo: dict[Hashable, Any] = {}
        self.summarised: dict[str, frozenset[str]] = {}
        self.index = Index()
        self.states: dict[str, Any] = {}
        self.forgotten: set[str] = set()
        """It includes every deleted memory whose text is still in the journal."""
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
        if head.epoch == self.head.epoch and not self._is_intact():
            raise Diverged(self._namespace)
        while head != self.head:
            self._advance(head)
            # A purge meanwhile may have blanked some of those entries, or swept the folder too early.
            if (latest := self._journal.head(self._namespace)).epoch != head.epoch:
                head = latest
        if self._reads_journal:
            self._records.flush()
            if self._database is not None:  # no purge cut across its building
                self._records, self._reads_journal = JournalRecords(self._journal, self._namespace), False

    def follow_purge(self, head: Head) -> None:
        """Drop all that holds the purged text. The changes up to `head` have been applied."""
        self._drop_graph()
        self.head = head
        self.memo.clear()
        self.index.wipe()
        self._files.follow_purge(head.epoch)

    def is_overtaken(self) -> bool:
        """Whether another process's purge may have blanked records that this reads."""
        return self._reads_journal and self._journal.head(self._namespace).epoch != self.head.epoch

    def apply(self, change: Change) -> None:
        if self._database is not None:
            self._database.apply(change)
        if self._reads_journal:
            self._records.apply(change)
        match change:
            case Put(memory, analysis):
                self.index.put(memory, analysis)
                self.forgotten.discard(memory.id)
                self.last_arrival = max(self.last_arrival, memory.order)
            case Delete(memory_id):
                self.index.remove(memory_id)
                self.forgotten.add(memory_id)
            case SetState(key, None):
                self.states.pop(key, None)
            case SetState(key, value):
                self.states[key] = value
                if key == LAST_ARRIVAL_STATE:
                    self.last_arrival = max(self.last_arrival, value)

    def memories(self, ids: Iterable[str]) -> list[Memory]:
        if self._reads_journal or self._database is None:
            return self._records.memories(ids, self.head.seq)
        return self._database.memories(ids)

    def analysis(self, memory_id: str) -> Analysis:
        if self._reads_journal or self._database is None:
            return self._records.analysis(memory_id, self.head.seq)
        return load_analysis(self._database.extraction(memory_id), self.index.vectors(memory_id).tobytes())

    @property
    def has_graph(self) -> bool:
        return self._database is not None

    def graph(self) -> Engine:
        """The engine, with every change and edge written."""
        if self._database is not None:
            return self._database.settled()
        database = self._open_graph(self._build_graph)
        for change in self._records.unflushed():
            database.apply(change)
        # A purge meanwhile has blanked some memories that stay, and put them again. `catch_up` drops this.
        built = self.head
        while (head := self._journal.head(self._namespace)).epoch != built.epoch:
            self._replay(built, head, database.apply, lambda: None)
            built = head
        return database.settled()

    def tidy(self) -> None:
        """Write a full backlog, and move a namespace that has outgrown memory into files."""
        database = self._database
        if self._files.copy is None and self._files.are_possible and self.head.size >= FILE_FROM_BYTES:
            self._open_graph(self._move_into)
        elif database and database.unwritten >= max(FLUSH_CHANGES, len(self.index) // FLUSH_SHARE):
            database.flush()

    def close(self) -> None:
        """Seal the files, so that the next owner replays only what comes after them."""
        copy, sealed = self._files.copy, False
        try:
            if copy is not None and self._is_intact() and self._is_worth_keeping(copy):
                self._seal(copy)
                sealed = self._is_worth_keeping(copy)  # a purge may have swept the folder meanwhile
        except (StoreError, OSError) as error:
            log.warning("The graph file was not saved, and will be rebuilt from the journal: %s", error)
        finally:
            self._drop_graph()
            self._files.release(keep=sealed)

    def discard(self) -> None:
        self._drop_graph()
        self._files.release(keep=False)

    def _is_intact(self) -> bool:
        return self._database is None or self._database.is_intact()

    def _is_worth_keeping(self, copy: Copy) -> bool:
        return (
            not is_bloated(copy, self.head) and self._journal.head(self._namespace).epoch == self.head.epoch
        )

    def _seal(self, copy: Copy) -> None:
        """Files that are as they came are not saved again, while a short replay is cheaper."""
        database = self._database
        has_written = database is not None and database.has_written
        if has_written or not self._files.reseal(copy, after=self.head.seq - FLUSH_CHANGES):
            if database is not None:
                database.save()
            self._drop_graph()
            self._files.save(copy, Saved(self.head, self.index, self.states, self.forgotten))

    def _open_graph(self, fill: Callable[[Copy | None], Result]) -> Result:
        return self._files.open(self.head.epoch, fill, wanted=self.head.size >= FILE_FROM_BYTES)

    def _load(self, copy: Copy | None) -> None:
        """Sealed files set the head back to theirs, for `catch_up` to advance."""
        if copy is None or (saved := self._files.load(copy)) is None:
            self.index, self.states, self.forgotten, self._reads_journal = Index(), {}, set(), False
            self._build_graph(copy, self.apply)
            return
        if copy.graph_path.exists():
            database = GraphDatabase(self._engine, copy.graph_path)
            database.start()
            self._database, self._reads_journal = database, False
        self.head, self.index, self.states, self.forgotten = saved
        self.last_arrival = max(self.index.last_order(), self.states.get(LAST_ARRIVAL_STATE, 0))

    def _move_into(self, copy: Copy | None) -> None:
        if (outgrown := self._database) is not None:
            self._build_graph(copy)
            outgrown.close()
        elif copy is not None:
            self._files.clear(copy)

    def _build_graph(self, copy: Copy | None, apply: Callable[[Change], None] | None = None) -> GraphDatabase:
        if copy is not None:
            self._files.clear(copy)
        path, before = None if copy is None else copy.graph_path, self._database
        database = self._database = GraphDatabase(self._engine, path, expected_bytes=self.head.size)
        try:
            self._replay(Head(), self.head, apply or database.apply, database.flush)
            if copy is not None:
                database.flush()  # now, while a failure can still fall back to memory
        except BaseException:
            self._database = before
            database.close()
            raise
        return database

    def _drop_graph(self) -> None:
        database, self._database = self._database, None
        self._records, self._reads_journal = JournalRecords(self._journal, self._namespace), True
        if database is not None:
            database.close()

    def _advance(self, head: Head) -> None:
        if is_purged := head.epoch != self.head.epoch:
            self._drop_graph()
        self._replay(self.head, head, self.apply, (self._database or self._records).flush)
        if is_purged:
            self.follow_purge(head)
        self.head = head

    def _replay(
        self, start: Head, end: Head, apply: Callable[[Change], None], flush: Callable[[], None]
    ) -> None:
        unwritten = 0
        for entry in self._journal.between(self._namespace, start, end):
            if start.seq and entry.action == REINDEX:  # its vectors may not fit the index
                raise Diverged(self._namespace)
            # A purge blanks a deletion with the rest, and this may hold the memory from before.
            if change := Delete(entry.subject) if entry.kind == "delete" else decode(entry):
                apply(change)
            unwritten += len(entry.payload or b"")
            if unwritten >= REPLAY_BYTES:
                flush()
                unwritten = 0
