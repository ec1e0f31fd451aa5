"""One namespace's graph: batched writes, and reads that see every one of them."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from graph.changes import Change, dump_extraction
from graph.records import Memory
from graph.store.backlog import Backlog
from graph.store.engine import Engine, GraphFailure
from graph.store.heap import release_freed
from graph.store.recent import RECORD_OVERHEAD_BYTES, RecentRecords
from graph.store.schema import TABLES, read_record
from graph.store.writer import GraphWriter

READ_AHEAD_AFTER = 32
"""So many lookups show a process that is here to stay. One scan then fetches the newest short records."""
READ_AHEAD_RECORDS = 1500


class GraphDatabase:
    """Not thread-safe: the namespace's lock guards it. With no path it lives in memory."""

    def __init__(self, engine: str, path: Path | None, *, expected_bytes: int = 0) -> None:
        self._has_tables = path is not None and path.exists()
        self._engine = Engine(engine, path, expected_bytes)
        self._writer = GraphWriter(self._engine)
        self._backlog = Backlog()
        self._recent = RecentRecords()
        self._lookups = 0
        self.has_written = False

    @property
    def unwritten(self) -> int:
        return len(self._backlog)

    def apply(self, change: Change) -> None:
        self._backlog.add(change)

    def flush(self) -> None:
        # Not before: a small namespace that is only recalled from never needs the engine started.
        if not self._has_tables:
            for statement in TABLES:
                self._engine.rows(statement)
            self._has_tables = True
        if self._backlog:
            self.has_written = True
            self._writer.write(self._backlog)
            for memory in self._backlog.memories.values():
                self._recent.keep(memory)
            self._backlog = Backlog()
            release_freed()

    def settled(self) -> Engine:
        """The engine with every change and edge written, for Cypher."""
        self.flush()
        self._writer.link()
        return self._engine

    def memories(self, ids: Iterable[str]) -> list[Memory]:
        """These memories, in the order asked. The graph must hold each."""
        return [self._backlog.memories.get(key) or self._recent.get(key) or self._fetch(key) for key in ids]

    def extraction(self, memory_id: str) -> str:
        if analysis := self._backlog.analyses.get(memory_id):
            return dump_extraction(analysis)
        return str(self._row(memory_id, "m.extraction")[0])

    def start(self) -> None:
        """Open the file, so that a failure shows at once."""
        self._engine.connect().close()

    def is_intact(self) -> bool:
        return self._engine.is_intact()

    def save(self) -> None:
        """Put everything into the file."""
        self.settled().rows("CHECKPOINT")

    def close(self) -> None:
        self._engine.close()

    def _fetch(self, memory_id: str) -> Memory:
        self._lookups += 1
        if self._lookups == READ_AHEAD_AFTER:
            self._read_ahead()
        return self._recent.keep(read_record(*self._row(memory_id, "m.record, m.text")))

    def _read_ahead(self) -> None:
        ((last,),) = self._engine.rows("MATCH (m:Memory) RETURN max(m.arrival)")
        for row in self._engine.rows(
            "MATCH (m:Memory) WHERE m.arrival > $after AND size(m.text) + size(m.record) < $short "
            "RETURN m.record, m.text",
            after=(last or 0) - READ_AHEAD_RECORDS,
            short=RECORD_OVERHEAD_BYTES,
        ):
            self._recent.keep(read_record(*row))

    def _row(self, memory_id: str, columns: str) -> list[Any]:
        # One key lookup each is quick on both engines at any size; `IN` scans the table.
        for row in self._engine.repeated(f"MATCH (m:Memory {{id: $id}}) RETURN {columns}", id=memory_id):
            return row
        raise GraphFailure(f"The graph has lost memory {memory_id}. The next call rebuilds it.")
