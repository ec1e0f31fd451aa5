"""`Narrative`: who the agent is, what it has promised, and how each session has gone."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal

from graph.errors import InvalidInput, NotFound
from graph.records import Authority, Memory, MemoryType, Receipt, Record, utc_now
from graph.search.query import Filters
from graph.validation import Name, Time, checked, time_or_now
from memory.requests import NewMemory
from memory.tiers.long_term.writing import Admit, Prepared
from meta.goals import Goals
from meta.narrative import COMMITMENT_DETAILS, NarrativeState, is_open

if TYPE_CHECKING:
    from graph.view import Draft
    from memory.tiers.long_term import LongTermMemory

CommitmentStatus = Literal["open", "kept", "released"]

ARC_TAG = "session-arc"


class Commitment(Record):
    """A promise. While it is open, it is checked as a rule."""

    id: str
    text: str
    status: CommitmentStatus = "open"
    due: datetime | None = None
    speaker: str | None = None
    at: datetime
    """When it was made."""

    @classmethod
    def of(cls, memory: Memory) -> Commitment:
        standing = memory.details.get(COMMITMENT_DETAILS, {})
        return cls(id=memory.id, text=memory.text, speaker=memory.speaker, at=memory.at, **standing)


class Narrative:
    """The calls behind `mem.narrative`. Those that store text also take the options of `remember`."""

    def __init__(self, long_term: LongTermMemory) -> None:
        self._long_term = long_term
        self._namespace = long_term.namespace

    def add_identity(self, text: str, **options: Any) -> Receipt:
        """State something about who the agent is. It replaces what it contradicts."""
        return self._write(_request(text, MemoryType.IDENTITY, options))

    def identity(self, *, now: datetime | str | None = None) -> list[Memory]:
        """The current statements of identity, oldest first."""
        return self._current(MemoryType.IDENTITY, time_or_now("now", now))

    def commit(self, text: str, *, due: datetime | str | None = None, **options: Any) -> Receipt:
        """Make a promise. Making an open one again with another `due` moves its date."""
        deadline = checked("due", due, Time | None)
        writer = self._long_term.writer
        item = writer.prepare(_request(text, MemoryType.COMMITMENT, options))

        def decide(draft: Draft, items: Sequence[Prepared], admit: Admit) -> Receipt:
            receipt = admit(items[0])
            stored = draft.find(receipt.id)
            if stored and deadline and not stored.authority.outranks(item.memory.authority):
                draft.put(_with_standing(stored, due=deadline.isoformat()), action="commitment")
            return receipt

        return writer.commit([item], decide)

    def commitments(
        self, *, status: CommitmentStatus | None = "open", now: datetime | str | None = None
    ) -> list[Commitment]:
        """Commitments, oldest first. `status=None` gives the kept and released ones too."""
        status, moment = checked("status", status, CommitmentStatus | None), time_or_now("now", now)
        with self._namespace.read() as view:
            stored = view.many(view.index.of_type([MemoryType.COMMITMENT]))
        found = (Commitment.of(memory) for memory in stored if _is_commitment(memory, moment))
        return [commitment for commitment in found if status in (None, commitment.status)]

    def overdue(self, *, now: datetime | str | None = None) -> list[Commitment]:
        """Open commitments whose due time has passed, the longest overdue first."""
        moment = time_or_now("now", now)
        late = [each for each in self.commitments(now=moment) if each.due and each.due < moment]
        return sorted(late, key=lambda each: each.due or moment)

    def keep(self, id: str, *, authority: Authority | str = "user") -> Commitment:
        """Mark a commitment as kept. It stops applying."""
        return self._close(id, "kept", authority)

    def release(self, id: str, *, authority: Authority | str = "user") -> Commitment:
        """Let a commitment go without keeping it. It stops applying."""
        return self._close(id, "released", authority)

    def note(self, text: str, *, session: str, **options: Any) -> Receipt:
        """Add a step to a session's arc, such as a decision or a change of plan."""
        # A reference is a record like an episode, but is never taken for a turn of the conversation.
        request = _request(
            text, MemoryType.REFERENCE, options | {"session": checked("session", session, Name)}
        )
        return self._write(
            request.model_copy(update={"tags": list(dict.fromkeys([*(request.tags or ()), ARC_TAG]))})
        )

    def arc(self, session: str | None = None, *, now: datetime | str | None = None) -> list[Memory]:
        """A session's steps in order. The default is the session with the latest step."""
        session = checked("session", session, Name | None)
        steps = self._current(MemoryType.REFERENCE, time_or_now("now", now), tags=[ARC_TAG], session=session)
        return [step for step in steps if step.session == steps[-1].session]

    def state(self, session: str | None = None, *, now: datetime | str | None = None) -> NarrativeState:
        """A snapshot of the identity, active goals, constraints, open commitments and a session's arc."""
        moment = time_or_now("now", now)
        return NarrativeState(
            identity=self.identity(now=moment),
            goal_hierarchy=Goals(self._namespace).list(now=moment),
            constraints=self._current(MemoryType.CONSTRAINT, moment),
            commitments=list(filter(is_open, self._current(MemoryType.COMMITMENT, moment))),
            session_arc=[step.text for step in self.arc(session, now=moment)],
        )

    def _write(self, request: NewMemory) -> Receipt:
        return self._long_term.remember_many([request])[0]

    def _current(self, kind: MemoryType, now: datetime, **filters: Any) -> list[Memory]:
        with self._namespace.read() as view:
            ids = view.index.select(Filters(now, memory_types=[kind], **filters))
            return [memory.detached() for memory in view.many(reversed(ids))]

    def _close(self, id: str, status: CommitmentStatus, authority: Authority | str) -> Commitment:
        id, caller = checked("id", id, Name), self._long_term.caller(authority)

        def decide(draft: Draft) -> Commitment:
            memory, now = draft.get(id), utc_now()
            if not _is_commitment(memory, now):
                raise NotFound(f"Memory {id} is not a current commitment.")
            caller.require_right_to_change([memory])
            if is_open(memory):
                # Ending its validity is what stops every reader from applying it.
                ended = _with_standing(memory, status=status).replace(valid_until=now)
                memory = draft.put(ended, action="commitment")
            commitment = Commitment.of(memory)
            if commitment.status != status:
                raise InvalidInput(f"Commitment {id} was already {commitment.status}.")
            return commitment

        return self._namespace.write(decide)


def _request(text: str, kind: MemoryType, options: dict[str, Any]) -> NewMemory:
    if "memory_type" in options:
        raise InvalidInput("memory_type: is not a known argument")
    return NewMemory.of(text=text, memory_type=kind, **options)


def _is_commitment(memory: Memory, now: datetime) -> bool:
    """Whether it is one that is in force, or one that was closed. A replaced one is neither."""
    if memory.memory_type is not MemoryType.COMMITMENT or memory.revision_of:
        return False
    return memory.is_current(now) or not is_open(memory)


def _with_standing(memory: Memory, **changes: str) -> Memory:
    standing = {"status": "open", "due": None} | memory.details.get(COMMITMENT_DETAILS, {}) | changes
    return memory.replace(details=memory.details | {COMMITMENT_DETAILS: standing})
