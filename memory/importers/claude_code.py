"""Claude Code's transcripts: one JSON object a line, of which some are messages."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from graph.errors import InvalidInput
from memory.capturing.claude_prompts import COMMAND_OUTPUT, FROM_EDITOR, NOTICES, REMINDER, TASK_NOTICE
from memory.importers.chat import read_message
from memory.importers.items import Entry, Item, Skipped
from memory.importers.json_values import part
from memory.importers.origin import Origin
from memory.importers.times import read_time

_MARKS = ("sessionId", "leafUuid", "parentUuid", "messageId", "agentId")
# The program writes these in the user's role: a subagent's brief, a summary, a command's expansion.
_NOT_TYPED = ("isSidechain", "isMeta", "isCompactSummary")


def recognises(record: dict[str, Any]) -> bool:
    if "type" not in record or not any(mark in record for mark in _MARKS):
        return False
    is_plain_record = "text" in record or (
        "content" in record and record["type"] not in ("system", "queue-operation")
    )
    return isinstance(record.get("message"), dict) or not is_plain_record


def read(line: int, record: dict[str, Any], origin: Origin) -> Iterator[Item]:
    if "type" not in record:
        raise InvalidInput("a line of a Claude Code transcript must have a type")
    if (queued := part(record, "attachment", dict)).get("type") == "queued_command":
        # What arrives in the middle of a turn is recorded only as an attachment.
        record = queued | record | {"type": "user", "message": {"content": queued.get("prompt")}}
    if record["type"] not in ("user", "assistant") and not isinstance(record.get("message"), dict):
        yield Skipped("transcript lines that are not messages")
        return
    message = part(record, "message", dict)
    if "content" not in message:
        raise InvalidInput("message.content: is missing")
    content, role = _without(REMINDER, message["content"]), message.get("role", record["type"])
    if role == "user" and _opening(content).startswith(COMMAND_OUTPUT):
        role = "tool"
    elif role == "user" and (_opening(content).startswith(NOTICES) or not _is_typed(record)):
        role = "system"
    at = read_time("timestamp", record.get("timestamp"), origin.options.date_order)
    read_as = partial(read_message, line, at=at, session=record.get("sessionId"))
    is_from_editor = role == "user" and FROM_EDITOR.match(_opening(content))
    typed = _without(FROM_EDITOR, content) if is_from_editor else content
    whole = read_as({"role": role, "content": content}) if is_from_editor else ()
    prompt = next((each for each in whole if _is_prompt(each)), None)
    for item in read_as({"role": role, "content": typed}):
        if isinstance(item, Entry) and isinstance(prompt, Entry) and _is_prompt(item):
            item = replace(item, formerly=prompt)
        if isinstance(item, Entry) and item.turn and item.turn.role == "system":
            was = replace(item.turn, role="tool" if item.turn.text.startswith(TASK_NOTICE) else "user")
            item = replace(item, formerly=replace(item, turn=was))
        yield item


def _is_prompt(item: Item) -> bool:
    return isinstance(item, Entry) and item.turn is not None and item.turn.role == "user"


def _is_typed(record: dict[str, Any]) -> bool:
    """An origin that we don't know, such as a peer or a channel, is not the user. Whoever runs the SDK is."""
    senders = (record.get("origin"), record.get("turnOrigin"))
    kinds = (each.get("kind") if isinstance(each, dict) else each for each in senders)
    return (
        all(kind in (None, "human", "sdk") for kind in kinds)
        and record.get("commandMode") != "task-notification"
        and not any(record.get(flag) for flag in _NOT_TYPED)
    )


def _opening(content: object) -> str:
    first = content[0] if isinstance(content, list) and content else content
    text = first.get("text") if isinstance(first, dict) else first
    return text if isinstance(text, str) else ""


def _without(added: re.Pattern[str], content: Any) -> Any:
    match content:
        case str():
            return added.sub("", content).strip()
        case list():
            return [_without(added, block) for block in content]
        case dict():
            return content | {
                key: _without(added, content[key]) for key in ("text", "content") if key in content
            }
    return content
