"""A warning, for an agent that can't ask its user: the call is held until the user has typed something.

A held call is an empty file that is named by digests. So it holds no text, and needs no server.
"""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path

from graph.journal.names import digest
from memory.interfaces.hooks.events import HookEvent, Reply, signed
from memory.interfaces.hooks.places import Places, sweep
from memory.locations import make_private

KEPT_SECONDS = 7 * 86_400
_HELD, _ANSWERED = ".held", ".answered"
_ASK = (
    "This call needs the user's consent, so it was not run. Tell the user why, ask whether to go on, and end"
    " your turn. If they agree in their next message, make exactly the same call again."
)


def with_asking(places: Places, event: HookEvent, reply: Reply) -> Reply:
    """The reply, with any "ask" that the agent can't put to its user made through the model."""
    try:
        if event.moment == "prompt" and event.author == "user":
            for held in places.held.glob(f"{digest(event.session)}-*{_HELD}"):
                with suppress(FileNotFoundError):
                    held.replace(held.with_suffix(_ANSWERED))
        elif reply.decision == "ask" and not event.can_ask:
            return _held_or_passed(places.held / _name_of(event), reply)
    except OSError as error:
        reply = reply._replace(notice=signed(f"a call that needs your consent can't be let through: {error}"))
        return reply._replace(decision="deny") if reply.decision else reply
    return reply


def _held_or_passed(call: Path, reply: Reply) -> Reply:
    """An answer is good for one call, as an agent's own question is."""
    sweep(call.parent, KEPT_SECONDS)
    with suppress(FileNotFoundError):
        call.with_suffix(_ANSWERED).unlink()
        notice = f"{reply.reason} It goes ahead, since you have replied.\n{reply.notice}"
        return Reply(reply.context, notice=notice.strip())
    make_private(call.parent)
    call.with_suffix(_HELD).touch(mode=0o600)
    return reply._replace(decision="deny", reason=f"{reply.reason}\n{_ASK}")


def _name_of(event: HookEvent) -> str:
    arguments = event.arguments
    if isinstance(arguments, dict) and "command" in arguments:
        arguments = arguments | {"description": None}  # a model words it anew each time
    call = json.dumps([event.folder, event.tool, arguments], sort_keys=True)
    return f"{digest(event.session)}-{digest(call)}"
