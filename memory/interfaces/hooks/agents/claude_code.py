"""Claude Code's hook protocol."""

from __future__ import annotations

import os
import re
from pathlib import PurePath

from memory.capturing.captures import Json
from memory.capturing.claude_prompts import COMMAND_OUTPUT, FROM_EDITOR, NOTICES, REMINDER
from memory.interfaces.hooks.events import (
    HookEvent,
    Moment,
    Reply,
    optional_text,
    session_of,
    text_in,
)

EVENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "PostToolUseFailure": "after_tool",
    "SubagentStart": "subagent",
    "SubagentStop": "answer",
    "Stop": "answer",
    "SessionEnd": "end",
}

_FROM_PEOPLE = (None, "user", "sdk")
"""A prompt's `source`, which not every build sends. Whoever runs `claude -p` or the SDK is the user."""
_SCHEDULERS = ("CronCreate", "ScheduleWakeup")
_ONE_ELEMENT = re.compile(r"<(?!memory-context>)([a-z]++(?:-[a-z]++)++)[ >].*</\1>", re.DOTALL)
"""The shape of a notice, for those that a later version adds. A person writes something outside the tags."""


def read(name: str, payload: Json) -> HookEvent:
    event = HookEvent(
        EVENTS[name],
        session_of(payload.get("session_id")),
        folder=optional_text(payload, "cwd"),
        project=os.environ.get("CLAUDE_PROJECT_DIR"),
        home=_home(optional_text(payload, "transcript_path")),
        compacted=payload.get("source") == "compact",
    )
    if name.startswith("Subagent"):
        event = event._replace(subagent=optional_text(payload, "agent_type") or "subagent")
    match event.moment:
        case "prompt":
            return _prompt(event, payload)
        case "answer":
            text = optional_text(payload, "last_assistant_message")
            return event._replace(text=text, schedules=_prompts_in(payload.get("session_crons")))
        case "before_tool" | "after_tool":
            tool, failed = text_in(payload, "tool_name"), name == "PostToolUseFailure"
            return event._replace(
                tool=tool,
                arguments=payload.get("tool_input"),
                output=payload.get("error" if failed else "tool_response"),
                failed=failed,
                schedules=_prompts_in([payload.get("tool_input")]) if tool in _SCHEDULERS else (),
            )
    return event


def _home(transcript: str) -> str | None:
    """Its configuration folder, wherever that has been moved to."""
    path = PurePath(transcript)
    return str(path.parents[2]) if path.match("*/projects/*/*.jsonl") else None


def _prompt(event: HookEvent, payload: Json) -> HookEvent:
    text = _without_additions(text_in(payload, "prompt"))
    if text.startswith((*NOTICES, *COMMAND_OUTPUT)) or _ONE_ELEMENT.fullmatch(text):
        return event._replace(text=text, author="tool")
    is_typed = payload.get("source") in _FROM_PEOPLE and not payload.get("agent_id")
    return event._replace(text=text, author="user" if is_typed else "agent")


def _without_additions(prompt: str) -> str:
    text = REMINDER.sub("", prompt).strip()
    return FROM_EDITOR.sub("", text).strip() if FROM_EDITOR.match(text) else text


def _prompts_in(tasks: object) -> tuple[str, ...]:
    prompts = (
        [each.get("prompt") for each in tasks if isinstance(each, dict)] if isinstance(tasks, list) else []
    )
    return tuple(_without_additions(each) for each in prompts if isinstance(each, str))


def write(name: str, reply: Reply) -> Json:
    """No decision is ever "allow", which would skip the user's permission prompts."""
    fields = {
        "additionalContext": reply.context,
        "permissionDecision": reply.decision,
        "permissionDecisionReason": reply.reason,
    }
    specific = {key: value for key, value in fields.items() if value}
    answer: Json = {"hookSpecificOutput": {"hookEventName": name, **specific}} if specific else {}
    return answer | {"systemMessage": reply.notice} if reply.notice else answer
