"""Learning from the turns of a session that are new, and storing what they teach."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence

from graph.errors import Error
from graph.journal.names import digest
from graph.namespace import Namespace
from graph.records import Event, Hit, Memory
from graph.view import Draft, View
from memory.events import FAILURE_EVENT
from memory.tiers.messages import DETAILS
from memory.work import records
from memory.work.findings import Ask, Findings, local_findings, reviewed_findings
from memory.work.keeping import admit, doubt_fixes
from memory.work.review import LABELLED, Stretch

log = logging.getLogger("memory")

LEARNED = "work.learned."
"""Starts a state key, one a session: the `Memory.order` up to which its turns have been learned from."""
LOOK_BACK = 200
"""How many earlier turns are read again, since a failure may be fixed in a later task."""
AT_ONCE = 1000


def learn(namespace: Namespace, session: str, ask: Ask | None = None) -> list[Memory]:
    """Store what a session's new turns teach, and give it. Each turn is learned from once."""
    stored: list[Memory] = []
    while found := unlearned(namespace, session):
        stored += _learn_from(namespace, session, *found, ask)
    return stored


def _learn_from(
    namespace: Namespace, session: str, stretch: Stretch, after: int, through: int, ask: Ask | None
) -> list[Memory]:
    findings = _findings(namespace, stretch, after, ask)
    made = list(memories_of(stretch, findings, after))
    analyses = namespace.analyse(made)

    def decide(draft: Draft) -> list[Memory]:
        # Another process has learned them, or one was forgotten or edited meanwhile.
        if _mark(draft, session) != after or draft.many(turn.id for turn in stretch.turns) != stretch.turns:
            return []
        draft.set_state(LEARNED + digest(session), through)
        _mark_attempts(draft, findings)
        doubt_fixes(draft, findings.troubles)
        if ask:
            _keep_labels(draft, stretch, findings)
        return list(filter(None, (admit(draft, *pair) for pair in zip(made, analyses, strict=True))))

    return namespace.write(decide)


def unlearned(namespace: Namespace, session: str) -> tuple[Stretch, int, int] | None:
    """The next turns that hold work, and the orders after and through which they are new."""
    with namespace.read() as view:
        after, ids = _mark(view, session), view.index.session(session)
        arrived = view.index.arrived_in(session, after)
    for start in range(0, len(arrived), AT_ONCE):
        fresh = set(arrived[start : start + AT_ONCE])
        places = [place for place, key in enumerate(ids) if key in fresh]
        with namespace.read() as view:
            turns = view.many(ids[max(places[0] - LOOK_BACK, 0) : places[-1] + 1])
        orders, stretch = [turn.order for turn in turns if turn.id in fresh], Stretch.of(namespace, turns)
        if orders and stretch.holds_work:
            return stretch, after, max(orders)
    return None


def memories_of(stretch: Stretch, findings: Findings, after: int) -> Iterator[Memory]:
    lessons = (each for each in findings.troubles if each.is_lesson)
    yield from (records.lesson(each, stretch.task_of(each.proof).prompt) for each in lessons)
    yield from (records.decision(each) for each in findings.remarks if each.label == "decision")
    plainest = {
        check[1].line.tool: check for check in sorted(findings.checks, key=lambda c: -c[1].line.detail)
    }
    yield from (records.command(*check) for check in plainest.values())
    fresh = (task for task in stretch.tasks if any(s.paths and s.result.order > after for s in task.steps))
    yield from filter(None, map(records.task, fresh))


def logged(namespaces: Sequence[Namespace], hits: Sequence[Hit]) -> set[str]:
    """The ids of those that are turns of a working session, or were learned from one."""
    found = set()
    for namespace in namespaces:
        own = [hit for hit in hits if hit.namespace == namespace.name and hit.session]
        with namespace.read() as view:
            worked = {session for session in {hit.session or "" for hit in own} if _mark(view, session)}
        found |= {
            hit.id
            for hit in own
            if hit.session in worked and (DETAILS in hit.details or records.kind_of(hit))
        }
    return found


def _findings(namespace: Namespace, stretch: Stretch, after: int, ask: Ask | None) -> Findings:
    try:
        if ask:
            return reviewed_findings(stretch, after, ask)
    except Error as error:
        message = f"An agent's work was reviewed locally, because {error}."
        log.warning("%s", message)
        namespace.record(Event(kind=FAILURE_EVENT, text=message))
    return local_findings(stretch, after)


def _mark(view: View, session: str) -> int:
    return int(view.state(LEARNED + digest(session)) or 0)


def _mark_attempts(draft: Draft, findings: Findings) -> None:
    """A turn with several calls may hold a fix too, and an edit that was not enough may still be needed."""
    fixes = {step.call.id for each in findings.troubles for step in each.fix}
    attempts = (step for each in findings.troubles for step in each.failed if step.line.text)
    for turn in draft.many(
        {key.id: None for s in attempts for key in (s.call, s.result) if key.id not in fixes}
    ):
        if records.FAILED_ATTEMPT not in turn.tags:
            draft.put(
                turn.replace(outdated=True, tags=[*turn.tags, records.FAILED_ATTEMPT]), action="consolidate"
            )


def _keep_labels(draft: Draft, stretch: Stretch, findings: Findings) -> None:
    """So that the hand-off has the language model's reading, without a call."""
    for turn in draft.many(task.answer.id for task in stretch.tasks if task.answer):
        if labels := [each.label for each in findings.remarks if each.turn.id == turn.id]:
            details = turn.details | {DETAILS: turn.details[DETAILS] | {LABELLED: labels}}
            draft.put(turn.replace(details=details), action="consolidate")
