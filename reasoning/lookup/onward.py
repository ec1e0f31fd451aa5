"""Takes a transitive question on from its direct answers, along the graph's edges."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from graph.language.names import entity_key
from reasoning.graph_queries import Finding, GraphQueries
from reasoning.lookup.finding import Found

MOST_REACHED = 100


def onward(graph: GraphQueries, question: str, direct: Sequence[Found]) -> list[Finding]:
    """What the relation that led to each answer leads to from there. Each entity is given once."""
    asked = set(entity_key(question).split())
    seen = {entity_key(each.words) for each in direct}
    further = []
    for key, relation, backwards in dict.fromkeys(way for each in direct for way in _ways(each, asked)):
        seen.add(key)
        for reached in graph.reach(key, relation, MOST_REACHED, backwards=backwards):
            name = entity_key(reached.words)
            if name not in seen and not asked.issuperset(name.split()):
                seen.add(name)
                further.append(reached)
    return further


def _ways(found: Found, asked: set[str]) -> Iterator[tuple[str, str, bool]]:
    """For each claim between an answer and what was asked about: the answer, relation and direction."""
    own = set(entity_key(found.words).split())
    for claim in (claim for part in found.entry.parts if not part.ending for claim in part.claims):
        for near, far, backwards in (
            (claim.subject, claim.object, True),
            (claim.object, claim.subject, False),
        ):
            if not (found.ended or claim.negated) and own & set(near.split()) and asked & set(far.split()):
                yield near, claim.relation, backwards
