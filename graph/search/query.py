"""What a search is asked, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from graph.analysis import Embedding, Span, Vectors
from graph.records import MemoryType


@dataclass(frozen=True, slots=True)
class Filters:
    """Which memories may be returned. A filter that is None lets everything through."""

    now: datetime
    """Decides expiry and anchors relative dates. It never hides a later memory."""
    as_of: datetime | None = None
    """Show what was true then, instead of what is current."""
    memory_types: Collection[MemoryType] | None = None
    tags: Collection[str] | None = None
    """All of them must be present."""
    where: Mapping[str, Any] | None = None
    """Values that the metadata must equal, key by key."""
    session: str | None = None
    speaker: str | None = None
    since: datetime | None = None
    """Said at this time or later."""
    until: datetime | None = None
    """Said at this time or earlier."""
    include_history: bool = False
    """Also show superseded, ended and archived memories. With `as_of`, those said by then."""


@dataclass(frozen=True, slots=True, eq=False)
class Query:
    text: str
    embedding: Vectors | Embedding | Callable[[], Embedding]
    """Its vectors, or a function that waits for them. A search reads the words first."""
    k: int
    filters: Filters
    min_score: float | None = None
    graph_signals: bool = True
    """False ranks each memory on its own text: no neighbours, sessions, speakers, entities or dates."""

    @property
    def embedded(self) -> Embedding:
        found = self.embedding() if callable(self.embedding) else self.embedding
        return found if isinstance(found, Embedding) else Embedding(found)

    @property
    def vector(self) -> Vectors:
        return self.embedded.vector


class Match(NamedTuple):
    id: str
    score: float
    """From 0 to 1."""
    passage: Span
    """The part of the memory's text that matched best."""
    why: dict[str, float]
    """Each signal's share of the score."""
