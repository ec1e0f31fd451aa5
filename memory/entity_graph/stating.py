"""Writing to the graph. A relation, a kind, an alias and a merge are each one memory."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graph.analysis import ALIAS, DISTINCT
from graph.errors import InvalidInput, PermissionDenied
from graph.language.names import entity_key
from graph.language.redaction import redact
from graph.records import Memory, MemoryType, Receipt
from graph.relations import (
    DETAILS_KEY,
    KIND_KEY,
    PROPERTIES_KEY,
    StatedKind,
    StatedRelation,
    relation_name,
    stated_kind,
)
from graph.validation import Name, checked
from graph.view import Draft, View
from memory.requests import NewMemory
from memory.tiers.long_term import LongTermMemory, forgetting
from memory.tiers.long_term.writing import Admit, Prepared
from meta.authority import Caller


def checked_relation(subject: object, relation: object, target: object) -> StatedRelation:
    stated = StatedRelation(
        " ".join(checked("subject", subject, Name).split()),
        relation_name(checked("relation", relation, Name)),
        " ".join(checked("object", target, Name).split()),
    )
    require_words(*stated)
    if entity_key(stated.subject) == entity_key(stated.object):
        raise InvalidInput("Those are two spellings of the same name.")
    require_no_secret(stated.sentence, *stated)
    return stated


def require_words(*texts: str) -> None:
    if not all(map(entity_key, texts)):
        raise InvalidInput("A name, a kind or a relation needs a letter or a digit.")


def require_no_secret(*texts: str) -> None:
    """Redacting a sentence alone would leave the secret behind as an entity's name."""
    if kinds := [kind for text in texts for kind in redact(text)[1]]:
        raise InvalidInput(f"That holds what looks like a secret ({kinds[0]}), so it was not stored.")


def state(
    long_term: LongTermMemory,
    stated: StatedRelation,
    properties: dict[str, Any] | None = None,
    **arguments: Any,
) -> Receipt:
    """Remember a relation. An alias is a reference, so that no later statement supersedes it."""
    kind = MemoryType.REFERENCE if stated.relation in (ALIAS, DISTINCT) else MemoryType.FACT
    request = NewMemory.of(text=stated.sentence, memory_type=kind, **arguments)
    details = {DETAILS_KEY: stated._asdict()} | ({} if properties is None else {PROPERTIES_KEY: properties})
    return long_term.writer.write([long_term.writer.prepare(request, details=details)])[0]


def set_kind(long_term: LongTermMemory, name: str, kind: str, caller: Caller) -> Receipt:
    """Remember an entity's kind, and forget the one that was set before."""
    stated = StatedKind(" ".join(name.split()), relation_name(kind))
    require_words(*stated)
    require_no_secret(stated.sentence, *stated)
    request = NewMemory.of(text=stated.sentence, memory_type=MemoryType.REFERENCE, authority=caller.authority)

    def decide(draft: Draft, items: Sequence[Prepared], admit: Admit) -> Receipt:
        earlier = _kinds_set(draft, entity_key(name))
        for memory, old in earlier:
            if old.kind == stated.kind and not caller.authority.outranks(memory.authority):
                return Receipt(id=memory.id, outcome="duplicate", memory_type=memory.memory_type)
            if memory.authority.outranks(caller.authority):
                raise PermissionDenied(
                    f"Its kind was set with {memory.authority} authority, "
                    f"so {caller.authority} authority can't change it."
                )
        if ids := [memory.id for memory, _ in earlier]:
            forgetting.forget_in(long_term.namespace, draft, ids, purge=False, caller=caller)
        return admit(items[0])

    prepared = long_term.writer.prepare(request, details={KIND_KEY: stated._asdict()})
    return long_term.writer.commit([prepared], decide)


def _kinds_set(view: View, key: str) -> list[tuple[Memory, StatedKind]]:
    """The memories that set an entity's kind, under any of its names, newest first."""
    memories = view.many(view.index.mentioning(key, None, [MemoryType.REFERENCE]))
    return [(memory, stated) for memory in memories if (stated := stated_kind(memory))]
