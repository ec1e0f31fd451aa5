"""Writing to the graph. A relation, an alias and a merge are each one memory."""

from __future__ import annotations

from typing import Any

from graph.analysis import ALIAS, DISTINCT
from graph.errors import InvalidInput
from graph.language.names import entity_key
from graph.language.redaction import redact
from graph.records import MemoryType, Receipt
from graph.relations import DETAILS_KEY, StatedRelation, relation_name
from graph.validation import Name, checked
from memory.requests import NewMemory
from memory.tiers.long_term import LongTermMemory


def checked_relation(subject: object, relation: object, target: object) -> StatedRelation:
    stated = StatedRelation(
        " ".join(checked("subject", subject, Name).split()),
        relation_name(checked("relation", relation, Name)),
        " ".join(checked("object", target, Name).split()),
    )
    if not all(map(entity_key, stated)):
        raise InvalidInput("A name or a relation needs a letter or a digit.")
    if entity_key(stated.subject) == entity_key(stated.object):
        raise InvalidInput("Those are two spellings of the same name.")
    # Redacting the sentence alone would leave the secret behind as an entity's name.
    if kinds := [kind for text in (stated.sentence, *stated) for kind in redact(text)[1]]:
        raise InvalidInput(f"That holds what looks like a secret ({kinds[0]}), so it was not stored.")
    return stated


def state(long_term: LongTermMemory, stated: StatedRelation, **arguments: Any) -> Receipt:
    """Remember a relation. An alias is a reference, so that no later statement supersedes it."""
    kind = MemoryType.REFERENCE if stated.relation in (ALIAS, DISTINCT) else MemoryType.FACT
    request = NewMemory.of(text=stated.sentence, memory_type=kind, **arguments)
    prepared = long_term.writer.prepare(request, details={DETAILS_KEY: stated._asdict()})
    return long_term.writer.write([prepared])[0]
