"""The memories that an answer may use: those of some namespaces that pass the filters, read as one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import NamedTuple

from graph import lineage
from graph.analysis import Analysis, Span, Vectors
from graph.namespace import Namespace, as_hit
from graph.records import RECORD_TYPES, Hit, Memory, MemoryType
from graph.search.index import Index
from graph.search.query import Filters, Match, Query
from graph.summaries import is_extract
from graph.view import View

HUB_MEMORIES = 500
"""An entity leads to this many memories of a namespace at most, the newest."""
_STATEMENTS = frozenset(MemoryType) - RECORD_TYPES - {MemoryType.INSIGHT}


class Mentioning(NamedTuple):
    """The memories that mention one entity."""

    ids: list[str]
    about: dict[str, float]
    """Those that are about it, and how surely: 1 when it comes first, less when it comes second."""


class Sources:
    """Valid only inside `reading`."""

    def __init__(self, views: dict[str, View], filters: Filters) -> None:
        self.filters = filters
        self._views = views
        self._passing = {name: view.index.selection(filters) for name, view in views.items()}
        episodes = Filters(filters.now, memory_types=[MemoryType.EPISODE], include_history=True)
        self._episodes = [index.selection(episodes) for index in self._indexes()]
        self._mentioning: dict[str, Mentioning] = {}
        self._analyses: dict[str, Analysis] = {}

    def __contains__(self, memory_id: object) -> bool:
        return any(memory_id in each for each in self._passing.values())

    def __len__(self) -> int:
        first, *others = self._passing.values()
        return len(first) + len({key for each in others for key in each if key not in first})

    def __iter__(self) -> Iterator[str]:
        """Each namespace's ids, newest first."""
        return iter(dict.fromkeys(chain(*reversed(self._passing.values()))))

    def is_turn(self, memory_id: str) -> bool:
        return any(memory_id in each for each in self._episodes)

    def search(self, query: Query) -> list[Match]:
        matches = [match for index in self._indexes() for match in index.search(query)]
        matches.sort(key=lambda match: -match.score)
        return list({match.id: match for match in matches}.values())[: query.k]

    def holding(self, word: str, limit: int) -> dict[str, float]:
        """The memories that hold a word most strongly, with its BM25 score in each."""
        # The index's own idea of "current" is today's, which is not the filters' idea of it.
        found = (
            pair for index in self._indexes() for pair in index.matching(word, limit, current_only=False)
        )
        return {memory_id: score for memory_id, score in found if memory_id in self}

    def entities_in(self, text: str) -> list[str]:
        return list(dict.fromkeys(key for index in self._indexes() for key in index.entities_in(text)))

    def names(self, key: str) -> set[str]:
        """An entity's key, and those of its other names."""
        return {key, *(name for index in self._indexes() for name in index.names(key))}

    def passing(self, filters: Filters) -> list[str]:
        """Those that pass narrower filters too. Each namespace's come newest first."""
        return list(dict.fromkeys(key for index in self._indexes() for key in index.select(filters)))

    def rivals_of(self, ids: Set[str]) -> list[str]:
        """The memories that one of these replaced, ended in part, or contradicts."""
        return [key for index in self._indexes() for key in index.rivals_of(ids)]

    def mentioning(self, key: str) -> Mentioning:
        if key not in self._mentioning:
            ids: list[str] = []
            about: dict[str, float] = {}
            for index in self._indexes():
                shown = [each for each in index.mentioning(key, HUB_MEMORIES) if each in self]
                ids += shown
                about |= {each: share for each in shown if (share := _aboutness(index, each, key))}
            self._mentioning[key] = Mentioning(ids, about)
        return self._mentioning[key]

    def stating(self, key: str) -> list[str]:
        """The statements that mention an entity. In `mentioning`, newer turns can crowd them out."""
        found = (index.mentioning(key, HUB_MEMORIES, _STATEMENTS) for index in self._indexes())
        return [each for ids in found for each in ids if each in self]

    def memory(self, memory_id: str) -> Memory:
        return self._view(memory_id).get(memory_id)

    def versions(self, memory_id: str) -> list[Memory]:
        """A memory, and all that it replaced or was replaced by."""
        return lineage.versions(self._view(memory_id), memory_id)

    def analysis(self, memory_id: str) -> Analysis:
        if memory_id not in self._analyses:
            self._analyses[memory_id] = self._view(memory_id).analysis(memory_id)
        return self._analyses[memory_id]

    def vector(self, memory_id: str) -> Vectors:
        return self._view(memory_id).index.vector(memory_id)

    def hit(self, memory_id: str, score: float, why: dict[str, float], passage: Span) -> Hit:
        memory = self.memory(memory_id)
        return as_hit(memory, score, why, self._home(memory_id), memory.text[slice(*passage)])

    def _home(self, memory_id: str) -> str:
        """An import can give two namespaces one id: the first wins."""
        for name, passing in self._passing.items():
            if memory_id in passing:
                return name
        raise KeyError(memory_id)

    def _view(self, memory_id: str) -> View:
        return self._views[self._home(memory_id)]

    def _indexes(self) -> Iterator[Index]:
        return (view.index for view in self._views.values())


@contextmanager
def reading(namespaces: Sequence[Namespace], filters: Filters) -> Iterator[Sources]:
    """Hold the namespaces still. They are taken in order of name, so two readers can't deadlock."""
    with ExitStack() as stack:
        by_name = {namespace.name: namespace for namespace in namespaces}
        views = {name: stack.enter_context(by_name[name].read()) for name in sorted(by_name)}
        for view in views.values():
            view.require_embedder()
        yield Sources({name: views[name] for name in by_name}, filters)


def is_tellable(memory: Memory, filters: Filters) -> bool:
    """Not an edited-out wording, what has outlived its time to live, or a summary, which only repeats."""
    has_expired = memory.expires_at is not None and memory.expires_at <= (filters.as_of or filters.now)
    return not (memory.revision_of or has_expired or is_extract(memory))


def _aboutness(index: Index, memory_id: str, key: str) -> float:
    """A text is about its title or its subject, which comes first, or second as in "the capital of Peru"."""
    keys = index.entities_of(memory_id)
    leading = keys[:2] if len(keys) > 2 else keys[:1]
    if key not in keys:  # it is mentioned by an alias, and all names of one entity have the same count
        count = index.mention_count(key)
        leading = [key if index.mention_count(other) == count else other for other in leading]
    return 1 / (1 + leading.index(key)) if key in leading else 0
