"""Strength fades by a power law, and use restores it. The weakest memories are archived, not deleted."""

from __future__ import annotations

import math
from collections.abc import Mapping
from datetime import datetime, timedelta

from graph.namespace import Namespace
from graph.records import Memory, MemoryStability, MemoryType, Usage
from graph.search.query import Filters
from graph.view import Draft
from memory.tiers import messages
from memory.tiers.consolidation.report import ConsolidationReport
from meta.conflicts.labels import FILE_LINE
from meta.goals.records import is_active

DETAILS = "decay"
# Chosen, not fitted, so that losing a true fact is rare: unused, a stable memory of the default
# importance lasts 49 years, one of importance 0.1 lasts 18 months, and volatile ones 2 years and 3 weeks.
EXPONENT = 0.5
TIME_SCALE = {MemoryStability.VOLATILE: timedelta(days=7), MemoryStability.STABLE: timedelta(days=180)}
FLOOR = 0.05
USEFUL_IN_RECALLS = 3
NOT_USEFUL_FACTOR = 0.7
GRACE = timedelta(days=14)
"""Decay archives nothing that was said, used or reinstated more recently."""

_NEVER_FADE = {MemoryType.CONSTRAINT, MemoryType.COMMITMENT, MemoryType.IDENTITY, MemoryType.CORRECTION}


def is_permanent(memory: Memory) -> bool:
    """Rules, safety facts, corrections, core memories, a trusted file's lines and active goals."""
    is_rule = "rule" in memory.details and memory.memory_type is not MemoryType.PREFERENCE
    is_core = memory.stability is MemoryStability.CORE or FILE_LINE in memory.details
    return memory.memory_type in _NEVER_FADE or is_rule or is_core or is_active(memory)


def strength(memory: Memory, usage: Usage, now: datetime) -> float:
    """Importance, raised by repeats and use, lowered by bad feedback, and faded since it last came up."""
    if is_permanent(memory):
        return math.inf
    uses = len(memory.repeated_at) + usage.recalls + USEFUL_IN_RECALLS * usage.useful
    weight = memory.importance * (1 + math.log1p(uses)) * NOT_USEFUL_FACTOR**usage.not_useful
    return weight * math.pow(1 + _idle(memory, usage, now) / TIME_SCALE[memory.stability], -EXPONENT)


def has_faded(memory: Memory, usage: Usage, now: datetime) -> bool:
    """An observed turn stays searchable however old it is; only the budget archives one."""
    if messages.DETAILS in memory.details or not memory.is_current(now):
        return False
    return _idle(memory, usage, now) >= GRACE and strength(memory, usage, now) < FLOOR


def archived(memory: Memory, now: datetime) -> Memory:
    return memory.replace(archived=True, details=memory.details | {DETAILS: {"archived_at": now.isoformat()}})


def renewed(memory: Memory, now: datetime) -> Memory:
    """A memory that has been reinstated since it was archived starts to fade afresh."""
    if memory.archived or "archived_at" not in memory.details.get(DETAILS, {}):
        return memory
    return memory.replace(details=memory.details | {DETAILS: {"reinstated_at": now.isoformat()}})


def usage_of(namespace: Namespace) -> Mapping[str, Usage]:
    """Every process's use of the memories, from the journal's side stream."""
    namespace.storage.usage.flush()
    return namespace.storage.journal.activity.usage(namespace.name)


def keep_budget(namespace: Namespace, report: ConsolidationReport, now: datetime, budget: int | None) -> bool:
    """Archive the weakest current memories beyond the budget. It leaves no work, so it gives False."""
    if budget is None:
        return False
    usage = usage_of(namespace)

    def decide(draft: Draft) -> list[str]:
        current = draft.index.select(Filters(now))
        if len(current) <= budget:
            return []
        ranked = []
        for stored in draft.many(current):
            memory = renewed(stored, now)
            if memory is not stored:
                draft.put(memory)
            if not is_permanent(memory):
                ranked.append(memory)
        ranked.sort(key=lambda m: (_is_spared(m, now), strength(m, usage.get(m.id, Usage()), now), m.order))
        return [draft.put(archived(m, now), action="archive").id for m in ranked[: len(current) - budget]]

    report.archived.extend(namespace.write(decide))
    return False


def _reinstated_at(memory: Memory) -> datetime | None:
    stamp = memory.details.get(DETAILS, {}).get("reinstated_at")
    return datetime.fromisoformat(stamp) if stamp else None


def _is_spared(memory: Memory, now: datetime) -> bool:
    reinstated = _reinstated_at(memory)
    return reinstated is not None and now - reinstated < GRACE


def _idle(memory: Memory, usage: Usage, now: datetime) -> timedelta:
    latest = max(filter(None, (memory.last_said, usage.last_used, _reinstated_at(memory))))
    return max(now - latest, timedelta(0))
