"""Relations and kinds that a caller states outright. Each is an ordinary memory, which can be forgotten."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

from graph.analysis import ALIAS, DISTINCT, Analysis, Claim, GivenKind, Mention, Span
from graph.language.names import entity_key
from graph.records import Memory

DETAILS_KEY = "relation"
KIND_KEY = "entity_kind"
PROPERTIES_KEY = "properties"


class StatedRelation(NamedTuple):
    """Two names as they were given, and how the first stands to the second."""

    subject: str
    relation: str
    object: str

    @property
    def sentence(self) -> str:
        """The memory's text."""
        verb = {ALIAS: "is also known as", DISTINCT: "is distinct from"}.get(self.relation, self.relation)
        return f"{self.subject} {verb} {self.object.removesuffix('.')}."


class StatedKind(NamedTuple):
    name: str
    kind: str

    @property
    def sentence(self) -> str:
        return f"{self.name} is {'an' if self.kind[:1] in 'aeio' else 'a'} {self.kind}."


def relation_name(text: str) -> str:
    """One spelling for a relation: "WORKS_AT" and "works at" are the same."""
    return " ".join(text.replace("_", " ").casefold().split())


def stated_relation(memory: Memory) -> StatedRelation | None:
    """The relation that a memory was written to state, unless its text has since been edited."""
    match memory.details.get(DETAILS_KEY):
        case {"subject": str(subject), "relation": str(relation), "object": str(target)}:
            stated = StatedRelation(subject, relation, target)
            if stated.sentence == memory.text and entity_key(subject) and entity_key(target):
                return stated
    return None


def stated_kind(memory: Memory) -> StatedKind | None:
    match memory.details.get(KIND_KEY):
        case {"name": str(name), "kind": str(kind)} if entity_key(name):
            stated = StatedKind(name, kind)
            return stated if stated.sentence == memory.text else None
    return None


def properties_of(memory: Memory) -> dict[str, Any]:
    """Those of the edge that it was written to state."""
    properties = memory.details.get(PROPERTIES_KEY)
    return properties if isinstance(properties, dict) and DETAILS_KEY in memory.details else {}


def as_stated(memory: Memory, analysis: Analysis) -> Analysis:
    """The analysis with a stated relation or kind in place of what extraction guessed from its sentence."""
    kinds = {mention.key: mention.kind for mention in analysis.mentions}
    if typed := stated_kind(memory):
        key = entity_key(typed.name)
        mention = Mention(key, typed.name, kinds.get(key, "name"))
        return replace(analysis, mentions=(mention,), claims=(), kinds=(GivenKind(key, typed.kind, True),))
    stated = stated_relation(memory)
    if stated is None:
        return analysis
    names = {entity_key(name): name for name in (stated.subject, stated.object)}
    claim = Claim(entity_key(stated.subject), stated.relation, entity_key(stated.object))
    return replace(
        analysis,
        mentions=tuple(Mention(key, name, kinds.get(key, "name")) for key, name in names.items()),
        claims=(claim._replace(text=memory.text, span=Span(0, len(memory.text))),),
    )
