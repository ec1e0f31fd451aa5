"""The steps of a check: read the action, put it to the rules, then to the goals, and record what it met."""

from __future__ import annotations

import json
import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple, TypeAlias

from graph.errors import EmbedderMismatch, Error, ModelUnavailable, StoreError
from graph.language.loading import well_formed
from graph.language.redaction import redact, redact_json
from graph.namespace import Namespace
from graph.records import Event, Memory, MemoryType
from graph.survey import LOST_STATE
from graph.view import View
from meta.actions import Action, read_action
from meta.coherence.inquiry import OUT_OF_TIME, Inquiry, SecondOpinion
from meta.coherence.nearness import Nearness
from meta.coherence.reminders import reminders_for
from meta.coherence.rule_index import RuleIndex, rule_indexes
from meta.coherence.verdict import Reminder, Severity, Verdict, Violation, decide
from meta.goals import drift
from meta.policies.facts import Facts
from meta.policies.history import History, RecordedHistory
from meta.policies.situation import Situation
from meta.policies.tools import number_of
from meta.policies.writing import RuleWriter

log = logging.getLogger("memory")

MAX_EVENT_TEXT = 1_000
MAX_EVENT_ACTION = 20_000
LOST = "a repair lost entries that may have held rules. `memory repair --accept` ends this warning."

RuleSource: TypeAlias = tuple[Namespace, Callable[[View], Sequence[RuleIndex]]]
"""A namespace, and how to find those of its rules that apply."""


class _Rules(NamedTuple):
    indexes: list[tuple[RuleIndex, int | None]]
    """Each with its namespace's number for the action's tool."""
    failure: str
    """Why their vectors can't be used."""
    epochs: dict[str, int]
    """Each namespace's, as its rules were read."""
    has_losses: bool
    """A repair could not save all of them."""


@dataclass(frozen=True)
class Checker:
    """Checks actions against a namespace's rules, and against those of the `shared` ones."""

    namespace: Namespace
    on_unchecked: Severity = field(default="warn", kw_only=True)
    timeout: float = field(default=10.0, kw_only=True)
    """Seconds after which no further rule is put to a model. Loading a model doesn't count."""
    judge: SecondOpinion | None = field(default=None, kw_only=True)
    shared: Sequence[Namespace] = field(default=(), kw_only=True)

    def check(
        self,
        action: object,
        *,
        now: datetime,
        extra_rules: Sequence[Memory] = (),
        session: str | None = None,
        history: History | None = None,
    ) -> Verdict:
        read = read_action(action)
        indexes, failure, epochs, has_losses = self._rules(read, extra_rules)
        inquiry = self.inquiry(read, now, history or RecordedHistory(self.namespace, session), failure)
        inquiry.run(indexes)
        reminders: list[Reminder] = []
        if not inquiry.is_blocked:
            inquiry.unchecked |= {LOST_STATE: LOST} if has_losses else {}
            rules = [index for index, _ in indexes]
            self._weigh_goals(inquiry, rules)
            with suppress(ModelUnavailable):  # advice never interrupts, and `doctor` names a missing model
                if not failure:
                    reminders = reminders_for(read, rules, inquiry.models, now, is_late=inquiry.is_late)
        verdict = decide(list(inquiry.violations.values()), inquiry.unchecked, self.on_unchecked)
        if verdict.decision != "allow":
            self._record(verdict.decision, verdict, read, now, session, epochs)
        for violation in inquiry.watched.values():
            self._record("watch", decide([violation], {}, self.on_unchecked), read, now, session, epochs)
        return verdict.replace(reminders=reminders)

    def inquiry(self, action: Action, now: datetime, history: History, failure: str = "") -> Inquiry:
        facts, models = Facts([self.namespace, *self.shared], now), self.namespace.models
        situation = Situation(action, now, self.namespace.zone, history, facts)
        return Inquiry(situation, models, Nearness(action, models, failure), self.timeout, self.judge)

    def looks_back(self) -> bool:
        """Whether one of its rules reads the earlier calls."""
        for namespace, indexes_in in self._sources():
            with namespace.read() as view:
                if any(index.looks_back for index in indexes_in(view)):
                    return True
        return False

    def _sources(self) -> list[RuleSource]:
        return [(namespace, rule_indexes) for namespace in (self.namespace, *self.shared)]

    def _rules(self, action: Action, extra_rules: Sequence[Memory]) -> _Rules:
        indexes: list[tuple[RuleIndex, int | None]] = []
        failure, epochs, has_losses = "", {}, False
        for namespace, indexes_in in self._sources():
            with namespace.read() as view:
                epochs[namespace.name] = view.head.epoch
                has_losses |= bool(view.state(LOST_STATE))
                indexes += [(index, number_of(view, action.tool)) for index in indexes_in(view)]
                try:
                    view.require_embedder()
                except EmbedderMismatch as error:
                    failure = str(error)
        if extra_rules:
            stored = {entry.memory.text for index, _ in indexes for entry in index.entries}
            stored |= {goal.text for index, _ in indexes for goal in index.goals}
            if fresh := list({rule.text: rule for rule in extra_rules if rule.text not in stored}.values()):
                rules = RuleWriter(self.namespace).understand(fresh, [None] * len(fresh), tools=())
                vectors = self.namespace.models.embed([rule.text for rule in fresh])
                indexes.append((RuleIndex([each.memory for each in rules], list(vectors)), None))
        return _Rules(indexes, failure, epochs, has_losses)

    def _weigh_goals(self, inquiry: Inquiry, indexes: Sequence[RuleIndex]) -> None:
        action, now = inquiry.situation.action, inquiry.situation.now
        indexes = [index for index in indexes if index.goals and action.may_undo]
        vectors = inquiry.nearness.vectors if indexes else None
        goals = [
            goal
            for index in indexes
            for goal in (index.goals if vectors is None else index.goals_near(action, vectors[0], now))
        ]
        try:
            if goals and (inquiry.is_late or inquiry.nearness.failure):
                raise Error(inquiry.nearness.failure or OUT_OF_TIME)
            drifting = drift(goals, action.text, inquiry.models)
        except Error as error:
            inquiry.unchecked |= {goal.id: str(error) for goal in goals}
            return
        for goal, reason in drifting:
            inquiry.violations[goal.id] = Violation(
                memory_id=goal.id,
                rule=goal.text,
                reason=reason,
                judged_by="goal",
                memory_type=MemoryType.GOAL,
            )

    def _record(
        self,
        kind: str,
        verdict: Verdict,
        action: Action,
        now: datetime,
        session: str | None,
        epochs: Mapping[str, int],
    ) -> None:
        """A verdict stands even if the disk is too full to record it."""
        data = {"tool": well_formed(action.tool), "reasoning": well_formed(verdict.reasoning)}
        given = json.dumps(redact_json(action.given)[0], ensure_ascii=False)
        event = Event(
            kind=kind,
            at=now,
            text=well_formed(redact(action.text)[0][:MAX_EVENT_TEXT]),
            session=session,
            memory_ids=[violation.memory_id for violation in verdict.violations] + verdict.unchecked,
            data=data
            | ({"action": json.loads(well_formed(given))} if len(given) <= MAX_EVENT_ACTION else {})
            | ({"decision": verdict.decision} if kind == "watch" else {}),
        )
        try:
            if not self.namespace.record(event, unless_purged_since=epochs):
                self.namespace.record(event.replace(data=event.data | {"reasoning": ""}))
        except StoreError as error:
            log.warning("A verdict of %s was not recorded: %s", verdict.decision, error)
