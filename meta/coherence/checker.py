"""The steps of a check: read the action, find its rules, run the typed checks, then the models."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from graph.errors import Error, InvalidInput, ModelUnavailable
from graph.language.loading import well_formed
from graph.language.models import Entailment, Models
from graph.language.redaction import redact
from graph.namespace import Namespace
from graph.records import Event, Memory, MemoryType
from meta.coherence.rule_index import IndexedRule, RuleIndex, rule_indexes
from meta.coherence.verdict import Severity, Verdict, Violation, decide
from meta.goals import drift
from meta.rules.action import Action, read_action
from meta.rules.checks import check
from meta.rules.explicit import match
from meta.rules.findings import Breach, Case
from meta.rules.meaning import RELATED_MECHANICAL

Judge = Callable[[Memory, str], bool | None]
"""Given a rule and an action's text: whether the rule is broken, or None if it can't say."""

MAX_JUDGED = 24
"""Soft rules put to entailment in one check. Hard rules go first, and only the time-out limits them."""
CLEARLY_RELATED = 0.4
"""Past the budget, a preference is reported as unchecked only from this cosine."""
MAX_EVENT_TEXT = 1_000
MAX_PREMISE = 1_500
OUT_OF_TIME = "the check ran out of time."


class _NeedsEntailment(Exception):
    """The typed checks alone don't settle a rule."""


def _defer(premise: str, hypothesis: str) -> Entailment:
    raise _NeedsEntailment


@dataclass(frozen=True)
class Checker:
    """Checks actions against a namespace's rules, and against those of the `shared` ones."""

    namespace: Namespace
    on_unchecked: Severity = field(default="warn", kw_only=True)
    timeout: float = field(default=10.0, kw_only=True)
    """Seconds after which no further rule is put to a model. Loading a model doesn't count."""
    timezone: str = field(default="UTC", kw_only=True)
    judge: Judge | None = field(default=None, kw_only=True)
    shared: Sequence[Namespace] = field(default=(), kw_only=True)

    def check(
        self,
        action: str | Mapping[str, Any],
        *,
        now: datetime,
        extra_rules: Sequence[Memory] = (),
        session: str | None = None,
    ) -> Verdict:
        check = _RunningCheck(read_action(action), now, _zone(self.timezone), self)
        indexes = self._indexes(extra_rules)
        check.run(indexes)
        verdict = decide(check.violations, check.unchecked, self.on_unchecked)
        if verdict.decision != "allow":
            self.namespace.record(_event(verdict, check.action, now, session))
        return verdict

    def _indexes(self, extra_rules: Sequence[Memory]) -> list[RuleIndex]:
        indexes: list[RuleIndex] = []
        for namespace in (self.namespace, *self.shared):
            with namespace.read() as view:
                view.require_embedder()
                indexes += rule_indexes(view)
        if extra_rules:
            stored = {entry.memory.text for index in indexes for entry in index.entries}
            stored |= {goal.text for index in indexes for goal in index.goals}
            fresh = list({rule.text: rule for rule in extra_rules if rule.text not in stored}.values())
            if fresh:
                indexes.append(
                    RuleIndex(fresh, list(self.namespace.models.embed([rule.text for rule in fresh])))
                )
        return indexes


@dataclass
class _RunningCheck:
    """The state of one check."""

    action: Action
    now: datetime
    zone: tzinfo
    checker: Checker
    violations: list[Violation] = field(default_factory=list)
    unchecked: dict[str, str] = field(default_factory=dict)
    entailed: dict[tuple[str, str], Entailment] = field(default_factory=dict)
    deadline: float | None = None

    @property
    def models(self) -> Models:
        return self.checker.namespace.models

    def run(self, indexes: list[RuleIndex]) -> None:
        if not any(index.entries or index.goals for index in indexes):
            return
        vector = self.models.embed_query(self.action.text)
        candidates = [found for index in indexes for found in index.candidates(self.action, vector, self.now)]
        unsettled = [found for found in candidates if not self._settled_by_types(*found)]
        self._note_unread(indexes)
        if any(violation.severity == "block" for violation in self.violations):
            return
        unsettled.sort(key=lambda found: -found[1])
        soft = [found for found in unsettled if not found[0].hard]
        for entry, similarity in [found for found in unsettled if found[0].hard] + soft[:MAX_JUDGED]:
            if self._is_late():
                self.unchecked[entry.memory.id] = OUT_OF_TIME
            else:
                self._judge(entry, similarity)
        for entry, similarity in soft[MAX_JUDGED:]:
            if similarity >= CLEARLY_RELATED:
                self.unchecked[entry.memory.id] = "too many rules bear on it."
        self._judge_goals(
            [goal for index in indexes for goal in index.goals_near(self.action, vector, self.now)]
        )

    def _settled_by_types(self, entry: IndexedRule, similarity: float) -> bool:
        try:
            self._add(entry, self._finding(entry, similarity, _defer))
        except _NeedsEntailment:
            return False
        return True

    def _finding(
        self, entry: IndexedRule, similarity: float, entail: Callable[[str, str], Entailment]
    ) -> Breach | None:
        if entry.matcher:
            return match(entry.matcher, self.action)
        taste = entry.memory.memory_type == MemoryType.PREFERENCE
        case = Case(
            self.action, self.now, self.zone, similarity, entail, entry.names, taste, entry.memory.text
        )
        findings, deferred = [], False
        for clause in entry.clauses:
            try:
                finding = check(clause, case)
            except _NeedsEntailment:
                deferred = True
                continue
            if finding and finding.sure:
                return finding
            findings.append(finding)
        found = next(filter(None, findings), None)
        if deferred and not found:
            raise _NeedsEntailment
        return found

    def _judge(self, entry: IndexedRule, similarity: float) -> None:
        try:
            finding = self._finding(entry, similarity, self._entail)
            if finding is None or not (finding.sure or finding.judged_by != "entailment"):
                finding = self._second_opinion(entry, similarity, finding)
        except Error as error:
            self.unchecked[entry.memory.id] = str(error)
        else:
            self._add(entry, finding)

    def _second_opinion(self, entry: IndexedRule, similarity: float, finding: Breach | None) -> Breach | None:
        """Ask the language model about an unsure finding, or about a close rule that entailment let pass."""
        judge = self.checker.judge
        if judge is None or (finding is None and similarity < RELATED_MECHANICAL):
            return finding
        broken = judge(entry.memory, redact(self.action.text)[0])
        if broken is None:
            return finding
        reason = "The language model finds that the action breaks this."
        return Breach(reason, "lm", sure=finding is not None) if broken else None

    def _judge_goals(self, goals: list[Memory]) -> None:
        if self._is_late():
            self.unchecked |= {goal.id: OUT_OF_TIME for goal in goals}
            return
        try:
            drifting = drift(goals, self.action.text, self.models)
        except ModelUnavailable as error:
            self.unchecked |= {goal.id: str(error) for goal in goals}
            return
        for goal, reason in drifting:
            self.violations.append(_violation(goal, Breach(reason, "goal", sure=False), "warn"))

    def _entail(self, premise: str, hypothesis: str) -> Entailment:
        pair = (premise[:MAX_PREMISE], hypothesis[:MAX_PREMISE])
        if pair not in self.entailed:
            [self.entailed[pair]] = self.models.entail([pair])
        self.deadline = self.deadline or time.monotonic() + self.checker.timeout
        return self.entailed[pair]

    def _is_late(self) -> bool:
        return self.deadline is not None and time.monotonic() >= self.deadline

    def _add(self, entry: IndexedRule, finding: Breach | None) -> None:
        if finding:
            self.violations.append(
                _violation(entry.memory, finding, "block" if finding.sure and entry.hard else "warn")
            )

    def _note_unread(self, indexes: list[RuleIndex]) -> None:
        """Rules that the unread part of an action could break are not silently passed."""
        script = self.action.script
        unparsed = self.action.is_shell and script is not None and not script.complete
        if not unparsed and not self.action.cut:
            return
        cause = "part of the command can't be read before it runs." if unparsed else "the action is too long."
        cited = {violation.memory_id for violation in self.violations}
        for entry in (entry for index in indexes for entry in index.entries):
            if entry.hard and entry.memory.id not in cited and entry.memory.is_current(self.now):
                # A matcher sees all of a call's arguments, however long their text is.
                sees_all = entry.matcher and self.action.tool
                if (unparsed and not entry.reads_commands) or (sees_all and not unparsed):
                    continue
                self.unchecked[entry.memory.id] = cause


def _violation(memory: Memory, finding: Breach, severity: Severity) -> Violation:
    return Violation(
        memory_id=memory.id,
        rule=memory.text,
        reason=well_formed(redact(finding.reason)[0]),
        judged_by=finding.judged_by,
        severity=severity,
        memory_type=memory.memory_type,
    )


def _event(verdict: Verdict, action: Action, now: datetime, session: str | None) -> Event:
    return Event(
        kind=verdict.decision,
        at=now,
        text=well_formed(redact(action.text)[0][:MAX_EVENT_TEXT]),
        session=session,
        memory_ids=[violation.memory_id for violation in verdict.violations] + verdict.unchecked,
        data={"tool": well_formed(action.tool), "reasoning": well_formed(verdict.reasoning)},
    )


def _zone(name: str) -> tzinfo:
    try:
        return UTC if name == "UTC" else ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise InvalidInput(f"{name!r} is not the name of a time zone, such as Europe/Berlin.") from error
