"""OpenCode's plugin. It adds the MCP server itself, so no file of the user's is edited."""

from __future__ import annotations

from pathlib import Path

from memory.capturing.own_tools import SERVER_NAME
from memory.interfaces.connect.installation import Installation, OwnFile, folder_from
from memory.interfaces.connect.plugins import javascript_hook, shipped


def edits(installation: Installation | None) -> dict[Path, OwnFile]:
    folder = folder_from("XDG_CONFIG_HOME", Path.home() / ".config") / "opencode" / "plugins"
    server = installation.server("--project") if installation else None
    return javascript_hook(folder / SERVER_NAME, "opencode", installation, server=server) | {
        folder / f"{SERVER_NAME}.js": shipped("opencode.mjs", installation)
    }
