"""Claude Code's hook protocol, what each event means, and how an answer is worded."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from graph.errors import InvalidInput
from memory.capturing.captures import Json, new_capture, storable
from memory.interfaces.hooks.project import checkout_of

SERVER_NAME = "coherent-memory"
EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "SessionEnd")
MAX_OUTPUT_CHARACTERS = 10_000
"""Claude Code moves a longer context to a file, and shows the model only its beginning."""
START_BUDGET = 2000
PROMPT_BUDGET = 600
MAX_QUERY_CHARACTERS = 2000
MAX_NAME_CHARACTERS = 200

_FILE_KEYS = ("file_path", "notebook_path")
_RUNS_MEMORY = re.compile(r"(?:^|[;&|(/]|-m|\brun)[ \t]{0,8}memory[ \t]+[a-z-]", re.MULTILINE)
_NOTICE = re.compile(r"\s*+<(?!memory-context>)[a-z]++(?:-[a-z]++)++[ >]")
"""Such as <task-notification>: it arrives as a prompt, but the user didn't write it."""


def event_named(name: str) -> str | None:
    """`PreToolUse` and `pre-tool-use` are the same event."""
    wanted = name.replace("-", "").replace("_", "").lower()
    return next((event for event in EVENTS if event.lower() == wanted), None)


def action_in(payload: Json) -> Json | None:
    """The tool call to check. Memory's own tools are left to their own limits."""
    tool = _tool(payload)
    if _is_own(tool):
        return None
    action = {"tool": tool, "args": payload.get("tool_input"), **checkout_of(payload.get("cwd"))}
    return {"action": action, "session": _session(payload)}


def question_in(event: str, payload: Json) -> Json | None:
    """The context that an event calls for."""
    if event == "SessionStart":
        # Only compaction takes the session's own turns out of the agent's view.
        session = _session(payload) if payload.get("source") == "compact" else None
        return {"session": session, "budget": START_BUDGET}
    if event == "UserPromptSubmit" and (query := _ends(_prompt(payload).strip())):
        return {"query": query, "budget": PROMPT_BUDGET}
    return None


def capture_in(event: str, payload: Json) -> Json | None:
    """What is worth keeping of an event."""
    session = _session(payload)
    if event == "SessionEnd":
        return new_capture("end", session)
    if event in ("PostToolUse", "PostToolUseFailure"):
        return _outcome(payload, failed=event == "PostToolUseFailure")
    if event != "UserPromptSubmit" or not (prompt := _prompt(payload).strip()):
        return None
    if _NOTICE.match(prompt):
        return new_capture("tool", session, tool="notice", arguments=None, output=prompt, failed=False)
    return new_capture("prompt", session, text=prompt)


def giving_context(event: str, text: str) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}} if text else {}


def deciding(decision: str, reason: str, reminders: Sequence[str] = ()) -> Json:
    """`allow` gives no decision: Claude Code's own "allow" would skip the user's permission prompts."""
    answer = {"additionalContext": _signed("keep in mind:\n- " + "\n- ".join(reminders))} if reminders else {}
    if decision != "allow":
        answer["permissionDecision"] = "deny" if decision == "block" else "ask"
        answer["permissionDecisionReason"] = _signed(reason)
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **answer}} if answer else {}


def telling_user(message: str) -> Json:
    return {"systemMessage": _signed(message)}


def _signed(message: str) -> str:
    return f"Coherent Memory: {message}"[:MAX_OUTPUT_CHARACTERS]


def _outcome(payload: Json, *, failed: bool) -> Json | None:
    tool, arguments = _tool(payload), payload.get("tool_input")
    fields = arguments if isinstance(arguments, dict) else {}
    if _is_own(tool) or _RUNS_MEMORY.search(str(fields.get("command"))):
        return None  # it would store again what was just recalled, or just forgotten
    output = payload.get("error" if failed else "tool_response")
    if paths := {key: fields[key] for key in _FILE_KEYS if key in fields}:
        arguments, output = paths, output if failed else None  # the file itself keeps its text
    name = storable(tool[:MAX_NAME_CHARACTERS])
    return new_capture(
        "tool", _session(payload), tool=name, arguments=arguments, output=output, failed=failed
    )


def _is_own(tool: str) -> bool:
    return tool.startswith(f"mcp__{SERVER_NAME}__")


def _tool(payload: Json) -> str:
    if tool := _text(payload, "tool_name").strip():
        return tool
    raise InvalidInput("the hook's input has an empty tool_name")


def _prompt(payload: Json) -> str:
    return storable(_text(payload, "prompt"))


def _ends(prompt: str) -> str:
    """A request comes before or after what was pasted."""
    half = MAX_QUERY_CHARACTERS // 2
    return prompt if len(prompt) <= MAX_QUERY_CHARACTERS else f"{prompt[:half]}\n{prompt[-half:]}"


def _session(payload: Json) -> str:
    return storable(str(payload.get("session_id") or ""))[:MAX_NAME_CHARACTERS].strip() or "hooks"


def _text(payload: Json, field: str) -> str:
    value: Any = payload.get(field)
    if not isinstance(value, str):
        raise InvalidInput(f"the hook's input has no {field}")
    return value
