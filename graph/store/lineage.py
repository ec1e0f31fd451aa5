"""Queries about how memories relate to one another: versions, provenance and counts."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, NamedTuple

from graph.store.engine import Engine
from graph.store.schema import LINKS


class Edge(NamedTuple):
    kind: str
    source: str
    target: str


def edges_of(engine: Engine, memory_id: str, kinds: Collection[str] = (*LINKS, "NEXT")) -> list[Edge]:
    """The edges between this memory and others, in both directions."""
    edge = f"-[r:{'|'.join(kinds)}]->"
    patterns = (f"(a:Memory {{id: $id}}){edge}(b:Memory)", f"(a:Memory){edge}(b:Memory {{id: $id}})")
    return [
        Edge._make(row)
        for pattern in patterns
        for row in engine.rows(f"MATCH {pattern} RETURN label(r), a.id, b.id", id=memory_id)
    ]


def disputed(engine: Engine) -> list[str]:
    """The memories that are in an open conflict."""
    return sorted(
        key for (key,) in engine.rows("MATCH (m:Memory)-[:CONTRADICTS]->(:Memory) RETURN DISTINCT m.id")
    )


def versions(engine: Engine, memory_id: str) -> set[str]:
    """This memory, and all that it replaced or was replaced by, at any distance."""
    found, frontier = {memory_id}, [memory_id]
    while frontier:
        for edge in edges_of(engine, frontier.pop(), ("SUPERSEDED_BY", "REVISION_OF")):
            frontier += {edge.source, edge.target} - found
            found |= {edge.source, edge.target}
    return found


def entities_of(engine: Engine, memory_id: str) -> list[str]:
    rows = engine.rows("MATCH (:Memory {id: $id})-[r:MENTIONS]->(:Entity) RETURN r.name", id=memory_id)
    return sorted(name for (name,) in rows)


def facts_of(engine: Engine, memory_id: str) -> list[tuple[str, str, str]]:
    rows = engine.rows(
        "MATCH (s:Entity)-[f:FACT]->(o:Entity) WHERE f.memory_id = $id "
        "RETURN s.name, f.relation, o.name, f.negated",
        id=memory_id,
    )
    return sorted((s, f"not {relation}" if negated else relation, o) for s, relation, o, negated in rows)


def counts(engine: Engine) -> dict[str, int]:
    patterns = {
        "entities": "(:Entity)",
        "facts": "()-[:FACT]->()",
        "sessions": "(:Session)",
        "reduced": "(m:Memory) WHERE m.extraction ENDS WITH '\"reduced\":true}'",
    }
    return {name: engine.rows(f"MATCH {match} RETURN count(*)")[0][0] for name, match in patterns.items()}


def counts_by_type(engine: Engine) -> dict[str, int]:
    return dict(sorted(map(tuple, engine.rows("MATCH (m:Memory) RETURN m.memory_type, count(*)"))))


def contents(engine: Engine) -> dict[str, list[list[Any]]]:
    """Every node and edge in a fixed order, to compare one graph with another."""
    queries = {table: f"MATCH (n:{table}) RETURN n.*" for table in ("Memory", "Entity", "Session", "State")}
    queries |= {kind: f"MATCH (a)-[:{kind}]->(b) RETURN a.id, b.id" for kind in (*LINKS, "NEXT")}
    queries |= {
        "MENTIONS": "MATCH (m)-[r:MENTIONS]->(e) RETURN m.id, e.key, r.name, r.kind",
        "FACT": "MATCH (s)-[f:FACT]->(o) RETURN f.memory_id, s.key, f.relation, o.key, f.negated, "
        "f.mood, f.statement, f.ended_at IS NULL",
        "IN_SESSION": "MATCH (m)-[:IN_SESSION]->(s) RETURN m.id, s.name",
    }
    return {name: sorted(engine.rows(query)) for name, query in queries.items()}
