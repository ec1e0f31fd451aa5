"""Writes a backlog into the engine in bulk. The result depends on the records alone, not on batching."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import Any

from graph.analysis import Analysis
from graph.changes import dump_extraction
from graph.edges import LINKS, links_of
from graph.records import Memory, MemoryType
from graph.store.backlog import Backlog
from graph.store.bulk import insert, matched, pages, update
from graph.store.engine import Engine
from graph.store.mentions import MentionWriter
from graph.store.schema import record_columns

# One statement must fit the engine's buffer pool, which a few megabytes do.
STATEMENT_CHARACTERS = 8_000_000
RECORD_CHARACTERS = 1000
SHORT_LIST = 50


class GraphWriter:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._mentions = MentionWriter(engine)
        self._unlinked: dict[str, list[tuple[str, str]]] = {}
        self._revised: set[str] = set()
        self._changed_sessions: set[str] = set()

    def write(self, backlog: Backlog) -> None:
        """Write the memories and states. Edges wait for `link`, since any at all cost a table's rewriting."""
        analyses = backlog.analyses
        stored = self._sessions_of([*backlog.memories, *backlog.deleted])
        deleted = [key for key in backlog.deleted if key in stored]
        self._mentions.detach(deleted + [key for key in analyses if key in stored])
        if deleted:
            self._engine.rows("MATCH (m:Memory) WHERE m.id IN $ids DETACH DELETE m", ids=deleted)

        in_order = sorted(backlog.memories.values(), key=lambda memory: memory.order)
        for page in pages(
            in_order, lambda memory: len(memory.text) + RECORD_CHARACTERS, STATEMENT_CHARACTERS
        ):
            self._write_memories(page, analyses, stored)
            self._engine.restart_if_grown()
        for key in (memory.id for memory in in_order if memory.id in analyses):
            self._mentions.note(key, analyses[key], is_new=key not in stored)
        self._write_states(backlog.states)
        self._note_links(backlog, stored)

    def link(self) -> None:
        """Write the entities and every edge."""
        self._mentions.link()
        self._link_memories()
        self._link_sessions()
        self._unlinked, self._revised, self._changed_sessions = {}, set(), set()

    def _sessions_of(self, ids: Collection[str]) -> dict[str, str | None]:
        """The session of each of these memories that the engine holds."""
        return {
            row[0]: row[1] for row in matched(self._engine, "(m:Memory {id: wanted})", ids, "m.id, m.session")
        }

    def _write_memories(
        self, memories: Sequence[Memory], analyses: Mapping[str, Analysis], stored: Collection[str]
    ) -> None:
        def columns(group: Sequence[Memory]) -> dict[str, Any]:
            return record_columns(group) | {"extraction": [dump_extraction(analyses[m.id]) for m in group]}

        if new := [m for m in memories if m.id not in stored]:
            self._engine.copy("Memory", columns(new))
        if reanalysed := [m for m in memories if m.id in stored and m.id in analyses]:
            update(self._engine, "Memory", "id", columns(reanalysed))
        if revised := [m for m in memories if m.id in stored and m.id not in analyses]:
            changed = {name: values for name, values in record_columns(revised).items() if name != "text"}
            update(self._engine, "Memory", "id", changed)

    def _write_states(self, states: Mapping[str, Any]) -> None:
        if states:
            self._engine.rows("MATCH (s:State) WHERE s.key IN $keys DELETE s", keys=list(states))
            insert(
                self._engine,
                "State",
                ((k, json.dumps(value)) for k, value in states.items() if value is not None),
            )

    def _note_links(self, backlog: Backlog, stored: Mapping[str, str | None]) -> None:
        for key in (*backlog.deleted, *backlog.memories):
            self._unlinked.pop(key, None)
        for memory in backlog.memories.values():
            if links := links_of(memory):
                self._unlinked[memory.id] = links
        self._revised.update(key for key in backlog.memories if key in stored)
        sessions = (*stored.values(), *(memory.session for memory in backlog.memories.values()))
        self._changed_sessions.update(name for name in sessions if name is not None)

    def _link_memories(self) -> None:
        pattern = f"(a:Memory {{id: wanted}})-[r:{'|'.join(LINKS)}]->(b:Memory)"
        written: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for kind, source, target in matched(self._engine, pattern, self._revised, "label(r), a.id, b.id"):
            written[kind].add((source, target))
        present = self._sessions_of({target for links in self._unlinked.values() for _, target in links})
        wanted: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for source, links in self._unlinked.items():
            for kind, target in links:
                if target in present:
                    wanted[kind].add((source, target))
        for kind in LINKS:
            self._replace_edges(kind, written[kind], wanted[kind])

    def _link_sessions(self) -> None:
        names = self._changed_sessions
        members = self._members_of(names)
        used = {row[0] for row in members}
        known = {name for (name,) in matched(self._engine, "(s:Session {name: wanted})", names, "s.name")}
        insert(self._engine, "Session", ((name,) for name in used - known))

        joined = matched(
            self._engine, "(m:Memory)-[:IN_SESSION]->(s:Session {name: wanted})", names, "m.id, s.name"
        )
        self._replace_edges("IN_SESSION", _pairs(joined), {(row[3], row[0]) for row in members})
        turns = sorted(row for row in members if row[4] == MemoryType.EPISODE)
        # A turn that moved to another session takes its old edge along, so look it up by id.
        sources = {row[3] for row in members} | self._revised
        chained = matched(self._engine, "(a:Memory {id: wanted})-[:NEXT]->(b:Memory)", sources, "a.id, b.id")
        self._replace_edges(
            "NEXT", _pairs(chained), {(a[3], b[3]) for a, b in pairwise(turns) if a[0] == b[0]}
        )
        if emptied := list(known - used):
            self._engine.rows("MATCH (s:Session) WHERE s.name IN $names DETACH DELETE s", names=emptied)

    def _members_of(self, sessions: set[str]) -> list[list[Any]]:
        if not sessions:
            return []
        # Not a join: Kùzu 0.11 loses rows when it joins on a column that holds nulls.
        few = {"names": list(sessions)} if len(sessions) <= SHORT_LIST else {}
        rows = self._engine.rows(
            f"MATCH (m:Memory) WHERE m.session {'IN $names' if few else 'IS NOT NULL'} "
            "RETURN m.session, m.said_at, m.arrival, m.id, m.memory_type",
            **few,
        )
        return [row for row in rows if row[0] in sessions]

    def _replace_edges(self, kind: str, written: set[tuple[str, str]], wanted: set[tuple[str, str]]) -> None:
        target = "(:Session {name: $target})" if kind == "IN_SESSION" else "(:Memory {id: $target})"
        for source, old in written - wanted:
            self._engine.rows(
                f"MATCH (:Memory {{id: $source}})-[r:{kind}]->{target} DELETE r", source=source, target=old
            )
        insert(self._engine, kind, wanted - written)


def _pairs(rows: list[list[Any]]) -> set[tuple[str, str]]:
    return {(source, target) for source, target in rows}
