"""What each moment of a session calls for, whichever agent it is: a check, a context, a capture."""

from __future__ import annotations

import re
import time

from graph.errors import Error, InvalidInput
from graph.patches import patched_paths
from memory.capturing import spool
from memory.capturing.captures import Json, new_capture, storable
from memory.capturing.own_tools import is_own, may_be_own
from memory.interfaces.hooks.asking import with_asking
from memory.interfaces.hooks.events import HookEvent, Reply, deciding, decoded, name_of, signed
from memory.interfaces.hooks.link import ServerLink
from memory.interfaces.hooks.notes import notes_in, with_mirroring
from memory.interfaces.hooks.project import checkout_of
from memory.interfaces.hooks.wakeups import with_true_author

START_BUDGET = 2000
PROMPT_BUDGET = 600
MAX_QUERY_CHARACTERS = 2000
CAPTURE_SECONDS = 0.5
"""The spool is as good as the server for a capture, so the agent isn't kept waiting for one."""

_SHELLS = ("bash", "shell", "run_shell_command")
_FILE_KEYS = ("file_path", "notebook_path")
_RUNS_MEMORY = re.compile(r"(?:^|[;&|(/]|-m|\brun)[ \t]{0,8}memory[ \t]+[a-z-]", re.MULTILINE)


def handle(link: ServerLink, event: HookEvent) -> Reply:
    if event.moment in ("before_tool", "after_tool") and not event.tool.strip():
        raise InvalidInput("the hook's input has an empty tool name")
    event = with_true_author(link.places, link.namespace, event)
    reply = _check(link, event) if event.moment == "before_tool" else _recall_and_capture(link, event)
    return with_asking(link.places, event, with_mirroring(link, event, reply))


def question_in(event: HookEvent) -> Json | None:
    """The context that an event calls for."""
    if event.moment in ("start", "subagent"):
        # Only compaction takes the session's own turns out of the agent's view.
        return {"session": event.session if event.compacted else None, "budget": START_BUDGET}
    if event.moment == "prompt" and (query := _ends(storable(event.text).strip())):
        return {"query": query, "budget": PROMPT_BUDGET}
    return None


def capture_in(event: HookEvent) -> Json | None:
    """What is worth keeping of an event."""
    text = storable(event.text).strip()
    match event.moment, event.author:
        case "end", _:
            return new_capture("end", event.session)
        case "after_tool", _:
            return _outcome(event)
        case "prompt", "user" if text:
            return new_capture("prompt", event.session, text=text)
        case "prompt", "tool" if text:
            return new_capture(
                "tool", event.session, tool="notice", arguments=None, output=text, failed=False
            )
        case "prompt", _ if text:
            return new_capture("remark", event.session, role="system", name=None, text=text)
        case "answer", _ if text:
            name = name_of(event.subagent) or None
            return new_capture("remark", event.session, role="assistant", name=name, text=text)
    return None


def _check(link: ServerLink, event: HookEvent) -> Reply:
    if event.is_own_tool or is_own(event.tool):
        return Reply()
    if event.tool.lower() in _SHELLS and not _has_text(decoded(event.arguments)):
        raise InvalidInput("the hook's input has no command")
    action = {
        "tool": event.tool.strip(),
        "args": event.arguments,
        "folder": event.folder,
        **checkout_of(event.folder),
    }
    where = _whereabouts(link, event)
    call = {"action": action, "session": event.session, "patience": where["patience"], "where": where}
    verdict = link.post("check", call)
    if verdict["behind"] and verdict["decision"] == "allow":
        raise Error(
            "it breaks no stored rule, but the latest prompt, call or edit of the rules is not yet stored, "
            f"and may bear on it. {verdict['notice']}".strip()
        )
    reply = deciding(verdict["decision"], verdict["reasoning"], verdict.get("reminders", ()))
    return reply._replace(notice=verdict["notice"] and signed(verdict["notice"]))


def _has_text(arguments: object) -> bool:
    return isinstance(arguments, dict) and any(isinstance(each, str | list) for each in arguments.values())


def _whereabouts(link: ServerLink, event: HookEvent) -> Json:
    where = {"agent": event.agent, "folder": event.folder, "project": event.project}
    is_start = event.moment == "start" and not event.compacted
    return {**where, "is_start": is_start, "patience": (link.deadline - time.monotonic()) / 2}


def _recall_and_capture(link: ServerLink, event: HookEvent) -> Reply:
    """Recall comes first, or a prompt would be its own best match."""
    question, capture, reply = question_in(event), capture_in(event), Reply()
    try:
        if question:
            patience = (link.deadline - time.monotonic()) / 2 if event.moment == "start" else 0
            more = {"patience": patience, "notes": notes_in(event), "where": _whereabouts(link, event)}
            found = link.post("context", question | more)
            reply = Reply(found["text"], notice=found["notice"] and signed(found["notice"]))
    except Error as error:
        reply = Reply(notice=signed(f"recall was skipped: {str(error).rstrip('.')}."))
    try:
        if capture and (lessons := _deliver(link, capture)):
            reply = reply._replace(context=signed(lessons))
    except Error as error:
        reply = reply._replace(notice=signed(f"this was not remembered: {error}"))
    return reply


def _deliver(link: ServerLink, capture: Json) -> str:
    """It gives the lessons for an error in the capture. Only after a failure are they worth a wait."""
    if not (may_have_failed := capture.get("failed", False) is not False):
        link.deadline = min(link.deadline, time.monotonic() + CAPTURE_SECONDS)
    try:
        return str(link.post("captures", capture, wait_for_start=may_have_failed).get("text", ""))
    except Error:
        spool.put(link.places.store, link.namespace, capture)
        return ""


def _outcome(event: HookEvent) -> Json | None:
    arguments, output, failed = event.arguments, event.output, event.failed
    fields = arguments if isinstance(arguments, dict) else {}
    if event.is_own_tool or may_be_own(event.tool, fields) or _RUNS_MEMORY.search(str(fields.get("command"))):
        return None  # it would store again what was just recalled, or just forgotten
    if paths := _paths_in(event.tool, fields):
        arguments, output = paths, output if failed else None  # the file itself keeps its text
    tool = name_of(event.tool)
    return new_capture("tool", event.session, tool=tool, arguments=arguments, output=output, failed=failed)


def _paths_in(tool: str, fields: Json) -> Json:
    if "patch" in tool.lower() and (patched := patched_paths("\n".join(map(str, fields.values())))):
        return {"file_paths": patched}
    return {key: fields[key] for key in _FILE_KEYS if key in fields}


def _ends(prompt: str) -> str:
    """A request comes before or after what was pasted."""
    half = MAX_QUERY_CHARACTERS // 2
    return prompt if len(prompt) <= MAX_QUERY_CHARACTERS else f"{prompt[:half]}\n{prompt[-half:]}"
