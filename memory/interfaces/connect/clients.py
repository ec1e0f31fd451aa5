"""Where each agent keeps its configuration, and what goes into it. From each one's documentation."""

from __future__ import annotations

import math
import os
import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from platformdirs import user_config_path

from memory.interfaces.connect.entries import ConfigDocument, set_hooks, set_server
from memory.interfaces.hooks.claude_code import EVENTS
from memory.interfaces.hooks.launcher import python_running

TIMEOUT_MARGIN = 25
"""Seconds that the agent allows beyond our deadline. If its own timeout came first, `deny` wouldn't hold."""

ConfigEdit = Callable[[ConfigDocument], None]


@dataclass(frozen=True)
class Installation:
    """The commands that reach one store. They name it, since a desktop app sees no shell's variables."""

    store: Path
    namespace: str | None
    deadline: float
    hook_options: tuple[str, ...] = ()

    def server(self, *project: str) -> dict[str, Any]:
        """`project` is how this agent gives the folder that it works in."""
        program, *words = self._command("mcp")
        return {"command": program, "args": [*words, *(() if self.namespace else project)]}

    def hook(self, event: str) -> dict[str, Any]:
        command = shlex.join([*self._command("hook", event), *self.hook_options])
        return {"type": "command", "command": command, "timeout": math.ceil(self.deadline) + TIMEOUT_MARGIN}

    def _command(self, *words: str) -> list[str]:
        namespace = [f"--namespace={self.namespace}"] if self.namespace else []
        return [*python_running("memory"), *words, "--store", str(self.store), *namespace]


def edits_for(client: str, installation: Installation | None) -> dict[Path, ConfigEdit]:
    """Each of a client's files, with the edit that connects it. With no installation, they disconnect it."""

    def server(*project: str, section: str = "mcpServers") -> ConfigEdit:
        entry = installation.server(*project) if installation else None
        return partial(set_server, section=section, entry=entry)

    home = Path.home()
    match client:
        case "cursor":
            return {home / ".cursor" / "mcp.json": server("--project", "${workspaceFolder}")}
        case "codex":
            folder = _folder("CODEX_HOME", home / ".codex")
            return {folder / "config.toml": server("--project", section="mcp_servers")}
        case "gemini":
            return {_folder("GEMINI_CLI_HOME", home) / ".gemini" / "settings.json": server("--project")}
        case "claude-desktop":
            folder = user_config_path("Claude", appauthor=False, roaming=True)
            return {folder / "claude_desktop_config.json": server()}
    edits = {_folder("CLAUDE_CONFIG_DIR", home) / ".claude.json": server("--project")}
    if sys.platform != "win32":  # the hooks need Unix sockets
        handlers = {event: installation.hook(event) for event in EVENTS} if installation else {}
        settings = _folder("CLAUDE_CONFIG_DIR", home / ".claude") / "settings.json"
        edits[settings] = partial(set_hooks, handlers=handlers)
    return edits


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()
