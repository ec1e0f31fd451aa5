"""Queries about entities: their names, the memories that mention them, and the facts between them."""

from __future__ import annotations

from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any, NamedTuple

from graph.analysis import ALIAS, DISTINCT, Mood
from graph.search.query import Filters
from graph.store.engine import Engine, arrow_table
from graph.store.schema import naive

LONGEST_CHAIN = 30
"""The engine's own bound on a recursive pattern."""


class EntityRow(NamedTuple):
    key: str
    name: str
    kind: str
    kind_rank: int


class FactRow(NamedTuple):
    """Subject and object are entity keys."""

    subject: str
    relation: str
    object: str
    negated: bool
    memory_id: str
    at: datetime
    ends_at: datetime | None
    mood: str = Mood.ASSERTED
    statement: str = ""
    properties: str = "{}"
    """As JSON."""
    arrival: int = 0

    @property
    def is_affirmed(self) -> bool:
        return not self.negated and self.mood != Mood.HEDGED


class EntityQueries:
    """The entity graph at one moment. Of the filters, it reads `now`, `as_of` and `include_history`."""

    def __init__(self, engine: Engine, filters: Filters) -> None:
        self._engine = engine
        self._ended_by = (
            None if filters.include_history else filters.as_of or datetime.max.replace(tzinfo=UTC)
        )
        self._holds = _condition(filters)
        self._moment = {"moment": naive(filters.as_of or filters.now)} if "$moment" in self._holds else {}

    @staticmethod
    def relations(engine: Engine) -> list[str]:
        """Of every claim, at any moment."""
        rows = engine.rows("MATCH (:Entity)-[f:FACT]->(:Entity) RETURN DISTINCT f.relation")
        return sorted({relation for (relation,) in rows} - {ALIAS, DISTINCT})

    def described(self, keys: Collection[str]) -> list[EntityRow]:
        """Those of the entities that exist, at any moment."""
        if not keys:
            return []
        cypher = "LOAD FROM $keys MATCH (e:Entity {key: wanted}) RETURN e.key, e.name, e.kind, e.kind_rank"
        return [EntityRow._make(row) for row in self._engine.rows(cypher, keys=_wanted(keys))]

    def aliases(self) -> list[FactRow]:
        """Every statement that two names are one entity, oldest first. An alias holds at every moment."""
        rows = self._engine.rows(
            "MATCH (s:Entity)-[f:FACT]->(o:Entity) WHERE f.relation = $relation AND NOT f.negated "
            "AND f.mood = 'asserted' "
            f"WITH s, f, o MATCH (m:Memory) WHERE m.id = f.memory_id RETURN {_FACT} ORDER BY m.arrival",
            relation=ALIAS,
        )
        return [_fact(row) for row in rows]

    def most_mentioned(self, limit: int, containing: str = "", kind: str | None = None) -> list[str]:
        """The keys of the entities that most memories mention."""
        wanted = {"e.key CONTAINS $part": ("part", containing), "e.kind = $kind": ("kind", kind)}
        given = {condition: value for condition, value in wanted.items() if value[1]}
        rows = self._rows(
            f"MATCH (m:Memory)-[:MENTIONS]->(e:Entity) WHERE {' AND '.join([self._holds, *given])} "
            "RETURN e.key, count(*) AS mentions ORDER BY mentions DESC, e.key LIMIT $most",
            most=limit,
            **dict(given.values()),
        )
        return [key for key, _ in rows]

    def mentions(self, keys: Collection[str] | None = None) -> list[tuple[str, str]]:
        """Pairs of a memory's id and one of these entities, or any entity, newest memory first."""
        if keys is not None and not keys:
            return []
        start, entity = ("", "e:Entity") if keys is None else ("LOAD FROM $keys", "e:Entity {key: wanted}")
        rows = self._rows(
            f"{start} MATCH (m:Memory)-[:MENTIONS]->({entity}) WHERE {self._holds} "
            "RETURN m.id, e.key ORDER BY m.said_at DESC, m.arrival DESC, e.key",
            **({} if keys is None else {"keys": _wanted(keys)}),
        )
        return [(memory_id, key) for memory_id, key in rows]

    def mentioned_by(self, ids: Collection[str]) -> list[tuple[str, str]]:
        """Pairs of one of these memories and an entity that it mentions."""
        if not ids:
            return []
        cypher = "LOAD FROM $ids MATCH (m:Memory {id: wanted})-[:MENTIONS]->(e:Entity) RETURN m.id, e.key"
        return sorted((memory_id, key) for memory_id, key in self._engine.rows(cypher, ids=_wanted(ids)))

    def facts(
        self, subjects: Collection[str] | None = None, objects: Collection[str] | None = None
    ) -> list[FactRow]:
        """The facts from any of the subjects to any of the objects, newest first. None is any entity."""
        if any(keys is not None and not keys for keys in (subjects, objects)):
            return []
        start, subject, target, parameters = "", "s:Entity", "o:Entity", {}
        if subjects is not None:
            start, subject, parameters = (
                "LOAD FROM $keys",
                "s:Entity {key: wanted}",
                {"keys": _wanted(subjects)},
            )
        elif objects is not None:
            start, target, parameters = (
                "LOAD FROM $keys",
                "o:Entity {key: wanted}",
                {"keys": _wanted(objects)},
            )
        rows = self._rows(
            f"{start} MATCH ({subject})-[f:FACT]->({target}) WITH s, f, o "
            f"MATCH (m:Memory) WHERE m.id = f.memory_id AND {self._holds} "
            f"RETURN {_FACT} ORDER BY m.said_at DESC, m.arrival DESC, s.key, f.relation, o.key",
            **parameters,
        )
        rows = [row for row in rows if not self._has_ended(row[-1])]
        return [fact for fact in map(_fact, rows) if objects is None or fact.object in objects]

    def reachable(
        self, starts: Collection[str], relations: Collection[str], depth: int, *, backwards: bool
    ) -> set[str]:
        """The entities that a chain of affirmed claims with these relations leads to, from any start."""
        if not (starts and relations):
            return set()
        # A recursive pattern sees only an edge's own columns, and an edge also ends with its memory.
        lapsed = self._rows(
            "MATCH (:Entity)-[f:FACT]->(:Entity) WHERE f.relation IN $relations "
            "WITH DISTINCT f.memory_id AS id "
            f"MATCH (m:Memory) WHERE m.id = id AND NOT ({self._holds}) RETURN m.id",
            relations=list(relations),
        )
        step = (
            f"[:FACT* SHORTEST 1..{min(depth, LONGEST_CHAIN):d} (f, e | WHERE f.relation IN $relations "
            "AND NOT f.negated AND f.mood <> 'hedged' AND NOT f.memory_id IN $lapsed "
            "AND (f.ended_at IS NULL OR $ended_by < f.ended_at))]"
        )
        rows = self._engine.rows(
            f"MATCH (s:Entity){f'<-{step}-' if backwards else f'-{step}->'}(o:Entity) "
            "WHERE s.key IN $keys RETURN DISTINCT o.key",
            keys=list(starts),
            relations=list(relations),
            lapsed=["", *(memory_id for (memory_id,) in lapsed)],  # an empty list has no type
            ended_by=naive(self._ended_by or datetime.min.replace(tzinfo=UTC)),
        )
        return {key for (key,) in rows}

    def _has_ended(self, moment: datetime | None) -> bool:
        """Whether a claim has ended by itself. Not in Cypher, where Kùzu 0.11 mishandles nulls in joins."""
        return bool(moment and self._ended_by and moment.replace(tzinfo=UTC) <= self._ended_by)

    def _rows(self, cypher: str, **parameters: Any) -> list[list[Any]]:
        return self._engine.rows(cypher, **self._moment, **parameters)


_FACT = (
    "s.key, f.relation, o.key, f.negated, m.id, m.said_at, m.ends_at, f.mood, f.statement, f.properties, "
    "m.arrival, f.ended_at"
)


def _condition(filters: Filters) -> str:
    """`Memory.is_current` or `Memory.held_at`, of a memory `m`."""
    started = "m.said_at <= $moment"
    if filters.include_history:
        return started if filters.as_of else "m.arrival > 0"
    return f"{started if filters.as_of else 'NOT m.retired'} AND (m.ends_at IS NULL OR $moment < m.ends_at)"


def _wanted(values: Collection[str]) -> Any:
    """A table to join with, since `IN` is slow for long lists."""
    return arrow_table({"wanted": sorted(set(values))})


def _fact(row: list[Any]) -> FactRow:
    fact = FactRow._make(row[:-1])
    ends_at = min(filter(None, (fact.ends_at, row[-1])), default=None)
    return fact._replace(at=fact.at.replace(tzinfo=UTC), ends_at=ends_at and ends_at.replace(tzinfo=UTC))
