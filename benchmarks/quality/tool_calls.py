"""Handing a data set's tool calls to a store, as an agent's loop would."""

from __future__ import annotations

import json
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any

from benchmarks.quality.sets import MadeCall
from graph.records import new_id
from memory import MemoryManager


def observe_call(mem: MemoryManager, call: MadeCall, session: str, at: datetime) -> None:
    """Two messages in OpenAI's shape: the request, and its result."""
    id, function = new_id(), {"name": call.tool, "arguments": json.dumps(call.args)}
    text = call.result if call.result and isinstance(call.result, str) else json.dumps(call.result)
    for message in (
        {"role": "assistant", "tool_calls": [{"id": id, "type": "function", "function": function}]},
        {
            "role": "tool",
            "tool_call_id": id,
            "name": call.tool,
            "content": text,
            "is_error": not call.success,
        },
    ):
        mem.observe(message, session=session, at=at)


def definitions(calls: Iterable[MadeCall]) -> list[dict[str, Any]]:
    """An MCP definition of each tool: every argument that it was given, and its first good result's shape."""
    arguments: dict[str, dict[str, Any]] = {}
    outputs: dict[str, dict[str, Any]] = {}
    for call in calls:
        arguments.setdefault(call.tool, {}).update(call.args)
        if call.success and call.result and call.tool not in outputs:
            outputs[call.tool] = {"outputSchema": _shape(call.result)}
    return [
        {"name": name, "inputSchema": _shape(args)} | outputs.get(name, {})
        for name, args in arguments.items()
    ]


def _shape(value: object) -> dict[str, Any]:
    """A JSON Schema with names and types alone, so that no value from a case reaches a policy's writer."""
    match value:
        case dict():
            return {"type": "object", "properties": {name: _shape(inner) for name, inner in value.items()}}
        case list():
            return {"type": "array", "items": next(map(_shape, value), {})}
        case bool():
            return {"type": "boolean"}
        case int() | float():
            return {"type": "number"}
        case str() if value[:1] in ("{", "["):
            with suppress(json.JSONDecodeError):  # text may begin with a bracket too
                return _shape(json.loads(value))
    return {"type": "string"}
