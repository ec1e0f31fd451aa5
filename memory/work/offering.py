"""Finding the lessons for an error that has been seen before."""

from __future__ import annotations

from collections.abc import Sequence

from graph.namespace import Namespace
from graph.records import Memory, MemoryType, utc_now
from graph.view import View
from memory.work import keeping, learning, records
from memory.work.commands import ShellLine
from memory.work.signatures import Output, is_distinct

MOST = 2
UNLEARNED_SESSIONS = 3

Signed = list[tuple[str, str, Memory]]


def lessons_for(
    namespaces: Sequence[Namespace], output: str, command: str = "", *, unlearned: bool = False
) -> list[Memory]:
    """Those whose error is in the output, newest first, and last any whose fix has failed since.

    `unlearned` adds tasks that are under way.
    """
    signed = _signed(_under_way(namespaces[0])) if unlearned else []
    for namespace in namespaces:
        with namespace.read() as view:
            signed += _stored(view)
    if not signed:
        return []
    seen, now = Output(output), utc_now()
    found = {
        frozenset(records.fix_in(lesson)): lesson
        for error, ran, lesson in sorted(signed, key=lambda each: each[2].at)
        if seen.shows(error) and lesson.is_current(now)
        if is_distinct(error) or (command and ShellLine.of(command).tool == ShellLine.of(ran).tool)
    }
    return sorted(found.values(), key=lambda each: (not each.outdated, each.at), reverse=True)[:MOST]


def _stored(view: View) -> Signed:
    version = view.index.type_version([MemoryType.INSIGHT])
    if view.memo.get("lessons", (None,))[0] != version:
        view.memo["lessons"] = version, _signed(keeping.known(view, records.LESSON))
    return list(view.memo["lessons"][1])


def _signed(lessons: Sequence[Memory]) -> Signed:
    signed = ((*records.error_in(each), each) for each in lessons)
    return [each for each in signed if each[0]]


def _under_way(namespace: Namespace) -> list[Memory]:
    with namespace.read() as view:
        sessions = view.index.latest_sessions()[:UNLEARNED_SESSIONS]
    waiting = filter(None, (learning.unlearned(namespace, session) for session in sessions))
    return [
        records.lesson(each)
        for stretch, after, _ in waiting
        for each in stretch.troubles
        if each.fix and each.proof and each.proof.order > after
    ]
