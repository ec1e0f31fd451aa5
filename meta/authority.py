"""Who may change, retire or forget what, and whose words bind an agent."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from graph.errors import PermissionDenied
from graph.records import Authority, Memory, MemoryStability, MemoryType

MAY_LIFT_RULES = "may_lift_rules"
"""The key in `Memory.details` by which a program lets an agent's statement retire a rule."""

_HARD_TYPES = frozenset({MemoryType.CONSTRAINT, MemoryType.COMMITMENT})


@dataclass(frozen=True)
class Caller:
    authority: Authority = Authority.USER
    may_lift_rules: bool = False

    def require_right_to_change(self, memories: Iterable[Memory]) -> None:
        """An agent may tidy facts for its user, but may not lift a rule, even one that it added."""
        if self.authority is Authority.USER:
            return
        for memory in memories:
            if self.authority is Authority.TOOL and memory.authority is not Authority.TOOL:
                raise PermissionDenied(f"A tool can't change memory {memory.id}, which it didn't write.")
            if self.authority is Authority.AGENT and _is_guarded(memory) and not self.may_lift_rules:
                raise PermissionDenied(
                    f"Memory {memory.id} is a rule or a core memory, and only the user can change it. "
                    "The setting agents_may_lift_rules lets agents do so."
                )

    def require_right_to_weaken(self, rule: Memory) -> None:
        """How any rule is checked, even a preference, is the user's to loosen."""
        if self.authority is not Authority.USER and not (
            self.authority is Authority.AGENT and self.may_lift_rules
        ):
            raise PermissionDenied(
                f"Only the user can loosen how rule {rule.id} is checked. An agent can add a policy to it."
            )


def require_right_to_goal(authority: Authority, goal: Memory) -> None:
    """Agents work on their user's goals, so only tools and core goals are restricted."""
    if authority is Authority.TOOL and goal.authority is not Authority.TOOL:
        raise PermissionDenied(f"A tool can't change goal {goal.id}, which it didn't add.")
    if authority is not Authority.USER and goal.stability is MemoryStability.CORE:
        raise PermissionDenied(f"Goal {goal.id} is a core memory, and only the user can change it.")


def protection(older: Memory, newer: Memory) -> str | None:
    """Why `newer` may not retire `older` by itself, or None if it may."""
    if older.stability is MemoryStability.CORE:
        return "The older is a core memory, which only an explicit call retires."
    if older.authority.outranks(newer.authority):
        return f"The older has {older.authority} authority and the newer only {newer.authority} authority."
    if is_hard_rule(older) and not (newer.authority is Authority.USER or newer.details.get(MAY_LIFT_RULES)):
        return "The older is a rule, which only the user can lift."
    return None


def can_bind(memory: Memory) -> bool:
    """Whether it may be enforced or shown as an instruction. What a tool said never is."""
    return memory.authority is not Authority.TOOL


def is_hard_rule(memory: Memory) -> bool:
    """A constraint, a commitment, identity or a safety fact: any rule but a preference."""
    is_checked = "rule" in memory.details and memory.memory_type is not MemoryType.PREFERENCE
    return is_checked or memory.memory_type in _HARD_TYPES


def _is_guarded(memory: Memory) -> bool:
    is_rule = memory.memory_type in (*_HARD_TYPES, MemoryType.IDENTITY) or "rule" in memory.details
    return is_rule or memory.stability is MemoryStability.CORE
