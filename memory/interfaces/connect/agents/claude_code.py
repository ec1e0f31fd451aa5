"""Claude Code's configuration."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from graph.errors import Error
from memory.interfaces.connect.entries import set_hooks, setting
from memory.interfaces.connect.files import read_config
from memory.interfaces.connect.installation import ConfigEdit, Installation, folder_from, server_edit
from memory.interfaces.hooks.agents.claude_code import EVENTS


def edits(installation: Installation | None) -> dict[Path, ConfigEdit]:
    servers = folder_from("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"
    files = {servers: server_edit(installation, "--project")}
    if sys.platform != "win32":  # the hooks need Unix sockets
        handlers = {event: installation.handler(event) for event in EVENTS} if installation else {}
        files[_settings()] = partial(set_hooks, handlers=handlers)
    return files


def left_to_do() -> Iterator[str]:
    """The settings of the project in the working folder win over the user's."""
    project = Path.cwd() / ".claude"
    for path in (project / "settings.local.json", project / "settings.json", _settings()):
        try:
            is_off = setting(read_config(path), "disableAllHooks")
        except Error as error:
            yield f"Whether Claude Code's hooks are on is not known, since {error}"
            return
        if is_off:
            yield f"Claude Code's hooks are off, so no rule is enforced. Remove disableAllHooks from {path}."
        if is_off is not None:
            return


def _settings() -> Path:
    return folder_from("CLAUDE_CONFIG_DIR", Path.home() / ".claude") / "settings.json"
