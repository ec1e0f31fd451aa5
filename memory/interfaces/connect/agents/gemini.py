"""Gemini CLI's configuration."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from memory.capturing.own_tools import SERVER_NAME
from memory.interfaces.connect.entries import ConfigDocument, set_hooks, setting
from memory.interfaces.connect.files import read_config
from memory.interfaces.connect.installation import ConfigEdit, Installation, folder_from, server_edit
from memory.interfaces.connect.json5_edit import Json5Edit, parsed_json5


def edits(installation: Installation | None) -> dict[Path, ConfigEdit]:
    handlers = installation.handlers("gemini") if installation else {}
    for handler in handlers.values():
        handler["timeout"] *= 1000
        # It expands $NAME even between quotes.
        handler["command"] = handler["command"].replace("$", "$''")

    def edit(document: ConfigDocument) -> None:
        server_edit(installation, "--project")(document)
        set_hooks(document, handlers=handlers)

    return {_settings(): Json5Edit(edit)}  # it may hold comments


def left_to_do() -> Iterator[str]:
    settings = read_config(_settings(), parsed_json5)
    words = setting(settings, "mcpServers", SERVER_NAME, "args") or ()
    if expanded := [word for word in words if os.path.expandvars(str(word)) != str(word)]:
        yield f"Gemini CLI expands the $ in {expanded[0]} for the MCP server. Use a name that has none."
    if setting(settings, "hooksConfig", "enabled") is False:
        yield f"Gemini CLI's hooks are off, so no rule is enforced. Set hooksConfig.enabled in {_settings()}."


def _settings() -> Path:
    return folder_from("GEMINI_CLI_HOME", Path.home()) / ".gemini" / "settings.json"
