"""The result of checking an action."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import Field, computed_field

from graph.errors import Error
from graph.records import MemoryType, Record

Decision = Literal["allow", "warn", "block"]
Severity = Literal["warn", "block"]

SCORES = {"allow": 1.0, "warn": 0.5, "block": 0.0}
RULES_IN_REASONING = 5


class Keyed(Record):
    """A record that can be read by key, as the agent-state interface expects."""

    def __getitem__(self, key: str) -> Any:
        if key not in self:
            raise KeyError(key)
        return getattr(self, key)

    def __contains__(self, key: object) -> bool:
        return key in type(self).model_fields or key in type(self).model_computed_fields

    def get(self, key: str, default: Any = None) -> Any:
        return getattr(self, key) if key in self else default


class Violation(Keyed):
    """A rule that an action breaks, or may break."""

    memory_id: str
    rule: str
    """The memory's text."""
    reason: str
    judged_by: str
    """policy, matcher, correction, entailment (the judge) or goal; or for the local writer's policy, what it
    tested: command, path, content, quantity, time, recipient, fact, history or wording."""
    severity: Severity = "warn"
    memory_type: MemoryType = MemoryType.CONSTRAINT


class Reminder(Keyed):
    """Advice that bears on an action."""

    memory_id: str
    rule: str


class Verdict(Keyed):
    """Whether an action should go ahead, and why."""

    decision: Decision
    coherence_score: float = 1.0
    """1 for `allow`, 0 for `block`, and between them lower with each warning."""
    violations: list[Violation] = Field(default_factory=list)
    """Those that block come first."""
    unchecked: list[str] = Field(default_factory=list)
    """Ids of the rules that may bear on the action and could not be judged."""
    reasoning: str = ""
    reminders: list[Reminder] = Field(default_factory=list)
    """At most two. They never change the decision."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def should_proceed(self) -> bool:
        """Whether the decision is not `block`."""
        return self.decision != "block"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def coherent(self) -> bool:
        """Whether the decision is `allow`."""
        return self.decision == "allow"


class ActionBlocked(Error):
    """A guarded function was not run. `verdict` says why."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict)
        self.verdict = verdict

    def __str__(self) -> str:
        return self.verdict.reasoning


def decide(violations: Sequence[Violation], unchecked: dict[str, str], on_unchecked: Severity) -> Verdict:
    """The gravest finding decides. `unchecked` gives the cause for each rule that was not judged."""
    ordered = sorted(violations, key=lambda violation: violation.severity != "block")
    severities = [violation.severity for violation in ordered] + ([on_unchecked] if unchecked else [])
    decision: Decision = "block" if "block" in severities else "warn" if severities else "allow"
    lines = [f'{found.reason} Rule: "{found.rule}"' for found in ordered[:RULES_IN_REASONING]]
    if len(ordered) > RULES_IN_REASONING:
        lines.append(f"{len(ordered) - RULES_IN_REASONING} more rules apply.")
    if unchecked:
        causes = "; ".join(dict.fromkeys(unchecked.values()))
        lines.append(f"{len(unchecked)} of the rules could not be judged: {causes}")
    return Verdict(
        decision=decision,
        coherence_score=SCORES[decision] / max(len(severities), 1),
        violations=ordered,
        unchecked=list(unchecked),
        reasoning="\n".join(lines) or "The action breaks no remembered rule.",
    )
