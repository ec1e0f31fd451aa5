"""/v1/hooks: what a hook asks of the warm server, in no one agent's words."""

import time
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter
from pydantic import Field

from graph.language.redaction import redact
from graph.records import Authority, Record
from graph.validation import Count, Name, QueryText, Request, Text
from memory.capturing.captures import with_outcome
from memory.interfaces.hooks.events import MAX_OUTPUT_CHARACTERS
from memory.interfaces.hooks.lessons import offered
from memory.interfaces.hooks.mirroring import Mirroring, Notes, Troubles
from memory.interfaces.hooks.moved import if_moved
from memory.interfaces.hooks.options import MAX_SECONDS
from memory.interfaces.hooks.replay import Replayer
from memory.interfaces.hooks.trusted_files import TrustedFiles, Whereabouts
from memory.interfaces.http import CurrentKey, ReadAccess, WriteAccess, api_router
from memory.interfaces.http.line import urgent
from meta.coherence.verdict import Decision

LESSON_PATIENCE = 1.0
_AUTHORITIES = {"prompt": Authority.USER, "remark": Authority.AGENT}


class HookQuery(Request):
    query: QueryText | None = None
    session: Name | None = None
    budget: Count
    notes: Notes | None = None
    patience: Annotated[float, Field(le=MAX_SECONDS)] = 0
    """Seconds to wait for the last session's captures."""
    where: Whereabouts = Whereabouts()


class HookContext(Record):
    text: str
    notice: str = ""
    """For the user."""


class ToolCall(Request):
    action: dict[str, Any]
    session: Name | None = None
    patience: Annotated[float, Field(le=MAX_SECONDS)] = 0
    """Seconds to wait for prompts that are not yet stored."""
    where: Whereabouts = Whereabouts()


class HookVerdict(Record):
    decision: Decision
    reasoning: str
    behind: bool
    """A prompt, a call or a file's edit was still waiting, so the check could not take it into account."""
    reminders: list[str] = Field(default_factory=list)
    notice: str = ""


class Capture(Request):
    id: Annotated[str, Field(pattern=r"^[0-9]{20}-[0-9a-f]{16}$")]
    session: Name


class Prompt(Capture):
    kind: Literal["prompt"]
    text: Text


class ToolOutcome(Capture):
    kind: Literal["tool"]
    tool: Name
    arguments: Any
    output: Any
    failed: bool | None


class Remark(Capture):
    """An agent's words: its final answer, or a prompt that it wrote."""

    kind: Literal["remark"]
    role: Literal["assistant", "system"]
    name: Name | None
    text: Text


class SessionEnd(Capture):
    kind: Literal["end"]


class Accepted(Record):
    id: str
    text: str = ""
    """For a tool's outcome: the lessons for the error in it."""


def hook_router(replayer: Replayer) -> APIRouter:
    router = api_router("hooks")
    mirroring, files = Mirroring(replayer), TrustedFiles(replayer.manager)
    router.lifespan_context = files.lifespan

    @router.post("/hooks/context")
    def hook_context(body: HookQuery, mem: ReadAccess) -> HookContext:
        """Context that is short enough for an agent to show whole."""
        deadline = time.monotonic() + body.patience
        leave_out, notice = files.before_context(mem.namespace, body.where)
        replayer.wait_for(mem.namespace, ("prompt", "tool", "remark"), deadline - time.monotonic())
        query, budget = body.query and redact(body.query)[0], body.budget
        leave_out = leave_out.union(mirroring.given(mem.namespace, body.notes))
        context = partial(mem.context, query, session=body.session, leave_out=leave_out)
        while len(text := context(budget=budget)) > MAX_OUTPUT_CHARACTERS:
            budget = budget * 3 // 4
        return HookContext(text=text, notice="\n".join(filter(None, [notice, if_moved(mem, body.where)])))

    @router.post("/hooks/check")
    @urgent
    def hook_check(body: ToolCall, mem: ReadAccess) -> HookVerdict:
        """Check a tool call, against a rule in the prompt that led to it too."""
        deadline = time.monotonic() + body.patience
        ready = files.before_check(mem.namespace, body.where, body.action)
        caught_up = replayer.wait_for(
            mem.namespace,
            ("prompt", "tool") if mem.rulebook.looks_back() else ("prompt",),
            deadline - time.monotonic(),
        )
        has_all_said = replayer.wait_for(mem.namespace, ("remark",), 0)
        verdict = mem.check_coherence(ready.action, session=body.session)
        if verdict.decision == "block" and not has_all_said:  # the user may have said yes to its question
            replayer.wait_for(mem.namespace, ("remark",), deadline - time.monotonic())
            verdict = mem.check_coherence(ready.action, session=body.session)
        verdict = ready.amended(verdict)
        return HookVerdict(
            decision=verdict.decision,
            reasoning=verdict.reasoning,
            behind=ready.is_behind or not caught_up,
            reminders=[each.rule for each in verdict.reminders],
            notice=ready.notice,
        )

    @router.post("/hooks/captures")
    def hook_capture(
        body: Prompt | ToolOutcome | Remark | SessionEnd, mem: WriteAccess, key: CurrentKey
    ) -> Accepted:
        """Take a capture, to be stored in a moment."""
        key.writing_as(_AUTHORITIES.get(body.kind, Authority.TOOL))
        capture = with_outcome(dict(body))
        if capture.get("failed"):  # its fix may have been found a moment ago
            replayer.wait_for(mem.namespace, ("tool",), LESSON_PATIENCE)
        replayer.accept(mem.namespace, capture)
        return Accepted(id=body.id, text=offered(mem.long_term, capture) if body.kind == "tool" else "")

    @router.post("/hooks/notes")
    def hook_notes(body: Notes, mem: WriteAccess, key: CurrentKey) -> Troubles:
        """Bring the agent's MEMORY.md into step, in a moment."""
        key.writing_as(Authority.AGENT)
        return mirroring.ask(mem.namespace, body)

    return router
