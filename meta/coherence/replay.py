"""What a rule would have said of the calls that were recorded."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from graph.records import Memory, Record
from meta.coherence.checker import Checker
from meta.coherence.rule_index import RuleIndex
from meta.coherence.verdict import Decision, decide
from meta.policies.history import MOST_IN_SPAN, GivenHistory, Past, pasts, replied_to_before, said_before
from meta.policies.tools import number_of


class Replayed(Record):
    """One recorded call, and one rule's verdict on it."""

    at: datetime
    session: str | None
    action: dict[str, Any]
    decision: Decision
    reason: str = ""


@dataclass(frozen=True)
class _Before(GivenHistory):
    """The user's turns are looked up only if a policy asks for them."""

    checker: Checker | None = None
    until: datetime | None = None

    def said(self) -> list[str]:
        return said_before(self.checker.namespace, self.session, self.until) if self.checker else []

    def replied_to(self) -> str:
        return replied_to_before(self.checker.namespace, self.session, self.until) if self.checker else ""


def replay(checker: Checker, rule: Memory, limit: int) -> list[Replayed]:
    """The latest calls, oldest first. Each has the history that it had, and today's facts."""
    namespace = checker.namespace
    calls = pasts(
        namespace, namespace.storage.journal.calls.latest(namespace.name, limit + MOST_IN_SPAN, ran=True)
    )
    details = {kind: value for kind, value in rule.details.items() if kind != "watch"}
    ends = dict.fromkeys(("valid_until", "expires_at", "superseded_at"))
    with namespace.read() as view:
        index = RuleIndex(
            [rule.replace(details=details, archived=False, **ends)], [view.index.vector(rule.id)]
        )
        numbers = {tool: number_of(view, tool) for tool in {past.tool for past in calls}}

    def verdict_on(place: int, past: Past) -> Replayed:
        inquiry = checker.inquiry(
            past.action, past.at, _Before(calls[:place], (), past.session, checker, past.at)
        )
        inquiry.run([(index, numbers[past.tool])])
        verdict = decide(list(inquiry.violations.values()), inquiry.unchecked, checker.on_unchecked)
        reasons = [*(each.reason for each in verdict.violations), *inquiry.unchecked.values()]
        action = {"tool": past.tool, "args": past.action.call.args}
        return Replayed(
            at=past.at,
            session=past.session,
            action=action,
            decision=verdict.decision,
            reason=" ".join(reasons),
        ).detached()

    return [verdict_on(place, past) for place, past in list(enumerate(calls))[-limit:]]
