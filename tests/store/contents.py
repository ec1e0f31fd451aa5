"""All that a graph holds."""

from __future__ import annotations

from typing import Any

from graph.edges import LINKS
from graph.store.engine import Engine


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
