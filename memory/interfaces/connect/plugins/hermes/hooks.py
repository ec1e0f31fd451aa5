"""Coherent Memory's hooks for Hermes. They run for subagents and cron jobs too, which a provider doesn't."""

from __future__ import annotations

import hashlib
import json
import sys
from dataclasses import replace
from typing import Any

from tools.approval import is_approval_bypass_active

from . import command, sessions, speakers
from .sessions import Session, joined, known, session_of

_FILE_TOOLS = ("read_file", "write_file", "patch")
_RECALLING_TOOLS = ("session_search",)
"""It reads old transcripts, so keeping its output could bring back what was forgotten."""
_SHOWN_CHARACTERS = 500


def register(ctx: Any) -> None:
    sys.modules["coherent_memory_sessions"] = sessions  # for the provider, which Hermes loads apart
    ctx.register_hook("pre_gateway_dispatch", speakers.on_message)
    for callback in (
        pre_llm_call,
        pre_tool_call,
        post_tool_call,
        transform_tool_result,
        post_llm_call,
        subagent_start,
        on_session_finalize,
    ):
        ctx.register_hook(callback.__name__, callback)


def pre_llm_call(session_id: str, task_id: str, platform: str, user_message: Any, **_: Any) -> dict[str, str]:
    session = known[task_id] = session_of(session_id, platform or "cli")
    text = _text_of(user_message)
    if session.subagent:
        return {"context": session.send("subagent", subagent=session.subagent, text=text).get("context", "")}
    session.is_users = speakers.is_users(session.platform)
    if not session.remembers:
        return {}
    session.advice.clear()
    opening, typed = "" if session.started else session.start(), speakers.typed_in(text, session.platform)
    reply = session.send("prompt", text=typed or text, author="user" if typed else "agent")
    return {"context": joined(opening, reply.get("context"))}


def pre_tool_call(
    tool_name: str, args: dict[str, Any], tool_call_id: str = "", **ids: Any
) -> dict[str, str] | None:
    try:
        session = _session_in(ids)
        # Under --yolo Hermes would answer for the user, and in another's chat that person would.
        can_ask = session.remembers and not is_approval_bypass_active()
        reply = session.send("before_tool", **_call(tool_name, args), can_ask=can_ask)
    except Exception as error:  # noqa: BLE001 - Hermes would only log it and run the call
        session = Session("", "cli", {}, is_users=False)
        reply = session.told(command.skipped("before_tool", repr(error)))
    if reply.get("decision") == "deny":
        return {"action": "block", "message": joined(reply["reason"], reply.get("context"))}
    if tool_call_id and "context" in reply:
        session.advice[tool_call_id] = reply["context"]
    if reply.get("decision") != "ask":
        return None
    # "approve" puts the call to the user, without showing it. An answer of "always" covers only this reason.
    shown = str(args.get("command") or json.dumps(args, ensure_ascii=False, default=str))[:_SHOWN_CHARACTERS]
    key = f"coherent-memory:{hashlib.sha256(ascii(reply['reason']).encode()).hexdigest()[:16]}"
    return {"action": "approve", "message": joined(reply["reason"], shown), "rule_key": key}


def post_tool_call(
    tool_name: str, args: dict[str, Any], result: Any, status: str = "", tool_call_id: str = "", **ids: Any
) -> None:
    if status in ("blocked", "cancelled") or tool_name in _RECALLING_TOOLS:
        return
    session, fields = _session_in(ids), _object_in(result) or {}
    failed = status == "error" or fields.get("exit_code") not in (0, None) or fields.get("success") is False
    output = (
        joined(fields.get("output"), fields.get("error")) if tool_name == "terminal" else fields or result
    )
    reply = session.send("after_tool", **_call(tool_name, args), output=output, failed=failed)
    if tool_call_id and "context" in reply:
        session.advice[tool_call_id] = joined(session.advice.get(tool_call_id), reply["context"])


def transform_tool_result(result: Any, tool_call_id: str = "", **ids: Any) -> str | None:
    advice = _session_in(ids).advice.pop(tool_call_id, None)
    if not advice or not isinstance(result, str):
        return None
    fields = _object_in(result)  # Hermes parses it again, to tell whether the call failed
    return json.dumps(fields | {"memory": advice}, ensure_ascii=False) if fields else joined(result, advice)


def post_llm_call(assistant_response: Any, **ids: Any) -> None:
    session = _session_in(ids)
    session.send("answer", text=_text_of(assistant_response), subagent=session.subagent)


def subagent_start(parent_session_id: str, child_session_id: str, **_: Any) -> None:
    parent = _session_in({"session_id": parent_session_id})
    known[child_session_id] = replace(parent, subagent="subagent", advice={})


def on_session_finalize(session_id: str | None = None, **_: Any) -> None:
    if session := known.get(session_id or ""):
        session.send("end")
        for key in [key for key, each in list(known.items()) if each is session]:
            known.pop(key, None)


def _session_in(ids: dict[str, Any]) -> Session:
    """Compression can give a session a new id in the middle of its task."""
    session, task = ids.get("session_id") or "", ids.get("task_id") or ""
    return known.get(session) or known.get(task) or session_of(session or task, "unknown")


def _call(tool: str, args: dict[str, Any]) -> dict[str, Any]:
    if tool in _FILE_TOOLS:
        args = {"file_path" if key == "path" else key: value for key, value in args.items()}
    return {"tool": tool, "arguments": args}


def _text_of(content: Any) -> str:
    """A message with images is a list of parts."""
    if isinstance(content, list):
        return joined(*(part.get("text") for part in content if isinstance(part, dict)))
    return str(content or "")


def _object_in(result: Any) -> dict[str, Any] | None:
    try:
        parsed = json.loads(result)
    except (TypeError, ValueError):
        return None
    return parsed if isinstance(parsed, dict) else None
