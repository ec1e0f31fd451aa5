"""The edges that a memory gives. The graph file and the index both take them from here."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import NamedTuple

from graph.analysis import GivenKind, Mention
from graph.records import Memory
from graph.relations import properties_of

LINKS = {
    "SUPERSEDED_BY": "superseded_by",
    "REVISION_OF": "revision_of",
    "CONTRADICTS": "conflicts",
    "REFINES": "refines",
    "DERIVED_FROM": "derived_from",
    "PART_OF": "parent",
    "DEPENDS_ON": "depends_on",
}
"""Each kind of edge between memories, and the field of its source that holds the targets."""

READ, DECLARED, SET = range(3)
"""Where a kind came from: a reader, the end of a declared relation, or `set_kind`."""


class EntityRow(NamedTuple):
    """An entity, as one memory has it or as all of them do."""

    key: str
    name: str
    kind: str
    kind_rank: int


def links_of(memory: Memory) -> list[tuple[str, str]]:
    """The kind and target of each edge that leaves this memory."""
    links = []
    for kind, field in LINKS.items():
        if targets := getattr(memory, field):
            links += [(kind, target) for target in ([targets] if isinstance(targets, str) else targets)]
    return links


def properties_json(memory: Memory) -> str:
    """The properties that each of a memory's facts carries."""
    properties = properties_of(memory)
    return json.dumps(properties, ensure_ascii=False) if properties else "{}"


def ranked(mentions: Iterable[Mention], kinds: Iterable[GivenKind]) -> list[EntityRow]:
    """A memory's mentions, each with the kind that the user's schema gave it, if it gave one."""
    given = {key: (kind, SET if is_set else DECLARED) for key, kind, is_set in kinds}
    return [EntityRow(key, name, *given.get(key, (kind, READ))) for key, name, kind in mentions]


def entities_from(mentions: Iterable[EntityRow]) -> dict[str, EntityRow]:
    """Give the mentions in order of arrival, since an entity is named by its earliest.

    Its kind is the last that was set, or else the earliest of the highest rank.
    """
    entities: dict[str, EntityRow] = {}
    for mention in mentions:
        known = entities.setdefault(mention.key, mention)
        if mention.kind_rank > known.kind_rank or mention.kind_rank == SET:
            entities[mention.key] = mention._replace(name=known.name)
    return entities
