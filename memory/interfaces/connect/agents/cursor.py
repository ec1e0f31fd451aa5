"""Cursor's configuration."""

from __future__ import annotations

from pathlib import Path

from memory.interfaces.connect.installation import ConfigEdit, Installation, server_edit


def edits(installation: Installation | None) -> dict[Path, ConfigEdit]:
    return {
        Path.home() / ".cursor" / "mcp.json": server_edit(installation, "--project", "${workspaceFolder}")
    }
