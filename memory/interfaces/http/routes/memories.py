"""Storing, reading, editing and forgetting memories."""

from datetime import datetime
from typing import Annotated

from fastapi import Query
from pydantic import Field, Json, StrictBool

from graph.records import Memory, MemoryType, Receipt, Record
from graph.validation import JsonObject, Name, Position, Request, Time, checked
from memory.interfaces.calls import MAX_PAGE, Limit, Removed
from memory.interfaces.http.access import CurrentKey, ReadAccess, WriteAccess, api_router, written_by
from memory.interfaces.http.paging import Page
from memory.interfaces.views import forget_as
from memory.requests import Edit, NewMemory
from memory.tiers.long_term.forgetting import Consequence
from memory.tiers.long_term.provenance import AuditEntry, Explanation

router = api_router("memories")


class Batch(Request):
    items: list[NewMemory] = Field(max_length=MAX_PAGE)


class Forget(Request):
    ids: list[Name] = Field(max_length=MAX_PAGE)
    purge: StrictBool = False
    """Also wipe their bytes from the store."""


class Trust(Request):
    trusted: StrictBool
    """False takes the trust back."""


class Feedback(Request):
    useful: StrictBool


class EditedMemory(Memory):
    receipt: Receipt
    """What else the edit did: the secrets that it removed, what it retired, and how a rule is now checked."""


class MemoryPage(Record):
    items: list[Memory]
    next_offset: int | None
    """The `offset` of the next page, or null on the last."""


class AuditPage(Record):
    items: list[AuditEntry]
    next_before: int | None
    """The `before` of the next page, or null on the last."""


@router.post("/memories")
def remember(body: NewMemory, mem: WriteAccess, key: CurrentKey) -> Receipt:
    """Store a statement, and retire or flag what it contradicts."""
    return mem.remember(**written_by(key, body))


@router.post("/batch")
def remember_many(body: Batch, mem: WriteAccess, key: CurrentKey) -> list[Receipt]:
    """Store several statements, all or none."""
    return mem.remember_many([written_by(key, item) for item in body.items])


@router.get("/memories")
def list_memories(
    mem: ReadAccess,
    memory_types: Annotated[list[MemoryType] | None, Query()] = None,
    tags: Annotated[list[Name] | None, Query()] = None,
    where: Annotated[str | None, Query(description="A JSON object that the metadata must match.")] = None,
    session: Name | None = None,
    speaker: Name | None = None,
    since: Time | None = None,
    until: Time | None = None,
    now: Time | None = None,
    as_of: Time | None = None,
    include_history: bool = False,
    limit: Limit = 50,
    offset: Position = 0,
) -> MemoryPage:
    """Current memories, newest first."""
    found = mem.list(
        memory_types=memory_types,
        tags=tags,
        where=None if where is None else checked("where", checked("where", where, Json), JsonObject),
        session=session,
        speaker=speaker,
        since=since,
        until=until,
        now=now,
        as_of=as_of,
        include_history=include_history,
        limit=limit + 1,
        offset=offset,
    )
    return MemoryPage(items=found[:limit], next_offset=offset + limit if len(found) > limit else None)


@router.get("/memories/{id}")
def get_memory(id: Name, mem: ReadAccess) -> Memory:
    """One memory, current or not."""
    return mem.get(id)


@router.patch("/memories/{id}")
def update_memory(id: Name, body: Edit, mem: WriteAccess, key: CurrentKey) -> EditedMemory:
    """Change a memory. It keeps its id, and its history keeps the old text."""
    memory, receipt = mem.long_term.update(id, **written_by(key, body))
    return EditedMemory(**dict(memory), receipt=receipt)


@router.delete("/memories/{id}")
def forget_memory(id: Name, mem: WriteAccess, key: CurrentKey, purge: bool = False) -> Removed:
    """Remove a memory. `purge` also wipes its bytes, even if it was forgotten earlier."""
    return Removed(removed=forget_as(mem, key.authority, [id], purge=purge))


@router.post("/forget")
def forget_many(body: Forget, mem: WriteAccess, key: CurrentKey) -> Removed:
    """Remove several memories, all or none."""
    return Removed(removed=forget_as(mem, key.authority, body.ids, purge=body.purge))


@router.get("/forget/preview")
def preview_forget(
    mem: ReadAccess,
    key: CurrentKey,
    ids: Annotated[list[Name], Query(max_length=MAX_PAGE)],
    purge: bool = False,
) -> list[Consequence]:
    """The other memories that forgetting these would remove, reword or unlink."""
    return mem.preview_forget(ids, purge=purge, authority=key.authority)


@router.post("/memories/{id}/trust")
def trust_memory(id: Name, body: Trust, mem: WriteAccess, key: CurrentKey) -> Memory:
    """Give the user's authority to what a tool or an agent said. It needs a key with that authority."""
    return mem.trust(id, body.trusted, authority=key.authority)


@router.post("/memories/{id}/reinstate")
def reinstate_memory(id: Name, mem: WriteAccess, key: CurrentKey) -> Memory:
    """Make a superseded or archived memory current again."""
    return mem.reinstate(id, authority=key.authority)


@router.post("/memories/{id}/feedback", status_code=204)
def give_feedback(id: Name, body: Feedback, mem: WriteAccess) -> None:
    """Say whether a recalled memory helped."""
    mem.feedback(id, body.useful)


@router.get("/memories/{id}/history")
def get_history(id: Name, mem: ReadAccess) -> list[Memory]:
    """Every version of a memory, oldest first."""
    return mem.history(id)


@router.get("/memories/{id}/explain")
def explain_memory(id: Name, mem: ReadAccess) -> Explanation:
    """Why a memory is held, who said it, and how it is linked to others."""
    return mem.explain(id)


@router.get("/moments")
def list_moments(
    mem: ReadAccess, page: Page, since: Time | None = None, until: Time | None = None
) -> list[datetime]:
    """Each time at which a memory began or ceased to hold, in order: where `as_of` sees a change."""
    return mem.moments(since=since, until=until)[page]


@router.get("/audit")
def get_audit(
    mem: ReadAccess, id: Name | None = None, before: Position | None = None, limit: Limit = 100
) -> AuditPage:
    """The journal's entries, newest first: all, or one memory's."""
    found = mem.audit(id=id, before=before, limit=limit + 1)
    return AuditPage(items=found[:limit], next_before=found[limit - 1].seq if len(found) > limit else None)
