"""Cursor's configuration."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from memory.interfaces.connect.entries import set_hook_file
from memory.interfaces.connect.installation import ConfigEdit, Installation, server_edit


def edits(installation: Installation | None) -> dict[Path, ConfigEdit]:
    folder, handlers = Path.home() / ".cursor", installation.handlers("cursor") if installation else {}
    return {
        folder / "mcp.json": server_edit(installation, "--project", "${workspaceFolder}"),
        folder / "hooks.json": partial(set_hook_file, handlers=handlers),
    }
