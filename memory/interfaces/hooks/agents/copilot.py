"""Copilot CLI's hook protocol. Under Claude Code's names for events, its input is nearly the same."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import dropwhile

from graph.errors import Error
from graph.patches import BEGIN_PATCH
from memory.capturing.captures import Json
from memory.interfaces.hooks.agents import claude_code
from memory.interfaces.hooks.events import HookEvent, Reply, decoded, optional_text, session_of
from memory.interfaces.hooks.transcript import await_in

EVENTS = claude_code.EVENTS

_SPELLINGS = {
    "sessionId": "session_id",
    "transcriptPath": "transcript_path",
    "toolName": "tool_name",
    "toolArgs": "tool_input",
    "toolResult": "tool_result",
}
"""Its own protocol's fields, which some events have under either name."""
_NOTICE = "<system_notification>"
_UNTYPED = ("[Scheduled prompt #", "You have not yet marked the task as complete using the task_complete")
"""A schedule's prompts and autopilot's, which no field tells from the user's."""
_EXIT = re.compile(r"<[^<>]* with exit code (-?\d+)>\s*\Z")


def read(name: str, payload: Json) -> HookEvent | None:
    payload = {_SPELLINGS.get(key, key): value for key, value in payload.items()}
    if payload.get("agent_id") and name in ("UserPromptSubmit", "Stop"):
        return None  # a subagent's prompt holds our own context, and SubagentStop has its answer
    session = payload.get("parent_agent_id") or payload.get("session_id")
    event = claude_code.read(name, payload)._replace(session=session_of(session))
    match event.moment:
        case "prompt" if event.text.startswith(_NOTICE):
            return event._replace(author="tool")
        case "prompt" if event.text.startswith(_UNTYPED):
            return event._replace(author="agent")
        case "answer" if name == "Stop" and not event.text:
            find = partial(_answer, optional_text(payload, "timestamp"))
            if (text := await_in(optional_text(payload, "transcript_path"), find)) is None:
                raise Error("the answer is not in the session's transcript")
            return event._replace(text=text)
        case "before_tool" | "after_tool":
            return _with_result(_with_usual_arguments(event), payload)
    return event


def write(name: str, reply: Reply) -> Json:
    if reply.notice:  # only a line of its own reaches the user
        print(json.dumps({"type": "progress", "message": reply.notice}))
    answer: Json = claude_code.write(name, reply).get("hookSpecificOutput", {})
    return {key: value for key, value in answer.items() if key != "hookEventName"}


def _with_usual_arguments(event: HookEvent) -> HookEvent:
    event = event._replace(arguments=decoded(event.arguments))
    match event.tool, event.arguments:
        case "Edit", str(patch) | {"input": str(patch)} if patch.lstrip().startswith(BEGIN_PATCH):
            return event._replace(tool="apply_patch", arguments={"input": patch})
        case "Read" | "Write" | "Edit" | "view" | "create" | "edit", {"path": path, **others}:
            return event._replace(arguments={"file_path": path, **others})
    return event


def _with_result(event: HookEvent, payload: Json) -> HookEvent:
    """A command that exits with an error counts as a success, with the code at the end of its text."""
    match result := payload.get("tool_result", {}):
        case {"text_result_for_llm": str(text)} | {"textResultForLlm": str(text)}:
            if ending := _EXIT.search(text):
                return event._replace(output=text[: ending.start()], failed=int(ending[1]) != 0)
            kind = result.get("result_type") or result.get("resultType") or "success"
            return event._replace(output=text, failed=event.failed or kind != "success")
    return event


def _answer(stopped_at: str, records: Iterator[Json]) -> str | None:
    """Once this hook's own start is in the transcript, so is the whole turn."""
    earlier = dropwhile(lambda record: record.get("type") != "hook.start", records)
    if str(next(earlier, {}).get("timestamp", "")) < stopped_at:
        return None
    for record in earlier:
        match record:
            case {"agentId": str()}:
                continue
            case {"type": "user.message"}:
                break
            case {"type": "session.task_complete", "data": {"summary": str(text)}}:
                return text
            case {"type": "assistant.message", "data": {"content": str(text)}} if text:
                return text
    return ""
