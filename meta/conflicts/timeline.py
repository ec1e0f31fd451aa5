"""The edits that record when a memory held: closing, splitting, reopening and linking."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from graph.endings import SOME_PART, with_endings
from graph.records import Memory, MemoryType, new_id

if TYPE_CHECKING:
    from graph.view import Draft


def supersede(draft: Draft, id: str, *, by: str | None, at: datetime) -> Memory:
    """End a memory's validity. A retired memory is in conflict with nothing."""
    memory = draft.get(id)
    for other in filter(None, map(draft.find, memory.conflicts)):
        draft.put(other.replace(conflicts=[each for each in other.conflicts if each != id]))
    mark_sources(draft, memory, outdated=True)
    retired = memory.replace(superseded_by=by, superseded_at=max(at, memory.at), conflicts=[])
    return draft.put(retired, action="supersede")


def end_part(draft: Draft, id: str, statements: Sequence[str], *, by: str, at: datetime) -> None:
    """End some of a memory's claims, or with none named, note that a part of it is outdated."""
    memory = draft.get(id)
    if id != by and (ended := with_endings(memory, statements or [SOME_PART], by=by, at=at)) != memory:
        draft.put(
            ended, draft.analysis(id), action="supersede"
        )  # with its analysis, so that its edges follow


def mark_sources(draft: Draft, memory: Memory, *, outdated: bool) -> None:
    """Flag or clear the turns that a memory was drawn from."""
    for source in filter(None, map(draft.find, memory.derived_from)):
        if source.memory_type is MemoryType.EPISODE and source.outdated != outdated:
            draft.put(source.replace(outdated=outdated))


def open_conflict(draft: Draft, first: str, second: str) -> None:
    for id, other in ((first, second), (second, first)):
        memory = draft.get(id)
        if other not in memory.conflicts:
            draft.put(memory.replace(conflicts=[*memory.conflicts, other]), action="conflict")


def split(draft: Draft, memory: Memory, moment: datetime) -> tuple[Memory, Memory]:
    """Part the times that a memory was said up to `moment` from those after it.

    The later part keeps the id, so that an id which a caller holds still names what is current.
    """
    before = [time for time in memory.repeated_at if time <= moment]
    after = memory.repeated_at[len(before) :]
    sources = filter(None, map(draft.find, memory.derived_from))
    early_sources = [source.id for source in sources if source.at <= moment]
    earlier = memory.replace(id=new_id(), repeated_at=before, conflicts=[], derived_from=early_sources)
    later = memory.replace(
        at=after[0],
        repeated_at=after[1:],
        derived_from=[id for id in memory.derived_from if id not in early_sources],
    )
    return draft.put(earlier, draft.analysis(memory.id), action="split"), draft.put(later, action="split")
