"""Claude Code's hook protocol."""

from __future__ import annotations

import os
import re

from memory.capturing.captures import Json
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

_NOTICE = re.compile(r"\s*+<(?!memory-context>)[a-z]++(?:-[a-z]++)++[ >]")
"""Such as <task-notification>: it arrives as a prompt, but the user didn't write it."""


def read(name: str, payload: Json) -> HookEvent:
    event = HookEvent(
        EVENTS[name],
        session_of(payload.get("session_id")),
        folder=optional_text(payload, "cwd"),
        project=os.environ.get("CLAUDE_PROJECT_DIR"),
        compacted=payload.get("source") == "compact",
    )
    if name.startswith("Subagent"):
        event = event._replace(subagent=optional_text(payload, "agent_type") or "subagent")
    match event.moment:
        case "prompt":
            text = text_in(payload, "prompt")
            return event._replace(text=text, author="tool" if _NOTICE.match(text) else "user")
        case "answer":
            return event._replace(text=optional_text(payload, "last_assistant_message"))
        case "before_tool" | "after_tool":
            tool, failed = text_in(payload, "tool_name"), name == "PostToolUseFailure"
            return event._replace(
                tool=tool,
                arguments=payload.get("tool_input"),
                output=payload.get("error" if failed else "tool_response"),
                failed=failed,
            )
    return event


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
