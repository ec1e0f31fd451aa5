"""Takes a transitive question on from its direct answers, along the graph's edges."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from graph.language.names import entity_key
from reasoning.graph_queries import Finding, GraphQueries
from reasoning.lookup.finding import Found

MOST_REACHED = 100


def onward(graph: GraphQueries, question: str, direct: Sequence[Found]) -> tuple[list[Finding], bool]:
    """Each entity that an answer's relation leads on to, once, and whether there may be more."""
    asked = set(entity_key(question).split())
    seen = {entity_key(each.words) for each in direct}
    further, is_cut_short = [], False
    for key, relation, backwards in dict.fromkeys(way for each in direct for way in _ways(each, asked)):
        seen.add(key)
        found = graph.reach(key, relation, MOST_REACHED, backwards=backwards)
        is_cut_short |= len(found) == MOST_REACHED
        for reached in (each for each in found if each.hits):  # an edited-out wording is no evidence
            name = entity_key(reached.words)
            if name not in seen and not asked.issuperset(name.split()):
                seen.add(name)
                further.append(reached)
    return further, is_cut_short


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
