"""Relations that a caller states outright. Each is an ordinary memory, which can be forgotten."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from graph.analysis import ALIAS, DISTINCT, Analysis, Claim, Mention, Span
from graph.language.names import entity_key
from graph.records import Memory

DETAILS_KEY = "relation"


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


def with_stated_relation(memory: Memory, analysis: Analysis) -> Analysis:
    """The analysis with a stated relation in place of what extraction guessed from its sentence."""
    stated = stated_relation(memory)
    if stated is None:
        return analysis
    kinds = {mention.key: mention.kind for mention in analysis.mentions}
    names = {entity_key(name): name for name in (stated.subject, stated.object)}
    claim = Claim(entity_key(stated.subject), stated.relation, entity_key(stated.object))
    return replace(
        analysis,
        mentions=tuple(Mention(key, name, kinds.get(key, "name")) for key, name in names.items()),
        claims=(claim._replace(text=memory.text, span=Span(0, len(memory.text))),),
    )
