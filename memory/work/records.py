"""What is learned, as memories. Each is an extract: a heading, and a line from each turn that it quotes.

So it has the agent's authority and no claims, can't be a rule, and loses a line when that turn is forgotten.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from graph.language.passages import PASSAGE_SIZE
from graph.records import Authority, Memory, MemoryType
from graph.summaries import INSIGHT, WORK
from memory.work.lessons import Trouble
from memory.work.remarks import Remark
from memory.work.review import Task
from memory.work.steps import Step, short_paths, words_of

LESSON, DECISION, COMMAND, TASK = "lesson", "decision", "command", "task"
"""Each is a kind, and the tag that lists it."""
FAILED_ATTEMPT = "failed attempt"
"""The tag of a turn whose call did not help."""
IMPORTANCE = {LESSON: 0.9, DECISION: 0.7, COMMAND: 0.6, TASK: 0.4}
MOST_STEPS = 4
MOST_PATHS = 12
LONGEST_LINE = 220

_FIX, _ERROR, _RAN = "Fix: ", "Error: ", "Ran: "
_PRINTED, _PLAIN_MARKS = re.compile("“[^”]*”"), str.maketrans("“”", '""')
_ERROR_PART = re.compile(rf"{_ERROR}“([^”]*)”")
_RAN_PART = re.compile(rf"(?:^|\| ){_RAN}`(.*?)`(?: \||$)", re.MULTILINE)
_FIX_PART = re.compile(rf"(?:^|\| ){_FIX}(`.*?`|[^`].*?)(?= \(| \| |$)", re.MULTILINE)
_HEADINGS = {"test": "Runs the tests:", "build": "Builds the project:", "lint": "Lints or checks the code:"}

Lines = list[tuple[Memory, str]]


def lesson(trouble: Trouble, prompt: Memory | None = None) -> Memory:
    """The fix comes first, and the whole fits one passage, so that no hit shows the attempts alone."""
    paths = short_paths([path for step in (*trouble.fix, *trouble.failed) for path in step.paths])
    fix = _told(trouble.fix, paths, in_full=True)
    lines = [(turn, _FIX + words) for turn, words in fix]
    if (seen := trouble.seen) and seen.line.text:
        lines.append((seen.call, _RAN + quoted(seen.line.text)))
        if trouble.error or (trouble.failed and not trouble.remarks):
            lines.append(
                (
                    seen.result,
                    _ERROR + printed(trouble.error) if trouble.error else "Its output stayed the same.",
                )
            )
    lines += [(each.turn, f"{each.label.title()}: {clipped(each.text)}") for each in trouble.remarks]
    fixing = {words for _, words in _told(trouble.fix, paths)}
    failed = [(turn, words) for turn, words in _told(trouble.failed, paths) if words not in fixing]
    lines += [(turn, f"Failed attempt: {words}") for turn, words in failed]
    lines += [(prompt, f"Task: {clipped(words_of(prompt), 140)}")] if prompt else []
    return _extract(LESSON, "Lesson:", lines)


def decision(remark: Remark) -> Memory:
    return _extract(DECISION, "Decision:", [(remark.turn, clipped(remark.text, 2 * LONGEST_LINE))])


def command(purpose: str, step: Step) -> Memory:
    return _extract(COMMAND, _HEADINGS[purpose], [(step.call, quoted(step.line.unfiltered))])


def task(done: Task) -> Memory | None:
    """Which files a task touched."""
    touched = list(changed_in(done.steps))
    if not (done.prompt and touched):
        return None
    asked = (done.prompt, f"Asked: {clipped(words_of(done.prompt))}")
    return _extract(TASK, "Files changed for a task:", [asked, *touched[:MOST_PATHS]])


def changed_in(steps: Sequence[Step]) -> Iterator[tuple[Memory, str]]:
    turns = {path: step.call for step in steps for path in step.paths if step.went_well}
    return ((turns[path], short) for path, short in short_paths(list(turns)).items())


def kind_of(memory: Memory) -> str | None:
    kind: str | None = memory.details.get(INSIGHT, {}).get(WORK)
    return kind


def error_in(lesson: Memory) -> tuple[str, str]:
    """Its error and the command that gave it. They are read from its text, which a purge reaches."""
    error, ran = _ERROR_PART.search(lesson.text), _RAN_PART.search(_PRINTED.sub("", lesson.text))
    return error[1] if error else "", ran[1] if ran else ""


def fix_in(lesson: Memory) -> set[str]:
    """Its steps: each command as `quoted`, and each edit."""
    return set(_FIX_PART.findall(_PRINTED.sub("", lesson.text)))


def clipped(text: str, limit: int = LONGEST_LINE) -> str:
    """One line, cut at a space if there is one near, and without the marks that `printed` uses."""
    text = " ".join(text[: 20 * limit].split()).translate(_PLAIN_MARKS)
    if len(text) <= limit:
        return text
    space = text.rfind(" ", limit // 2, limit - 1)
    return f"{text[: space if space > 0 else limit - 2]} …"


def quoted(line: str) -> str:
    return f"`{clipped(line)}`"


def printed(line: str) -> str:
    """A tool's words, in marks that they can't close, so that they never pass for a part of ours."""
    return f"“{clipped(line)}”"


def _told(steps: Sequence[Step], paths: dict[str, str], *, in_full: bool = False) -> Lines:
    """The last few, each once. `in_full` adds what each was for, or what it wrote."""
    told: dict[str, tuple[Memory, str]] = {}
    for step in steps:
        words = (
            quoted(step.line.unfiltered)
            if step.line.text
            else "edited " + ", ".join(map(paths.__getitem__, step.paths))
        )
        more = step.purpose or (step.added and f"added {step.added}")
        told[words] = step.call, f"{words} ({clipped(more, 110)})" if in_full and more else words
    return list(told.values())[-MOST_STEPS:]


def _extract(kind: str, heading: str, lines: Iterable[tuple[Memory, str]]) -> Memory:
    by_turn: dict[str, list[str]] = {}
    sources, room = [], PASSAGE_SIZE - len(heading)
    for turn, words in lines:
        if len(words) + 3 <= room or words.startswith(_ERROR):
            room -= len(words) + 3
            by_turn.setdefault(turn.id, []).append(" ".join(words.split()))
            sources.append(turn)
    return Memory(
        text="\n".join([heading, *(" | ".join(parts) for parts in by_turn.values())]),
        memory_type=MemoryType.INSIGHT,
        at=max(turn.at for turn in sources),
        session=sources[0].session,
        authority=Authority.AGENT,
        importance=IMPORTANCE[kind],
        tags=[kind],
        reason="It was learned from an agent's work.",
        derived_from=list(by_turn),
        details={INSIGHT: {WORK: kind}},
    )
