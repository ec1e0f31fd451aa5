"""Queries about the facts between entities."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import datetime
from typing import NamedTuple

import numpy as np

from graph.analysis import ALIAS, DISTINCT, Mood
from graph.search.arrays import Mask, Rows, highest_first
from graph.search.catalog import NEVER, moment_of, ticks
from graph.search.parts import Parts
from graph.search.query import Filters


class Fact(NamedTuple):
    """Subject and object are entity keys."""

    subject: str
    relation: str
    object: str
    negated: bool
    mood: str
    statement: str
    properties: str
    """As JSON."""
    memory_id: str
    said: tuple[int, int]
    """Its memory's time and arrival, to sort by."""
    ends: int

    @property
    def is_affirmed(self) -> bool:
        return not self.negated and self.mood != Mood.HEDGED

    @property
    def at(self) -> datetime:
        return moment_of(self.said[0])

    @property
    def ends_at(self) -> datetime | None:
        return None if self.ends == NEVER else moment_of(self.ends)


class FactQueries:
    """Valid until the next change. A fact holds if its memory is `visible`, unless it has ended alone."""

    def __init__(self, parts: Parts, visible: Mask, filters: Filters) -> None:
        self._catalog, self._facts, self._visible = parts.catalog, parts.edges.facts, visible
        self._filters = filters
        self._aliases: Rows | None = None

    def select(
        self,
        subjects: Collection[str] | None = None,
        objects: Collection[str] | None = None,
        relations: Collection[str] | None = None,
    ) -> Rows:
        """The places of the facts from any subject to any object, but for aliases. None is any."""
        facts, filters = self._facts, self._filters
        places = facts.shown(
            facts.having(subject=subjects, object=objects, relation=relations), self._visible
        )
        places = places.compress(~facts.table["is_repeat"][places])
        for code in map(facts.codes["relation"].find, (ALIAS, DISTINCT)):
            places = places if code is None else places.compress(facts.table["relation"][places] != code)
        if filters.include_history:
            return places
        ended_by = ticks(filters.as_of) if filters.as_of else NEVER - 1
        return places.compress(facts.table["ended_at"][places] > ended_by)

    def relations(self, subjects: Collection[str] | None, objects: Collection[str] | None) -> set[str]:
        """Those of the facts from any subject to any object."""
        return self._facts.values("relation", self.select(subjects, objects))

    def newest_first(self, places: Rows) -> Iterator[Fact]:
        """It reads no further than it is asked to."""
        for page in highest_first(self._catalog.table["at"][self._facts.table["row"][places]]):
            yield from self._read(self._by_age(places[page]))

    def counts(
        self, subjects: Collection[str] | None, objects: Collection[str] | None
    ) -> Counter[tuple[str, str]]:
        """How many facts each of the subjects has with each of the objects, from the pair with the newest."""
        return Counter(self._facts.read(self._by_age(self.select(subjects, objects)), "subject", "object"))

    def aliases(self, keys: Collection[str]) -> list[Fact]:
        """The statements that one of these has another name, oldest first. One holds at every moment."""
        facts, table = self._facts, self._catalog.table
        if self._aliases is None:
            places = facts.shown(facts.having(relation=[ALIAS], mood=[Mood.ASSERTED]), table["alive"])
            places = places.compress(~facts.table["negated"][places])
            self._aliases = places[table["order"][facts.table["row"][places]].argsort(kind="stable")]
        return self._read(facts.having(self._aliases, subject=keys))

    def _by_age(self, places: Rows) -> Rows:
        rows, table = self._facts.table["row"][places], self._catalog.table
        return places[np.lexsort((places, -table["order"][rows], -table["at"][rows]))]

    def _read(self, places: Rows) -> list[Fact]:
        facts, table = self._facts, self._catalog.table
        rows = facts.table["row"][places]
        columns = (
            *(facts.column(places, name) for name in ("subject", "relation", "object", "negated", "mood")),
            [alone or text for alone, text in facts.read(places, "alone", "text")],
            facts.column(places, "properties"),
            self._catalog.ids_of(rows),
            zip(table["at"][rows].tolist(), table["order"][rows].tolist(), strict=True),
            np.minimum(table["ends_at"][rows], facts.table["ended_at"][places]).tolist(),
        )
        return list(map(Fact._make, zip(*columns, strict=True)))
