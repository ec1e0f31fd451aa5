"""Listing open conflicts, and the explicit calls that settle one or undo a replacement."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING

from graph.endings import ENDED, without_endings
from graph.errors import InvalidInput
from graph.records import RECORD_TYPES, Memory, Record, utc_now
from meta.authority import protection
from meta.conflicts.timeline import mark_sources, open_conflict, supersede

if TYPE_CHECKING:
    from graph.view import Draft, View

UNSURE = "They seem to disagree, and nothing shows that all of the older has stopped being true."
LOST_TO = "lost_to"
"""In the details of a memory that `resolve` retired: the id that it was in conflict with."""
ALSO_DISPUTED = "also_disputed"
"""Beside it: the ids of its other conflicts, which closed when it was retired."""
DISMISSED = "dismissed"
"""In the details of both sides of a dismissed conflict: a list with the other's id."""


class Conflict(Record):
    """Two current memories that disagree."""

    older: Memory
    newer: Memory
    reason: str
    """Why both were kept."""


def open_conflicts(view: View, now: datetime) -> list[Conflict]:
    """Each disagreeing pair once, newest first."""
    claims = view.many(view.index.disputed())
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
            others = [key for key in retired.conflicts if key != keep]
            draft.put(_noting(_noting(retired, LOST_TO, keep), ALSO_DISPUTED, others))
        supersede(draft, retire, by=keep, at=kept.at)
    return draft.get(keep)


def reinstate(draft: Draft, id: str) -> Memory:
    """Undo a memory's supersession or archiving. What replaced it stays current too.

    If it had lost a conflict, all that it had are open again. A current memory gets back its ended claims.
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
    restored = _noting(_noting(memory, LOST_TO, None), ALSO_DISPUTED, None)
    restored = restored.replace(superseded_by=None, superseded_at=None, archived=False)
    if memory.archived and memory.expires_at and memory.expires_at <= utc_now():
        restored = restored.replace(expires_at=None)
    draft.put(restored, action="reinstate")
    for rival in draft.many([memory.details.get(LOST_TO, ""), *memory.details.get(ALSO_DISPUTED, ())]):
        if rival.is_current(utc_now()):
            open_conflict(draft, id, rival.id)
    return draft.get(id)


def require_open(view: View, first: str, second: str) -> None:
    """Refuse a pair that is not in conflict, and say what became of it."""
    older, newer = sorted((view.get(first), view.get(second)), key=_age)
    if newer.id in older.conflicts:
        return
    why = ""
    if older.superseded_at or newer.superseded_at:
        why = f": it was already settled, and the {'older' if older.superseded_at else 'newer'} was retired"
    elif _were_dismissed(older, newer):
        why = ": it was already dismissed, since both are true"
    raise InvalidInput(f"Memories {first} and {second} are not in conflict{why}.")


def dismiss(draft: Draft, first: str, second: str) -> None:
    """Close an open conflict, and keep both sides."""
    for memory, other in ((draft.get(first), second), (draft.get(second), first)):
        noted = _noting(memory, DISMISSED, sorted({*memory.details.get(DISMISSED, ()), other}))
        draft.put(
            noted.replace(conflicts=[key for key in memory.conflicts if key != other]), action="dismiss"
        )


def reopen(draft: Draft, first: str, second: str) -> None:
    """Undo `dismiss`. A conflict that is open stays so."""
    pair = [draft.get(first), draft.get(second)]
    if second in pair[0].conflicts:
        return
    if not _were_dismissed(*pair):
        raise InvalidInput(f"No conflict between the present words of {first} and {second} was dismissed.")
    for memory in pair:
        if not memory.is_current(utc_now()):
            raise InvalidInput(f"Memory {memory.id} is no longer current, so it conflicts with nothing.")
        others = [key for key in memory.details[DISMISSED] if key not in (first, second)]
        draft.put(_noting(memory, DISMISSED, others))
    open_conflict(draft, first, second)


def without_dismissals(memory: Memory) -> Memory:
    """For new words, which nobody has yet found true beside another's."""
    return _noting(memory, DISMISSED, None)


def _were_dismissed(first: Memory, second: Memory) -> bool:
    return second.id in first.details.get(DISMISSED, ()) and first.id in second.details.get(DISMISSED, ())


def _noting(memory: Memory, kind: str, value: object) -> Memory:
    """With one of its details set, or removed if the value is empty."""
    others = {key: kept for key, kept in memory.details.items() if key != kind}
    return memory.replace(details=others | {kind: value} if value else others)


def _age(memory: Memory) -> tuple[datetime, int]:
    return memory.at, memory.order
