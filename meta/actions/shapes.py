"""A tool call in any of the shapes that frameworks give it."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any, NamedTuple

from pydantic import BaseModel

from graph.errors import InvalidInput
from meta.actions.built_in import RESULT_KEYS, built_in_call, is_built_in

MAX_DEPTH = 20
MAX_VALUES = 5_000
LARGEST = 10**300
LONGEST_EXPRESSION = 20_000

SHAPES = 'An action is a sentence, a shell command, or a tool call such as {"tool": name, "args": {...}}.'
_OWN_KEYS = {"tool", "args", "project", "branch", "folder"}
_ARGUMENT_KEYS = ("args", "arguments", "input", "parameters", "tool_kwargs")
_FRAMEWORK_KEYS = {"name", "type", "id", "call_id", "index", "status", "caller", "cache_control", "_meta"}
_FRAMEWORK_KEYS |= {"block_type", "tool_name", "tool_call_id"}
_JSON_OBJECT = re.compile(r"""\s*\{\s*["'}]""")
"""A brace and a quote. A brace alone may open a shell group."""
_EXPRESSION = re.compile(r"\s*[A-Za-z_][\w.]{0,200}\(.*\)\s*", re.DOTALL)


class Call(NamedTuple):
    tool: str
    args: dict[str, Any]
    """Plain JSON values."""
    is_whole: bool = True
    """False if some of its arguments could not be read."""
    project: str = ""
    """The top of the checkout that it runs in."""
    branch: str = ""
    folder: str = ""
    """Where it runs, if not at the top."""


def call_in(action: object) -> Call | None:
    """None for a sentence or a command. Raises `InvalidInput` for what is no action at all."""
    if isinstance(action, str):
        return _written_call(action)
    if isinstance(action, BaseModel):
        action = action.model_dump(exclude_none=True, warnings=False)
    if not isinstance(action, Mapping):
        raise InvalidInput(SHAPES)
    if "tool" in action:
        if unknown := set(action) - _OWN_KEYS:
            raise InvalidInput(f'A tool call has "tool" and "args", not {sorted(map(str, unknown))}.')
        project, branch, folder = (str(action.get(key) or "") for key in ("project", "branch", "folder"))
        return _call(action["tool"], action.get("args"))._replace(
            project=project, branch=branch, folder=folder
        )
    if "name" not in action and is_built_in(str(action.get("type"))):
        return _built_in(plain({key: value for key, value in action.items() if key not in RESULT_KEYS}))
    if isinstance(inner := action.get("function") or action.get("custom"), Mapping):
        action = inner
    given = [action[key] for key in _ARGUMENT_KEYS if key in action]
    if not given and set(action) - _FRAMEWORK_KEYS:
        raise InvalidInput(SHAPES)
    return _call(action.get("name", action.get("tool_name")), next(iter(given), None))


def plain(value: object, depth: int = 0, room: list[int] | None = None) -> Any:
    """As JSON would hold it. `room` counts down the values that are left."""
    room = room or [MAX_VALUES]
    room[0] -= 1
    if depth > MAX_DEPTH:
        raise InvalidInput(f"The action is nested more than {MAX_DEPTH} levels deep.")
    if room[0] < 0:
        raise InvalidInput(f"The action has more than {MAX_VALUES:,} values.")
    if isinstance(value, BaseModel):
        value = dict(value)
    elif is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, Mapping):
        return {str(name)[:200]: plain(inner, depth + 1, room) for name, inner in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [plain(inner, depth + 1, room) for inner in value]
    if isinstance(value, int) and value.bit_length() > 64:
        return float(max(min(value, LARGEST), -LARGEST))
    return value if isinstance(value, str | int | float | None) else str(value)


def _call(tool: object, given: object) -> Call:
    if not isinstance(tool, str) or not 0 < len(tool.strip()) < 500:
        raise InvalidInput(SHAPES)
    if isinstance(given, str) and not _JSON_OBJECT.match(given):
        return Call(tool, {"input": given} if given.strip() else {})  # a tool that takes free text
    if isinstance(given, str):
        decoded = _decoded(given)
        return Call(tool, {"input": given}, is_whole=False) if decoded is None else Call(tool, plain(decoded))
    if not isinstance(given, Mapping | BaseModel | None):
        raise InvalidInput('The "args" of a tool call must be a mapping from names to values.')
    return Call(tool, plain(given or {}))


def _built_in(item: dict[str, Any]) -> Call:
    """A shell call or a patch in a shape that is not known would otherwise pass as harmless."""
    call = _call(*built_in_call(item))
    needed = {"shell": "command", "local_shell": "command", "apply_patch": "input"}.get(call.tool)
    return call._replace(is_whole=False) if needed and needed not in call.args else call


def _written_call(text: str) -> Call | None:
    if _JSON_OBJECT.match(text):
        try:
            return call_in(_decoded(text))
        except InvalidInput:
            return Call("unknown", {"input": text}, is_whole=False)
    if len(text) > LONGEST_EXPRESSION or not _EXPRESSION.fullmatch(text):
        return None
    try:
        call = ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    if not isinstance(call, ast.Call):
        return None
    tool = text.strip().partition("(")[0]
    try:
        named = {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}
        unnamed = [ast.literal_eval(value) for value in call.args]
    except (ValueError, TypeError, RecursionError):
        return Call(tool, {"input": text}, is_whole=False)
    if not named and len(unnamed) == 1 and isinstance(unnamed[0], dict):
        return Call(tool, plain(unnamed[0]))
    return Call(
        tool, plain(named | ({"input": unnamed} if unnamed else {})), not unnamed and None not in named
    )


def _decoded(text: str) -> object:
    """JSON, or a dict as Python prints it."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        try:
            value = ast.literal_eval(text.strip()[:LONGEST_EXPRESSION])
        except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            return None
        return value if isinstance(value, dict) else None
