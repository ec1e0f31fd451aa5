"""Obeying "forget my salary" and "forget that", when a user says it in conversation."""

from __future__ import annotations

from collections.abc import Mapping

from graph.analysis import Vectors
from graph.language.passages import split_sentences
from graph.namespace import Namespace
from graph.records import RECORD_TYPES, Memory, MemoryType
from graph.search.terms import key_terms
from graph.view import Draft, View
from memory.tiers.long_term import forgetting, quoting
from memory.tiers.long_term.turns import turns_before
from meta.authority import Caller

CANDIDATES = 50
LEAST_SIMILARITY = 0.4
"""Where no memory has the request's words, the nearest one goes if it is this near."""
TELLS_IT_AGAIN = 3
"""A request with this many terms says the thing itself, so it is blanked too."""

_STATEMENT_TYPES = frozenset(MemoryType) - RECORD_TYPES - {MemoryType.INSIGHT}


def obey(namespace: Namespace, draft: Draft, turn: Memory, topics: Mapping[str, Vectors]) -> list[str]:
    """Forget what a turn asks to, and give the ids. Only what its speaker said earlier can go."""
    gone = []
    for topic, vector in topics.items():
        named = _named(draft, turn, topic, vector) if topic else _said_last(draft, turn)
        gone += forgetting.forget_in(
            namespace, draft, [each.id for each in named], purge=False, caller=Caller()
        )
        turns = _turns_without(draft, turn, topic)
        forgetting.remove(namespace, draft, [], purge=False, caller=Caller(), turns=turns)
    return gone


def _named(view: View, turn: Memory, topic: str, vector: Vectors) -> list[Memory]:
    wanted = set(key_terms(topic))
    matches = view.many(id for id, _ in view.index.matching(topic, CANDIDATES, _STATEMENT_TYPES, False))
    named = [each for each in matches if wanted <= set(key_terms(each.text)) and _may_go(each, turn)]
    near = (
        id for id, cosine in view.index.nearest(vector, 3, _STATEMENT_TYPES) if cosine >= LEAST_SIMILARITY
    )
    return named or [each for each in view.many(near) if _may_go(each, turn)][:1]


def _said_last(view: View, turn: Memory) -> list[Memory]:
    """The speaker's turn before. What was drawn from it alone goes with it."""
    return [each for each in turns_before(view, turn) if each.speaker == turn.speaker][-1:]


def _turns_without(view: View, turn: Memory, topic: str) -> dict[str, Memory]:
    """The session's turns that speak of the topic, with those sentences blanked."""
    wanted, turns = set(key_terms(topic)), {}
    found = view.index.matching(topic, CANDIDATES, [MemoryType.EPISODE]) if wanted else []
    for each in view.many(id for id, _ in found):
        is_request = each.id == turn.id and (len(wanted) >= TELLS_IT_AGAIN or any(map(str.isdigit, topic)))
        is_earlier = each.order < turn.order and (
            each.speaker == turn.speaker or each.session == turn.session
        )
        spans = [
            span for span in split_sentences(each.text) if wanted <= set(key_terms(each.text[slice(*span)]))
        ]
        if spans and (is_request or is_earlier) and not each.authority.outranks(turn.authority):
            turns[each.id] = quoting.withheld(each, spans)
    return turns


def _may_go(memory: Memory, turn: Memory) -> bool:
    is_theirs = (memory.speaker or "user") == (turn.speaker or "user") or memory.speaker is None
    is_earlier = memory.at <= turn.at and turn.id not in memory.derived_from
    return is_theirs and is_earlier and not memory.authority.outranks(turn.authority)
