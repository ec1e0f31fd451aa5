"""What happens in an agent's session and what a hook answers, in no one agent's words."""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from graph.errors import InvalidInput
from memory.capturing.captures import Json, storable

MAX_OUTPUT_CHARACTERS = 10_000
"""Claude Code moves a longer context to a file, and shows the model only its beginning."""
MAX_NAME_CHARACTERS = 200

Moment = Literal["start", "prompt", "before_tool", "after_tool", "subagent", "answer", "end"]


class HookEvent(NamedTuple):
    """`subagent` is the start of one, and `answer` the end of a turn, the main agent's or a subagent's."""

    moment: Moment
    session: str
    folder: str | None = None
    """Where the agent is now."""
    project: str | None = None
    """Where its session began, if the agent tells."""
    text: str = ""
    """A prompt, a subagent's task, or a final answer."""
    author: Literal["user", "agent", "tool"] = "user"
    """Who wrote a prompt. Only what the user typed can make or lift a rule."""
    schedules: tuple[str, ...] = ()
    """Prompts that the agent has arranged to be sent later: see `wakeups`."""
    subagent: str | None = None
    """The kind of subagent that starts or answers."""
    compacted: bool = False
    """The session starts again with its turns out of the agent's view."""
    tool: str = ""
    arguments: Any = None
    output: Any = None
    failed: bool | None = False
    """None if the agent doesn't tell. It is then judged from the output."""
    is_own_tool: bool = False
    """A tool that our plugin adds, which is neither checked nor kept. The core knows those of MCP by name."""
    can_ask: bool = True
    """Whether the agent can put a call to its user. If not, no reply says "ask": see `asking`."""
    agent: str = ""
    """Its name, as `--agent` gives it. A translation leaves this out."""
    home: str | None = None
    """The folder of an assistant's own files: Hermes's home, OpenClaw's workspace, or ~/.claude."""
    home_namespace: str | None = None
    """For a MEMORY.md that all projects share, which must not carry one's memory to the next."""
    namespace: str | None = None
    """For a session that belongs to no project. A namespace that the user has named wins."""


class Reply(NamedTuple):
    context: str = ""
    """For the model."""
    decision: Literal["deny", "ask"] | None = None
    """None leaves the call to the agent's own permissions. A hook never approves one."""
    reason: str = ""
    notice: str = ""
    """For the user."""


def deciding(decision: str, reason: str, reminders: Sequence[str] = ()) -> Reply:
    """The reply that a verdict makes."""
    reply = Reply(signed("keep in mind:\n- " + "\n- ".join(reminders)) if reminders else "")
    if decision == "allow":
        return reply
    return reply._replace(decision="deny" if decision == "block" else "ask", reason=signed(reason))


def signed(message: str) -> str:
    return f"Coherent Memory: {message}"[:MAX_OUTPUT_CHARACTERS]


def session_of(given: object) -> str:
    return name_of(given) or "hooks"


def name_of(given: object) -> str:
    return storable(str(given or ""))[:MAX_NAME_CHARACTERS].strip()


def text_in(payload: Json, field: str) -> str:
    """A field that the protocol requires."""
    value = payload.get(field)
    if not isinstance(value, str):
        raise InvalidInput(f"the hook's input has no {field}")
    return value


def optional_text(payload: Json, field: str) -> str:
    value = payload.get(field)
    return value if isinstance(value, str) else ""


def decoded(value: Any) -> Any:
    """Some agents send an object as JSON inside a string."""
    if isinstance(value, str):
        with suppress(ValueError):
            return json.loads(value)
    return value
