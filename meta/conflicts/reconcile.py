"""The write path's decision: store a memory and settle its relation to what is there. It runs no model."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from graph.reading.statements import Relation
from graph.records import CLAIM_TYPES, RECORD_TYPES, Memory, MemoryType, Receipt
from meta.authority import protection
from meta.conflicts.candidates import is_compared
from meta.conflicts.findings import Arrival, Comparison, examine
from meta.conflicts.referee import Referee
from meta.conflicts.repeats import absorb, can_absorb
from meta.conflicts.roles import with_roles_resolved
from meta.conflicts.timeline import end_part, open_conflict, split, supersede

if TYPE_CHECKING:
    from graph.view import Draft, View

__all__ = ["Arrival", "reconcile", "rehearse"]

TWINS = 50
"""How many stored copies of the same text are looked at."""
_DISAGREE = (Relation.REPLACES, Relation.PARTLY, Relation.CONFLICTS)


def reconcile(draft: Draft, arrival: Arrival, referee: Referee) -> Receipt:
    """Store a memory, unless it repeats one, and retire or flag whatever it contradicts.

    Time decides which of two statements is the newer, never the order of arrival. If the referee lacks
    an opinion, the draft is deferred until it has one.
    """
    memory = arrival.memory
    twins = _twins(draft, memory)
    if twin := _repeated(memory, twins):
        return _receipt(_repeat(draft, twin, memory), duplicate=True)
    if not is_compared(memory):
        return _receipt(draft.put(memory, arrival.analysis, action="remember"))
    arrival = _resolved(draft, arrival)
    found = examine(draft, arrival, twins, referee)
    if referee.is_undecided:
        draft.defer(referee.deliberate)
    return _settle(draft, arrival, found).replace(warnings=referee.warnings)


def rehearse(view: View, arrival: Arrival, referee: Referee) -> None:
    """Let the referee learn what `reconcile` will ask, so that the first draft is usually the last."""
    if is_compared(arrival.memory):
        twins = _twins(view, arrival.memory)
        if not _repeated(arrival.memory, twins):
            examine(view, _resolved(view, arrival), twins, referee)


def _resolved(view: View, arrival: Arrival) -> Arrival:
    return replace(arrival, analysis=with_roles_resolved(view, arrival.memory, arrival.analysis))


def _twins(view: View, memory: Memory) -> list[Memory]:
    if memory.memory_type in RECORD_TYPES:
        return []
    twins = view.many(id for id in view.index.same_text(memory.text)[-TWINS:] if id != memory.id)
    return [twin for twin in twins if twin.speaker == memory.speaker and not twin.revision_of]


def _repeated(memory: Memory, twins: list[Memory]) -> Memory | None:
    for twin in twins:
        held = twin.held_at(memory.at) or (
            memory.memory_type not in CLAIM_TYPES and twin.is_current(memory.at)
        )
        # Saying one side of an open conflict again with more authority may settle it.
        reopens = bool(twin.conflicts) and memory.authority.outranks(twin.authority)
        if held and can_absorb(twin, memory) and not reopens:
            return twin
    return None


def _settle(draft: Draft, arrival: Arrival, found: list[Comparison]) -> Receipt:
    memory = arrival.memory
    found = _split_interrupted(draft, memory, found)
    earlier = [each for each in found if each.other.at <= memory.at]
    retired = [each.other for each in earlier if _retires(each.relation, each.other, memory)]
    later = [
        each.other
        for each in found
        if each.other.at > memory.at and _retires(each.relation, memory, each.other)
    ]
    successor = min(later, key=lambda other: (other.at, other.order), default=None)

    same = _same_memory(memory, found, successor)
    if same:
        stored = _repeat(draft, same, memory)
    else:
        refines = [*memory.refines, *(each.other.id for each in earlier if each.relation is Relation.REFINES)]
        stored = draft.put(memory.replace(refines=refines), arrival.analysis, action="remember")
    for other in retired:
        supersede(draft, other.id, by=stored.id, at=memory.at)
    if successor and not same:
        supersede(draft, stored.id, by=successor.id, at=successor.at)
    partly = []
    for other, relation, ended, bygone in found:
        older, newer = (other, memory) if other.at <= memory.at else (memory, other)
        old, new = (stored.id if each is memory else each.id for each in (older, newer))
        if bygone:
            end_part(draft, new, bygone, by=old, at=newer.at)
        if relation is Relation.PARTLY and not protection(older, newer):
            end_part(draft, old, ended, by=new, at=newer.at)
            if old != stored.id:
                partly.append(old)
        elif relation in _DISAGREE and not any(
            each.superseded_at for each in draft.many([other.id, stored.id])
        ):
            open_conflict(draft, other.id, stored.id)
    receipt = _receipt(draft.get(stored.id), duplicate=same is not None)
    return receipt.replace(superseded=[other.id for other in retired], partly_superseded=partly)


def _split_interrupted(draft: Draft, memory: Memory, found: list[Comparison]) -> list[Comparison]:
    """A memory said both before and after the one that replaces it becomes two: A, B, A."""
    result = []
    for each in found:
        if each.other.at <= memory.at < each.other.last_said and _retires(each.relation, each.other, memory):
            result += [Comparison(part, Relation.REPLACES) for part in split(draft, each.other, memory.at)]
        else:
            result.append(each)
    return result


def _same_memory(memory: Memory, found: list[Comparison], successor: Memory | None) -> Memory | None:
    """A stored memory that says the same, with no replacement said between the two."""
    for other, relation, *_ in found:
        interrupted = successor is not None and successor.at <= other.at
        if (
            relation is Relation.SAME
            and not interrupted
            and can_absorb(other, _as_if_worded_by(memory, other))
        ):
            return other
    return None


def _as_if_worded_by(memory: Memory, other: Memory) -> Memory:
    """A preference in other words compiles differently, and is still a repeat. A hard rule is not."""
    if memory.text == other.text or memory.memory_type is not MemoryType.PREFERENCE:
        return memory
    return memory.replace(details={kind: value for kind, value in memory.details.items() if kind != "rule"})


def _retires(relation: Relation, older: Memory, newer: Memory) -> bool:
    return relation is Relation.REPLACES and protection(older, newer) is None


def _repeat(draft: Draft, kept: Memory, repeat: Memory) -> Memory:
    return draft.put(absorb(kept, repeat), action="repeat")


def _receipt(memory: Memory, *, duplicate: bool = False) -> Receipt:
    return Receipt(
        id=memory.id,
        outcome="duplicate" if duplicate else "stored",
        memory_type=memory.memory_type,
        conflicts=memory.conflicts,
    )
