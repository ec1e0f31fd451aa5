"""Codex's configuration."""

from __future__ import annotations

from pathlib import Path

from memory.interfaces.connect.installation import ConfigEdit, Installation, folder_from, server_edit


def edits(installation: Installation | None) -> dict[Path, ConfigEdit]:
    folder = folder_from("CODEX_HOME", Path.home() / ".codex")
    return {folder / "config.toml": server_edit(installation, "--project", section="mcp_servers")}
