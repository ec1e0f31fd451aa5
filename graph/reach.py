"""Transitive queries: all that one relation leads to from an entity, directly or not."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import islice

import numpy as np

from graph.definitions import Sense, definitions_in
from graph.namespace import Namespace
from graph.search.fact_queries import Fact, FactQueries
from graph.search.query import Filters
from graph.senses import same_meaning
from graph.view import View

Chain = tuple[Fact, ...]
LONGEST_CHAIN = 30


def by_direction(senses: Collection[Sense]) -> dict[bool, set[str]]:
    """The relations, by whether they are turned."""
    return {turn: {each.relation for each in senses if each.is_turned == turn} for turn in (False, True)}


def senses_ahead(
    namespace: Namespace,
    start: str,
    relation: str,
    filters: Filters,
    limit: int,
    *,
    backwards: bool,
    by_meaning: bool = True,
) -> list[Sense]:
    """The wordings of a relation that `reach` needs for its first entities. Hold no view.

    Each stored wording costs a run of the embedder, so only those that the walk meets are judged.
    """
    senses: list[Sense] = []
    judged: set[str] = set()
    while True:
        with namespace.read() as view:
            reached = islice(reach(view, start, senses, filters, backwards=backwards), limit)
            keys = {name for key in (start, *dict(reached)) for name in view.index.names(key)}
            queries, definitions = view.index.facts(filters), definitions_in(view)
            met = {*queries.relations(keys, None), *queries.relations(None, keys)} - judged
        judged |= met
        if not (found := same_meaning(namespace.models if by_meaning else None, relation, met, definitions)):
            return senses
        senses += found


def reach(
    view: View,
    key: str,
    senses: Collection[Sense],
    filters: Filters,
    *,
    backwards: bool = False,
    max_depth: int = LONGEST_CHAIN,
) -> Iterator[tuple[str, Chain]]:
    """Each entity that is reached, nearest first, with a shortest chain of stored claims from the start.

    `backwards` goes from object to subject: what depends on Redis, and not what Redis depends on.
    Denied and hedged claims are not followed, and a cycle doesn't give the start again.
    """
    queries, names, ways = view.index.facts(filters), view.index.names, by_direction(senses)
    seen = set(names(key))
    frontier: dict[str, Chain] = {key: ()}
    for _ in range(max_depth):
        sources = {name: chain for source, chain in frontier.items() for name in names(source)}
        steps, frontier = _steps(queries, sources, along=ways[backwards], against=ways[not backwards]), {}
        for name, chain in sources.items():
            for target, fact in steps[name]:
                if target not in seen:
                    seen.update(names(target))
                    frontier[target] = (*chain, fact)
                    yield target, frontier[target]
        if not frontier:
            return


def _steps(
    queries: FactQueries, keys: Collection[str], *, along: set[str], against: set[str]
) -> dict[str, list[tuple[str, Fact]]]:
    """For each entity: where one fact leads from it, and that fact, newest first."""
    places = np.union1d(queries.select(keys, None, along), queries.select(None, keys, against))
    steps: dict[str, list[tuple[str, Fact]]] = defaultdict(list)
    for fact in (each for each in queries.newest_first(places) if each.is_affirmed):
        if fact.relation in along:
            steps[fact.subject].append((fact.object, fact))
        if fact.relation in against:
            steps[fact.object].append((fact.subject, fact))
    return steps
