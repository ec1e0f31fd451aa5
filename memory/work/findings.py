"""What a stretch of work teaches, as found locally or by a language model."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from graph.records import Memory
from memory.tiers.messages import role_of
from memory.work.commands import CHECKS
from memory.work.fitted import Label
from memory.work.lessons import Trouble
from memory.work.records import clipped
from memory.work.remarks import Remark, sentences_in
from memory.work.review import Stretch, is_prompt
from memory.work.signatures import lines_of
from memory.work.steps import Step, words_of

if TYPE_CHECKING:
    from reasoning.programs.reviewer import Linked, Review

LINES_A_CALL = 250
EARLIER_LINES = 60
"""Each call also sees this many lines from before its own, where a problem may have begun."""
OUTPUT_LINES = 6

Entry = Step | Remark
Ask = Callable[[Sequence[str]], "Review"]


@dataclass
class Findings:
    troubles: list[Trouble] = field(default_factory=list)
    checks: list[tuple[str, Step]] = field(default_factory=list)
    """The commands that ran well, each with whether it tests, builds or lints."""
    remarks: list[Remark] = field(default_factory=list)
    """Every sentence of the agent's new turns."""


def local_findings(stretch: Stretch, after: int) -> Findings:
    """Only what the turns after this `order` add."""
    fresh = [each for each in stretch.troubles if not each.proof or each.proof.order > after]
    steps = (
        each for each in stretch.steps if each.result.order > after and each.went_well and each.has_ended
    )
    said = (turn for turn in stretch.turns if turn.order > after and role_of(turn) == "assistant")
    return Findings(
        [stretch.explained(each) if each.is_lesson else each for each in fresh],
        [(step.line.purpose, step) for step in steps if step.line.purpose in CHECKS and not step.changes],
        [each for turn in said for each in stretch.remarks(turn)],
    )


def reviewed_findings(stretch: Stretch, after: int, ask: Ask) -> Findings:
    """A number that points at the wrong kind of line counts for nothing."""
    log = list(_log(stretch))
    findings = Findings([each for each in stretch.troubles if not each.proof])
    first = next((place for place, each in enumerate(log) if _turn_of(each).order > after), len(log))
    for start in range(first, len(log), LINES_A_CALL):
        shown = log[max(start - EARLIER_LINES, 0) : start + LINES_A_CALL]
        review, numbered = ask(list(map(_worded, shown))), dict(enumerate(shown, 1))
        own = {n: each for n, each in numbered.items() if n > min(start, EARLIER_LINES)}
        linked = (each for each in review.lessons if each.proof in own)
        findings.troubles += [trouble for each in linked if (trouble := _trouble(each, numbered)).is_lesson]
        for kind in CHECKS:
            ran = (own.get(number) for number in review.checks.get(kind, ()))
            findings.checks += [
                (kind, s) for s in ran if isinstance(s, Step) and s.line.text and not s.failed
            ]
        picked: dict[Label, list[int]] = {
            "decision": review.decisions,
            "left": review.left,
            "done": review.done,
        }
        for number, each in own.items():
            if isinstance(each, Remark) and role_of(each.turn) == "assistant":
                label: Label = next((name for name, those in picked.items() if number in those), "other")
                findings.remarks.append(each._replace(label=label))
    fixed = {each.seen for each in findings.troubles if each.proof}
    findings.troubles = [each for each in findings.troubles if each.proof or each.seen not in fixed]
    return findings


def _log(stretch: Stretch) -> Iterator[Entry]:
    ending_in = {step.result.id: step for step in stretch.steps if step.line.text or step.paths}
    for turn in stretch.turns:
        if turn.id in ending_in:
            yield ending_in[turn.id]
        elif is_prompt(turn) or role_of(turn) == "assistant":
            sentences = sentences_in(words_of(turn))[: 5 if is_prompt(turn) else None]
            yield from (Remark(turn, each.text, "other") for each in sentences)


def _turn_of(entry: Entry) -> Memory:
    return entry.result if isinstance(entry, Step) else entry.turn


def _worded(entry: Entry) -> str:
    if isinstance(entry, Remark):
        return f"{'User' if is_prompt(entry.turn) else 'Agent'}: {clipped(entry.text, 400)}"
    if not entry.line.text:
        return f"Edited {', '.join(entry.paths)} {clipped(entry.added)}"
    lines = lines_of(entry.output)
    ends = dict.fromkeys([*lines[: OUTPUT_LINES // 2], *filter(None, [entry.error]), *lines[-OUTPUT_LINES:]])
    output = " ⏎ ".join(clipped(line) for line in ends)
    return f"Ran `{clipped(entry.line.text, 400)}`{', which failed' * entry.failed}. Output: {output}"


def _trouble(linked: Linked, numbered: dict[int, Entry]) -> Trouble:
    def steps(numbers: Sequence[int | None]) -> list[Step]:
        return [each for number in numbers if isinstance(each := numbered.get(number or 0), Step)]

    seen = next((each for each in steps([linked.seen]) if each.line.text), None)
    wanted = " ".join((linked.error or "").split()).removesuffix(" …")
    lines = (clipped(line) for line in lines_of(seen.output)) if seen and wanted else ()
    told: dict[Label, int | None] = {"symptom": linked.symptom, "cause": linked.cause}
    said = ((label, numbered.get(number or 0)) for label, number in told.items())
    # What came after the proof cured nothing, and a run that failed proves nothing.
    proof, fix = numbered[linked.proof], steps([number for number in linked.fix if number <= linked.proof])
    return Trouble(
        seen,
        next((line.removesuffix(" …") for line in lines if wanted in line), seen.error if seen else None),
        fix,
        [each for each in steps(linked.failed) if each not in fix],
        None if isinstance(proof, Step) and proof.failed else _turn_of(proof),
        [each._replace(label=label) for label, each in said if isinstance(each, Remark)],
    )
