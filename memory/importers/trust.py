"""What a file may do to an agent before anyone has vouched for it."""

from __future__ import annotations

from graph.records import RECORD_TYPES, Authority, Memory, MemoryType, utc_now
from memory.tiers.messages import DETAILS, role_of
from meta.policies.rules import is_rule


def binds(memory: Memory) -> bool:
    """Whether it would be checked against actions, or stand in every prompt."""
    return is_rule(memory) or memory.memory_type in (MemoryType.IDENTITY, MemoryType.GOAL)


def untrusted(memory: Memory) -> Memory:
    """Nothing enforces a rule of tool authority, and nothing is promoted from a turn with no role."""
    if binds(memory):
        return memory.replace(authority=Authority.TOOL)
    if role_of(memory) == "user":
        return memory.replace(details=memory.details | {DETAILS: {"untrusted_role": "user"}})
    if memory.memory_type not in RECORD_TYPES and memory.authority is Authority.USER:
        # Below the user's authority, a statement can't retire the user's facts or lift their rules.
        return memory.replace(authority=Authority.AGENT)
    return memory


def awaits_trust(memory: Memory) -> bool:
    """Whether it would bind an agent, if it had the authority."""
    return binds(memory) and memory.is_current(utc_now()) and memory.authority is Authority.TOOL


def is_held_back(stored: Memory, wanted: Memory) -> bool:
    """Whether an earlier import without trust left `stored` short of what `wanted` is."""
    return wanted.authority.outranks(stored.authority) or (role_of(wanted) == "user" and not role_of(stored))


def restored(stored: Memory, wanted: Memory) -> Memory:
    turn = {DETAILS: wanted.details[DETAILS]} if role_of(wanted) else {}
    return stored.replace(authority=wanted.authority, details=stored.details | turn)
