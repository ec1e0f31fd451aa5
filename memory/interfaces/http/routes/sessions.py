"""Conversations: taking in turns, reading them back, and promoting what matters in them."""

import json
from typing import Any

from pydantic import field_validator

from graph.errors import PermissionDenied
from graph.records import Memory, Receipt
from graph.validation import Name, Note, Position, Request, Time
from memory.interfaces.calls import Limit
from memory.interfaces.http.access import CurrentKey, ReadAccess, WriteAccess, api_router
from memory.tiers.consolidation import ConsolidationReport
from memory.tiers.long_term import sessions
from memory.tiers.long_term.sessions import SessionPage, TurnPage
from memory.tiers.messages import turns_of

router = api_router("sessions")


class Observation(Request):
    message: dict[str, Any]
    """`{"role", "content"}`, in the OpenAI, Anthropic or LangChain shape."""
    session: Name
    at: Time | None = None
    idempotency_key: Note | None = None

    @field_validator("message")
    @classmethod
    def _is_storable(cls, message: dict[str, Any]) -> dict[str, Any]:
        try:
            json.dumps(message, ensure_ascii=False).encode()
        except (UnicodeEncodeError, RecursionError):
            raise ValueError("must be valid Unicode, and not nested so deeply") from None
        return message


@router.post("/observe")
def observe(body: Observation, mem: WriteAccess, key: CurrentKey) -> Receipt:
    """Take in one turn. A user's turn can set and lift rules, so it needs a key with `user` authority."""
    for turn in turns_of(body.message):
        if turn.authority.outranks(key.authority):
            raise PermissionDenied(
                f"message.role: a key that writes as {key.authority} can't speak as {turn.role}."
            )
    return mem.observe(**dict(body))


@router.post("/consolidate")
def consolidate(mem: WriteAccess) -> ConsolidationReport:
    """Promote, summarise, merge and archive now, without waiting for a trigger."""
    return mem.consolidate()


@router.get("/sessions")
def list_sessions(mem: ReadAccess, limit: Limit = 50, offset: Position = 0) -> SessionPage:
    """Sessions, from the one whose last turn was said last."""
    return sessions.sessions(mem.long_term.namespace, limit=limit, offset=offset)


@router.get("/sessions/turns")
def list_turns(
    mem: ReadAccess, session: Name, limit: Limit = 100, offset: Position = 0, holding: Name | None = None
) -> TurnPage:
    """A session's turns, in the order that they were said. With `holding`, the page that has that turn."""
    return sessions.turns(mem.long_term.namespace, session, limit=limit, offset=offset, holding=holding)


@router.get("/sessions/window")
def get_window(mem: ReadAccess, session: Name) -> list[Memory]:
    """The turns in a session's short-term window."""
    return mem.short_term.window(session)
