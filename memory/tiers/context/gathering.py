"""Reading the memories that a context may show whatever the query."""

from __future__ import annotations

from collections.abc import Callable, Collection
from datetime import datetime

from graph.records import Memory, MemoryStability, MemoryType
from graph.search.query import Filters
from graph.view import View

_STANDING_TYPES = (MemoryType.IDENTITY, MemoryType.CONSTRAINT, MemoryType.COMMITMENT, MemoryType.GOAL)


def standing(view: View, now: datetime) -> list[Memory]:
    """Current identity, constraints, commitments and goals, the weightiest first."""
    ids = view.index.select(Filters(now, memory_types=_STANDING_TYPES))
    return by_weight(records(view, "standing", ids, _STANDING_TYPES), _standing_weight)


def _standing_weight(memory: Memory) -> tuple[float, ...]:
    return memory.stability is MemoryStability.CORE, memory.importance


def by_weight(memories: list[Memory], weight: Callable[[Memory], tuple[float, ...]]) -> list[Memory]:
    return sorted(memories, key=lambda memory: (weight(memory), memory.last_said, memory.order), reverse=True)


def records(view: View, purpose: str, ids: list[str], types: Collection[MemoryType]) -> list[Memory]:
    """Most turns change none of these, so they are fetched again only when one of their types changes."""
    slot, stamp = ("context", purpose), (view.index.type_version(types), ids)
    if slot not in view.memo or view.memo[slot][0] != stamp:
        view.memo[slot] = stamp, view.many(ids)
    found: list[Memory] = view.memo[slot][1]
    return found
