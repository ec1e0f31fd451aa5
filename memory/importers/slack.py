"""A Slack export: a folder for each channel, a file for each day, and the members in users.json."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any
from xml.sax.saxutils import unescape

from graph.errors import InvalidInput
from memory.importers.items import Item
from memory.importers.json_values import objects, part
from memory.importers.origin import Origin
from memory.importers.people import NOTICES, person, said_in
from memory.importers.times import read_time

MEMBERS = "users.json"
CHANNEL_LISTS = ("channels.json", "groups.json", "dms.json", "mpims.json")
_REPLIES = ("thread_broadcast", "reply_broadcast", "file_comment", "slackbot_response")
_SPOKEN = (None, "me_message", "file_share", "bot_message", *_REPLIES)
_STAMP = re.compile(r"\d{10}\.\d{6}")
_LINK = re.compile(r"<([^<>|\s]+)(?:\|([^<>]*))?>")


def recognises(record: dict[str, Any]) -> bool:
    if "ts" not in record or record.keys() & {"role", "content"}:
        return False
    has_stamp = isinstance(record["ts"], str) and _STAMP.fullmatch(record["ts"])
    return record.get("type") == "message" or bool(has_stamp and record.keys() & {"user", "bot_id"})


def names_of(members: Iterable[object]) -> dict[str, str]:
    known = (each for each in members if isinstance(each, dict))
    return {str(each.get("id")): name for each in known if (name := _name(each))}


def read(line: int, message: dict[str, Any], origin: Origin) -> Iterator[Item]:
    if "ts" not in message:
        raise InvalidInput("a Slack message must have a ts")
    if message.get("subtype") not in _SPOKEN:
        yield NOTICES
        return
    member = message.get("user") or message.get("bot_id")
    name = origin.people.get(str(member)) or _name(part(message, "user_profile", dict))
    who = person(name or message.get("username"), origin.options, member)
    if message.get("bot_id"):  # an app may post under any name
        who = replace(who, is_user=False)
    typed = part(message, "text", str) or "\n".join(_laid_out(message.get("blocks")))
    words = [typed, *_attached(message)]
    text = unescape(_LINK.sub(lambda link: _shown(link[1], link[2], origin), "\n".join(words)))
    channel = origin.path.parent.name if origin.people else ""
    yield from said_in(f"#{channel}" if channel else "Slack", line, who, text, read_time("ts", message["ts"]))


def _name(member: dict[str, Any]) -> str:
    profile = member["profile"] if isinstance(member.get("profile"), dict) else {}
    names = (each.get(field) for field in ("real_name", "display_name", "name") for each in (member, profile))
    return next((name for name in names if name and isinstance(name, str)), "")


def _attached(message: dict[str, Any]) -> Iterator[str]:
    """An attachment is an app's card, a link's preview or a shared message, so it is quoted."""
    for each in objects(message, "attachments"):
        text = "\n".join(_laid_out(each)) or part(each, "fallback", str)
        yield from (f"> {line}" for line in text.splitlines())
    for each in objects(message, "files"):
        yield f"[file: {each['name']}]" if each.get("name") else "[file]"


def _laid_out(layout: object) -> Iterator[str]:
    """The words of an app's blocks or card, which a message's own `text` need not repeat."""
    if isinstance(layout, list):
        for each in layout:
            yield from _laid_out(each)
    elif isinstance(layout, dict):
        for name in ("pretext", "title", "text", "value", "fields", "elements", "blocks"):
            if name != "value" or "type" not in layout:  # a button's value is not shown
                yield from _laid_out(layout.get(name))
    elif isinstance(layout, str) and layout:
        yield layout


def _shown(target: str, label: str | None, origin: Origin) -> str:
    match target[0]:
        case "@":
            return f"@{origin.people.get(target[1:]) or label or target[1:]}"
        case "#":
            return f"#{label or target[1:]}"
        case "!":
            return label or f"@{target[1:]}"
    return target if not label else label if target.endswith(label) else f"{label} ({target})"
