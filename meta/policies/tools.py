"""The tools that an agent has, from their definitions or from the calls that it was seen to make."""

from __future__ import annotations

import inspect
import json
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, Field

from graph.errors import InvalidInput
from graph.journal.calls import CallRow
from graph.language.redaction import redact_json
from graph.namespace import Namespace
from graph.records import Record
from graph.validation import Name, checked
from graph.view import Draft, View
from meta.actions import Action, read_action
from meta.actions.shapes import plain

STATE = "tool/"
MOST_TOOLS = 1_000
LONGEST_DESCRIPTION = 500
SHAPE_DEPTH = 5

_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}


class Tool(Record):
    name: str
    description: str = ""
    args: dict[str, Any] = Field(default_factory=dict)
    """The shape of each argument: the name of a type, or a list or a map of shapes."""
    result: Any = None
    number: int = 0
    """Its place in the order in which the namespace learned of its tools, from 1."""

    @property
    def bare_call(self) -> Action:
        """With the names of its arguments, and no values."""
        return read_action({"tool": self.name, "args": dict.fromkeys(list(self.args)[:8], True)})


def known_tools(view: View) -> list[Tool]:
    return sorted(map(Tool.model_validate, view.states(STATE).values()), key=lambda tool: tool.number)


def number_of(view: View, name: str) -> int | None:
    stored = view.state(STATE + name)
    return stored["number"] if stored else None


def keep(namespace: Namespace, found: Sequence[Tool], *, replace: bool) -> bool:
    """Whether any was new. One that has changed counts as new, so that rules are bound to it again."""

    def decide(draft: Draft) -> bool:
        known = {tool.name: tool for tool in known_tools(draft)}
        first = last = max((tool.number for tool in known.values()), default=0)
        for tool in found:
            old = known.get(tool.name)
            if old is None or (replace and old.replace(number=0) != tool):
                known[tool.name] = tool.replace(number=(last := last + 1))
                draft.set_state(
                    STATE + tool.name, known[tool.name].model_dump(mode="json", exclude_defaults=True)
                )
        if len(known) > MOST_TOOLS:
            raise InvalidInput(f"tools: a namespace may know at most {MOST_TOOLS:,}")
        return last > first

    return namespace.write(decide)


def declared(definition: object) -> Tool:
    """From OpenAI's, Anthropic's or MCP's definition, a LangChain tool, or a Python function."""
    if hasattr(definition, "args_schema") and hasattr(definition, "args"):
        fields = {key: getattr(definition, key, "") for key in ("name", "description")}
        definition = fields | {"parameters": {"properties": definition.args}}
    elif isinstance(definition, BaseModel):
        definition = definition.model_dump(exclude_none=True, by_alias=True)
    elif callable(definition):
        definition = _of_function(definition)
    if isinstance(definition, Mapping) and isinstance(definition.get("function"), Mapping):
        definition = definition["function"]
    if not isinstance(definition, Mapping) or "name" not in definition:
        raise InvalidInput("tools: each must be a function, or a definition with a name")
    given = redact_json(plain(definition))[0]
    schema: object = next(
        (given[key] for key in ("parameters", "input_schema", "inputSchema") if key in given), {}
    )
    args = _shape(schema)
    return Tool(
        name=checked("tools.name", definition["name"], Name),
        description=str(given.get("description") or "")[:LONGEST_DESCRIPTION],
        args=args if isinstance(args, dict) else {},
        result=_shape(given["outputSchema"]) if "outputSchema" in given else None,
    )


def learn_from(namespace: Namespace, row: CallRow) -> bool:
    """Whether a call showed a new tool. Shells and file tools are read by their commands and paths."""
    with namespace.read() as view:
        is_wanted = row.state == "done" and number_of(view, row.tool) is None
        if not is_wanted or len(view.states(STATE)) >= MOST_TOOLS:
            return False
    call = json.loads(row.payload)
    if read_action({"tool": row.tool, "args": call["args"]}).is_mechanical:
        return False
    tool = Tool(name=row.tool, args=_shape_of_value(call["args"]), result=_shape_of_value(call["result"]))
    return keep(namespace, [tool], replace=False)


def _of_function(function: Any) -> dict[str, Any]:
    names = {kind.__name__: name for kind, name in _TYPES.items()}
    properties = {
        name: {"type": names.get(getattr(each.annotation, "__name__", str(each.annotation)), "any")}
        for name, each in inspect.signature(function).parameters.items()
        if name not in ("self", "cls") and each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
    }
    name = getattr(function, "__name__", type(function).__name__)
    return {"name": name, "description": inspect.getdoc(function), "parameters": {"properties": properties}}


def _shape(schema: object, depth: int = 0) -> Any:
    if not isinstance(schema, dict) or depth > SHAPE_DEPTH:
        return "any"
    if isinstance(schema.get("properties"), dict):
        return {name: _shape(inner, depth + 1) for name, inner in schema["properties"].items()}
    if "items" in schema:
        return [_shape(schema["items"], depth + 1)]
    return (
        " | ".join(map(str, schema["enum"]))
        if isinstance(schema.get("enum"), list)
        else str(schema.get("type", "any"))
    )


def _shape_of_value(value: object, depth: int = 0) -> Any:
    """Keys may be data, such as ids, so only those that are names are kept."""
    if isinstance(value, dict) and depth <= SHAPE_DEPTH:
        return {key: _shape_of_value(inner, depth + 1) for key, inner in value.items() if key.isidentifier()}
    if isinstance(value, list) and value and depth <= SHAPE_DEPTH:
        return [_shape_of_value(value[0], depth + 1)]
    return _TYPES.get(type(value), "any")
