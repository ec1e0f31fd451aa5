"""Linking a failure to the steps after which it went away. Pure: it reads no store."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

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
            found.append(_followed(step, steps[place + 1 :], taken))
            taken.update(
                found[-1].failed
            )  # an attempt's own error belongs to the trouble that it was made for
    return [*found, *_standstills(steps)]


def _followed(failure: Step, later: Sequence[Step], repeats: set[Step]) -> Trouble:
    """Another error may only hide this one, so its fix is not known until the command succeeds."""
    trouble, first = Trouble(failure, failure.error), failure.line
    tried: list[Step] = []
    last_run: list[Step] = []
    news: dict[Step, frozenset[str]] = {}
    hidden_after: list[list[Step]] = []
    steps = [each for each in later if each.changes or each.line.purpose != "look" or first.purpose == "look"]
    for count, step in enumerate(steps):
        line = step.line
        if not (line.repeats(first, failure.output) or (count < PROMPTLY and line.varies(first))):
            if step.changes or line.purpose == "build":
                tried += [step] * (not _only_documents(step, failure))
            elif line.may_change and step.went_well:
                last_run = [step]
            continue
        # New flags count only when nothing else was tried, since agents vary them for other reasons.
        if new := line.news_since(first) or (frozenset() if tried else line.flags_since(first)):
            is_known = any(new <= each for other, each in news.items() if other in tried)
            tried, news[step] = tried + [step] * (not is_known), new
        if _fails_alike(step, failure):
            repeats.add(step)
            trouble.failed += tried
            tried, hidden_after, last_run = [], [], []
        elif not step.went_well or _is_tried_anew(step, steps[count + 1 : count + 2]):
            hidden_after += [tried[:]] * (not step.went_well)
        else:
            kept = line.news_since(first) | line.flags_since(first)
            useless = [each for each in tried if _was_useless(each, news.get(each), kept)]
            stages = ([each for each in stage if each not in useless] for stage in (*hidden_after, tried))
            fix: list[Step] = next(filter(None, stages), last_run)
            trouble.fix, trouble.proof = fix * (len(fix) <= MOST_CHANGES), step.result
            trouble.failed += useless
            break
    return trouble


def _only_documents(step: Step, failure: Step) -> bool:
    """It edits Markdown that the failure says nothing of."""
    return (
        bool(step.paths) and all(path.endswith(".md") for path in step.paths) and ".md" not in failure.output
    )


def _fails_alike(step: Step, failure: Step) -> bool:
    if step.failed and not step.output:
        return True
    return Output(step.output).shows(failure.error or "") or is_part_of(step.output, failure.output)


def _is_tried_anew(run: Step, following: Sequence[Step]) -> bool:
    """A pipe hid how it ended, and the agent at once ran it in another way, so it had not worked."""
    again = (each.line for each in following if each.line.repeats(run.line, run.output))
    return "|" in run.line.text and any(line.setting - run.line.setting for line in again)


def _was_useless(attempt: Step, news: frozenset[str] | None, kept: frozenset[str]) -> bool:
    """It failed itself, and is no way of running the command that the run which succeeded has kept."""
    return not (
        attempt.went_well
        or (news and (news & kept or (attempt.line.purpose != "change" and attempt.changes)))
    )


def _standstills(steps: Sequence[Step]) -> Iterator[Trouble]:
    """Nothing fails, yet a command prints the same after one attempt or more, until another works."""
    last: dict[tuple[str, ...], tuple[Trouble, int]] = {}
    for place, step in enumerate(steps):
        if not (step.line.text and step.went_well) or step.line.purpose not in ("run", "look"):
            continue
        trouble, start = last.get(step.line.probe, (Trouble(step), place))
        between = steps[start + 1 : place]
        tried = [each for each in between if each.changes or each.line.purpose == "build"] + [
            step
        ] * step.changes
        if not tried and step.line.purpose == "run":
            tried = [each for each in between if each.line.may_change and each.line.tool != step.line.tool][
                -1:
            ]
        if tried and trouble.seen and _is_unchanged(step, trouble.seen):
            trouble.failed += [each for each in tried if each.line.text]
        elif tried and trouble.seen:
            if _are_alike(tried, trouble.failed) or (trouble.failed and _is_one_command(tried, step)):
                opening = [each for each in steps[: steps.index(trouble.seen)] if each.changes][-1:]
                failed = [*(opening if _are_alike(opening, trouble.failed) else ()), *trouble.failed]
                yield Trouble(trouble.seen, None, tried, failed, step.result)
            trouble = Trouble(step)
        last[step.line.probe] = trouble, place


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
