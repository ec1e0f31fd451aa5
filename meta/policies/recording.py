"""Keeping the calls that an agent makes, for the policies that look back."""

from __future__ import annotations

import hashlib
import json
import time
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from graph.errors import InvalidInput
from graph.journal.calls import CallRow, State
from graph.journal.database import stamp
from graph.language.encoded import without_encoded
from graph.language.redaction import redact_json
from graph.namespace import Namespace
from graph.records import Memory, new_id
from meta.actions import read_action
from meta.actions.shapes import plain
from meta.policies.history import parsed_result
from meta.policies.variables import for_cel

LONGEST_VALUE = 20_000
SAME_CALL_WITHIN = timedelta(hours=1)
LATEST_GUARDED = 50


class Recorder:
    """A call that was both guarded and observed is kept once. A read-only view keeps nothing."""

    def __init__(self, namespace: Namespace) -> None:
        self._name, self._calls = namespace.name, namespace.storage.journal.calls
        self._is_on = not namespace.read_only

    def last_arrival(self) -> int:
        return self._calls.last_arrival(self._name)

    def begin(
        self, action: object, session: str | None, at: datetime, after: int | None, call_id: str | None = None
    ) -> CallRow | None:
        """Count a guarded call from now on. None if another call has arrived since `after`."""
        call = read_action(action).call
        row = _row(call.tool, call.args, "running", at, session)._replace(call_id=call_id)
        return self._calls.put_next(self._name, row, after) if self._is_on else row

    def blocked(self, action: object, session: str | None, at: datetime, call_id: str | None = None) -> None:
        """Its refusal may be observed as if it were a result. Only digests of its arguments are kept."""
        call = read_action(action).call
        row = _row(call.tool, call.args, "asked", at, session)
        if self._is_on:
            payload = json.dumps({"args": _digests(row)})
            self._calls.put(self._name, [row._replace(state="blocked", call_id=call_id, payload=payload)])

    def finish(self, row: CallRow, result: object, *, ok: bool) -> CallRow:
        payload = json.dumps(json.loads(row.payload) | {"result": _kept(result)})
        row = row._replace(state="done" if ok else "failed", payload=payload)
        if self._is_on:
            self._calls.put(self._name, [row])
        return row

    def running(self, session: str | None) -> list[CallRow]:
        return self._calls.latest(self._name, LATEST_GUARDED, session=session, state="running")

    def asked(self, turn: Memory, call_id: str, tool: str, arguments: object) -> None:
        row = _row(tool, _arguments(tool, arguments), "asked", turn.at, turn.session)
        self._calls.put_next(self._name, row._replace(call_id=call_id, asked_in=turn.id), None)

    def answered(
        self, turn: Memory, call_id: str | None, arguments: object, result: object, *, ok: bool
    ) -> CallRow | None:
        """A result with no call before it, as a hook gives, brings its own arguments."""
        tool = turn.speaker or "tool"
        waiting = self._calls.latest(
            self._name,
            1,
            session=turn.session,
            state="asked",
            call_id=call_id,
            tool=None if call_id else tool,
        )
        has_call = waiting and arguments is None
        if not has_call and tool == "tool":
            return None  # nothing says which tool it was
        row = (
            waiting[0]
            if has_call
            else _row(tool, _arguments(tool, arguments), "asked", turn.at, turn.session)
        )
        with self._calls.locked(self._name):
            guarded, result = self._guarded(row, turn.at, ok=ok), turn.text if result is None else result
            if guarded and guarded.state == "blocked":
                self._calls.remove(self._name, guarded.id)
                ok = False
            elif guarded:  # the guard saw the value itself, and whether the call raised
                self._calls.remove(self._name, row.id)
                row = guarded._replace(session=guarded.session or row.session, asked_in=row.asked_in)
                seen = json.loads(row.payload).get("result")
                result, ok = result if seen is None else seen, ok and row.state != "failed"
            elif not has_call:
                row = self._calls.put_next(self._name, row, None) or row
            return self.finish(row._replace(answered_in=turn.id), result, ok=ok)

    def _guarded(self, row: CallRow, at: datetime, *, ok: bool) -> CallRow | None:
        """The guard has also seen the arguments that were left to their defaults."""
        given = _digests(row).items()
        latest = self._calls.latest(self._name, LATEST_GUARDED, since=at - SAME_CALL_WITHIN, tool=row.tool)
        free = (each for each in latest if not (each.asked_in or each.answered_in))
        same = (
            each for each in free if each.session in (None, row.session) and given <= _digests(each).items()
        )
        # A failure must not be pinned on an earlier call that succeeded.
        return min(
            same,
            key=lambda each: (each.call_id != row.call_id, not ok and each.state == "done"),
            default=None,
        )


def _row(tool: str, args: dict[str, Any], state: State, at: datetime, session: str | None) -> CallRow:
    payload = json.dumps({"args": _shortened(redact_json(args)[0])})
    return CallRow(new_id(), stamp(at), time.time_ns(), session, tool, state, None, None, None, payload)


def _digests(row: CallRow) -> dict[str, str]:
    args: dict[str, Any] = json.loads(row.payload)["args"]
    if row.state == "blocked":
        return args
    texts = {name: json.dumps(for_cel(value), sort_keys=True) for name, value in args.items()}
    return {name: hashlib.sha256(text.encode()).hexdigest() for name, text in texts.items()}


def _arguments(tool: str, given: object) -> dict[str, Any]:
    """A turn is stored whatever its call holds. Arguments that no check would take are left out."""
    with suppress(InvalidInput):
        return read_action({"tool": tool, "args": given}).call.args
    return {}


def _kept(result: object) -> Any:
    try:
        return _shortened(redact_json(plain(parsed_result(result)))[0])
    except InvalidInput:
        return "[too large to keep]"
    except Exception as error:  # noqa: BLE001 - the call has had its effect, whatever its result's `str` raises
        return f"[not kept: {type(error).__name__}]"


def _shortened(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _shortened(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_shortened, value))
    return without_encoded(value)[:LONGEST_VALUE] if isinstance(value, str) else value
