"""Transitive queries: all that one relation leads to from an entity, directly or not."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from typing import TYPE_CHECKING

from graph.definitions import Sense
from graph.search.query import Filters
from graph.store.entities import LONGEST_CHAIN, EntityQueries, FactRow

if TYPE_CHECKING:
    from graph.view import View

Chain = tuple[FactRow, ...]


def relations_in(view: View) -> list[str]:
    """Every relation that an edge has, to give to `graph.senses.same_meaning`."""
    return EntityQueries.relations(view.graph)


def reach(
    view: View,
    key: str,
    senses: Collection[Sense],
    filters: Filters,
    *,
    backwards: bool = False,
    max_depth: int = LONGEST_CHAIN,
) -> dict[str, Chain]:
    """Each entity that is reached, nearest first, with a shortest chain of stored claims from the start.

    `backwards` goes from object to subject: what depends on Redis, and not what Redis depends on.
    Denied and hedged claims are not followed, and a cycle doesn't give the start again.
    """
    queries = EntityQueries(view.graph, filters)
    ways = {
        against: {each.relation for each in senses if (each.is_turned != backwards) == against}
        for against in (False, True)
    }
    keys = _closure(view, queries, key, ways, max_depth)
    steps: dict[str, list[tuple[str, FactRow]]] = defaultdict(list)
    for fact in (each for each in queries.facts(keys, keys) if each.is_affirmed):
        if fact.relation in ways[False]:
            steps[fact.subject].append((fact.object, fact))
        if fact.relation in ways[True]:
            steps[fact.object].append((fact.subject, fact))

    chains: dict[str, Chain] = {key: ()}
    seen, queue = set(view.index.names(key)), [key]
    for source in (each for each in queue if len(chains[each]) < max_depth):
        for target, fact in (step for name in view.index.names(source) for step in steps[name]):
            if target not in seen:
                seen.update(view.index.names(target))
                chains[target] = (*chains[source], fact)
                queue.append(target)
    del chains[key]
    return chains


def _closure(
    view: View, queries: EntityQueries, key: str, ways: dict[bool, set[str]], depth: int
) -> set[str]:
    """A recursive pattern can't turn round or pass from a name to its alias, so it is run on from there."""
    keys = set(view.index.names(key))
    done: dict[bool, set[str]] = {against: set() for against, relations in ways.items() if relations}
    for _ in range(depth):
        for against, covered in done.items():
            starts = keys - covered
            found = queries.reachable(starts, ways[against], depth, backwards=against)
            covered |= starts | found
            keys.update(name for each in found for name in view.index.names(each))
    return keys
