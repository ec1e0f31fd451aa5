"""Copilot CLI's configuration."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from memory.capturing.own_tools import SERVER_NAME
from memory.interfaces.connect.entries import set_hook_file
from memory.interfaces.connect.installation import ConfigEdit, Installation, folder_from, server_edit


def edits(installation: Installation | None) -> dict[Path, ConfigEdit]:
    folder = folder_from("COPILOT_HOME", Path.home() / ".copilot")
    handlers = installation.handlers("copilot") if installation else {}
    return {
        folder / "mcp-config.json": server_edit(installation, "--project"),
        folder / "hooks" / f"{SERVER_NAME}.json": partial(set_hook_file, handlers=handlers),
    }
