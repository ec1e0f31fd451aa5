"""Trust: the user gives their own authority to what a tool, a file or an agent said."""

from __future__ import annotations

from graph.errors import InvalidInput, PermissionDenied
from graph.namespace import Namespace
from graph.records import Authority, Memory, MemoryType, utc_now
from graph.view import Draft
from meta.authority import Caller, can_bind
from meta.policies.rules import FACT_TYPES, RULE_TYPES

TRUSTED_FROM = "trusted_from"
"""In the details of a memory that the user trusted: the authority that it had before."""


def set_trust(namespace: Namespace, memory_id: str, caller: Caller, *, trusted: bool) -> Memory:
    """Only its authority changes. Its conflicts stay open, so that trusting retires nothing unseen."""
    if caller.authority is not Authority.USER:
        raise PermissionDenied("Only the user can trust a memory, or take that back.")

    def decide(draft: Draft) -> Memory:
        old = draft.get(memory_id)
        new = _trusted(old) if trusted else _distrusted(old)
        return old if new == old else draft.put(new, action="trust")

    return namespace.write(decide).detached()


def untrusted_rules(namespace: Namespace) -> list[Memory]:
    """Current rules that bind nobody because a tool said them, oldest first."""
    now = utc_now()
    with namespace.read() as view:
        rules = view.many([*view.index.of_type(RULE_TYPES), *view.index.rules(FACT_TYPES)])
    waiting = (rule.detached() for rule in rules if rule.is_current(now) and not can_bind(rule))
    return sorted(waiting, key=lambda rule: rule.order)


def _trusted(memory: Memory) -> Memory:
    if memory.authority is Authority.USER:
        return memory
    if memory.revision_of:
        raise InvalidInput(f"{memory.id} is an earlier wording of {memory.revision_of}; trust that instead.")
    if memory.memory_type is MemoryType.EPISODE:
        raise InvalidInput(f"{memory.id} is a turn, which records who spoke. Remember its words instead.")
    details = memory.details | {TRUSTED_FROM: memory.authority.value}
    return memory.replace(authority=Authority.USER, details=details)


def _distrusted(memory: Memory) -> Memory:
    if memory.authority is not Authority.USER:
        return memory
    details = dict(memory.details)
    if (earlier := details.pop(TRUSTED_FROM, None)) is None:
        raise InvalidInput(f"Memory {memory.id} is the user's own, so there is no trust to take back.")
    return memory.replace(authority=Authority(earlier), details=details)
