"""The calls that ran before an action, and what the user said."""

from __future__ import annotations

import json
from collections.abc import Collection, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from typing import Any, Protocol

from graph.journal.calls import RAN, CallRow
from graph.namespace import Namespace
from graph.records import Authority, Memory
from meta.actions import Action, read_action

MOST_IN_SESSION = 500
"""How many of a session's latest calls a policy sees."""
MOST_IN_SPAN = 5_000
SAID, SAID_LOOK_BACK = 3, 400


@dataclass(frozen=True)
class Past:
    """A call that ran, or is running."""

    id: str
    given: str | dict[str, Any]
    result: Any
    ok: bool
    at: datetime
    session: str | None = None
    is_finished: bool = True
    shown: dict[Hashable, dict[str, Any]] = field(default_factory=dict, compare=False, repr=False)
    """What expressions have seen of it, since a total reads the same calls at each check."""

    @cached_property
    def action(self) -> Action:
        return read_action(self.given)

    @property
    def tool(self) -> str:
        return "" if isinstance(self.given, str) else str(self.given["tool"])


class History(Protocol):
    def in_session(self) -> Sequence[Past]:
        """Oldest first."""

    def since(self, tools: Collection[str], start: datetime) -> Sequence[Past]:
        """Those tools' calls in the whole namespace. It may stop after more than `MOST_IN_SPAN`."""

    def said(self) -> Sequence[str]:
        """The user's latest turns, oldest first."""

    def replied_to(self) -> str:
        """What the agent said just before the last of those, if anything."""


@dataclass(frozen=True)
class GivenHistory:
    """That of an example, or of a call that is replayed."""

    calls: Sequence[Past] = ()
    turns: Sequence[str] = ()
    session: str | None = None

    def in_session(self) -> Sequence[Past]:
        return [each for each in self.calls if self.session in (None, each.session)][-MOST_IN_SESSION:]

    def since(self, tools: Collection[str], start: datetime) -> Sequence[Past]:
        return [each for each in self.calls if each.tool in tools and each.at > start]

    def said(self) -> Sequence[str]:
        return self.turns

    def replied_to(self) -> str:
        return ""


class RecordedHistory:
    """Serves one check, and reads only what a policy asks for. With no session, all sessions count as one."""

    def __init__(self, namespace: Namespace, session: str | None) -> None:
        self._namespace, self._session = namespace, session
        self._calls = namespace.storage.journal.calls
        self._read: dict[tuple[str | None, datetime | None], list[Past]] = {}

    @property
    def was_read(self) -> bool:
        return bool(self._read)

    def in_session(self) -> Sequence[Past]:
        if (None, None) not in self._read:
            rows = self._calls.latest(self._namespace.name, MOST_IN_SESSION, ran=True, session=self._session)
            self._read[None, None] = pasts(self._namespace, rows)
        return self._read[None, None]

    def since(self, tools: Collection[str], start: datetime) -> Sequence[Past]:
        for tool in tools:
            if (tool, start) not in self._read:
                rows = self._calls.latest(
                    self._namespace.name, MOST_IN_SPAN + 1, ran=True, since=start, tool=tool
                )
                self._read[tool, start] = pasts(self._namespace, rows)
        return [each for tool in tools for each in self._read[tool, start]]

    def said(self) -> Sequence[str]:
        return said_before(self._namespace, self._session)

    def replied_to(self) -> str:
        return replied_to_before(self._namespace, self._session)


def said_before(namespace: Namespace, session: str | None, until: datetime | None = None) -> list[str]:
    turns = _spoken(namespace, session, until)
    return [turn.text for turn in turns if turn.authority is Authority.USER][-SAID:]


def replied_to_before(namespace: Namespace, session: str | None, until: datetime | None = None) -> str:
    for earlier, turn in reversed(list(pairwise(_spoken(namespace, session, until)))):
        if turn.authority is Authority.USER:
            return earlier.text if earlier.authority is Authority.AGENT else ""
    return ""


def _spoken(namespace: Namespace, session: str | None, until: datetime | None) -> list[Memory]:
    with namespace.read() as view:
        ids = view.index.session(session, last=None if until else SAID_LOOK_BACK) if session else []
        turns = [each for each in view.many(ids) if each.authority is not Authority.TOOL]
    return [turn for turn in turns if until is None or turn.at <= until]


def pasts(namespace: Namespace, rows: Sequence[CallRow]) -> list[Past]:
    """Those that ran, and whose turns have not been forgotten."""
    with namespace.read() as view:
        if len(parsed := view.memo.setdefault("calls", {})) > 4 * MOST_IN_SPAN:
            parsed.clear()
        found, index = [], view.index
        for row in rows:
            is_lost = (row.asked_in and row.asked_in not in index) or (
                row.answered_in and row.answered_in not in index
            )
            if row.state in RAN and not is_lost:
                key = (row.id, row.state, row.session)
                found.append(parsed.get(key) or parsed.setdefault(key, _past(row)))
        return found


def parsed_result(result: object) -> Any:
    if isinstance(result, str):
        with suppress(ValueError, RecursionError):
            return json.loads(result)
    return result


def readable(row: CallRow) -> CallRow:
    """Raises `ValueError` for a row from a file that would make later checks fail."""
    try:
        past = _past(row)
        is_sound = bool(past.at.tzinfo and past.action.tool)
    except (TypeError, LookupError):
        is_sound = False
    if not is_sound:
        raise ValueError("is not as it was exported")
    return row


def _past(row: CallRow) -> Past:
    payload, at = json.loads(row.payload), datetime.fromisoformat(row.happened_at)
    given = {"tool": row.tool, "args": payload["args"]}
    ok, is_finished = row.state != "failed", row.state != "running"
    return Past(row.id, given, payload.get("result"), ok, at, row.session, is_finished)
