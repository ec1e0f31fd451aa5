"""The memories that bear on a question, as lines for the answerer, with what the graph knows of their end."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from graph.analysis import Period, Span
from graph.endings import enders
from graph.holding import Part, parts_of
from graph.language.fitted.questions import Line
from graph.language.passages import split_sentences
from graph.records import Authority, Hit, Memory, MemoryType
from graph.search.query import Filters, Query
from reasoning.sources import Sources, is_tellable

LINE_CHARACTERS = 320
ENTITIES, NEIGHBOURS = 4, 150
"""How many of a text's entities lead on, and to how many statements each: the newest."""
FOLLOWED, SUCCESSORS = 10, 3


class Entry(NamedTuple):
    """A memory, or a few sentences of a long one."""

    memory: Hit
    span: Span
    ended: datetime | None
    parts: list[Part]
    """The memory's statements, each with its ending if it had one by the time asked about."""
    dates: tuple[Period, ...]
    disputed_by: list[Hit]
    """The memories that contradict it, of those that held at the time asked about."""
    is_excerpt: bool
    """Its memory has other passages, which are not read."""

    @property
    def key(self) -> tuple[datetime, int, str, Span]:
        """Identifies it, and sorts in the order of telling."""
        return self.memory.last_said, self.memory.order, self.memory.id, self.span

    @property
    def text(self) -> str:
        return self.memory.text[slice(*self.span)]

    @property
    def line(self) -> Line:
        speaker = None if self.memory.speaker == "user" else self.memory.speaker
        return Line(self.text, bool(self.ended or self.memory.outdated), speaker)

    @property
    def is_turn(self) -> bool:
        return self.memory.memory_type is MemoryType.EPISODE

    def stating(self, words: str) -> list[Part]:
        return [part for part in self.parts if words and words in part.text]

    def end_of(self, words: str) -> datetime | None:
        """When some of its words stopped holding: with the memory, or with every statement that has them."""
        parts = self.stating(words)
        endings = [part.ending.at for part in parts if part.ending and not part.is_vague]
        return max(endings) if parts and len(endings) == len(parts) else self.ended


def is_read(memory: Memory) -> bool:
    """Whether the answerer reads it. Documents, and an assistant's or a tool's turns, are left to search."""
    if memory.memory_type is MemoryType.EPISODE:
        return memory.authority is Authority.USER
    return memory.memory_type is not MemoryType.REFERENCE


def ranked(sources: Sources, query: Query) -> list[Entry]:
    """What search finds, the best each with what ended it, and then what the question's entities lead to."""
    found = [sources.hit(each.id, each.score, each.why, each.passage) for each in sources.search(query)]
    seen = {hit.id for hit in found}
    found += _hits(sources, (each for each in _stating(sources, query.text) if each not in seen))
    entries = list(_entries(sources, found))
    sequels = {each.key: rivals(sources, each) for each in entries[:FOLLOWED]}
    return list({line.key: line for each in entries for line in (each, *sequels.get(each.key, ()))}.values())


def rivals(sources: Sources, entry: Entry) -> list[Entry]:
    """What ended it or a part of it, in turn, and what disputes it."""
    found = [entry.memory]
    for memory in found:
        if len(found) <= SUCCESSORS:
            linked = {memory.superseded_by or "", *enders(memory), *memory.conflicts}
            found += _hits(sources, sorted(linked - {each.id for each in found}))
    return list(_entries(sources, found[1:]))


def later(sources: Sources, entry: Entry, words: str) -> Iterator[Entry]:
    """What was stated since of the entities in some of its words, newest first. It may have ended them."""
    stated = _stating(sources, words)
    return (each for each in _entries(sources, _hits(sources, stated)) if each.key > entry.key)


def _stating(sources: Sources, text: str) -> list[str]:
    keys = sources.entities_in(text)[:ENTITIES]
    return list(dict.fromkeys(each for key in keys for each in sources.stating(key)[:NEIGHBOURS]))


def _hits(sources: Sources, ids: Iterable[str]) -> Iterator[Hit]:
    return (sources.hit(each, 0.0, {}, sources.analysis(each).passages[0]) for each in ids if each in sources)


def _entries(sources: Sources, hits: Iterable[Hit]) -> Iterator[Entry]:
    filters = sources.filters
    for hit in hits:
        if not is_read(hit) or not is_tellable(hit, filters) or (hit.archived and not filters.as_of):
            continue
        analysis = sources.analysis(hit.id)
        parts = [
            part._replace(ending=None)
            if part.ending and filters.as_of and filters.as_of < part.ending.at
            else part
            for part in parts_of(hit, analysis.claims, filters.as_of or filters.now)
        ]
        endings = [part.ending.at for part in parts if part.ending and not part.is_vague]
        ended = max(endings) if len(endings) == len(parts) else None
        against = [each for each in _hits(sources, hit.conflicts) if _holds(each, filters)]
        for span in _runs(hit.text):
            yield Entry(hit, span, ended, parts, analysis.dates, against, len(analysis.passages) > 1)


def _holds(memory: Memory, filters: Filters) -> bool:
    holds = memory.held_at(filters.as_of) if filters.as_of else memory.is_current(filters.now)
    return holds and is_tellable(memory, filters)


def _runs(text: str) -> list[Span]:
    """Whole sentences, as many to a line as fit."""
    runs: list[Span] = []
    for sentence in split_sentences(text):
        if runs and sentence.end - runs[-1].start <= LINE_CHARACTERS:
            runs[-1] = Span(runs[-1].start, sentence.end)
        else:
            runs.append(sentence)
    return runs
