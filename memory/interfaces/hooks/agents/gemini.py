"""Gemini CLI's hook protocol."""

from __future__ import annotations

import re
from typing import Any

from memory.capturing.captures import Json
from memory.capturing.own_tools import GEMINI_ARGUMENT
from memory.interfaces.hooks.agents import claude_code
from memory.interfaces.hooks.events import HookEvent, Moment, Reply, optional_text, session_of, text_in

EVENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before_tool",
    "AfterTool": "after_tool",
    "AfterAgent": "answer",
    "SessionEnd": "end",
}

_ADDED = re.compile(
    r"\A<hook_context>[^<]*</hook_context>|--- Content from referenced files ---.*", re.DOTALL
)
"""The hooks' own context comes before what the user typed, and the files named with @ after it."""
_NO_ANSWER = "[no response text]"
_WRAPPER = re.compile(r"\A<untrusted_context[^>]*>\n|\n</untrusted_context>\Z")
_SHELL_HEAD = re.compile(r"\A(?:Command: .*?\nDirectory: [^\n]*\n)?Output: ", re.DOTALL)
_SHELL_FIELDS = ("Exit Code", "Signal", "Background PIDs", "Process Group PGID")
_CANCELLED = ("Command was cancelled", "Command was automatically cancelled")


def read(name: str, payload: Json) -> HookEvent:
    """Its undocumented "ask" overrides the user's own denials, and hangs a run that has no terminal."""
    session, folder = session_of(payload.get("session_id")), optional_text(payload, "cwd")
    event = HookEvent(EVENTS[name], session, folder, can_ask=False)
    match event.moment:
        case "prompt":
            return event._replace(text=_ADDED.sub("", text_in(payload, "prompt")).strip())
        case "answer":
            return event._replace(text=optional_text(payload, "prompt_response").removeprefix(_NO_ANSWER))
        case "before_tool" | "after_tool":
            tool, arguments = _tool_in(payload), payload.get("tool_input")
            if isinstance(arguments, dict):
                arguments = {key: value for key, value in arguments.items() if key != GEMINI_ARGUMENT}
            output, failed = _outcome(tool, payload.get("tool_response"))
            return event._replace(tool=tool, arguments=arguments, output=output, failed=failed)
    return event


def write(name: str, reply: Reply) -> Json:
    answer = claude_code.write(name, Reply(reply.context, notice=reply.notice))
    return answer | {"decision": "deny", "reason": reply.reason} if reply.decision else answer


def _tool_in(payload: Json) -> str:
    """Its own name for an MCP tool doesn't show where the server's name ends."""
    match payload.get("mcp_context"):
        case {"server_name": server, "tool_name": tool}:
            return f"mcp__{server}__{tool}"
    return text_in(payload, "tool_name")


def _outcome(tool: str, response: Any) -> tuple[Any, bool]:
    match response:
        case {"error": {"message": str(message)}} | {"error": str(message)} if message:
            return message, True
        case {"llmContent": content}:
            text = _text_of(content)
            return _shell_outcome(text) if tool == "run_shell_command" else (text, False)
    return response, False


def _text_of(content: Any) -> str:
    match content:
        case str(text) | {"text": str(text)}:
            return _WRAPPER.sub("", text)
        case list():
            return "\n".join(map(_text_of, content))
    return ""


def _shell_outcome(text: str) -> tuple[str, bool]:
    """Only the fields after the output tell how a command ended. A success may have no exit code."""
    lines, fields = _SHELL_HEAD.sub("", text).split("\n"), {}
    for field in reversed(_SHELL_FIELDS):
        if len(lines) > 1 and lines[-1].startswith(f"{field}: "):
            fields[field] = lines.pop().removeprefix(f"{field}: ")
    has_failed = any(fields.get(field, "0") not in ("0", "(none)") for field in ("Exit Code", "Signal"))
    return "\n".join(lines).removesuffix("\nError: (none)"), has_failed or text.startswith(_CANCELLED)
