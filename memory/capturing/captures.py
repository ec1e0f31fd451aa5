"""A capture is something that happened in a session. This turns one into a message that is safe to keep."""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress
from itertools import accumulate
from typing import Any, Literal

from memory.capturing.cuts import CUT, shortened

CaptureKind = Literal["prompt", "tool", "remark", "end"]
Json = dict[str, Any]

MAX_TEXT = 100_000
"""Characters of a capture that are read at all."""
MAX_DEPTH = 12
MAX_CALL = 400
MAX_OUTPUT = 1200
"""Characters of a tool's output that are kept, half from each end."""
MAX_RECORD = 4000
MAX_REMARK = 8000


def new_capture(kind: CaptureKind, session: str, **content: Any) -> Json:
    """Its id is the time in nanoseconds and a random part, so ids sort by time."""
    bounded = {name: _bounded(value, [MAX_TEXT]) for name, value in content.items()}
    return {"id": f"{time.time_ns():020}-{os.urandom(8).hex()}", "kind": kind, "session": session, **bounded}


def seconds_of(id: str) -> float:
    """When a capture was made, in Unix time."""
    return int(id.partition("-")[0]) / 1e9


def message_of(capture: Json) -> Json | None:
    """The message to observe, with its secrets removed. A session's end has none."""
    from graph.language.redaction import redact, redact_json

    if capture["kind"] == "end":
        return None
    if capture["kind"] == "prompt":
        return {"role": "user", "content": redact(capture["text"])[0]}
    if capture["kind"] == "remark":
        name, text = redact_json([capture["name"], capture["text"]])[0]
        is_final = capture["role"] == "assistant" and name is None  # a subagent reports to its parent
        return {
            "role": capture["role"],
            "name": name,
            "content": shortened(text, MAX_REMARK),
            "is_final": is_final,
        }
    capture = with_outcome(capture)
    # A record is parsed first, since the name of a field may be all that shows a secret.
    record = _record_in(capture["output"])
    # Redaction comes before any cut, because half of a secret is no longer recognised as one.
    output = record or capture["output"]
    tool, arguments, output = redact_json([capture["tool"], capture["arguments"], output])[0]
    call = f"{tool} {shortened(_as_text(arguments), MAX_CALL)}".strip()
    result = (_around_error if capture["failed"] else shortened)(_as_text(output), MAX_OUTPUT)
    content = f"{call}\n{'Failed' if capture['failed'] else 'Done'}. {result}".strip()
    given: Json = {"arguments": arguments} if isinstance(arguments, dict) else {}
    given |= {"result": fields} if record and (fields := _shortest_fields(output)) else {}
    return {"role": "tool", "name": tool, "content": content, "is_error": capture["failed"], **given}


def with_outcome(capture: Json) -> Json:
    """Where the agent didn't tell whether a command failed, its output does."""
    if capture.get("failed", False) is not None:
        return capture
    from memory.work.commands import ShellLine
    from memory.work.signatures import error_in
    from memory.work.steps import output_in

    arguments, given = capture["arguments"], capture["output"]
    output, says_failed = output_in(given if isinstance(given, str) else json.dumps(given), captured=False)
    command = _as_text(arguments.get("command") if isinstance(arguments, dict) else arguments)
    shows_error = ShellLine.of(command).purpose != "look" and error_in(output, failed=False) is not None
    return capture | {"failed": says_failed or shows_error}


def storable(text: str) -> str:
    """A tool may print NUL or half of a surrogate pair, and a store takes neither."""
    return text.replace("\0", " ").encode(errors="replace").decode()


def _record_in(output: Any) -> Json | None:
    """The record that a tool gave, for the policies that read it. MCP wraps one in a text block."""
    match output:
        case [{"type": "text", "text": str(text)}] | {"content": [{"type": "text", "text": str(text)}]}:
            return _record_in(text)
        case str() if output.lstrip().startswith("{"):
            with suppress(ValueError, RecursionError):
                return dict(_bounded(json.loads(output), [MAX_TEXT]))
        case dict() if "stdout" not in output:
            return output
    return None


def _shortest_fields(record: Json) -> Json:
    """As many as fit, so that an order's long list of items doesn't hide its status."""
    sizes = {key: len(json.dumps({key: value})) for key, value in record.items()}
    keys = sorted(sizes, key=sizes.__getitem__)
    totals = accumulate(sizes[key] for key in keys)
    kept = {key for key, total in zip(keys, totals, strict=True) if total <= MAX_RECORD}
    return {key: value for key, value in record.items() if key in kept}


def _bounded(value: Any, room: list[int], depth: int = 0) -> Any:
    """The beginning of a JSON value. `room` counts down the characters that are left."""
    room[0] -= 1
    if isinstance(value, str):
        text = value if len(value) <= room[0] else _whole_words(value[: max(room[0], 0)]) + CUT
        room[0] -= len(value)
        return storable(text)
    if not isinstance(value, dict | list):
        return value
    if depth >= MAX_DEPTH:
        return CUT
    if isinstance(value, list):
        return [_bounded(item, room, depth + 1) for item in value if room[0] > 0]
    return {
        _bounded(key, room): _bounded(item, room, depth + 1) for key, item in value.items() if room[0] > 0
    }


def _whole_words(text: str) -> str:
    """Without the last word, which may be the first half of a secret."""
    words = text.rsplit(None, 1)
    return words[0] if len(words) > 1 else ""


def _as_text(value: Any) -> str:
    if isinstance(value, dict):
        texts = {key: _as_text(item) for key, item in value.items() if item is not False}
        return "\n".join(f"{key}: {text}" for key, text in texts.items() if text)
    if isinstance(value, list):
        return "\n".join(map(_as_text, value))
    return value.strip() if isinstance(value, str) else "" if value is None else json.dumps(value)


def _around_error(text: str, limit: int) -> str:
    """As `shortened`, and with the line that names the error, wherever it stands."""
    if len(text) <= limit:
        return text
    from memory.work.signatures import error_in

    error, short = error_in(text, failed=True), shortened(text, limit)
    return short if not error or error in short else short.replace(CUT, f"{CUT}\n{error}\n{CUT}", 1)
