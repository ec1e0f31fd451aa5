"""The write path's decision: store a memory and settle its relation to what is there."""

from __future__ import annotations

from typing import TYPE_CHECKING

from graph.analysis import Analysis
from graph.records import RECORD_TYPES, Memory, Receipt
from meta.conflicts.candidates import find_candidates
from meta.conflicts.referee import Judge, Referee
from meta.conflicts.relation import CLAIM_TYPES, Relation, protection
from meta.conflicts.repeats import absorb, can_absorb, same_validity
from meta.conflicts.timeline import open_conflict, split, supersede

if TYPE_CHECKING:
    from graph.language.models import Models
    from graph.view import Draft

Findings = list[tuple[Memory, Relation]]

TWINS = 50
"""How many stored copies of the same text are looked at."""


def reconcile(
    draft: Draft, memory: Memory, analysis: Analysis, models: Models, judge: Judge | None = None
) -> Receipt:
    """Store `memory`, unless it repeats one, and retire or flag whatever it contradicts.

    Time decides which of two statements is the newer, never the order of arrival.
    `judge` is asked only about pairs that would otherwise stay in open conflict.
    """
    if memory.memory_type in RECORD_TYPES:
        return _receipt(draft.put(memory, analysis, action="remember"))

    twins = draft.many(id for id in draft.index.same_text(memory.text)[-TWINS:] if id != memory.id)
    twins = [twin for twin in twins if twin.speaker == memory.speaker and not twin.revision_of]
    is_claim = memory.memory_type in CLAIM_TYPES
    for twin in twins:
        held = twin.held_at(memory.at) or (not is_claim and twin.is_current(memory.at))
        if held and can_absorb(twin, memory) and not _reopens(twin, memory):
            return _receipt(_repeat(draft, twin, memory), duplicate=True)
    if not is_claim:
        return _receipt(draft.put(memory, analysis, action="remember"))

    referee = Referee(models, judge)
    findings = _examine(draft, memory, analysis, twins, referee)
    return _settle(draft, memory, analysis, findings, referee).replace(warnings=referee.warnings)


def _reopens(twin: Memory, memory: Memory) -> bool:
    """Saying one side of an open conflict again with more authority may settle it."""
    return bool(twin.conflicts) and memory.authority.outranks(twin.authority)


def _examine(
    draft: Draft, memory: Memory, analysis: Analysis, twins: list[Memory], referee: Referee
) -> Findings:
    """How `memory` stands to each candidate."""
    twin_ids = {twin.id for twin in twins}
    successors = {twin.superseded_by for twin in twins}
    findings, candidates = [], find_candidates(draft, memory, analysis)
    referee.prepare(other for other, _ in candidates)
    for other, similarity in candidates:
        older, newer = (other, memory) if other.at <= memory.at else (memory, other)
        if other.id in twin_ids:
            relation = _between_twins(older, newer)
        else:
            relation = referee.relate(older, newer, similarity, rivals=other.id in successors)
        findings.append((other, relation))
    return findings


def _between_twins(older: Memory, newer: Memory) -> Relation:
    """The same words with another end date are news about that date."""
    restated = (older.memory_type, older.metadata) == (newer.memory_type, newer.metadata)
    if restated and not same_validity(older, newer) and not protection(older, newer):
        return Relation.REPLACES
    return Relation.SAME


def _settle(
    draft: Draft, memory: Memory, analysis: Analysis, findings: Findings, referee: Referee
) -> Receipt:
    findings = _split_interrupted(draft, memory, findings, referee)
    earlier = [(other, relation) for other, relation in findings if other.at <= memory.at]
    retired = [other for other, relation in earlier if _retires(relation, other, memory)]
    successor = min(
        (other for other, relation in findings if other.at > memory.at and _retires(relation, memory, other)),
        key=lambda other: (other.at, other.order),
        default=None,
    )

    same = _same_memory(memory, findings, successor)
    if same:
        stored = _repeat(draft, same, memory)
    else:
        refined = [other.id for other, relation in earlier if relation is Relation.REFINES]
        stored = draft.put(memory.replace(refines=[*memory.refines, *refined]), analysis, action="remember")
    for other in retired:
        supersede(draft, other.id, by=stored.id, at=memory.at)
    if successor and not same:
        supersede(draft, stored.id, by=successor.id, at=successor.at)
    for other, relation in findings:
        disagree = relation in (Relation.REPLACES, Relation.CONFLICTS)
        if disagree and not (draft.get(other.id).superseded_at or draft.get(stored.id).superseded_at):
            open_conflict(draft, other.id, stored.id)
    receipt = _receipt(draft.get(stored.id), duplicate=same is not None)
    return receipt.replace(superseded=[other.id for other in retired])


def _split_interrupted(draft: Draft, memory: Memory, findings: Findings, referee: Referee) -> Findings:
    """A memory said both before and after the one that replaces it becomes two: A, B, A."""
    result: Findings = []
    for other, relation in findings:
        if other.at <= memory.at < other.last_said and _retires(relation, other, memory):
            earlier, later = split(draft, other, memory.at)
            result += [(earlier, relation), (later, referee.relate(memory, later, 1.0, rivals=True))]
        else:
            result.append((other, relation))
    return result


def _same_memory(memory: Memory, findings: Findings, successor: Memory | None) -> Memory | None:
    """A stored memory that says the same, with no replacement said between the two."""
    for other, relation in findings:
        interrupted = successor is not None and successor.at <= other.at
        if relation is Relation.SAME and not interrupted and can_absorb(other, memory):
            return other
    return None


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
