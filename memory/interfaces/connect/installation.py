"""The commands by which an agent reaches this installation."""

from __future__ import annotations

import math
import os
import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from memory.interfaces.connect.entries import ConfigDocument, set_server
from memory.interfaces.hooks.agents import translation_for
from memory.interfaces.hooks.launcher import python_running

SHARED_NOTES = (
    "Your facts and preferences will go into its MEMORY.md, which it loads in other people's chats too."
    " If others can write to it, set MEMORY_MIRROR_NOTES=0 in its environment."
)
"""For an assistant behind a chat gateway."""
TIMEOUT_MARGIN = 25
"""Seconds that the agent allows beyond our deadline. If its own timeout came first, `deny` wouldn't hold."""

MARK = "Written by `memory connect`, which replaces and removes this file."
"""What shows that a whole file is ours. It goes in a comment, or in a JSON file's description."""


@dataclass(frozen=True)
class OwnFile:
    """A whole file of ours, such as a plugin. With no text, it is removed."""

    text: str | None

    def __post_init__(self) -> None:
        if self.text is not None and MARK not in self.text:
            raise ValueError("a file of ours must hold MARK, or it could never be replaced or removed")


ConfigEdit = Callable[[ConfigDocument], None]
Edit = ConfigEdit | OwnFile


@dataclass(frozen=True)
class Installation:
    """The commands that reach one store. They name it, since a desktop app sees no shell's variables."""

    store: Path
    namespace: str | None
    deadline: float
    hook_options: tuple[str, ...] = ()
    python: str = field(default_factory=lambda: sys.executable)

    def server(self, *project: str) -> dict[str, Any]:
        """`project` is how this agent gives the folder that it works in."""
        program, *words = self._command("mcp")
        return {"command": program, "args": [*words, *(() if self.namespace else project)]}

    def hook(self, *words: str) -> list[str]:
        """`words` are the event, and `--agent` with its name."""
        return [*self._command("hook", *words), *self.hook_options]

    def handler(self, *words: str) -> dict[str, Any]:
        """A hook as Claude Code's settings hold one, and those of the agents that follow it."""
        return {"type": "command", "command": shlex.join(self.hook(*words)), "timeout": self.timeout}

    def handlers(self, agent: str) -> dict[str, dict[str, Any]]:
        """One for each event of an agent's translation. The hooks need Unix sockets, so Windows gets none."""
        events = () if sys.platform == "win32" else translation_for(agent).EVENTS
        return {event: self.handler(event, "--agent", agent) for event in events}

    @property
    def timeout(self) -> int:
        return math.ceil(self.deadline) + TIMEOUT_MARGIN

    def _command(self, *words: str) -> list[str]:
        namespace = [f"--namespace={self.namespace}"] if self.namespace else []
        return [self.python, *python_running("memory")[1:], *words, "--store", str(self.store), *namespace]


def server_edit(installation: Installation | None, *project: str, section: str = "mcpServers") -> ConfigEdit:
    """Adds the MCP server, or with no installation removes it."""
    return partial(set_server, section=section, entry=installation.server(*project) if installation else None)


def folder_from(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()
