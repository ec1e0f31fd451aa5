"""JSON and JSON Lines. Each record is read by its shape, so one file may mix them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from graph.errors import InvalidInput
from graph.records import MemoryType
from memory.importers import chatgpt, claude_code, mcp_memory, mem0
from memory.importers.chat import in_one_session, read_row, with_tool_names
from memory.importers.fields import Fields, text_names
from memory.importers.items import BadRecord, Item, guarded, statement
from memory.importers.json_values import Values, line_of
from memory.importers.options import Format, ImportOptions

_SHAPES: dict[Format, Any] = {
    "chatgpt": chatgpt,
    "claude-code": claude_code,
    "mcp-memory": mcp_memory,
    "mem0": mem0,
}
_CONVERSATIONS = ("messages", "chat_messages", "turns", "conversation", "conversations", "history")
_WRAPPERS = ("memories", "results", "items", "data", "records", "facts", "notes", "sessions")


def format_of(value: object) -> Format:
    if not isinstance(value, dict):
        return "json"
    return next((name for name, shape in _SHAPES.items() if shape.recognises(value)), "json")


def read_json(values: Values, options: ImportOptions) -> Iterator[Item]:
    return with_tool_names(in_one_session(_records(values, options)))


def _records(values: Values, options: ImportOptions) -> Iterator[Item]:
    for value in values:
        if isinstance(value, BadRecord):
            yield value
        else:
            yield from _each([value[1]], value[0], options, {})


def _each(values: list[Any], line: int, options: ImportOptions, defaults: dict[str, Any]) -> Iterator[Item]:
    for value in values:
        start = line_of(value, line)
        yield from guarded(start, _record(start, value, options, defaults))


def _record(line: int, value: object, options: ImportOptions, defaults: dict[str, Any]) -> Iterator[Item]:
    if isinstance(value, str):
        yield statement(line, value.strip(), **defaults)
    elif isinstance(value, list):
        yield from in_one_session(_each(value, line, options, defaults))
    elif not isinstance(value, dict):
        raise InvalidInput("a record must be an object or a text")
    elif shape := _SHAPES.get(options.format or format_of(value)):
        yield from shape.read(line, value, options)
    else:
        yield from _object(line, value, options, defaults)


def _object(
    line: int, record: dict[str, Any], options: ImportOptions, defaults: dict[str, Any]
) -> Iterator[Item]:
    fields = Fields(record)
    lists = Fields({name: value for name, value in record.items() if isinstance(value, list)})
    if isinstance(fields.peek(*text_names(options)), str):
        yield from read_row(line, record, options, **defaults)
    elif (messages := lists.peek(*_CONVERSATIONS)) is not None:
        fields.take(*_CONVERSATIONS)
        session = fields.name("session") or fields.take("id", "uuid")
        shared = {
            "memory_type": MemoryType.EPISODE,
            "at": fields.time(options),
            "session": session and str(session),
        }
        yield from in_one_session(_each(messages, line, options, shared))
    elif (records := lists.peek(*_WRAPPERS)) is not None:
        while records is not None:
            lists.take(*_WRAPPERS)
            yield from _each(records, line, options, defaults)
            records = lists.peek(*_WRAPPERS)
    else:
        inner = record.get("data")  # LangChain's messages_to_dict
        yield from read_row(line, record | inner if isinstance(inner, dict) else record, options, **defaults)
