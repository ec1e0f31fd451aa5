"""Gemini CLI's configuration."""

from __future__ import annotations

from pathlib import Path

from memory.interfaces.connect.installation import ConfigEdit, Installation, folder_from, server_edit


def edits(installation: Installation | None) -> dict[Path, ConfigEdit]:
    folder = folder_from("GEMINI_CLI_HOME", Path.home()) / ".gemini"
    return {folder / "settings.json": server_edit(installation, "--project")}
