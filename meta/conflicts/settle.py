"""Listing open conflicts, and the explicit calls that settle one or undo a replacement."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING

from graph.endings import ENDED, without_endings
from graph.errors import InvalidInput
from graph.records import RECORD_TYPES, Memory, Record, utc_now
from graph.store import lineage
from meta.authority import protection
from meta.conflicts.timeline import mark_sources, open_conflict, supersede

if TYPE_CHECKING:
    from graph.view import Draft, View

UNSURE = "They seem to disagree, and nothing shows that all of the older has stopped being true."
LOST_TO = "lost_to"
"""In the details of a memory that `resolve` retired: the id that it was in conflict with."""


class Conflict(Record):
    """Two current memories that disagree."""

    older: Memory
    newer: Memory
    reason: str
    """Why both were kept."""


def open_conflicts(view: View, now: datetime) -> list[Conflict]:
    """Each disagreeing pair once, newest first."""
    claims = view.many(lineage.disputed(view.graph))
    disputed = {memory.id: memory for memory in claims if memory.conflicts and memory.is_current(now)}
    return [
        Conflict(older=older, newer=newer, reason=protection(older, newer) or UNSURE)
        for newer in sorted(disputed.values(), key=_age, reverse=True)
        for older in map(disputed.get, newer.conflicts)
        if older and _age(older) < _age(newer)
    ]


def resolve(draft: Draft, keep: str, retire: str) -> Memory:
    """Retire one memory in favour of another, and return the one that is kept.

    This is the explicit call, so it also retires a core memory or a rule. A kept memory that
    had been superseded or archived becomes current again.
    """
    kept, retired = draft.get(keep), draft.get(retire)
    if keep == retire:
        raise InvalidInput("keep and retire must be two different memories.")
    if retired.memory_type in RECORD_TYPES:
        raise InvalidInput(
            f"{retire} is a record ({retired.memory_type}), which is never superseded; forget it."
        )
    if kept.revision_of or kept.superseded_at or kept.archived:
        reinstate(draft, keep)
    if not retired.superseded_at:
        if keep in (retired := draft.get(retire)).conflicts:
            draft.put(retired.replace(details=retired.details | {LOST_TO: keep}))
        supersede(draft, retire, by=keep, at=kept.at)
    return draft.get(keep)


def reinstate(draft: Draft, id: str) -> Memory:
    """Undo a memory's supersession or archiving. What replaced it stays current too.

    If it had lost a conflict, that is open again. A memory that is current gets back any claims that ended.
    """
    memory = draft.get(id)
    if memory.revision_of:
        raise InvalidInput(f"{id} is an earlier wording of {memory.revision_of}; update that memory instead.")
    if not (memory.superseded_at or memory.archived):
        is_whole = ENDED not in memory.details
        return (
            memory if is_whole else draft.put(without_endings(memory), draft.analysis(id), action="reinstate")
        )
    mark_sources(draft, memory, outdated=False)
    details = {kind: value for kind, value in memory.details.items() if kind != LOST_TO}
    restored = memory.replace(details=details, superseded_by=None, superseded_at=None, archived=False)
    if memory.archived and memory.expires_at and memory.expires_at <= utc_now():
        restored = restored.replace(expires_at=None)
    draft.put(restored, action="reinstate")
    winner = draft.find(memory.details.get(LOST_TO, ""))
    if winner and winner.is_current(utc_now()):
        open_conflict(draft, id, winner.id)
    return draft.get(id)


def _age(memory: Memory) -> tuple[datetime, int]:
    return memory.at, memory.order
