"""Codex's rollout files. Each message is both an item and an event, and only the items are read."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from graph.errors import InvalidInput
from memory.capturing.codex_prompts import EDITOR_CONTEXT, TAGGED
from memory.importers.chat import read_message
from memory.importers.items import Item, Skipped
from memory.importers.json_values import objects, part
from memory.importers.origin import Origin
from memory.importers.times import read_time

_LINES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_NOT_MESSAGES = Skipped("transcript lines that are not messages")
_SET_UP = Skipped("instructions that the program added")
# Codex writes these in the user's role, such as <environment_context>, and a label around each image.
_ADDED = re.compile(
    r"# AGENTS\.md instructions\b.*|<(skill|environment_context|[a-z_]+_instructions)[ >].*</\1>"
    r"|</?image\b[^<>]*>",
    re.DOTALL,
)


def recognises(record: dict[str, Any]) -> bool:
    return record.get("type") in _LINES and isinstance(record.get("payload"), dict)


@dataclass
class Rollout:
    """Reads one file, whose session is named only in its first line."""

    session: object = None
    is_briefed: bool = False
    """The prompts of a subagent are written by another agent."""

    def read(self, line: int, record: dict[str, Any], origin: Origin) -> Iterator[Item]:
        if "type" not in record:
            raise InvalidInput("a line of a Codex transcript must have a type")
        payload = part(record, "payload", dict)
        if record["type"] == "session_meta" and self.session is None:
            self.session, source = payload.get("id"), payload.get("source")
            self.is_briefed = source == "mcp" or (isinstance(source, dict) and "custom" not in source)
        found = self._message(payload) if record["type"] == "response_item" else _NOT_MESSAGES
        if isinstance(found, Skipped):
            yield found
        else:
            at = read_time("timestamp", record.get("timestamp"), origin.options.date_order)
            yield from read_message(line, found, at=at, session=self.session)

    def _message(self, item: dict[str, Any]) -> dict[str, Any] | Skipped:
        kind, role = str(item.get("type")), item.get("role")
        if kind.endswith("_call"):
            given = next((item[key] for key in ("arguments", "input", "action") if key in item), "")
            name = item.get("name") or kind.removesuffix("_call")
            return {"type": "function_call", "name": name, "call_id": item.get("call_id"), "arguments": given}
        if kind.endswith("_call_output") or (
            kind == "message" and role not in ("user", "developer", "system")
        ):
            return item
        if kind != "message":
            return _NOT_MESSAGES
        blocks = (
            [{"text": item["content"]}] if isinstance(item.get("content"), str) else objects(item, "content")
        )
        typed = [_typed(block) for block in blocks if not _ADDED.fullmatch(part(block, "text", str).strip())]
        if role != "user" or not typed:
            return _SET_UP
        plain = [block for block in typed if not TAGGED.fullmatch(part(block, "text", str))]
        if plain != typed and not any(block.get("text") for block in plain):
            return {"role": "system", "content": typed}
        return {"role": "system" if self.is_briefed else "user", "content": plain}


def _typed(block: dict[str, Any]) -> dict[str, Any]:
    text = part(block, "text", str).strip()
    return block | {"text": EDITOR_CONTEXT.sub("", text)} if text else block
