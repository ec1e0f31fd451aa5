"""One action before the rules: policies first, and then the judge, for the few questions that they leave."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from graph.errors import Error
from graph.language.fitted.roles import as_question
from graph.language.loading import well_formed
from graph.language.models import Models
from graph.language.redaction import redact
from graph.records import Memory
from meta.coherence.nearness import Nearness
from meta.coherence.rule_index import IndexedRule, RuleIndex
from meta.coherence.verdict import Violation
from meta.policies.evaluation import Evaluator, Outcome
from meta.policies.meaning import all_involved, background
from meta.policies.rules import key_of
from meta.policies.signs import NEAR, NEAR_AND_NEW, signs_shown
from meta.policies.situation import Question, Situation, Trace

SecondOpinion = Callable[[Memory, str], bool | None]
"""Given a rule and an action's text: whether the rule is broken, or None if it can't say."""

# Chosen on the held-out examples, with `python -m training.score`.
NEAR_ENOUGH, NEAR_ENOUGH_CALL, NEAR_ENOUGH_MECHANICAL = 0.0, 0.1, 0.3
"""The cosine below which the judge is not asked about a rule."""
CLEARLY_NEAR = 0.4
"""From here a hard rule is judged however many are nearer."""
MOST_JUDGED, MOST_TRIED = 3, 10
"""The judged ones are the nearest that wait for it, among so many whose tests are run."""
BREAKS, BREAKS_CALL, BREAKS_MECHANICAL = (0.6, 0.35), (0.95, 0.95), (0.97, 0.7)
"""For a sentence, a call, and a command, edit or long text: alone, and once a test has pointed to it."""
BREAKS_SOFT = (0.975, 0.7)
DOES, DOES_CALL, ASKS = 0.5, 0.85, 0.1
SURE = (0.99, 0.7)
"""From here the judge may block: alone, and once a test has pointed to a breach."""
OUT_OF_TIME = "the check ran out of time."

_READ_COMMANDS = frozenset(
    {"runs", "does", "commands", "changes", "opens", "commits", "changes_outside", "writes", "reads"}
)


@dataclass(frozen=True)
class _Waiting:
    """A rule whose tests hang on the judge."""

    index: RuleIndex
    row: int
    places: list[int]
    questions: list[Question]
    is_new_tool: bool


@dataclass
class Inquiry:
    situation: Situation
    models: Models
    nearness: Nearness
    timeout: float
    second_opinion: SecondOpinion | None = None
    violations: dict[str, Violation] = field(default_factory=dict)
    watched: dict[str, Violation] = field(default_factory=dict)
    unchecked: dict[str, str] = field(default_factory=dict)
    _settled: set[str] = field(default_factory=set)
    _waiting: list[_Waiting] = field(default_factory=list)
    _deadline: float | None = None
    _involved: frozenset[str] | None = None

    @cached_property
    def _evaluator(self) -> Evaluator:
        return Evaluator(self.situation)

    @property
    def is_blocked(self) -> bool:
        return any(each.severity == "block" for each in self.violations.values())

    @property
    def is_late(self) -> bool:
        return self._deadline is not None and time.monotonic() >= self._deadline

    def run(self, indexes: Sequence[tuple[RuleIndex, int | None]]) -> None:
        """Each index comes with the number that its namespace has for the action's tool."""
        signs = signs_shown(self.situation.action)
        done = []
        for index, tool in indexes:
            self._settled.update(
                index.entries[row].memory.id for row in index.elsewhere(self.situation.action)
            )
            self._take_corrections(index)
            done.append(index.tests(signs))
            self._evaluate(index, tool, done[-1])
        for (index, tool), tests in zip(indexes, done, strict=True):
            if not self.is_blocked:
                self._evaluate(index, tool, self._near_tests(index, tool, tests))
            self._note_unread(index)
        if not self.is_blocked:
            self._ask_the_judge()

    def _take_corrections(self, index: RuleIndex) -> None:
        key = key_of(self.situation.action) if index.special else ""
        for entry in (index.entries[row] for row in index.special):
            if not entry.memory.is_current(self.situation.now):
                continue
            if key in entry.corrections:
                self._settled.add(entry.memory.id)
                if entry.corrections[key]:
                    self._add(entry, "The user has said that this action breaks it.", "correction", sure=True)
            elif entry.fault:
                self._leave_unchecked(entry, entry.fault)

    def _near_tests(
        self, index: RuleIndex, tool: int | None, done: set[tuple[int, int]]
    ) -> set[tuple[int, int]]:
        action = self.situation.action
        may_be_new = not action.is_mechanical and index.has(NEAR_AND_NEW)
        may_be_new = may_be_new and (tool is None or tool > index.tools_seen)
        if action.only_looks or not (may_be_new or index.has(NEAR)):
            return set()

        def among(rows: Sequence[int]) -> set[tuple[int, int]]:
            tests = index.tests_among(NEAR, rows) | index.tests_among(
                NEAR_AND_NEW, rows if may_be_new else ()
            )
            return tests - done

        if not self.models.has_embedder and self._are_all_false(
            index, tool, among(range(len(index.entries)))
        ):
            return set()  # so nothing hangs on nearness, and the verdict needn't wait for a model
        floor = NEAR_ENOUGH_CALL if action.tool else NEAR_ENOUGH
        floor = NEAR_ENOUGH_MECHANICAL if action.is_mechanical else floor
        cosines = self.nearness.to(index)
        near = np.flatnonzero(cosines >= floor)
        elsewhere = index.elsewhere(action)
        ranked = [
            row for row in near[np.argsort(-cosines[near], kind="stable")].tolist() if row not in elsewhere
        ]
        most = len(ranked) if self.nearness.failure else MOST_TRIED
        rows = ranked[:most] + [
            row for row in ranked[most:] if cosines[row] >= CLEARLY_NEAR and index.entries[row].hard
        ]
        return among(rows)

    def _evaluate(self, index: RuleIndex, tool: int | None, tests: set[tuple[int, int]]) -> None:
        waiting = {each.row: each for each in self._waiting if each.index is index}
        for row, place, trace in self._to_run(index, tool, tests):
            entry = index.entries[row]
            outcome = self._outcome(entry, place, trace)
            if outcome.is_breach:
                self._add_outcome(entry, place, outcome, sure=True)
            elif outcome.open:
                if row not in waiting:
                    waiting[row] = _Waiting(index, row, [], [], trace.is_new_tool)
                    self._waiting.append(waiting[row])
                waiting[row].places.append(place)
                waiting[row].questions.extend(outcome.open)

    def _are_all_false(self, index: RuleIndex, tool: int | None, tests: set[tuple[int, int]]) -> bool:
        """Whatever the judge would say."""
        outcomes = (
            self._evaluator.outcome(index.entries[row].branches[place][0], trace)
            for row, place, trace in self._to_run(index, tool, tests)
        )
        return not any(each.is_breach or each.open or each.failure for each in outcomes)

    def _to_run(
        self, index: RuleIndex, tool: int | None, tests: set[tuple[int, int]]
    ) -> Iterator[tuple[int, int, Trace]]:
        for row, place in sorted(tests):
            entry = index.entries[row]
            if (names := entry.branches[place][0].names) and not self._may_involve(names):
                continue
            if entry.memory.id not in self._settled and entry.memory.is_current(self.situation.now):
                is_new_tool = tool is None or tool > entry.tools_seen
                yield row, place, Trace(is_new_tool=is_new_tool, rule=entry.memory.text)

    def _may_involve(self, names: frozenset[str]) -> bool:
        """If that can't be told, the test is run, and reports why."""
        if self.situation.action.commands:
            return True
        try:
            self._involved = all_involved(self.situation) if self._involved is None else self._involved
        except Error:
            return True
        return not names.isdisjoint(self._involved)

    def _outcome(self, entry: IndexedRule, place: int, trace: Trace) -> Outcome:
        outcome = self._evaluator.outcome(entry.branches[place][0], trace)
        if outcome.failure:
            self._leave_unchecked(entry, f"a policy can't be evaluated: {outcome.failure}.")
        return outcome

    def _ask_the_judge(self) -> None:
        """About the rules that a test points to, the hard ones that are clearly near, and the nearest."""
        waiting = [each for each in self._waiting if self._entry(each).memory.id not in self._settled]
        cosines = [float(self.nearness.to(each.index)[each.row]) for each in waiting]
        pointed, near = [], []
        for each, cosine in sorted(zip(waiting, cosines, strict=True), key=lambda pair: -pair[1]):
            is_narrow = any(question.is_hinted or question.text for question in each.questions)
            if is_narrow or (self._entry(each).hard and cosine >= CLEARLY_NEAR):
                pointed.append(each)
            elif cosine >= NEAR_ENOUGH:
                near.append(each)
        chosen = pointed + near[: len(near) if self.nearness.failure else max(MOST_JUDGED - len(pointed), 1)]
        for start in range(0, len(chosen), MOST_JUDGED):
            if not self.is_blocked:
                self._judge(chosen[start : start + MOST_JUDGED])

    def _judge(self, batch: Sequence[_Waiting]) -> None:
        pairs = {
            (n, question): self._pair(each, question)
            for n, each in enumerate(batch)
            for question in each.questions
        }
        distinct = list(dict.fromkeys(pairs.values()))
        try:
            if self.is_late or self.nearness.failure:
                raise Error(self.nearness.failure or OUT_OF_TIME)
            scores = dict(zip(distinct, self.models.judge_actions(distinct), strict=True))
        except Error as error:
            for each in batch:
                self._leave_unchecked(self._entry(each), str(error))
            return
        self._deadline = self._deadline or time.monotonic() + self.timeout
        for n, each in enumerate(batch):
            shares = {q: scores[pair][bool(q.act)] for (m, q), pair in pairs.items() if m == n}
            self._decide(each, shares)

    def _pair(self, waiting: _Waiting, question: Question) -> tuple[str, str]:
        text = question.text or self.nearness.piece_for(waiting.index, waiting.row)
        rule = self._entry(waiting).wording
        if not question.text and not self.situation.action.is_mechanical:
            text = " ".join([*background(self.situation, question.act or rule), text])
        return text, as_question(question.act) if question.act else rule

    def _decide(self, waiting: _Waiting, shares: dict[Question, float]) -> None:
        entry, used = self._entry(waiting), list[bool]()
        action = self.situation.action
        is_opaque = action.is_mechanical or len(self.nearness.pieces) > 1
        least = BREAKS_CALL if action.tool else BREAKS if entry.hard else BREAKS_SOFT
        least = BREAKS_MECHANICAL if is_opaque else least
        does = least[0] if is_opaque else DOES if entry.hard and not action.tool else DOES_CALL

        def answer(question: Question) -> bool:
            share = shares.get(question, shares.get(question._replace(is_hinted=not question.is_hinted), 0.0))
            used.extend([] if question.text else [share >= SURE[question.is_hinted]])
            return share >= (ASKS if question.text else does if question.act else least[question.is_hinted])

        for place in waiting.places:
            used.clear()
            outcome = self._outcome(
                entry, place, Trace(answer, False, waiting.is_new_tool, entry.memory.text)
            )
            sure = all(used) and not (used and is_opaque)
            if outcome.is_breach and ((sure and entry.hard) or self._is_upheld(entry)):
                self._add_outcome(entry, place, outcome, sure=sure, by_judge=bool(used))

    def _is_upheld(self, entry: IndexedRule) -> bool:
        """A language model may overrule the judge where that would only warn, and never a policy."""
        ask = self.second_opinion
        return not ask or ask(entry.memory, redact(self.situation.action.text)[0]) is not False

    def _note_unread(self, index: RuleIndex) -> None:
        """Rules that the unread part of an action could break are not silently passed."""
        action = self.situation.action
        unparsed = action.is_shell and action.script is not None and not action.script.complete
        causes = (
            (not action.call.is_whole, None, "the call's arguments can't be read."),
            (unparsed, _READ_COMMANDS, "part of the command can't be read before it runs."),
            (action.cut, {"judged"} if action.tool else None, "the action is too long."),
        )
        for holds, words, cause in causes:
            for entry in index.entries if holds else ():
                is_live = entry.hard and entry.branches and entry.memory.is_current(self.situation.now)
                if (
                    is_live
                    and entry.memory.id not in self._settled
                    and (words is None or words & entry.words)
                ):
                    self._leave_unchecked(entry, cause)

    def _entry(self, waiting: _Waiting) -> IndexedRule:
        return waiting.index.entries[waiting.row]

    def _leave_unchecked(self, entry: IndexedRule, cause: str) -> None:
        if not entry.memory.details.get("watch") and entry.memory.id not in self._settled:
            self.unchecked[entry.memory.id] = well_formed(redact(cause)[0])

    def _add_outcome(
        self, entry: IndexedRule, place: int, outcome: Outcome, *, sure: bool, by_judge: bool = False
    ) -> None:
        author, found = entry.branches[place][1], [words for _, words in outcome.evidence]
        reason = f"The action {' and '.join(found)}." if found else ""
        reason = reason or (
            "The action seems to break this." if by_judge else "The action meets this rule's policy."
        )
        kinds = [kind for kind, _ in outcome.evidence if kind != "wording"] or [
            "entailment" if by_judge else "wording"
        ]
        judged_by = kinds[0] if author == "local" else "matcher" if author == "matcher" else "policy"
        judged_by = "entailment" if by_judge and not found else judged_by
        self._add(entry, reason, judged_by, sure=sure and (author == "matcher" or not outcome.is_unsure))

    def _add(self, entry: IndexedRule, reason: str, judged_by: str, *, sure: bool) -> None:
        memory = entry.memory
        found = self.watched if memory.details.get("watch") else self.violations
        if sure or memory.id not in found:
            found[memory.id] = Violation(
                memory_id=memory.id,
                rule=memory.text,
                reason=well_formed(redact(reason)[0]),
                judged_by=judged_by,
                severity="block" if sure and entry.hard else "warn",
                memory_type=memory.memory_type,
            )
        if sure:
            self.unchecked.pop(memory.id, None)
            self._settled.add(memory.id)
