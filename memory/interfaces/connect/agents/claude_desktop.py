"""Claude Desktop's configuration."""

from __future__ import annotations

import os
from pathlib import Path

from platformdirs import user_config_path

from memory.interfaces.connect.installation import ConfigEdit, Installation, server_edit

_FILE = "claude_desktop_config.json"


def edits(installation: Installation | None) -> dict[Path, ConfigEdit]:
    return dict.fromkeys(_files(), server_edit(installation))


def _files() -> list[Path]:
    """The MSIX build's own file hides the usual one, so making it would hide the user's other servers."""
    usual = user_config_path("Claude", appauthor=False, roaming=True) / _FILE
    local = os.environ.get("LOCALAPPDATA")
    packages = sorted(Path(local, "Packages").glob("Claude_*")) if local else []
    own = [package / "LocalCache" / "Roaming" / "Claude" / _FILE for package in packages]
    return [path for path in (*own, usual) if path.exists()] if usual.exists() else own or [usual]
