"""Claude Code's configuration."""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path

from memory.interfaces.connect.entries import set_hooks
from memory.interfaces.connect.installation import ConfigEdit, Installation, folder_from, server_edit
from memory.interfaces.hooks.agents.claude_code import EVENTS


def edits(installation: Installation | None) -> dict[Path, ConfigEdit]:
    home = Path.home()
    files = {folder_from("CLAUDE_CONFIG_DIR", home) / ".claude.json": server_edit(installation, "--project")}
    if sys.platform != "win32":  # the hooks need Unix sockets
        handlers = {event: installation.handler(event) for event in EVENTS} if installation else {}
        settings = folder_from("CLAUDE_CONFIG_DIR", home / ".claude") / "settings.json"
        files[settings] = partial(set_hooks, handlers=handlers)
    return files
