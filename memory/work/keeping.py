"""What is already learned, and how something new bears on it."""

from __future__ import annotations

from collections.abc import Sequence

from graph.analysis import Analysis
from graph.records import Memory, MemoryType, utc_now
from graph.search.query import Filters
from graph.view import Draft, View
from memory.work import records
from memory.work.commands import ShellLine
from memory.work.lessons import Trouble
from memory.work.signatures import signature_of


def known(view: View, kind: str, limit: int | None = None, session: str | None = None) -> list[Memory]:
    """The current ones of a kind, newest first."""
    ids = view.index.select(
        Filters(utc_now(), memory_types=[MemoryType.INSIGHT], tags=[kind], session=session)
    )
    return [each for each in view.many(ids[:limit]) if records.kind_of(each) == kind]


def admit(draft: Draft, new: Memory, analysis: Analysis) -> Memory | None:
    """Store it unless one as good is known, and retire what it takes the place of."""
    kind = new.tags[0]
    others = known(draft, kind, session=new.session if kind == records.TASK else None)
    rivals = [old for old in others if old.text == new.text or _is_rival(old, new)]
    if any(_is_as_good(old, new) for old in rivals):
        return None
    stored = draft.put(new, analysis, action="consolidate")
    for old in rivals:
        earlier, later = (old, stored) if old.at <= new.at else (stored, old)
        draft.put(
            draft.get(earlier.id).replace(superseded_by=later.id, superseded_at=later.at), action="supersede"
        )
    return stored


def doubt_fixes(draft: Draft, troubles: Sequence[Trouble]) -> None:
    """A lesson is outdated once its commands have been run in vain against its own error."""
    in_vain = [each for each in troubles if each.error and each.failed]
    for old in known(draft, records.LESSON) if in_vain else ():
        if not old.outdated and any(_refutes(each, old) for each in in_vain):
            draft.put(old.replace(outdated=True), action="consolidate")


def _refutes(trouble: Trouble, lesson: Memory) -> bool:
    if signature_of(trouble.error or "") != signature_of(records.error_in(lesson)[0]):
        return False
    tried = {records.quoted(step.line.unfiltered) for step in trouble.failed if step.call.at > lesson.at}
    return bool(fix := records.fix_in(lesson)) and fix <= tried


def _is_rival(old: Memory, new: Memory) -> bool:
    match records.kind_of(new):
        case records.LESSON:
            return records.fix_in(old) == records.fix_in(new) and _problem_of(old) == _problem_of(new)
        case records.COMMAND:
            return _line_of(old).tool == _line_of(new).tool
        case records.TASK:
            return old.derived_from[:1] == new.derived_from[:1]
    return False


def _is_as_good(old: Memory, new: Memory) -> bool:
    """A fuller lesson is better, and so is a plainer command. Of two edits to one file, the later is."""
    if old.outdated:
        return False
    match records.kind_of(new):
        case records.LESSON:
            is_edit = not all(step.startswith("`") for step in records.fix_in(new))
            if not is_edit and len(old.derived_from) >= len(new.derived_from):
                return True
        case records.COMMAND if _line_of(old).detail < _line_of(new).detail:
            return True
    return old.text == new.text


def _problem_of(lesson: Memory) -> str:
    error, ran = records.error_in(lesson)
    return signature_of(error) if error else ran or lesson.text


def _line_of(command: Memory) -> ShellLine:
    return ShellLine.of(command.text.partition("\n")[2].strip("`"))
