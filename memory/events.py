"""A timeline of what happened: tool outcomes, blocked actions and milestones."""

from __future__ import annotations

import builtins
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any

from graph.language.redaction import redact, redact_json
from graph.records import Event, utc_now
from graph.validation import (
    MAX_DURATION,
    Count,
    JsonObject,
    Name,
    Names,
    Note,
    Request,
    Tags,
    Time,
    time_or_now,
)
from memory.tiers.long_term import LongTermMemory

FAILURE_EVENT = "consolidation_failed"


class NewEvent(Request):
    kind: Name
    """Any name. The library records `tool` for a tool's result."""
    text: Note
    at: Time | None = None
    session: Name | None = None
    memory_ids: Names | None = None
    """Memories that it quotes. Purging one of them removes the event."""
    data: JsonObject | None = None


class EventListing(Request):
    kinds: Tags | None = None
    session: Name | None = None
    since: Time | None = None
    until: Time | None = None
    limit: Count = 100


class Events:
    """One namespace's events. They aren't memories: recall never gives one. Get this as `manager.events`."""

    def __init__(self, long_term: LongTermMemory) -> None:
        self._namespace = long_term.namespace
        self._retention = timedelta(days=min(long_term.settings.event_retention_days, MAX_DURATION.days))

    def record(
        self,
        kind: str,
        text: str,
        *,
        at: datetime | str | None = None,
        session: str | None = None,
        memory_ids: Iterable[str] = (),
        data: Mapping[str, Any] | None = None,
    ) -> Event:
        """Add an event, with its secrets removed.

        >>> mem.events.record("milestone", "Version 2 is live.", data={"version": 2})
        """
        new = NewEvent.of(kind=kind, text=text, at=at, session=session, memory_ids=memory_ids, data=data)
        with self._namespace.read() as view:
            quoted = [view.get(key).id for key in new.memory_ids or ()]
        event = Event(
            at=new.at or utc_now(),
            kind=redact(new.kind)[0],
            text=redact(new.text)[0],
            session=new.session,
            memory_ids=quoted,
            data=redact_json(new.data or {})[0],
        )
        self._namespace.record(event)
        return event

    def list(
        self,
        *,
        kinds: Iterable[str] | None = None,
        session: str | None = None,
        since: datetime | str | None = None,
        until: datetime | str | None = None,
        limit: int = 100,
    ) -> builtins.list[Event]:
        """Events, newest first. `since` is included and `until` is not."""
        listing = EventListing.of(kinds=kinds, session=session, since=since, until=until, limit=limit)
        return self._namespace.events(**listing.model_dump())

    def prune(self, *, now: datetime | str | None = None) -> int:
        """Delete events older than `event_retention_days`, and count them. Guarded calls last a year too."""
        before = time_or_now("now", now) - self._retention
        self._namespace.storage.journal.calls.prune(self._namespace.name, before - timedelta(days=366))
        return self._namespace.storage.journal.activity.prune_events(self._namespace.name, before)
