"""What the local models derive from a text. It is journalled, so a replay runs no model."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Vectors: TypeAlias = NDArray[np.float32]
"""One unit-length vector, or one in each row."""


class Embedding(NamedTuple):
    """What the embedder makes of a query."""

    vector: Vectors
    words: tuple[tuple[str, NDArray[np.float32]], ...] = ()
    """Each word, with a row for each of its tokens as it is meant here. Not every embedder gives them."""


ALIAS = "alias"
"""The relation of a claim whose object is another name for its subject."""
DISTINCT = "distinct from"
"""The relation of a claim that two names are not one entity, though one looks short for the other."""


class Mention(NamedTuple):
    key: str
    """The entity's identity: its name, normalised by `graph.language.names.entity_key`."""
    name: str
    kind: str
    """person, place, organisation, work, technical, name (any other proper name) or concept."""


class GivenKind(NamedTuple):
    """An entity's kind by the user's schema, which outranks what a reader took it for."""

    key: str
    kind: str
    is_set: bool = False
    """It was set outright, and not by standing at an end of a declared relation."""


class Period(NamedTuple):
    """A run of days. Both ends are included."""

    first: date
    last: date


class Span(NamedTuple):
    start: int
    end: int


class Mood(StrEnum):
    ASSERTED = "asserted"
    DIRECTIVE = "directive"
    HEDGED = "hedged"
    ASKED = "asked"
    IMAGINED = "imagined"
    RELAYED = "relayed"

    @property
    def is_firm(self) -> bool:
        """Whether the speaker stands behind it, so that it can replace or contradict another."""
        return self in (Mood.ASSERTED, Mood.DIRECTIVE)


class Claim(NamedTuple):
    """One thing said of an entity. With an object it is an edge. Its speaker and time are its memory's.

    Subject and object are keys of entities that the same memory mentions, or "" where none was found.
    """

    subject: str
    relation: str
    object: str
    negated: bool = False
    mood: Mood = Mood.ASSERTED
    value: str = ""
    """A number or a quality, in place of an object."""
    span: Span = Span(0, 0)
    """Where the memory's text says it."""
    text: str = ""
    """Its statement, worded to make sense alone. A record's claims, and those of format 1, have none."""
    alone: str = ""
    """For an item of a list: the statement without the other items."""
    passing: bool = False
    """It may tell only of one occasion, and not of how things stand."""


@dataclass(frozen=True, slots=True, eq=False)
class Analysis:
    passages: tuple[Span, ...]
    """Character ranges of the text; a short text has one."""
    vectors: Vectors
    """One row for each passage."""
    mentions: tuple[Mention, ...] = ()
    """Each entity once."""
    claims: tuple[Claim, ...] = ()
    dates: tuple[Period, ...] = ()
    """When the events that the text tells of happened."""
    reduced: bool = False
    """A model was missing, so less was found. `reindex` extracts again."""
    reader: str = ""
    """Which reader gave its statements: "local" or "lm". It is empty for a text that was only parsed."""
    kinds: tuple[GivenKind, ...] = ()
