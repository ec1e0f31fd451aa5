"""The search index of one namespace."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence, Set
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Self

import numpy as np

from graph.analysis import Analysis, Mention, Vectors
from graph.errors import InvalidInput, NotFound
from graph.language.names import name_candidates
from graph.records import Memory, MemoryType, Usage, utc_now
from graph.search import similarity, snapshot
from graph.search.arrays import Mask, Scores
from graph.search.fact_queries import FactQueries
from graph.search.mention_queries import MentionQueries
from graph.search.parts import Parts
from graph.search.query import Filters, Match, Query
from graph.search.ranking import rank
from graph.search.reading import named_entities
from graph.search.selection import Selection
from graph.search.traits import strength

__all__ = ["Index", "Match"]

_versions = count(1)  # shared by all indexes, so that a rebuilt one never repeats a version


class Index:
    """Finds memories by meaning, keyword, entity, session and field.

    It holds ids and numbers; records come from the graph. It is not thread-safe.
    """

    def __init__(self) -> None:
        self.usage: dict[str, Usage] = {}
        """How each memory has been used. Change it with `set_usage`."""
        self._parts = Parts()
        self._catalog = self._parts.catalog
        self._versions = dict.fromkeys(MemoryType, next(_versions))

    def __len__(self) -> int:
        return len(self._catalog.heads)

    def __contains__(self, id: object) -> bool:
        return id in self._catalog.heads

    def put(self, memory: Memory, analysis: Analysis | None) -> None:
        """Add or replace a memory. With no analysis, only its fields changed, not its text."""
        if analysis is None:
            self._head(memory.id)
            self._touch(memory.id)
            self._parts.update(memory)
        else:
            if not 0 < len(analysis.passages) == len(analysis.vectors):
                raise InvalidInput("An analysis needs at least one passage, and one vector for each.")
            self._parts.vectors.check(analysis.vectors)
            self._drop(memory.id)
            self._parts.add(memory, analysis)
            if memory.id in self.usage:
                self.set_usage(memory.id, self.usage[memory.id])
        self._touch(memory.id)

    def set_usage(self, id: str, usage: Usage) -> None:
        """The memory may come later."""
        self.usage[id] = usage
        if id in self:
            self._parts.traits.set(self._catalog.rows(id), strength=strength(usage))

    def remove(self, id: str) -> None:
        """Remove a memory, if it is there."""
        self._drop(id)
        self.usage.pop(id, None)

    def wipe(self) -> None:
        """Drop the words, entities and vectors that removed and reworded memories have left behind."""
        self._parts.wipe()

    def search(self, query: Query) -> list[Match]:
        """The best matches, best first, one for each memory."""
        return rank(self._parts, query)

    def nearest(
        self, vector: Vectors, k: int, types: Collection[MemoryType] | None = None, current_only: bool = True
    ) -> list[tuple[str, float]]:
        """The memories closest in meaning, with the cosine of each one's best passage."""
        return similarity.nearest(self._parts, vector, k, self._allowed(types, current_only))

    def matching(
        self, text: str, k: int, types: Collection[MemoryType] | None = None, current_only: bool = True
    ) -> list[tuple[str, float]]:
        """The memories that share most keywords with the text, with their BM25 scores."""
        return similarity.matching(self._parts, text, k, self._allowed(types, current_only))

    def compare(self, text: str, vector: Vectors, ids: Sequence[str]) -> tuple[Scores, Scores]:
        """Each memory's cosine with a query, and its share of the query's terms, in its best passage."""
        return similarity.compare(self._parts, text, vector, ids)

    def mentioning(
        self, key: str, limit: int | None = None, types: Collection[MemoryType] | None = None
    ) -> list[str]:
        """The memories that mention an entity under any of its names, newest first, superseded ones too."""
        rows = self._parts.entities.mentioning(key, self._alive)
        if types is not None:
            rows = rows[self._catalog.of_types(types)[rows]]
        return self._catalog.ids_of(self._catalog.newest_first(rows)[:limit])

    def mention_count(self, key: str, types: Collection[MemoryType] | None = None) -> int:
        rows = self._parts.entities.mentioning(key, self._alive)
        return len(rows) if types is None else int(self._catalog.of_types(types)[rows].sum())

    def identity(self, mention: Mention) -> str:
        """One key for an entity, whichever of its aliases and short or full names is used."""
        return self._parts.entities.identity(mention, self._alive)

    def full_name(self, key: str) -> str | None:
        return self._parts.entities.full_name(key, self._alive)

    def mentions(self, filters: Filters) -> MentionQueries:
        """The entities at one moment. Of the filters, it reads `now`, `as_of` and `include_history`."""
        return MentionQueries(self._parts, self._holding(filters))

    def facts(self, filters: Filters) -> FactQueries:
        """The facts between them, likewise."""
        return FactQueries(self._parts, self._holding(filters), filters)

    def disputed(self) -> list[str]:
        """The memories that are in an open conflict."""
        return self._catalog.ids_of(self._catalog.disputed())

    def turns_around(self, id: str) -> tuple[str | None, str | None]:
        """The turns before and after this one in its session."""
        return self._catalog.turns_around(id)

    def counts(self, now: datetime) -> dict[str, int]:
        return self._parts.counts(now)

    def count_by_type(self) -> dict[str, int]:
        return self._catalog.count_by_type()

    def entities_in(self, text: str) -> list[str]:
        """The keys of the stored entities that a text names."""
        return [key for key, _ in named_entities(self._parts, name_candidates(text))]

    def entities_of(self, id: str) -> list[str]:
        return self._parts.entities.of(self._head(id))

    def same_text(self, text: str) -> list[str]:
        """The memories with this text, but for case, white space and final punctuation."""
        return self._catalog.ids_of(self._catalog.with_text(text))

    def of_type(self, types: Collection[MemoryType], after: int | None = None) -> list[str]:
        """The memories of these types in order of arrival, superseded ones too. `after` is an `order`."""
        orders, wanted = self._catalog.table["order"], self._allowed(types, current_only=False)
        rows = self._catalog.first_rows(wanted if after is None else wanted & (orders > after))
        return self._catalog.ids_of(rows[np.argsort(orders[rows], kind="stable")])

    def rules(self, types: Collection[MemoryType]) -> list[str]:
        """The memories of these types that have been compiled as rules."""
        rows = self._catalog.rules()
        return self._catalog.ids_of(rows[self._allowed(types, current_only=False)[rows]])

    def has_learned(self) -> bool:
        """Whether it may hold a lesson, a decision or a command."""
        return bool(len(self._catalog.learned()))

    def core(self, types: Collection[MemoryType]) -> list[str]:
        """The core memories of these types."""
        rows = self._catalog.core()
        return self._catalog.ids_of(rows[self._allowed(types, current_only=False)[rows]])

    def names(self, key: str) -> list[str]:
        """An entity's key, and those of its aliases and short or full names."""
        return self._parts.entities.names(key, self._alive)

    def type_version(self, types: Collection[MemoryType]) -> int:
        """A number that changes whenever a memory of these types does."""
        return max((self._versions[kind] for kind in types), default=0)

    def session(self, name: str, last: int | None = None) -> list[str]:
        """A session's episodes, or its last few, in the order that they were said."""
        turns = self._catalog.turns(name)
        start = 0 if last is None else max(len(turns) - last, 0)
        return [self._catalog.ids[row] for row in turns[start:]]

    def arrived_in(self, session: str, after: int) -> list[str]:
        """A session's episodes that arrived after the memory with this `order`, in order of arrival."""
        rows, orders = np.array(self._catalog.turns(session), dtype=np.intp), self._catalog.table["order"]
        rows = rows[orders[rows] > after]
        return self._catalog.ids_of(rows[np.argsort(orders[rows])])

    def sessions(self) -> list[str]:
        """The sessions that have an episode."""
        return [name for name in self._catalog.sessions.names if self._catalog.turns(name)]

    def latest_sessions(self) -> list[str]:
        """The same, from the one whose last episode was said last."""
        by_last_turn = {self._catalog.turns(name)[-1]: name for name in self.sessions()}
        rows = self._catalog.newest_first(np.array(list(by_last_turn), dtype=np.intp))
        return [by_last_turn[row] for row in rows.tolist()]

    def moments(self, since: datetime | None, until: datetime | None) -> list[datetime]:
        """Each time at which a memory starts or ends, in order. The bounds are included."""
        return self._catalog.moments(since, until)

    def select(self, filters: Filters) -> list[str]:
        """The memories that pass the filters, newest first."""
        return list(self.selection(filters))

    def selection(self, filters: Filters) -> Selection:
        """The same, for a caller that mostly asks whether one passes."""
        return Selection(self._catalog, self._catalog.visible(filters))

    def vector(self, id: str) -> Vectors:
        """The vector of a memory's first passage."""
        vector: Vectors = self._parts.vectors.get(np.array([self._head(id)]))[0]
        return vector

    def vectors(self, id: str) -> Vectors:
        """The vector of each of a memory's passages."""
        self._head(id)
        return self._parts.vectors.get(np.array(self._catalog.rows(id)))

    def rivals_of(self, ids: Set[str]) -> list[str]:
        """The memories that one of these replaced, ended in part, or contradicts."""
        return [id for id, others in self._catalog.rivals.items() if not ids.isdisjoint(others)]

    def referrers(self, ids: Iterable[str]) -> list[str]:
        """The memories whose records name one of these."""
        return sorted(
            {each for id in ids if id in self for each in self._catalog.ids_of(self._catalog.naming(id))}
        )

    def last_order(self) -> int:
        """The highest place in the order of arrival."""
        return int(self._catalog.table["order"].max(initial=0))

    def last_arrived(self) -> str | None:
        orders = np.where(self._alive, self._catalog.table["order"], 0)
        return self._catalog.ids[int(orders.argmax())] if len(self) else None

    def next_expiry(self, now: datetime) -> datetime | None:
        """When the next current memory ends by itself."""
        return self._catalog.next_expiry(now)

    def save(self, folder: Path) -> None:
        """Write everything but `usage` to one file in the folder. Raises `StoreError` if it can't."""
        snapshot.write(folder, self._parts.dump())

    @classmethod
    def load(cls, folder: Path) -> Self:
        """The index that `save` wrote. Raises `StoreError` if it is missing, damaged or too old."""
        index = cls()
        index._parts.restore(snapshot.read(folder))
        index._parts.traits["strength"][:] = 0
        return index

    @property
    def _alive(self) -> Mask:
        return self._catalog.table["alive"]

    def _head(self, id: str) -> int:
        if id not in self:
            raise NotFound(f"No memory has the id {id!r}.")
        return self._catalog.heads[id]

    def _allowed(self, types: Collection[MemoryType] | None, current_only: bool) -> Mask:
        return self._catalog.visible(Filters(utc_now(), memory_types=types, include_history=not current_only))

    def _holding(self, filters: Filters) -> Mask:
        return self._catalog.visible(
            Filters(filters.now, filters.as_of, include_history=filters.include_history)
        )

    def _touch(self, id: str) -> None:
        self._versions[self._catalog.type_of(id)] = next(_versions)

    def _drop(self, id: str) -> None:
        if id in self:
            self._touch(id)
            self._parts.remove(id)
