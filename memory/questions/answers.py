"""Keeping an answer for as long as nothing that bears on its question changes."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from datetime import datetime

from pydantic_core import to_json

from graph.analysis import Vectors
from graph.definitions import definitions_in
from graph.endings import ENDED
from graph.errors import StoreError
from graph.language.extraction import DEFAULT_SPEAKER
from graph.records import Hit, Memory, MemoryType, Record, utc_now
from graph.view import View
from memory import answering
from memory.tiers.cache import CachedMemory
from memory.tiers.importance import QUESTION
from memory.tiers.long_term import LongTermMemory
from memory.tiers.messages import role_of
from reasoning.answer import Answer
from reasoning.clues import RELATED

NEAREST = 24
LEADS = 3
"""So many of the memories on a question lead on, by their entities, to what may complete an answer."""
ENTITIES = 16
MEMORIES_AN_ENTITY = 50
NEAR_TURN = 0.4
"""Turns are short and many, so one must be nearer than a statement to count."""
TRIES = 3

_STATED = frozenset(MemoryType) - {MemoryType.EPISODE, MemoryType.INSIGHT}


class _Kept(Record):
    answer: Answer
    stamps: tuple[str, str]
    """Of what bore on the question, and of the evidence with what it leads to."""


def current_answer(
    long_term: LongTermMemory, cached: CachedMemory, question: str, now: datetime | None
) -> Answer:
    """What `reason` says. It is asked again only when its sources, or the day, have changed."""
    spaces = [each.name for each in (long_term.namespace, *long_term.shared)]
    for _ in range(TRIES):
        watch = _Watch(long_term, question, now or utc_now())
        key = repr((spaces, question, watch.now.astimezone(long_term.namespace.zone).date()))
        before, stored = watch.on_question(), cached.answers.get(key, spaces)
        kept = _Kept.model_validate_json(stored) if stored else None
        if kept and kept.stamps == (before, watch.on_evidence(kept.answer.evidence)):
            return kept.answer
        is_stopgap = long_term.namespace.models.awaits_rule_judge
        answer = answering.reason(long_term, answering.Question(question=question, now=watch.now))
        # A language model takes long enough for a source to be forgotten, or to expire, meanwhile.
        after = _Watch(long_term, question, now or utc_now())
        if stamp := after.on_evidence(answer.evidence, since=watch.now):
            if not is_stopgap:
                kept = _Kept(answer=answer, stamps=(before, stamp))
                cached.answers.put(key, kept.model_dump_json().encode(), spaces)
            return answer
    raise StoreError(f"The memories that answer a pinned question changed during each of {TRIES} tries.")


class _Watch:
    """Digests of the memories that could change one answer. They cost a search, and no reasoning."""

    def __init__(self, long_term: LongTermMemory, question: str, now: datetime) -> None:
        self._spaces, self._question, self.now = (long_term.namespace, *long_term.shared), question, now

    def on_question(self) -> str:
        vector, seen = self._spaces[0].models.embed_query(self._question), list[object]()
        for space in self._spaces:
            with space.read() as view:
                view.require_embedder()
                seen += [definitions_in(view), *map(self._standing, self._bearing(view, vector))]
        return _digest(seen)

    def on_evidence(self, evidence: Sequence[Hit], since: datetime | None = None) -> str | None:
        """None if a piece of it is no longer as the answer saw it."""
        seen: list[object] = []
        for space in self._spaces:
            hits = [hit for hit in evidence if hit.namespace == space.name]
            with space.read() as view:
                stored = view.many(hit.id for hit in hits)
                if len(stored) < len(hits) or not all(map(_is_as_seen, hits, stored)):
                    return None
                linked = view.many(_linked(view, [], [hit.id for hit in hits]))
            if since and any(each.is_current(since) != each.is_current(self.now) for each in stored):
                return None
            seen += map(self._standing, [*stored, *linked])
        return _digest(seen)

    def _bearing(self, view: View, vector: Vectors) -> list[Memory]:
        index = view.index
        near = [key for key, cosine in index.nearest(vector, NEAREST, _STATED) if cosine >= RELATED]
        worded = [key for key, _ in index.matching(self._question, NEAREST, _STATED)]
        linked = _linked(view, index.entities_in(self._question), [*near[:LEADS], *worded[:LEADS]])
        turns = (
            key for key, cosine in index.nearest(vector, NEAREST, [MemoryType.EPISODE]) if cosine >= NEAR_TURN
        )
        return [*view.many(sorted({*near, *worded, *linked})), *filter(_may_inform, view.many(sorted(turns)))]

    def _standing(self, memory: Memory) -> tuple[object, ...]:
        return memory.id, memory.text, memory.is_current(self.now), *_fate(memory)


def _linked(view: View, named: Iterable[str], ids: Iterable[str]) -> list[str]:
    """The statements on these entities and on those of these memories. The user would lead to most of all."""
    keys = dict.fromkeys([*named, *(key for each in ids for key in view.index.entities_of(each))])
    keys.pop(DEFAULT_SPEAKER, None)
    found = (view.index.mentioning(key, MEMORIES_AN_ENTITY, _STATED) for key in list(keys)[:ENTITIES])
    return sorted({each for ids in found for each in ids})


def _may_inform(turn: Memory) -> bool:
    """Asking the question, or answering it from memory, changes nothing."""
    return role_of(turn) != "assistant" and not (role_of(turn) == "user" and turn.importance <= QUESTION)


def _is_as_seen(hit: Hit, stored: Memory) -> bool:
    return hit.text in stored.text and _fate(hit) == _fate(stored)


def _fate(memory: Memory) -> tuple[object, ...]:
    ended = memory.ends_at, memory.archived, memory.outdated, memory.details.get(ENDED)
    return memory.at, memory.speaker, memory.authority, memory.conflicts, *ended


def _digest(seen: list[object]) -> str:
    return hashlib.sha256(to_json(seen)).hexdigest()
