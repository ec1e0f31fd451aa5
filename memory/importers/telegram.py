"""Telegram Desktop's result.json, of one chat or of a whole account."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from textwrap import indent
from typing import Any

from graph.errors import InvalidInput
from memory.importers.items import Item, guarded
from memory.importers.json_values import line_of, objects, part
from memory.importers.origin import Origin
from memory.importers.people import NOTICES, person, said_in
from memory.importers.times import read_time

_CHAT_LISTS = ("chats", "left_chats")
_MARKS = ("date_unixtime", "text_entities", "from_id", "actor_id")


def recognises(record: dict[str, Any]) -> bool:
    chats, messages = record.get("chats"), record.get("messages")
    if isinstance(chats, dict):
        return isinstance(chats.get("list"), list)
    first = messages[0] if isinstance(messages, list) and messages else None
    return isinstance(first, dict) and "type" in first and any(mark in first for mark in _MARKS)


def read(line: int, record: dict[str, Any], origin: Origin) -> Iterator[Item]:
    if not record.keys() & {"chats", "messages"}:
        raise InvalidInput("a Telegram export must have messages or chats")
    if owner := part(record, "personal_information", dict).get("user_id"):
        me = [*(origin.options.me or ()), f"user{owner}"]
        origin = replace(origin, options=origin.options.model_copy(update={"me": me}))
    listed = [chat for name in _CHAT_LISTS for chat in objects(part(record, name, dict), "list")]
    for chat in [record, *listed]:
        title = str(chat.get("name") or chat.get("type") or "Telegram")
        for message in part(chat, "messages", list):
            start = line_of(message, line)
            yield from guarded(start, _message(start, message, title, origin))


def _message(line: int, message: object, title: str, origin: Origin) -> Iterator[Item]:
    if not isinstance(message, dict):
        raise InvalidInput("a Telegram message must be an object")
    if message.get("type") == "service":
        yield NOTICES
        return
    who = person(message.get("from"), origin.options, message.get("from_id"))
    if "forwarded_from" in message:  # the sender did not write it
        who = replace(person(message["forwarded_from"], origin.options), is_user=False)
    pieces = message.get("text")
    text = "".join(map(_words, pieces if isinstance(pieces, list) else [pieces or ""]))
    if text and (media := "photo" if "photo" in message else message.get("media_type")):
        text = f"[{media}]\n{text}"
    exact = message.get("date_unixtime")
    at = read_time("date", exact or message.get("date"), origin.options.date_order)
    yield from said_in(title, line, who, text, at, is_local=not exact)


def _words(piece: object) -> str:
    if isinstance(piece, str):
        return piece
    if not isinstance(piece, dict):
        raise InvalidInput("text: must be text, or a list of its parts")
    text: str = part(piece, "text", str)
    match piece.get("type"):
        case "text_link":
            return f"{text} ({piece.get('href')})"
        case "code":
            return f"`{text}`"
        case "pre":
            return f"\n```\n{text}\n```\n"
        case "blockquote":
            return f"\n{indent(text, '> ')}\n"
    return text
