"""Hermes's two plugins, the hooks and the memory provider, and the settings that turn them on."""

from __future__ import annotations

import sys
from pathlib import Path

from graph.errors import InvalidInput
from memory.interfaces.connect.entries import ConfigDocument, found, made
from memory.interfaces.connect.installation import SHARED_NOTES, Edit, Installation, folder_from
from memory.interfaces.connect.plugins import command_file, shipped

PROVIDER, HOOKS = "coherent-memory", "coherent-memory-hooks"
NOTE = SHARED_NOTES


def edits(installation: Installation | None) -> dict[Path, Edit]:
    if installation and sys.platform == "win32":
        raise InvalidInput("Hermes is connected by hooks, which need Linux, macOS or WSL.")
    home = _home()
    hooks, provider = home / "plugins" / HOOKS, home / "plugins" / PROVIDER
    return {
        hooks / "command.json": command_file("hermes", installation),
        hooks / "command.py": shipped("hermes/command.py", installation),
        hooks / "sessions.py": shipped("hermes/sessions.py", installation),
        hooks / "speakers.py": shipped("hermes/speakers.py", installation),
        hooks / "__init__.py": shipped("hermes/hooks.py", installation),
        hooks / "plugin.yaml": shipped("hermes/hooks.yaml", installation),
        provider / "__init__.py": shipped("hermes/provider.py", installation),
        provider / "plugin.yaml": shipped("hermes/provider.yaml", installation),
        home / "config.yaml": _turn_on if installation else _turn_off,
    }


def _home() -> Path:
    """As Hermes finds it: `hermes profile use` chooses a folder inside the usual one."""
    root = folder_from("HERMES_HOME", Path.home() / ".hermes")
    chosen = root / "active_profile"
    name = chosen.read_text(encoding="utf-8-sig", errors="replace").strip() if chosen.is_file() else ""
    return next((profile for profile in root.glob("profiles/*") if profile.name == name), root)


def _turn_on(config: ConfigDocument) -> None:
    """Hermes takes one provider. Another one stays, and the hooks then do all the work."""
    enabled = made(made(config, "plugins", dict), "enabled", list)
    if HOOKS not in enabled:
        enabled.append(HOOKS)
    if HOOKS in (disabled := found(config["plugins"], "disabled", list)):
        disabled.remove(HOOKS)
    if not found(config, "memory", dict).get("provider"):
        made(config, "memory", dict)["provider"] = PROVIDER


def _turn_off(config: ConfigDocument) -> None:
    plugins, memory = found(config, "plugins", dict), found(config, "memory", dict)
    if HOOKS in (enabled := found(plugins, "enabled", list)):
        enabled.remove(HOOKS)
        if not enabled:
            del plugins["enabled"]
        if not plugins:
            del config["plugins"]
    if memory == {"provider": PROVIDER}:
        del config["memory"]
    elif memory.get("provider") == PROVIDER:
        memory["provider"] = ""  # Hermes's default. The line stays, with any comment on it
