"""Chat messages as episodes."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from graph.errors import InvalidInput
from graph.records import MemoryType
from memory.importers.fields import NAMES, NO_TEXT, Fields, plain_name, read_memory, text_names
from memory.importers.items import Entry, Item, Person, guarded
from memory.importers.keys import plain_text
from memory.importers.options import ImportOptions
from memory.importers.people import NO_WORDS, person, said_by
from memory.importers.times import read_time
from memory.requests import NewMemory
from memory.tiers.importance import importance_of
from memory.tiers.messages import is_blank, turns_of

LONGEST_OPENING = 10
# The providers' names for each role, and those of common chat logs.
_ROLES = {name: name for name in ("user", "human", "assistant", "ai", "model", "system", "developer")}
_ROLES |= {"tool": "tool", "function": "tool", "gpt": "assistant", "bot": "assistant"}
_MESSAGE_FIELDS = ("tool_calls", "function_call", "tool_call_id", "refusal", "is_error")
_SPEAKERS = (*NAMES["speaker"], "user", "username", "user_name", "sender_name", "name")
_OF_MEMORIES = (
    *("memory_type", "importance", "confidence", "stability", "ttl", "valid_until", "authority"),
    *("matcher", "reason", "tags", "title", "memory", "fact", "note", "statement", "page_content"),
)


def is_chat(names: Iterable[str], options: ImportOptions) -> bool:
    """Whether records with these fields are messages. With only `remember`'s arguments, they are memories."""
    if options.format:
        return options.format == "chat"
    fields = Fields(dict.fromkeys(names, True))
    is_message = fields.peek("message", "sender_name")
    if fields.peek(*_OF_MEMORIES) or (fields.peek("type", "kind") and not is_message):
        return False
    is_remembers = set(map(plain_name, fields.rest)) <= set(map(plain_name, NAMES))
    has_author = fields.peek(*NAMES["speaker"]) and fields.peek(*NAMES["at"]) and not is_remembers
    return bool(has_author or (fields.peek(*_SPEAKERS) and is_message))


def read_row(line: int, record: Mapping[str, Any], options: ImportOptions, **defaults: Any) -> Iterator[Item]:
    """A chat turn if the record has a role or is a person's message, and otherwise a memory."""
    fields = Fields(record)
    role = _take_role(fields)
    if role is None:
        if not is_chat(record, options) or not _has_text_field(record, options):
            yield from read_memory(line, fields, options, **defaults)
            return
        was = next(guarded(line, read_memory(line, Fields(record), options, **defaults)))
        for item in _read_said(line, fields, options, **defaults):
            yield replace(item, formerly=was) if isinstance(item, Entry) and isinstance(was, Entry) else item
        return
    message = {
        "role": role,
        "content": fields.take(*text_names(options), "value", "parts"),
        "name": fields.name("speaker") or fields.take("name"),
    } | {name: fields.take(name) for name in _MESSAGE_FIELDS}
    if not any(message[name] for name in ("content", *_MESSAGE_FIELDS)) and not _has_text_field(
        record, options
    ):
        raise InvalidInput(NO_TEXT)
    at, session = (
        fields.time(options) or defaults.get("at"),
        fields.name("session") or defaults.get("session"),
    )
    yield from read_message(line, message, at=at, session=session, source=fields.name("source"))


def _read_said(line: int, fields: Fields, options: ImportOptions, **defaults: Any) -> Iterator[Item]:
    text = fields.take(*text_names(options))
    if not isinstance(text, str | int | float | None):
        raise InvalidInput("text: must be text")
    who = _speaker(fields.take(*_SPEAKERS), options)
    at = fields.time(options) or read_time("date", fields.take("timestamp_ms", "ts")) or defaults.get("at")
    session = fields.name("session") or defaults.get("session")
    rest = {name.strip(): value for name, value in fields.rest.items()} or None
    yield from said_by(line, who, "" if text is None else str(text), at=at, session=session, metadata=rest)


def _speaker(given: object, options: ImportOptions) -> Person:
    """Discord gives an author as an object."""
    if not isinstance(given, Mapping):
        return person(given, options)
    fields = Fields(given)
    return person(fields.peek("name", "display_name", "username"), options, fields.peek("id"))


def read_message(
    line: int, message: Mapping[str, Any], *, at: datetime | None, **fields: Any
) -> Iterator[Item]:
    """A message in a provider's shape. `fields` are arguments of `remember`."""
    turns = [] if is_blank(message) else turns_of(message)
    if not turns:
        yield NO_WORDS
    for turn in turns:
        request = NewMemory.of(
            text=turn.text,
            memory_type=MemoryType.EPISODE,
            at=at,
            speaker=turn.name or turn.role,
            importance=importance_of(turn),
            authority=turn.authority,
            **fields,
        )
        yield Entry(line, request, turn)


def in_one_session(items: Iterable[Item]) -> Iterator[Item]:
    """Name the turns that have no session after their opening exchange, which a longer copy shares."""
    opening: list[Entry] = []
    name = None
    for item in items:
        if not isinstance(item, Entry) or not (item.turn or item.person) or item.request.session:
            yield item
        elif name:
            yield _in_session(item, name)
        else:
            opening.append(item)
            if len(opening) == LONGEST_OPENING or (
                len(opening) > 1 and item.turn and item.turn.role == "assistant"
            ):
                name = _session_name(opening)
                yield from (_in_session(entry, name) for entry in opening)
    if name is None:
        yield from (_in_session(entry, _session_name(opening)) for entry in opening)


def with_tool_names(items: Iterable[Item]) -> Iterator[Item]:
    """A result often gives only the id of its call, and the call has the tool's name."""
    tools: dict[str | None, str] = {}
    for item in items:
        if isinstance(item, Entry) and item.turn:
            tools.update(item.turn.calls.items())
            if not item.turn.name and (tool := tools.pop(item.turn.call_id, None)):
                item = item.with_request(speaker=tool)
        yield item


def _take_role(fields: Fields) -> str | None:
    for name in ("role", "type", *NAMES["speaker"]):
        # With a type of its own, a record whose speaker is "user" is a memory and not a turn.
        if name in NAMES["speaker"] and fields.peek(*NAMES["memory_type"]):
            break
        if role := _ROLES.get(plain_name(str(fields.peek(name)))):
            fields.take(name)
            return role
    if fields.peek("role") and fields.peek("content"):
        raise InvalidInput("role: must be user, assistant, tool or system")
    return None


def _has_text_field(record: Mapping[str, Any], options: ImportOptions) -> bool:
    return bool(Fields(dict.fromkeys(record, True)).peek(*text_names(options), "value", "parts"))


def _session_name(opening: list[Entry]) -> str:
    said = "\0".join(f"{entry.request.at} {plain_text(entry.request.text)}" for entry in opening)
    return f"chat-{hashlib.sha256(said.encode()).hexdigest()[:12]}"


def _in_session(entry: Entry, name: str) -> Entry:
    return replace(entry.with_request(session=name), is_session_made_up=True)
