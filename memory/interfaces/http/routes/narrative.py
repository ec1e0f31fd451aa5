"""Who the agent is, what it has promised, and how each session has gone."""

from typing import Literal

from graph.records import Authority, Receipt
from graph.validation import Name, Request, Text, Time
from memory.interfaces.http.access import CurrentKey, ReadAccess, WriteAccess, api_router, written_by
from memory.interfaces.http.paging import Page
from memory.narrative import Commitment
from meta.narrative import NarrativeState

router = api_router("narrative")


class NarrativeText(Request):
    text: Text
    speaker: Name | None = None
    authority: Authority | None = None
    """The default is the key's."""


class NewCommitment(NarrativeText):
    due: Time | None = None


class ArcStep(NarrativeText):
    session: Name


@router.get("/narrative")
def get_narrative(mem: ReadAccess, session: Name | None = None) -> NarrativeState:
    """The identity, active goals, constraints, open commitments and a session's arc."""
    return mem.narrative.state(session)


@router.post("/narrative/identity")
def add_identity(body: NarrativeText, mem: WriteAccess, key: CurrentKey) -> Receipt:
    """State something about who the agent is."""
    return mem.narrative.add_identity(**written_by(key, body))


@router.post("/narrative/arc")
def add_arc_step(body: ArcStep, mem: WriteAccess, key: CurrentKey) -> Receipt:
    """Add a step to a session's arc, such as a decision or a change of plan."""
    return mem.narrative.note(**written_by(key, body))


@router.get("/commitments")
def list_commitments(
    mem: ReadAccess, page: Page, status: Literal["open", "overdue", "kept", "released", "all"] = "open"
) -> list[Commitment]:
    """Commitments, oldest first."""
    if status == "overdue":
        return mem.narrative.overdue()[page]
    return mem.narrative.commitments(status=None if status == "all" else status)[page]


@router.post("/commitments")
def add_commitment(body: NewCommitment, mem: WriteAccess, key: CurrentKey) -> Receipt:
    """Make a promise. While it is open, it is checked as a rule."""
    return mem.narrative.commit(**written_by(key, body))


@router.post("/commitments/{id}/keep")
def keep_commitment(id: Name, mem: WriteAccess, key: CurrentKey) -> Commitment:
    """Mark a commitment as kept."""
    return mem.narrative.keep(id, authority=key.authority)


@router.post("/commitments/{id}/release")
def release_commitment(id: Name, mem: WriteAccess, key: CurrentKey) -> Commitment:
    """Let a commitment go without keeping it."""
    return mem.narrative.release(id, authority=key.authority)
