"""Calls of the tools built into OpenAI's Responses API. Such an item has a type, and no tool's name."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping
from typing import Any

from graph.patches import BEGIN_PATCH

RESULT_KEYS = ("output", "outputs", "result", "results", "error", "exit_code")
"""Where an item holds its own result, when the provider ran the tool."""

_NAMES = {"program": "program", "command_execution": "shell"}
_NAMED_BY_THE_CALLER = ("function_call", "tool_call", "mcp_call")
_NOT_ARGUMENTS = {
    *RESULT_KEYS,
    *("type", "id", "call_id", "turn_id", "status", "index", "agent", "caller", "created_by", "execution"),
    *("environment", "container_id", "fingerprint", "pending_safety_checks", "duration_ms", "svg_usage"),
}
_PATCH_HEADS = {"create_file": "Add", "update_file": "Update", "delete_file": "Delete"}
_MAY_RUN_ON = re.compile(r"""['"`\\<({]""")
"""A quote, a bracket or a here-document that is left open would take in the next command."""


def is_built_in(kind: str) -> bool:
    return kind in _NAMES or (kind.endswith("_call") and not kind.endswith(_NAMED_BY_THE_CALLER))


def built_in_call(item: Mapping[str, Any]) -> tuple[str, Any]:
    """The tool and its arguments. A shell gets a `command` and a patch its text, as with other agents."""
    kind = str(item["type"])
    tool = _NAMES.get(kind) or kind.removesuffix("_call")
    args = {key: value for key, value in item.items() if key not in _NOT_ARGUMENTS and value is not None}
    if "arguments" in args:
        return (args["action"] if isinstance(args.get("action"), str) else tool), args["arguments"]
    if isinstance(args.get("action"), Mapping):
        action = args.pop("action")
        args |= {key: value for key, value in action.items() if key != "sources" and value is not None}
    if isinstance(args.get("commands"), list | tuple):
        args = {"command": _script(list(map(str, args.pop("commands"))))} | args
    operation = args.get("operation")
    if isinstance(operation, Mapping) and str(operation.get("type")) in _PATCH_HEADS:
        return tool, {"input": _patch(operation)}
    return tool, args


def _script(commands: list[str]) -> str:
    """Each command is run by itself."""
    closed = [f"sh -c {shlex.quote(each)}" if _MAY_RUN_ON.search(each) else each for each in commands[:-1]]
    return "\n".join([*closed, *commands[-1:]])


def _patch(operation: Mapping[str, Any]) -> str:
    lines = (
        BEGIN_PATCH,
        f"*** {_PATCH_HEADS[operation['type']]} File: {operation.get('path')}",
        operation.get("move_to") and f"*** Move to: {operation['move_to']}",
        str(operation.get("diff") or "").rstrip("\n"),
        "*** End Patch",
    )
    return "\n".join(filter(None, lines))
