"""Cursor's hook protocol."""

from __future__ import annotations

import sys

from memory.capturing.captures import Json
from memory.interfaces.hooks.events import (
    HookEvent,
    Moment,
    Reply,
    decoded,
    optional_text,
    session_of,
    text_in,
)

EVENTS: dict[str, Moment] = {
    "sessionStart": "start",
    "beforeSubmitPrompt": "prompt",
    "preToolUse": "before_tool",
    "beforeMCPExecution": "before_tool",
    "postToolUse": "after_tool",
    "postToolUseFailure": "after_tool",
    "afterMCPExecution": "after_tool",
    "subagentStop": "answer",
    "afterAgentResponse": "answer",
    "sessionEnd": "end",
}

_TAKE_CONTEXT = ("sessionStart", "postToolUse")


def read(name: str, payload: Json) -> HookEvent | None:
    """Cursor accepts "ask" before a tool call, and then runs the call."""
    roots = payload.get("workspace_roots")
    project = str(roots[0]) if isinstance(roots, list) and roots else None
    session = session_of(payload.get("conversation_id") or payload.get("session_id"))
    event = HookEvent(EVENTS[name], session, optional_text(payload, "cwd") or project, project, can_ask=False)
    match event.moment:
        case "prompt":
            return event._replace(text=text_in(payload, "prompt"))
        case "answer" if name == "subagentStop":
            kind = optional_text(payload, "subagent_type") or "subagent"
            return event._replace(text=optional_text(payload, "summary"), subagent=kind)
        case "answer":
            return event._replace(text=optional_text(payload, "text"))
        case "before_tool" | "after_tool":
            return _with_call(event, name, payload)
    return event


def write(name: str, reply: Reply) -> Json:
    if reply.notice:  # no field shows one, but Cursor's log of hooks has this stream
        print(reply.notice, file=sys.stderr)
    if reply.decision:  # the command line gives the model only the user's message
        return {"permission": "deny", "user_message": reply.reason, "agent_message": reply.reason}
    if name == "beforeSubmitPrompt":
        return {"continue": True}
    return {"additional_context": reply.context} if reply.context and name in _TAKE_CONTEXT else {}


def _with_call(event: HookEvent, name: str, payload: Json) -> HookEvent | None:
    tool = text_in(payload, "tool_name")
    if tool.startswith("MCP:"):
        return None  # it comes again in the events for MCP, which name its server
    if payload.get("failure_type") == "permission_denied":
        return None  # it never ran
    if name.endswith("MCPExecution"):
        tool = f"mcp__{optional_text(payload, 'mcp_server_name')}__{tool}"
    output = decoded(payload.get("tool_output") or payload.get("result_json") or payload.get("error_message"))
    fields = output if isinstance(output, dict) else {}
    failed = name == "postToolUseFailure" or bool(fields.get("isError"))
    failed |= tool == "Shell" and bool(fields.get("exitCode"))
    return event._replace(
        tool=tool, arguments=decoded(payload.get("tool_input")), output=output, failed=failed
    )
