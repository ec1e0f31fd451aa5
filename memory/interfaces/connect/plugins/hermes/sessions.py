"""Hermes's sessions, each with the namespace that it began in."""

from __future__ import annotations

import logging
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agent.runtime_cwd import resolve_agent_cwd
from hermes_constants import get_hermes_home
from tools.skill_provenance import is_background_review

from . import command, speakers


@dataclass
class Session:
    id: str
    platform: str
    place: dict[str, str]
    is_users: bool
    """Any other session has its calls checked, and nothing recalled or kept."""
    subagent: str | None = None
    started: bool = False
    advice: dict[str, str] = field(default_factory=dict)
    """For the model, by the id of the call whose result will carry it."""

    @property
    def remembers(self) -> bool:
        """Hermes reviews a session in the background under the same id, with a prompt of its own."""
        return self.is_users and not is_background_review()

    def send(self, moment: str, **fields: Any) -> dict[str, str]:
        if moment != "before_tool" and not self.remembers:
            return {}
        return self.told(command.hook(moment, {"session": self.id, **self.place, **fields}))

    def told(self, reply: dict[str, str]) -> dict[str, str]:
        """Away from a terminal, only the model can pass a notice on."""
        if notice := reply.get("notice"):
            logging.getLogger(__name__).warning("%s", notice)
            if self.platform != "cli":
                return reply | {"context": joined(reply.get("context"), f"Tell the user: {notice}")}
            print(notice, file=sys.stderr)
        return reply

    def start(self, *, compacted: bool = False) -> str:
        self.started = True
        return self.send("start", compacted=compacted).get("context", "")


known: dict[str, Session] = {}
"""By session id, and by task id, which is all that a call from inside `execute_code` has."""


def session_of(id: str, platform: str) -> Session:
    if id not in known:
        known[id] = Session(id, platform, _place(), speakers.is_users(platform))
    return known[id]


def joined(*texts: str | None) -> str:
    return "\n\n".join(filter(None, texts))


def _place() -> dict[str, str]:
    """In a repository Hermes is a coding agent. Elsewhere, even among dotfiles, it is an assistant."""
    folder, home = resolve_agent_cwd().resolve(), get_hermes_home().resolve()
    own = f"hermes:{home.name}" if home.parent.name == "profiles" else "default"
    place = {"folder": str(folder), "home": str(home), "home_namespace": own}
    root = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)
    if root and root not in (Path.home().resolve(), home, home / "hermes-agent"):
        return place
    return place | {"namespace": own}
