"""Obeying "forget my salary", "forget that" and "don't remember this", when a user says it in a chat."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from graph.analysis import Vectors
from graph.language.extraction import speaker_entity
from graph.language.models import Models
from graph.language.passages import split_sentences
from graph.namespace import Namespace
from graph.reading.statements import Reading, Rival
from graph.records import RECORD_TYPES, Memory, MemoryStability, MemoryType
from graph.search.terms import key_terms
from graph.view import Draft, View
from memory.tiers.long_term import forgetting, quoting
from memory.tiers.messages import DETAILS
from meta.authority import Caller, is_hard_rule

CANDIDATES = 50
LEAST_SIMILARITY = 0.55
"""Where no memory has the request's words, the nearest one goes if it is this near and is no rule."""
TELLS_IT_AGAIN = 3
"""A request with this many terms says the thing itself, so it is blanked too."""
OBEYED = "obeyed"
"""In a turn's details. Read again, "forget that" would take something else."""
NOTHING_MATCHED = "A turn asked to forget something, and no memory of its speaker's matched."

_STATEMENT_TYPES = frozenset(MemoryType) - RECORD_TYPES - {MemoryType.INSIGHT}


@dataclass(frozen=True)
class Wishes:
    """What one turn asks. Only what its own speaker said earlier can go, and never a core memory."""

    turn: Memory
    topics: Mapping[str, Vectors]
    statements: Sequence[Rival]
    private: Sequence[str]

    @classmethod
    def of(cls, models: Models, turn: Memory, reading: Reading) -> Wishes:
        text = quoting.without_forgotten(turn)
        vectors = models.embed(reading.to_forget) if reading.to_forget else ()
        topics = dict(zip(reading.to_forget, vectors, strict=True))
        return cls(turn, topics, reading.unwanted, [text[slice(*span)] for span in reading.private])

    def __bool__(self) -> bool:
        return bool(self.topics or self.statements or self.private)

    def obey(self, namespace: Namespace, draft: Draft) -> list[str] | None:
        """Give the ids of what was forgotten, or None if a request to forget matched nothing."""
        turn, gone, has_matched = draft.find(self.turn.id), [], True
        if turn and (self.topics or self.statements) and not turn.details[DETAILS].get(OBEYED):
            draft.put(turn.replace(details=turn.details | {DETAILS: turn.details[DETAILS] | {OBEYED: True}}))
            ids = [each.id for each in self._named(draft) if _may_go(each, turn)]
            gone = forgetting.forget_in(namespace, draft, ids, purge=False, caller=Caller())
            has_matched = bool(gone)
            for topic in self.topics:
                turns = _turns_without(draft, turn, topic)
                has_matched |= any(key != turn.id for key in turns)
                forgetting.remove(namespace, draft, [], purge=False, caller=Caller(), turns=turns)
        if self.private and (turn := draft.find(self.turn.id)):
            # These words were stored before they were understood, so only a purge takes them back.
            blanked = {turn.id: quoting.without_words(turn, self.private)}
            forgetting.remove(namespace, draft, [], purge=True, caller=Caller(), turns=blanked)
        return gone if has_matched else None

    def _named(self, view: View) -> list[Memory]:
        named = []
        for rival in self.statements:
            ids = [rival.memory_id] if rival.memory_id else view.index.same_text(rival.text)
            named += [each for each in view.many(ids) if each.memory_type not in RECORD_TYPES]
        for topic, vector in self.topics.items():
            named += _about(view, self.turn, topic, vector) if topic else _said_last(view, self.turn)
        return named


def _about(view: View, turn: Memory, topic: str, vector: Vectors) -> list[Memory]:
    """Those with the topic's very words, else with its terms. A rule goes only as the one match."""
    wanted = set(key_terms(topic))
    matches = view.many(id for id, _ in view.index.matching(topic, CANDIDATES, _STATEMENT_TYPES, False))
    matches = [each for each in matches if wanted <= set(key_terms(each.text)) and _may_go(each, turn)]
    matches = [each for each in matches if quoting.holds(each.text, topic)] or matches
    if matches:
        return matches if len(matches) == 1 else [each for each in matches if not is_hard_rule(each)]
    near = (
        id for id, cosine in view.index.nearest(vector, 1, _STATEMENT_TYPES) if cosine >= LEAST_SIMILARITY
    )
    return [each for each in view.many(near) if not is_hard_rule(each)]


def _said_last(view: View, turn: Memory) -> list[Memory]:
    """The speaker's turn before. What was drawn from it alone goes with it."""
    ids = view.index.session(turn.session) if turn.session else []
    earlier = view.many(ids[: ids.index(turn.id) if turn.id in ids else 0][-CANDIDATES:])
    return [each for each in earlier if each.speaker == turn.speaker][-1:]


def _turns_without(view: View, turn: Memory, topic: str) -> dict[str, Memory]:
    """The speaker's turns that speak of the topic, and their assistant's, with those sentences blanked."""
    wanted, turns = set(key_terms(topic)), {}
    found = view.index.matching(topic, CANDIDATES, [MemoryType.EPISODE]) if wanted else []
    for each in view.many(id for id, _ in found):
        is_request = each.id == turn.id and (len(wanted) >= TELLS_IT_AGAIN or any(map(str.isdigit, topic)))
        is_reply = each.session == turn.session and turn.authority.outranks(each.authority)
        is_earlier = each.order < turn.order and (is_reply or _may_go(each, turn))
        sentences = (span for span in split_sentences(each.text) if is_request or is_earlier)
        if spans := [span for span in sentences if _speaks_of(each.text[slice(*span)], topic)]:
            turns[each.id] = quoting.withheld(each, spans)
    return turns


def _speaks_of(sentence: str, topic: str) -> bool:
    """One term is too little to go by, so a topic that short must stand word for word."""
    wanted = set(key_terms(topic))
    return quoting.holds(sentence, topic) or (len(wanted) > 1 and wanted <= set(key_terms(sentence)))


def _may_go(memory: Memory, turn: Memory) -> bool:
    is_theirs = speaker_entity(memory.speaker).key == speaker_entity(turn.speaker).key
    is_earlier = memory.at <= turn.at and turn.id not in memory.derived_from
    is_guarded = memory.stability is MemoryStability.CORE or memory.authority.outranks(turn.authority)
    return is_theirs and is_earlier and not is_guarded
