"""What the best hits lead to: the statements that they replaced, and others about the people they name."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime

from graph.analysis import Vectors
from graph.namespace import Namespace, as_hit
from graph.records import CLAIM_TYPES, Hit, Memory
from graph.search.words import ROLES
from graph.view import View
from memory.tiers.context.calibration import found_in

FOLLOWED = 3
"""How many of the best hits are followed."""
PREDECESSORS, NEIGHBOURS = 2, 2
MOST_MENTIONS = 30
"""An entity that more statements mention is too common to lead anywhere."""


def with_links(
    namespaces: Sequence[Namespace],
    hits: Sequence[Hit],
    text: str,
    vector: Vectors,
    now: datetime,
    *,
    asks_past: bool,
) -> list[Hit]:
    """The hits, with what the best of them lead to right after those. No step leads to health."""
    homes, best = {namespace.name: namespace for namespace in namespaces}, hits[:FOLLOWED]
    linked = {hit.id: hit for hit in best}
    for hit in best:
        with homes[hit.namespace].read() as view:
            if hit.id not in view.index:
                continue
            found = _predecessors(view, hit) if asks_past else []
            near = _neighbours(view, hit, text, vector, now)
        health = found_in("health", [homes[hit.namespace]], [memory.id for memory in near])
        for memory in (*found, *(memory for memory in near if memory.id not in health)):
            linked.setdefault(memory.id, as_hit(memory, hit.score, {}, hit.namespace, memory.text))
    return [*linked.values(), *(hit for hit in hits if hit.id not in linked)]


def _predecessors(view: View, hit: Hit) -> list[Memory]:
    replaced = [each for each in view.many(view.index.rivals_of({hit.id})) if each.superseded_by == hit.id]
    return sorted(replaced, key=lambda each: each.at, reverse=True)[:PREDECESSORS]


def _neighbours(view: View, hit: Hit, text: str, vector: Vectors, now: datetime) -> list[Memory]:
    """Of the statements about what the hit names and the request doesn't, the nearest to the request."""
    index = view.index
    asked = {name for key in index.entities_in(text) for name in index.names(key)}
    keys = [key for key in index.entities_of(hit.id) if key not in asked and key not in ROLES]
    about = (index.mentioning(key, MOST_MENTIONS + 1, CLAIM_TYPES) for key in keys)
    ids = sorted({id for each in about if len(each) <= MOST_MENTIONS for id in each} - {hit.id})
    current = [memory for memory in view.many(ids) if memory.is_current(now)]
    return sorted(current, key=lambda memory: -float(index.vector(memory.id) @ vector))[:NEIGHBOURS]
