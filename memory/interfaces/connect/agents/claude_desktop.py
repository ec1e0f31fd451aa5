"""Claude Desktop's configuration."""

from __future__ import annotations

from pathlib import Path

from platformdirs import user_config_path

from memory.interfaces.connect.installation import ConfigEdit, Installation, server_edit


def edits(installation: Installation | None) -> dict[Path, ConfigEdit]:
    folder = user_config_path("Claude", appauthor=False, roaming=True)
    return {folder / "claude_desktop_config.json": server_edit(installation)}
