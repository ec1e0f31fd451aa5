"""The indexes of a namespace. They share one numbering of rows, so they change together."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from typing import Any

import numpy as np

from graph.analysis import Analysis
from graph.language.names import entity_key
from graph.records import CLAIM_TYPES, Memory
from graph.search.arrays import NONE, Table
from graph.search.catalog import Catalog
from graph.search.edges import EdgeIndex
from graph.search.entities import EntityIndex
from graph.search.keywords import KeywordIndex
from graph.search.query import Filters
from graph.search.traits import TRAITS, event_days, has_name
from graph.search.vectors import VectorIndex

_FEWEST_TO_COMPACT = 256


class Parts:
    """A removed memory's rows are marked dead, and dropped once they are a third of all."""

    def __init__(self) -> None:
        self.catalog = Catalog()
        self.vectors = VectorIndex()
        self.keywords = KeywordIndex()
        self.entities = EntityIndex()
        self.edges = EdgeIndex()
        self.traits = Table(TRAITS)
        self._dead = 0
        self._unwiped: list[int] = []

    def add(self, memory: Memory, analysis: Analysis) -> None:
        rows = self.catalog.add(memory, analysis.passages)
        self.vectors.add(analysis.vectors)
        self.entities.add(rows, analysis, is_statement=memory.memory_type in CLAIM_TYPES)
        self.edges.add(rows.start, memory, analysis)
        events = event_days(analysis.dates)
        speaker = entity_key(memory.speaker) if memory.speaker else None
        own_claims = [claim.span.start for claim in analysis.claims if claim.subject == speaker]
        for start, end in analysis.passages:
            text = memory.text[start:end]
            asking = self.keywords.add(text)
            row = self.traits.extend(1)
            own_claim = any(start <= place < end for place in own_claims)
            self.traits.set(row, asking=asking, own_claim=own_claim, has_name=has_name(text), events=events)
        self.traits.set(rows, reduced=analysis.reduced)

    def update(self, memory: Memory) -> None:
        self.catalog.update(memory)
        self.edges.update(self.catalog.heads[memory.id], memory)

    def remove(self, id: str) -> None:
        rows = self.catalog.remove(id)
        self.keywords.remove(rows)
        self.vectors.remove(rows)
        self._dead += len(rows)
        self._unwiped += rows
        if not self.catalog.heads or self._dead > max(_FEWEST_TO_COMPACT, len(self.traits) // 3):
            self.compact()

    def wipe(self) -> None:
        """Empty the dead rows where they lie, which unlike `compact` touches little else."""
        rows = np.array(self._unwiped, np.intp)
        self.vectors.wipe(rows, self.catalog.table["alive"])
        if len(rows):
            for part in (self.catalog, self.keywords, self.entities, self.edges):
                part.wipe(rows)
            self.traits["events"][rows] = 0
        self._unwiped = []

    def compact(self) -> None:
        if self._dead:
            keep = self.catalog.table["alive"].copy()
            for part in self._named().values():
                part.keep(keep)
            self._dead, self._unwiped = 0, []

    def counts(self, now: datetime) -> dict[str, int]:
        catalog, edges, alive = self.catalog, self.edges, self.catalog.table["alive"]
        counted = {
            "current": catalog.first_rows(catalog.visible(Filters(now))),
            "entities": np.flatnonzero(edges.mentions.counts("key", alive)),
            "facts": np.flatnonzero(alive[edges.facts.table["row"]]),
            "sessions": np.flatnonzero(np.bincount(catalog.table["session"][alive] - NONE)[1:]),
            "reduced": catalog.first_rows(alive & self.traits["reduced"]),
        }
        return {name: len(found) for name, found in counted.items()}

    def dump(self) -> dict[str, Any]:
        self.compact()  # so that nothing of a removed memory is written
        return {name: part.dump() for name, part in self._named().items()}

    def restore(self, state: Mapping[str, Any]) -> None:
        for name, part in self._named().items():
            part.restore(state[name])

    def _named(self) -> dict[str, Catalog | VectorIndex | KeywordIndex | EntityIndex | EdgeIndex | Table]:
        return {
            "catalog": self.catalog,
            "vectors": self.vectors,
            "keywords": self.keywords,
            "entities": self.entities,
            "edges": self.edges,
            "traits": self.traits,
        }
