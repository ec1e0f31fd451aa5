"""What bears on a topic: statements first, and passages for what no statement says."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice

from graph.analysis import Vectors
from graph.holding import Part, parts_of, was_merged
from graph.language.extraction import DEFAULT_SPEAKER
from graph.language.links import FIRST_PERSON
from graph.namespace import Namespace
from graph.records import RECORD_TYPES, Hit, Memory, MemoryType
from graph.search.query import Filters, Query
from graph.search.terms import key_terms
from graph.summaries import is_extract
from graph.view import View
from reasoning.clues import RELATED, Clues
from reasoning.quoting import excerpt
from reasoning.sources import Sources, reading

EVERYTHING = "*"
"""The topic that takes in every memory of the period."""
SEARCHED = 200
READ_PER_SEARCHED = 5
"""Bounds the look for passages, which for `EVERYTHING` would otherwise read the whole store."""
NEAR_ASPECT = 0.2
"""The cosine to "job" that makes a memory of Ana's bear on "Ana's job"."""
IDLE = 0.3
"""The importance of a turn that only asks, or only chats."""


@contextmanager
def exploring(
    namespaces: Sequence[Namespace], topic: str, filters: Filters, searched: int = SEARCHED
) -> Iterator[Bearing]:
    """What was said before the period stays in reach, since the period may have ended it."""
    period, models = replace(filters, include_history=True), namespaces[0].models
    query = Query(topic, models.embed_query(topic), searched, period)
    keys = []
    for namespace in namespaces:
        with namespace.read() as view:
            keys += [key for key in view.index.entities_in(topic) if _is_a_name(view, key)]
    of_names = set(key_terms(" ".join(keys)))
    further = " ".join(word for word in topic.split() if not of_names.issuperset(key_terms(word)))
    aspect = models.embed_query(further) if keys and further else None
    with reading(namespaces, replace(period, since=None)) as sources:
        yield Bearing(sources, query, of_names, aspect)


def _is_a_name(view: View, key: str) -> bool:
    mentions = (m for each in view.index.mentioning(key, 5) for m in view.analysis(each).mentions)
    return any(mention.key == key and mention.kind != "concept" for mention in mentions)


def gather(
    namespace: Namespace, topic: str, filters: Filters, limit: int, *, shared: Sequence[Namespace] = ()
) -> list[Hit]:
    """The `limit` memories that bear most on a topic, oldest first, each with those that ended it."""
    found: dict[str, Memory] = {}
    with exploring([namespace, *shared], topic, filters, max(2 * limit, SEARCHED)) as bearing:
        statements = bearing.statements(limit)
        waiting = [*statements, *bearing.passages(limit, statements)][::-1]
        while waiting and len(found) < limit:
            if (memory := waiting.pop()).id not in found:
                found[memory.id] = memory
                enders = [part.ending.by for part in bearing.every_part(memory) if part.ending]
                waiting += filter(None, map(bearing.find, [*enders, *memory.conflicts]))
        hits = [_as_it_stands(bearing, memory) for memory in found.values()]
    return sorted(hits, key=lambda hit: (hit.at, hit.order))


def _as_it_stands(bearing: Bearing, memory: Memory) -> Hit:
    """A reader of the whole text could not tell which part of it has ended, so each part says."""
    hit, parts = bearing.hit(memory), bearing.every_part(memory)
    if len({part.ending for part in parts}) == 1 and not parts[0].is_vague:
        return hit
    return hit.replace(text=" ".join(map(_with_its_end, parts)))


def _with_its_end(part: Part) -> str:
    if part.ending is None:
        return part.text
    return f"{part.text} ({'partly ' * part.is_vague}ended {part.ending.at:%Y-%m-%d})"


class Bearing:
    """Valid only inside `exploring`."""

    def __init__(self, sources: Sources, query: Query, of_names: set[str], aspect: Vectors | None) -> None:
        """`of_names` are the terms of the topic's proper names, and `aspect` the meaning of the rest."""
        self._sources, self._period, self._aspect = sources, query.filters, aspect
        self._most_read = READ_PER_SEARCHED * query.k
        self._clues = clues = Clues(sources, query)
        self._records = set(sources.passing(replace(query.filters, memory_types=RECORD_TYPES)))
        self._is_everything = query.text.strip() == EVERYTHING
        self._is_the_user = query.text.strip().casefold() in FIRST_PERSON
        keys = [key for key in clues.entities if not clues.is_part(key)]
        keys = [DEFAULT_SPEAKER] if self._is_the_user else keys
        self._named = dict.fromkeys(each for key in keys for each in sources.mentioning(key).ids)
        self._named |= dict.fromkeys(each for key in keys for each in sources.stating(key))
        self._keys = {name for key in keys for name in sources.names(key)}
        speakers = {sources.memory(each).speaker or "" for each in clues.matches}
        self._speaking = {word for word in clues.held_by(" ".join(speakers)) if not word.islower()}
        self._names = self._speaking | {word.text for word in clues.words if word.terms <= of_names}
        self.is_about_a_name = bool(self._names)

    def statements(self, limit: int) -> list[Memory]:
        """The most relevant first. In a period, also those that something said in it has ended."""
        wanted = (each for each in self._relevant(records=False) if not self._has_faded(each))
        found = list(islice(wanted, limit))
        if self._period.since:
            ids = {memory.id for memory in found}
            earlier = filter(None, map(self.find, self._sources.rivals_of(ids)))
            found += [each for each in earlier if not self._is_in_period(each) and self.parts(each)]
        return found[:limit]

    def passages(self, limit: int, statements: Sequence[Memory]) -> list[Memory]:
        """Records that gave none of these statements and are not outdated, then archived statements."""
        drawn_on = {key for memory in statements for key in memory.derived_from}
        records = (
            memory
            for memory in self._relevant(records=True, most=self._most_read)
            if not (memory.outdated or memory.id in drawn_on or _is_idle(memory))
            if not statements or self._adds_to_statements(memory)
        )
        faded = filter(self._has_faded, self._relevant(records=False, most=self._most_read))
        return list(islice(chain(records, faded), limit))

    def find(self, memory_id: str) -> Memory | None:
        """An edited-out wording was never true, and what has outlived its time to live was meant to go."""
        if memory_id not in self._sources:
            return None
        memory = self._sources.memory(memory_id)
        has_expired = memory.expires_at is not None and memory.expires_at <= self._period.now
        return None if memory.revision_of or has_expired or is_extract(memory) else memory

    def every_part(self, memory: Memory) -> list[Part]:
        """With `as_of`, what ended later still holds."""
        then = self._period.as_of
        return [
            Part(part.text, part.claims) if then and part.ending and then < part.ending.at else part
            for part in parts_of(memory, self._sources.analysis(memory.id).claims, self._period.now)
        ]

    def parts(self, memory: Memory) -> list[Part]:
        """Those of a memory's parts that are on the topic. Of an older one, those that the period ended."""
        parts, since = self.every_part(memory), self._period.since
        if since and not self._is_in_period(memory):
            return [part for part in parts if part.ending and part.ending.at >= since]
        return [part for part in parts if self._is_on_topic(part)] or parts

    def counterparts(self, memory: Memory, other: Part) -> list[Part]:
        """The parts of a memory that speak to another's part, by the entities that they share."""
        parts = self.every_part(memory)
        names = {name for key in _entities(other) for name in self._sources.names(key)}
        return [part for part in parts if names & _entities(part)] or parts

    def hit(self, memory: Memory) -> Hit:
        return self._clues.hit(memory.id)

    def excerpt(self, memory: Memory) -> str:
        return self.shortened(self.hit(memory).text)

    def shortened(self, text: str) -> str:
        return " ".join(excerpt(text, self._clues.text).split())

    def _relevant(self, *, records: bool, most: int | None = None) -> Iterator[Memory]:
        ids = (key for key in self._ranked if (key in self._records) == records)
        for memory in filter(None, map(self.find, islice(ids, most))):
            if self._is_in_period(memory) and not was_merged(memory, self.find(memory.superseded_by or "")):
                yield memory

    @cached_property
    def _ranked(self) -> list[str]:
        """Search gives the nearest memories however far they are, so each must show a tie to the topic."""
        if self._is_everything:
            return self._sources.passing(self._period)
        if self._is_the_user:
            return list(self._named)
        if not (self._speaking or self._clues.are_in_memory()):
            return []
        tied = list(filter(self._is_tied, self._clues.matches))
        is_narrowed = self._aspect is not None and not self._records.issuperset(tied)
        return list(dict.fromkeys([*tied, *(() if is_narrowed else self._named)]))

    def _is_tied(self, memory_id: str) -> bool:
        """A name must be there, however near another's memory is. Further words narrow the topic."""
        clues, held = self._clues, self._words_held(memory_id)
        if not self._names:
            is_near = clues.closeness(memory_id) >= RELATED
            return is_near or memory_id in self._named or 2 * len(held) >= len(clues.words) > 0
        if not (memory_id in self._named or self._names <= held):
            return False
        if self._aspect is None or held - self._names:
            return True
        return float(clues.vector_of(memory_id) @ self._aspect) >= NEAR_ASPECT

    def _words_held(self, memory_id: str) -> frozenset[str]:
        memory, passage = self._sources.memory(memory_id), self._clues.best_passage(memory_id)
        return self._clues.held_by(f"{memory.speaker or ''} {memory.text[slice(*passage)]}")

    def _adds_to_statements(self, record: Memory) -> bool:
        """An assistant repeats what it was told, and its turn is not marked when that ends.

        Short turns are near to everything, so a turn must have the topic's words.
        """
        if record.memory_type is MemoryType.REFERENCE:
            return True
        return _role(record) != "assistant" and (self._is_everything or bool(self._words_held(record.id)))

    def _is_on_topic(self, part: Part) -> bool:
        return bool(self._keys & _entities(part) or self._clues.held_by(part.text))

    def _is_in_period(self, memory: Memory) -> bool:
        return self._period.since is None or memory.at >= self._period.since

    def _has_faded(self, memory: Memory) -> bool:
        return memory.archived and not memory.superseded_at


def _entities(part: Part) -> set[str]:
    return {key for claim in part.claims for key in (claim.subject, claim.object) if key}


def _is_idle(memory: Memory) -> bool:
    """A turn that only asks, chats or calls a tool."""
    turn = memory.details.get("turn")
    if turn is None or _role(memory) == "tool":
        return False
    return bool(turn.get("calls")) or memory.importance <= IDLE


def _role(memory: Memory) -> object:
    return memory.details.get("turn", {}).get("role")
