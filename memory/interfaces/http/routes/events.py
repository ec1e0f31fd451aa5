"""The timeline of what happened: tool outcomes, warnings, blocks and milestones."""

from typing import Annotated

from fastapi import Query

from graph.records import Event
from graph.validation import Name, Time
from memory.events import NewEvent
from memory.interfaces.calls import Limit
from memory.interfaces.http.access import ReadAccess, WriteAccess, api_router

router = api_router("events")


@router.get("/events")
def list_events(
    mem: ReadAccess,
    kinds: Annotated[list[Name] | None, Query()] = None,
    session: Name | None = None,
    since: Time | None = None,
    until: Time | None = None,
    limit: Limit = 100,
) -> list[Event]:
    """Events, newest first. To page, pass the last one's `at` as `until`."""
    return mem.events.list(kinds=kinds, session=session, since=since, until=until, limit=limit)


@router.post("/events")
def record_event(body: NewEvent, mem: WriteAccess) -> Event:
    """Add an event, with its secrets removed."""
    return mem.events.record(**dict(body))
