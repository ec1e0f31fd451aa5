"""The hand-off: what was done last time, and what is left. It is worked out, and not stored."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime

from graph.namespace import Namespace
from graph.records import Record
from memory.work import records
from memory.work.commands import CHECKS
from memory.work.remarks import sentences_in
from memory.work.review import Stretch, Task, is_report
from memory.work.steps import words_of

SESSIONS = 3
"""How far it looks back, so that a quick question in between doesn't hide the last piece of work."""
TURNS = 400
TASKS = 3
SENTENCES = 3
MOST_LEFT = 6
LONGEST_PROMPT = 160


class TaskDone(Record):
    asked: str
    done: list[str]
    """In the agent's own words."""
    files: list[str]


class HandOff(Record):
    session: str
    at: datetime
    tasks: list[TaskDone]
    """The last few, oldest first."""
    left: list[str]
    """What the agent said remains, the open items of its plan, and checks that still fail."""

    def lines(self) -> Iterator[str]:
        for task in self.tasks:
            parts = {"Asked": task.asked, "Done": " · ".join(task.done), "Changed": ", ".join(task.files)}
            yield " | ".join(f"{name}: {words}" for name, words in parts.items() if words)
        yield from (f"Left: {each}" for each in self.left)


def hand_off(namespace: Namespace, own_session: str | None, now: datetime) -> HandOff | None:
    """From the latest other session in which an agent worked."""
    with namespace.read() as view:
        names = [name for name in view.index.latest_sessions() if name != own_session][:SESSIONS]
    talk: list[tuple[Stretch, Task]] = []
    for name in names:
        with namespace.read() as view:
            every = view.many(view.index.session(name, TURNS))
        stretch = Stretch.of(namespace, [turn for turn in every if turn.is_current(now)])
        if any(step.is_work for step in stretch.steps):
            gap = max((turn.order for turn in every if not turn.is_current(now)), default=0)
            return _of([*_told(stretch), *talk], _still_open(stretch, gap))
        talk = talk or _told(stretch)
    return _of(talk, []) if talk else None


def _told(stretch: Stretch) -> list[tuple[Stretch, Task]]:
    return [(stretch, task) for task in stretch.tasks if task.steps or any(map(is_report, task.turns))]


def _of(tasks: Sequence[tuple[Stretch, Task]], still_open: list[str]) -> HandOff:
    """The last task, and before it those that changed something, if there are such."""
    earlier = sorted(range(len(tasks) - 1), key=lambda n: any(step.changes for step in tasks[n][1].steps))
    shown = [tasks[place] for place in (*sorted(earlier[1 - TASKS :]), -1)]
    worked = max((n for n, (_, task) in enumerate(shown) if any(s.paths for s in task.steps)), default=0)
    said = [each.text for stretch, task in shown[worked:] for each in stretch.remarks(task.answer, "left")]
    last = shown[-1][1].turns[-1]
    return HandOff(
        session=last.session or "",
        at=last.at,
        tasks=[_done(*each) for each in shown],
        left=list(dict.fromkeys([*map(records.clipped, said), *still_open]))[:MOST_LEFT],
    )


def _done(stretch: Stretch, task: Task) -> TaskDone:
    done = [each.text for each in stretch.remarks(task.answer, "done", "decision", "cause")]
    if task.answer and not done:
        left = [each.text for each in stretch.remarks(task.answer, "left")]
        done = [each.text for each in sentences_in(words_of(task.answer)) if each.text not in left][:2]
    return TaskDone(
        asked=records.clipped(words_of(task.prompt), LONGEST_PROMPT) if task.prompt else "",
        done=[records.clipped(each, LONGEST_PROMPT) for each in done if not each.endswith(":")][:SENTENCES],
        files=[path for _, path in records.changed_in(task.steps)][: records.MOST_PATHS],
    )


def _still_open(stretch: Stretch, gap: int) -> list[str]:
    """`gap` is the `order` of the last archived turn, which may have been the run that passed."""
    plan = next((step.to_do for step in reversed(stretch.steps) if step.to_do is not None), ())
    unsolved = (each.seen for each in stretch.troubles if each.seen and not each.proof)
    failing = {
        seen.line.tool: f"{records.quoted(seen.line.unfiltered)} still fails: {records.printed(seen.error)}"
        for seen in unsolved
        if seen.error and seen.line.purpose in CHECKS and seen.result.order > gap
    }
    return [*failing.values(), *map(records.clipped, plan)]
