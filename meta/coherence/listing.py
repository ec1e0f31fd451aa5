"""The rules in force, as their user sees them."""

from __future__ import annotations

from datetime import datetime

from pydantic import Field

from graph.records import Memory, MemoryType, Record
from graph.view import View
from meta.coherence.rule_index import rules_in_force
from meta.policies.policy import Policy
from meta.policies.rules import (
    Correction,
    RuleStatus,
    added_policies,
    corrections_of,
    decides,
    describe,
    policies_of,
    status_of,
)


class Rule(Record):
    """A rule in force."""

    id: str
    text: str
    memory_type: MemoryType
    understood: str
    """How it is checked, with a call that it would stop."""
    status: RuleStatus = "judged"
    """`enforced`: a policy decides. `judged`: a model weighs it. `advice`: it is only a reminder."""
    policy: Policy | None = None
    """The one that enforces it."""
    added_policies: list[Policy] = Field(default_factory=list)
    """All that agents have added. They run too."""
    corrections: list[Correction] = Field(default_factory=list)
    watched: bool = False
    """A breach is recorded as an event, and changes no verdict."""


def rule_of(memory: Memory) -> Rule:
    return Rule(
        id=memory.id,
        text=memory.text,
        memory_type=memory.memory_type,
        understood=describe(memory),
        status=status_of(memory),
        policy=next(filter(decides, policies_of(memory)), None),
        added_policies=added_policies(memory),
        corrections=corrections_of(memory),
        watched=bool(memory.details.get("watch")),
    ).detached()


def list_rules(view: View, now: datetime) -> list[Rule]:
    """Oldest first."""
    return list(map(rule_of, rules_in_force(view, now)))
