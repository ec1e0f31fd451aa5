"""Linking a failure to the steps after which it went away. Pure: it reads no store."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from graph.records import Memory
from memory.work.remarks import Remark
from memory.work.signatures import Output, is_part_of, starts_alike
from memory.work.steps import Step

MOST_CHANGES = 12
"""After more changes than this, nothing says which of them helped."""
PROMPTLY = 4
"""Another program is another way to the same end only if it comes within this many steps."""


@dataclass
class Trouble:
    """A failure and what was tried against it. With a fix and a proof, it is a lesson."""

    seen: Step | None
    """The step that showed it. Only a language model finds one that was merely told of."""
    error: str | None = None
    fix: list[Step] = field(default_factory=list)
    failed: list[Step] = field(default_factory=list)
    proof: Memory | None = None
    """The turn that showed it to be gone."""
    remarks: list[Remark] = field(default_factory=list)
    """What was said of its symptom and its cause."""

    @property
    def is_lesson(self) -> bool:
        return bool(self.fix and self.proof)


def troubles_in(steps: Sequence[Step]) -> list[Trouble]:
    """Every error, once, and every standstill that ended. One with no proof is still there."""
    found: list[Trouble] = []
    taken: set[Step] = set()
    for place, step in enumerate(steps):
        if step.error and step not in taken:
            pursuit = _Pursuit(step)
            found.append(pursuit.through(steps[place + 1 :]))
            # An attempt's own error belongs to the trouble that it was made for.
            taken.update(pursuit.recurrences, pursuit.failed)
    return [*found, *_standstills(steps)]


@dataclass
class _Pursuit:
    """One failure, followed through the later steps until its command succeeds."""

    failure: Step
    recurrences: list[Step] = field(default_factory=list)
    failed: list[Step] = field(default_factory=list)
    tried: list[Step] = field(default_factory=list)
    """The changes since the error was last seen."""
    stages: list[list[Step]] = field(default_factory=list)
    """What had been tried each time that another error took its place, and perhaps only hid it."""
    script: Step | None = None
    """The last step that may have changed something. It is the fix if nothing else can be."""
    variations: dict[Step, frozenset[str]] = field(default_factory=dict)
    """The runs that are attempts themselves, each with what was new in it."""

    def through(self, later: Sequence[Step]) -> Trouble:
        first = self.failure.line
        steps = [s for s in later if s.changes or s.line.purpose != "look" or first.purpose == "look"]
        for count, (step, following) in enumerate(zip_longest(steps, steps[1:])):
            if not self._is_rerun(step, count):
                self._note(step)
            elif self._succeeds(step, following):
                return self._ended_by(step)
        return Trouble(self.failure, self.failure.error, failed=self.failed)

    def _is_rerun(self, step: Step, count: int) -> bool:
        line, first = step.line, self.failure.line
        return step.has_ended and (
            line.repeats(first, self.failure.output) or (count < PROMPTLY and line.varies(first))
        )

    def _note(self, step: Step) -> None:
        if step.changes or step.line.purpose == "build":
            if not _only_documents(step, self.failure):
                self.tried.append(step)
        elif step.line.may_change and step.went_well:
            self.script = step

    def _succeeds(self, run: Step, following: Step | None) -> bool:
        self._note_variation(run)
        if _fails_alike(run, self.failure):
            self.recurrences.append(run)
            self.failed += self.tried
            self.tried, self.stages, self.script = [], [], None
            return False
        if not run.went_well:
            self.stages.append([*self.tried])
            return False
        return not (following and _is_tried_anew(run, following))

    def _note_variation(self, run: Step) -> None:
        """New flags count only when nothing else was tried, since agents vary them for other reasons."""
        new = run.line.news_since(self.failure.line)
        if not (new or self.tried):
            new = run.line.flags_since(self.failure.line)
        if new:
            if not any(new <= self.variations.get(each, frozenset()) for each in self.tried):
                self.tried.append(run)
            self.variations[run] = new

    def _ended_by(self, run: Step) -> Trouble:
        """The fix is the least after which the error was gone for good."""
        kept = run.line.news_since(self.failure.line) | run.line.flags_since(self.failure.line)
        useless = [each for each in self.tried if _was_useless(each, self.variations.get(each), kept)]
        stages = ([each for each in stage if each not in useless] for stage in (*self.stages, self.tried))
        fix: list[Step] = next(filter(None, stages), [self.script] if self.script else [])
        self.failed += useless
        return Trouble(
            self.failure, self.failure.error, fix if len(fix) <= MOST_CHANGES else [], self.failed, run.result
        )


def _only_documents(step: Step, failure: Step) -> bool:
    """It edits Markdown that the failure says nothing of."""
    return (
        bool(step.paths) and all(path.endswith(".md") for path in step.paths) and ".md" not in failure.output
    )


def _fails_alike(step: Step, failure: Step) -> bool:
    if step.failed and not step.output:
        return True
    return Output(step.output).shows(failure.error or "") or is_part_of(step.output, failure.output)


def _is_tried_anew(run: Step, following: Step) -> bool:
    """A pipe hid how it ended, and the agent at once ran it in another way, so it had not worked."""
    is_set_anew = bool(following.line.setting - run.line.setting)
    return "|" in run.line.text and is_set_anew and following.line.repeats(run.line, run.output)


def _was_useless(attempt: Step, news: frozenset[str] | None, kept: frozenset[str]) -> bool:
    """It failed itself, and is no way of running the command that the run which succeeded has kept."""
    if attempt.went_well or not news:
        return not attempt.went_well
    changed_first = attempt.changes and attempt.line.purpose != "change"
    return not (news & kept or changed_first)


def _standstills(steps: Sequence[Step]) -> Iterator[Trouble]:
    """Nothing fails, yet a command prints the same after one attempt or more, until another works."""
    last: dict[tuple[str, ...], tuple[Step, list[Step], int]] = {}
    for place, probe in enumerate(steps):
        if not (probe.line.text and probe.went_well and probe.has_ended):
            continue
        if probe.line.purpose not in ("run", "look"):
            continue
        seen, failed, previous = last.get(probe.line.probe, (probe, [], place))
        tried = _attempts_before(probe, steps[previous + 1 : place])
        if tried and _is_unchanged(probe, seen):
            failed = [*failed, *(each for each in tried if each.line.text)]
        elif tried:
            if _are_alike(tried, failed) or (failed and _is_one_command(tried, probe)):
                opening = [each for each in steps[: steps.index(seen)] if each.changes][-1:]
                failed = [*opening, *failed] if _are_alike(opening, failed) else failed
                yield Trouble(seen, None, tried, failed, probe.result)
            seen, failed = probe, []
        last[probe.line.probe] = seen, failed, place


def _attempts_before(probe: Step, between: Sequence[Step]) -> list[Step]:
    """The changes and builds, or with none, the last script that was run."""
    tried = [each for each in (*between, probe) if each.changes or each.line.purpose == "build"]
    if tried or probe.line.purpose != "run":
        return tried
    return [each for each in between if each.line.may_change and each.line.tool != probe.line.tool][-1:]


def _is_unchanged(probe: Step, before: Step) -> bool:
    """A line that makes its attempt first prints that attempt's output first."""
    ends_alike = probe.changes and before.output and probe.output.endswith(before.output)
    return bool(ends_alike) or starts_alike(probe.output, before.output)


def _are_alike(attempts: Sequence[Step], others: Sequence[Step]) -> bool:
    programs = {each.line.main.program for each in others if each.line.main}
    return all(each.line.main and each.line.main.program in programs for each in attempts)


def _is_one_command(tried: Sequence[Step], probe: Step) -> bool:
    """That an edit changes what a program prints, or a command what `git status` does, is no lesson."""
    return len(tried) == 1 and not tried[0].paths and probe.line.purpose == "run"
