"""What `mem.graph` gives back."""

from __future__ import annotations

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from graph.records import Record


class Entity(Record):
    """Something that memories mention, under all of its names."""

    key: str
    """Its identity: the name without case, accents or punctuation."""
    name: str
    kind: str
    """person, place, organisation, work, technical, name (any other proper name), concept, or your own."""
    mentions: int
    """How many memories mention it, of those that hold at the moment asked about."""
    aliases: list[str] = Field(default_factory=list)


class Edge(Record):
    """A fact from one entity to another, or, where none is stated, their being mentioned together."""

    source: str
    """An entity's key, as is `target`."""
    target: str
    kind: Literal["fact", "co-mention"]
    relation: str | None = None
    negated: bool = False
    weight: int
    """How many memories stand behind it."""
    memory_ids: list[str]
    """The newest of those memories, up to ten."""
    properties: dict[str, Any] = Field(default_factory=dict)


class Subgraph(Record):
    nodes: list[Entity]
    edges: list[Edge]
    truncated: bool = False
    """A bound left out some nodes or edges."""


class EntityFact(Record):
    """One memory's statement about two entities, which are given by name."""

    subject: str
    relation: str
    object: str
    negated: bool
    memory_id: str
    at: datetime
    ends_at: datetime | None
    """When it stopped, or will stop, being true."""
    mood: str = "asserted"
    """asserted, directive, or hedged for a guess or a rumour."""
    statement: str = ""
    """The words that make the claim, alone. It is empty for one from an episode or a reference."""
    properties: dict[str, Any] = Field(default_factory=dict)


class Reached(Record):
    """An entity at the end of a chain of facts."""

    entity: Entity
    depth: int
    """1 if it is related directly."""
    steps: list[EntityFact]
    """A shortest chain from the entity asked about, each fact as it is stored."""


class EntityPath(Record):
    """Entities from one end to the other. Each edge joins two neighbours, and may point either way."""

    nodes: list[Entity]
    edges: list[Edge]


class Community(Record):
    """Entities that are mentioned with one another more than with the rest."""

    entities: list[Entity]
    """The most mentioned first."""
