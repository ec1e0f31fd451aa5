"""Codex's hook protocol, which is Claude Code's without "ask" and without an event for a failure."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from memory.capturing.captures import Json
from memory.capturing.codex_prompts import EDITOR_CONTEXT, TAGGED
from memory.interfaces.hooks.agents import claude_code
from memory.interfaces.hooks.events import HookEvent, optional_text
from memory.interfaces.hooks.transcript import await_in

EVENTS = {name: moment for name, moment in claude_code.EVENTS.items() if name != "PostToolUseFailure"}

write = claude_code.write


def read(name: str, payload: Json) -> HookEvent:
    # CLAUDE_PROJECT_DIR is set only if Claude Code started Codex, perhaps in another project.
    event = claude_code.read(name, payload)._replace(project=None, can_ask=False)
    if event.moment == "prompt":
        text = EDITOR_CONTEXT.sub("", event.text).strip()
        return event._replace(text=text, author="agent" if TAGGED.fullmatch(text) else event.author)
    if event.moment == "after_tool" and event.tool == "Bash":
        find = partial(_exit_code, payload.get("tool_use_id"))
        code = await_in(optional_text(payload, "transcript_path"), find)
        return event._replace(failed=None if code is None else code != 0)
    return event


def _exit_code(call: object, records: Iterator[Json]) -> int | None:
    for record in records:
        match record:
            case {"payload": {"item": {"id": id, "exit_code": int(code)}}} if id == call:
                return code
    return None
