"""The profile: what is known of the user, as single statements that still hold."""

from __future__ import annotations

from datetime import datetime

from graph.endings import ENDED, ended_at, without_endings
from graph.records import Authority, Memory, MemoryStability, MemoryType
from graph.search.query import Filters
from graph.search.words import USER
from graph.summaries import is_extract
from graph.view import View
from memory.tiers.context.gathering import by_weight, records
from memory.tiers.context.items import STATEMENTS
from meta.authority import can_bind
from meta.policies.rules import FACT_TYPES, is_safety_fact

CANDIDATES = 100
"""How many of the newest of each kind are weighed, which keeps the cost flat as a store grows.

Core memories and safety facts are weighed whatever their age.
"""
SPLIT_CHARACTERS = range(20, 601)
KEPT_SHARE = 0.85
"""A text is split only if its statements have this share of its length, so that no reason is lost."""

_PERSONAL_TYPES = (MemoryType.PREFERENCE, MemoryType.CORRECTION)
_GENERAL_TYPES = (MemoryType.FACT, MemoryType.INSIGHT, MemoryType.PROCEDURE)


def profile(view: View, now: datetime, *, general: bool) -> list[Memory]:
    """Preferences, corrections and facts about the user. `general` adds the latest of other knowledge."""

    def newest(kind: MemoryType) -> list[str]:
        return view.index.select(Filters(now, memory_types=[kind]))[:CANDIDATES]

    personal = {*view.index.mentioning(USER, 2 * CANDIDATES, [MemoryType.FACT])}
    personal.update(key for kind in _PERSONAL_TYPES for key in newest(kind))
    latest, types = personal.union(*map(newest, _GENERAL_TYPES)), _PERSONAL_TYPES + _GENERAL_TYPES
    ids = sorted(latest.union(view.index.rules(FACT_TYPES), view.index.core(types)))

    def is_personal(memory: Memory) -> bool:
        return memory.id in personal or is_vital(memory)

    held = [
        memory
        for memory in records(view, "profile", ids, types)
        if memory.id in latest or is_vital(memory)
        if memory.is_current(now) and can_bind(memory) and not is_extract(memory)
        if general or is_personal(memory) or "rule" in memory.details
    ]
    shown = _as_statements(view, _prevailing(held))
    return by_weight(shown, lambda memory: (is_vital(memory), is_personal(memory), memory.importance))


def is_core(memory: Memory) -> bool:
    return memory.stability is MemoryStability.CORE


def is_vital(memory: Memory) -> bool:
    return is_core(memory) or is_safety_fact(memory)


def _prevailing(memories: list[Memory]) -> list[Memory]:
    """Of two in dispute, the one of higher authority, or else the later. A vital one stays either way."""
    ladder = list(Authority)
    standing = {each.id: (ladder.index(each.authority), each.last_said, each.order) for each in memories}
    return [
        memory
        for memory in memories
        if is_vital(memory) or all(standing.get(id, ()) < standing[memory.id] for id in memory.conflicts)
    ]


def _as_statements(view: View, memories: list[Memory]) -> list[Memory]:
    """Reading a memory's claims takes a query, so each is read again only when it has changed."""
    known: dict[str, tuple[Memory, Memory | None]] = view.memo.setdefault(("context", "statements"), {})
    for memory in memories:
        if memory.id not in known or known[memory.id][0] != memory:
            known[memory.id] = memory, _split(view, memory)
    shown = [known[memory.id][1] for memory in memories]
    for id in list(known)[: -10 * CANDIDATES]:
        del known[id]
    return [memory for memory in shown if memory]


def _split(view: View, memory: Memory) -> Memory | None:
    """With its statements apart, less those that ended. None if what ended can't be taken out."""
    has_ended = ENDED in memory.details
    is_single = bool(memory.derived_from) or memory.memory_type is MemoryType.PROCEDURE
    if not has_ended and (is_single or len(memory.text) not in SPLIT_CHARACTERS):
        return memory
    claims = [claim for claim in view.analysis(memory.id).claims if claim.text]
    ended = [claim for claim in claims if ended_at(memory, claim)]
    broken, gone = {claim.text for claim in ended}, {claim.alone or claim.text for claim in ended}
    worded = (claim.alone if claim.text in broken else claim.text for claim in claims)
    statements = [each for each in dict.fromkeys(worded) if each and each not in gone]
    text = " ".join(statements)
    if has_ended and not (ended and statements):
        return memory if is_vital(memory) else None
    has_fragment = any(each[0].islower() for each in statements[1:])  # "because it is quicker."
    if not has_ended and (len(statements) < 2 or has_fragment or len(text) < KEPT_SHARE * len(memory.text)):
        return memory
    apart = {STATEMENTS: statements} if len(text) < SPLIT_CHARACTERS.stop else {}
    return memory.replace(text=text, details=without_endings(memory).details | apart)
