"""Keeps the entities, and their mentions and claims, in step with the memories."""

from __future__ import annotations

import json
from collections.abc import Collection

from graph.analysis import Analysis
from graph.changes import load_claims, load_kinds
from graph.edges import EntityRow, entities_from, properties_json, ranked
from graph.endings import ENDED, ended_at
from graph.relations import PROPERTIES_KEY
from graph.store.bulk import insert, matched, pages, update
from graph.store.engine import Engine
from graph.store.schema import naive, read_record, timestamps

MENTIONS_A_STATEMENT = 100_000
MOST_STATEMENTS = 20
"""Each statement rewrites most of an edge table, so a large load takes larger ones, not more."""


class MentionWriter:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._waiting: dict[str, int] = {}
        """The memories whose mentions are not yet edges, and how many each has."""
        self._unsettled: set[str] = set()
        """The entities whose name may have changed, or whose last mention may have gone."""

    def detach(self, ids: list[str]) -> None:
        """Remove these memories' mentions and facts."""
        for key in ids:
            self._waiting.pop(key, None)
        if rows := matched(self._engine, "(:Memory {id: wanted})-[:MENTIONS]->(e:Entity)", ids, "e.key"):
            self._unsettled.update(key for (key,) in rows)
            self._engine.rows("MATCH (m:Memory)-[r:MENTIONS]->(:Entity) WHERE m.id IN $ids DELETE r", ids=ids)
            # Not `IN`: after a filter on an edge's own property, Kùzu 0.11 deletes the wrong edges.
            self._engine.rows(
                "UNWIND $ids AS id MATCH (:Entity)-[r:FACT]->(:Entity) WHERE r.memory_id = id DELETE r",
                ids=ids,
            )

    def note(self, memory_id: str, analysis: Analysis, *, is_new: bool) -> None:
        """Call in order of arrival, since an entity is named by its earliest mention."""
        if analysis.mentions:
            self._waiting[memory_id] = len(analysis.mentions)
        self._unsettled.update(each.key for each in analysis.kinds)
        if not is_new:
            self._unsettled.update(mention.key for mention in analysis.mentions)

    def link(self) -> None:
        weight = max(MENTIONS_A_STATEMENT, sum(self._waiting.values()) // MOST_STATEMENTS)
        for page in pages(self._waiting, self._waiting.__getitem__, weight):
            self._attach(page)
            self._engine.restart_if_grown()
        self._settle()
        self._waiting, self._unsettled = {}, set()

    def _attach(self, ids: Collection[str]) -> None:
        rows = matched(
            self._engine, "(m:Memory {id: wanted})", ids, "m.arrival, m.id, m.extraction, m.record"
        )
        first: dict[str, EntityRow] = {}
        mentions, facts, endings = [], [], []
        for _, memory_id, extraction, record in sorted(rows):
            found = json.loads(extraction)
            for mention in ranked(found["mentions"], load_kinds(found)):
                first.setdefault(mention.key, mention)
                mentions.append((memory_id, *mention))
            is_plain = f'"{ENDED}":' not in record and f'"{PROPERTIES_KEY}":' not in record
            memory = None if is_plain else read_record(record, "")
            properties = properties_json(memory) if memory else "{}"
            for claim in load_claims(found):
                if claim.subject and claim.object:
                    edge = (claim.subject, claim.object, claim.relation, claim.negated, memory_id)
                    facts.append((*edge, claim.mood.value, claim.alone or claim.text, properties))
                    endings.append(naive(ended_at(memory, claim)) if memory else None)
        for (known,) in matched(self._engine, "(e:Entity {key: wanted})", first, "e.key"):
            del first[known]
        insert(self._engine, "Entity", first.values())
        insert(self._engine, "MENTIONS", mentions)
        if facts:
            columns = {f"column_{n}": list(values) for n, values in enumerate(zip(*facts, strict=True))}
            self._engine.copy("FACT", columns | {"ended_at": timestamps(endings)})

    def _settle(self) -> None:
        """An entity is described by its mentions, and goes with its last one."""
        pattern = "(m:Memory)-[r:MENTIONS]->(e:Entity {key: wanted})"
        rows = matched(
            self._engine, pattern, self._unsettled, "m.arrival, e.key, r.name, r.kind, r.kind_rank"
        )
        if best := entities_from(EntityRow._make(row[1:]) for row in sorted(rows)):
            values = map(list, zip(*best.values(), strict=True))
            columns = dict(zip(EntityRow._fields, values, strict=True))
            update(self._engine, "Entity", "key", columns)
        if orphans := list(self._unsettled - best.keys()):
            self._engine.rows("MATCH (e:Entity) WHERE e.key IN $keys DETACH DELETE e", keys=orphans)
