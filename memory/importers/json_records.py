"""JSON and JSON Lines. Each record is read by its shape, so one file may mix them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from graph.errors import InvalidInput
from graph.records import MemoryType
from memory.importers import chatgpt, claude_code, codex, mcp_memory, mem0, slack, telegram
from memory.importers.chat import in_one_session, is_chat, read_row, with_tool_names
from memory.importers.fields import Fields, text_names
from memory.importers.items import BadRecord, Entry, Item, Notice, guarded, statement
from memory.importers.json_values import Values, line_of
from memory.importers.options import Format, ImportOptions
from memory.importers.origin import Origin

Reader = Callable[[int, dict[str, Any], Origin], Iterator[Item]]
_SHAPES: dict[Format, Any] = {
    "chatgpt": chatgpt,
    "claude-code": claude_code,
    "codex": codex,
    "slack": slack,
    "telegram": telegram,
    "mcp-memory": mcp_memory,
    "mem0": mem0,
}
_CONVERSATIONS = ("messages", "chat_messages", "turns", "conversation", "conversations", "history")
_WRAPPERS = ("memories", "results", "items", "data", "records", "facts", "notes", "sessions")
_MORE = ("next", "next_page", "next_cursor", "next_page_token", "has_more")
ONE_PAGE = (
    "is one page of a longer list, so this import is partial. Fetch the other pages and import them too."
)


def format_of(value: object, options: ImportOptions) -> Format:
    """Of a record, or of the first message under it."""
    if not isinstance(value, dict):
        return "json"
    messages = _lists(value).peek(*_CONVERSATIONS)
    if shape := _shape_of(value):
        return shape
    return format_of(messages[0], options) if messages else "chat" if is_chat(value, options) else "json"


def read_json(values: Values, origin: Origin) -> Iterator[Item]:
    return _once_each(with_tool_names(in_one_session(_Walk(origin).records(values))))


class _Walk:
    """Through the values of one file."""

    def __init__(self, origin: Origin) -> None:
        self._origin, self._options, self._rollout = origin, origin.options, codex.Rollout()

    def records(self, values: Values) -> Iterator[Item]:
        for value in values:
            if isinstance(value, BadRecord):
                yield value
            else:
                yield from self._each([value[1]], value[0], {})

    def _each(self, values: list[Any], line: int, defaults: dict[str, Any]) -> Iterator[Item]:
        for value in values:
            start = line_of(value, line)
            yield from guarded(start, self._record(start, value, defaults))

    def _record(self, line: int, value: object, defaults: dict[str, Any]) -> Iterator[Item]:
        if isinstance(value, str):
            yield statement(line, value.strip(), **defaults)
        elif isinstance(value, list):
            yield from in_one_session(self._each(value, line, defaults))
        elif not isinstance(value, dict):
            raise InvalidInput("a record must be an object or a text")
        else:
            if _lists(value).peek(*_WRAPPERS, *_CONVERSATIONS) and Fields(value).peek(*_MORE):
                yield Notice(ONE_PAGE)
            reader = self._reader(value)
            yield from reader(line, value, self._origin) if reader else self._object(line, value, defaults)

    def _reader(self, record: dict[str, Any]) -> Reader | None:
        shape = self._options.format or _shape_of(record)
        if shape not in _SHAPES or (shape == "slack" and _lists(record).peek(*_CONVERSATIONS)):
            return None
        reader: Reader = self._rollout.read if shape == "codex" else _SHAPES[shape].read
        return reader

    def _object(self, line: int, record: dict[str, Any], defaults: dict[str, Any]) -> Iterator[Item]:
        fields, lists, options = Fields(record), _lists(record), self._options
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
            yield from in_one_session(self._each(messages, line, shared))
        elif (records := lists.peek(*_WRAPPERS)) is not None:
            while records is not None:
                lists.take(*_WRAPPERS)
                yield from self._each(records, line, defaults)
                records = lists.peek(*_WRAPPERS)
        else:
            inner = record.get("data")  # LangChain's messages_to_dict
            yield from read_row(
                line, record | inner if isinstance(inner, dict) else record, options, **defaults
            )


def _shape_of(record: dict[str, Any]) -> Format | None:
    return next((name for name, shape in _SHAPES.items() if shape.recognises(record)), None)


def _lists(record: dict[str, Any]) -> Fields:
    return Fields({name: value for name, value in record.items() if isinstance(value, list)})


def _once_each(items: Iterator[Item]) -> Iterator[Item]:
    """What every conversation repeats is given once, at the end, with the earliest of its times."""
    standing: dict[str, Entry] = {}
    for item in items:
        if not (isinstance(item, Entry) and item.is_standing):
            yield item
            continue
        first = standing.setdefault(item.request.text, item).request.at
        if first and item.request.at and item.request.at < first:
            standing[item.request.text] = item
    yield from standing.values()
