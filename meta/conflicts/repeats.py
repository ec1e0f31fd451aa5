"""When a statement said again is the same memory, and what the repeat adds to it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from graph.endings import ENDED
from graph.records import Memory, MemoryStability
from meta.authority import MAY_LIFT_RULES
from meta.conflicts.labels import FILE_LINE


def can_absorb(kept: Memory, repeat: Memory) -> bool:
    """Whether `kept` can stand for both with nothing lost, given that they say the same."""
    details = {key: value for key, value in repeat.details.items() if key not in (MAY_LIFT_RULES, "rule")}
    return (
        not (kept.archived or ENDED in kept.details or FILE_LINE in kept.details)
        and (kept.speaker, kept.memory_type) == (repeat.speaker, repeat.memory_type)
        and (kept.parent, kept.depends_on) == (repeat.parent, repeat.depends_on)
        and same_validity(kept, repeat)
        and _agree(kept.metadata, repeat.metadata)
        and details.items() <= kept.details.items()
        and (kept.text == repeat.text or _parts(repeat) in (None, _parts(kept)))
        and not (kept.authority.outranks(repeat.authority) and _adds_labels(kept, repeat))
    )


def same_validity(first: Memory, second: Memory) -> bool:
    """Two times to live count as the same: a repeat renews the first."""
    return first.valid_until == second.valid_until and bool(first.expires_at) == bool(second.expires_at)


def absorb(kept: Memory, repeat: Memory) -> Memory:
    """`kept`, said once more. A lower authority adds the time and its sources, and nothing else."""
    first, *later = sorted({kept.at, *kept.repeated_at, repeat.at})
    kept = kept.replace(
        at=first, repeated_at=later, derived_from=_union(kept.derived_from, repeat.derived_from)
    )
    if kept.authority.outranks(repeat.authority):
        return kept
    return kept.replace(
        authority=repeat.authority,
        tags=_union(kept.tags, repeat.tags),
        metadata=kept.metadata | repeat.metadata,
        source=kept.source or repeat.source,
        reason=kept.reason or repeat.reason,
        importance=max(kept.importance, repeat.importance),
        confidence=max(kept.confidence, repeat.confidence),
        stability=max(kept.stability, repeat.stability, key=list(MemoryStability).index),
        expires_at=max(filter(None, (kept.expires_at, repeat.expires_at)), default=None),
    )


def _parts(memory: Memory) -> object:
    """A rule in other words is a repeat only if it was read alike."""
    rule = memory.details.get("rule")
    return rule and str(rule.get("clauses")).casefold()


def _agree(first: Mapping[str, Any], second: Mapping[str, Any]) -> bool:
    return all(first[key] == second[key] for key in first.keys() & second.keys())


def _adds_labels(kept: Memory, repeat: Memory) -> bool:
    return not (set(repeat.tags) <= set(kept.tags) and repeat.metadata.keys() <= kept.metadata.keys())


def _union(first: list[str], second: list[str]) -> list[str]:
    return list(dict.fromkeys([*first, *second]))
