"""Reading the memories that a context may show whatever the query: what binds the agent, and the profile."""

from __future__ import annotations

from collections.abc import Callable, Collection
from datetime import datetime

from graph.records import Memory, MemoryStability, MemoryType
from graph.search.query import Filters
from graph.summaries import is_extract
from graph.view import View
from meta.authority import can_bind

PROFILE_CANDIDATES = 100
"""How many of the newest of each kind are weighed, which keeps the cost flat as a store grows."""
USER = "user"

_STANDING_TYPES = (MemoryType.IDENTITY, MemoryType.CONSTRAINT, MemoryType.COMMITMENT, MemoryType.GOAL)
_PERSONAL_TYPES = (MemoryType.PREFERENCE, MemoryType.CORRECTION)
_GENERAL_TYPES = (MemoryType.FACT, MemoryType.INSIGHT, MemoryType.PROCEDURE)


def standing(view: View, now: datetime) -> list[Memory]:
    """Current identity, constraints, commitments and goals, the weightiest first."""
    ids = view.index.select(Filters(now, memory_types=_STANDING_TYPES))
    return _by_weight(_records(view, "standing", ids, _STANDING_TYPES), _standing_weight)


def profile(view: View, now: datetime, *, general: bool) -> list[Memory]:
    """Preferences, corrections and facts about the user. `general` adds the latest of other knowledge."""

    def newest(kind: MemoryType) -> list[str]:
        return view.index.select(Filters(now, memory_types=[kind]))[:PROFILE_CANDIDATES]

    personal = {*view.index.mentioning(USER, 2 * PROFILE_CANDIDATES, [MemoryType.FACT])}
    personal.update(key for kind in _PERSONAL_TYPES for key in newest(kind))
    ids = sorted(personal.union(*map(newest, _GENERAL_TYPES)))

    def is_personal(memory: Memory) -> bool:
        return memory.id in personal or _is_vital(memory)

    shown = [
        memory
        for memory in _records(view, "profile", ids, _PERSONAL_TYPES + _GENERAL_TYPES)
        if memory.is_current(now) and can_bind(memory) and not is_extract(memory)
        if general or is_personal(memory)
    ]
    return _by_weight(shown, lambda memory: (_is_vital(memory), is_personal(memory), memory.importance))


def _is_vital(memory: Memory) -> bool:
    """A core memory, or a fact that the coherence check enforces, such as an allergy."""
    is_safety_fact = memory.memory_type is MemoryType.FACT and "rule" in memory.details
    return is_safety_fact or memory.stability is MemoryStability.CORE


def _standing_weight(memory: Memory) -> tuple[float, ...]:
    return memory.stability is MemoryStability.CORE, memory.importance


def _by_weight(memories: list[Memory], weight: Callable[[Memory], tuple[float, ...]]) -> list[Memory]:
    return sorted(memories, key=lambda memory: (weight(memory), memory.last_said, memory.order), reverse=True)


def _records(view: View, purpose: str, ids: list[str], types: Collection[MemoryType]) -> list[Memory]:
    """Most turns change none of these, so they are fetched again only when one of their types changes."""
    slot, stamp = ("context", purpose), (view.index.type_version(types), ids)
    if slot not in view.memo or view.memo[slot][0] != stamp:
        view.memo[slot] = stamp, view.many(ids)
    records: list[Memory] = view.memo[slot][1]
    return records
