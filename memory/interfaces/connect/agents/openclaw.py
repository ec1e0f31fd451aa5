"""OpenClaw's plugin, and the settings that give it the memory slot."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from graph.errors import InvalidInput
from memory.interfaces.connect.entries import ConfigDocument, found, made, setting
from memory.interfaces.connect.files import read_config
from memory.interfaces.connect.installation import (
    MARK,
    SHARED_NOTES,
    Edit,
    Installation,
    OwnFile,
    folder_from,
)
from memory.interfaces.connect.json5_edit import Json5Edit, parsed_json5
from memory.interfaces.connect.plugins import javascript_hook, shipped

PLUGIN = "coherent-memory"
SCRIPTS = ("index.mjs", "state.mjs", "senders.mjs", "turns.mjs", "calls.mjs", "tools.mjs")
TOOLS = ("memory_recall", "memory_store", "memory_forget")
BUILT_IN_SLOTS = ("memory-core", "none")
EARLIER_SLOT = "slotBeforeConnect"
NOTE = (
    "Coherent Memory takes OpenClaw's memory slot, and --undo gives it back. The built-in memory-core, with"
    " its search of your notes, runs beside it only while its dreaming is on, as it is by default.\n"
    + SHARED_NOTES
)
_OWNER_KEYS = ("ownerAllowFrom", "$include")

PACKAGE = {"name": PLUGIN, "private": True, "type": "module", "openclaw": {"extensions": ["./index.mjs"]}}
MANIFEST = {
    "id": PLUGIN,
    "name": "Coherent Memory",
    "kind": "memory",
    "activation": {"onStartup": True},
    "contracts": {"tools": TOOLS, "agentToolResultMiddleware": ["openclaw", "codex"]},
    "toolMetadata": {tool: {"profiles": ["coding", "messaging"]} for tool in TOOLS},
    "configSchema": {
        "type": "object",
        "additionalProperties": False,
        "properties": {EARLIER_SLOT: {"type": "string"}},
    },
}


def edits(installation: Installation | None) -> dict[Path, Edit]:
    if installation and sys.platform == "win32":
        raise InvalidInput("OpenClaw is connected by hooks, which need Linux, macOS or WSL.")
    config = _config()
    folder = folder_from("OPENCLAW_STATE_DIR", config.parent) / "extensions" / PLUGIN
    server = installation.server("--project") if installation else None
    files: dict[Path, Edit] = {
        **javascript_hook(folder, "openclaw", installation, server=server),
        **{folder / name: shipped(f"openclaw/{name}", installation) for name in SCRIPTS},
        folder / "package.json": _described(PACKAGE, installation),
        folder / "openclaw.plugin.json": _described(MANIFEST, installation),
    }
    # A running gateway reloads its settings, which must never name a plugin that isn't there.
    return files | {config: Json5Edit(_turn_on)} if installation else {config: Json5Edit(_turn_off), **files}


def left_to_do() -> Iterator[str]:
    config = read_config(_config(), parsed_json5)
    if setting(config, "channels") and not any(setting(config, "commands", key) for key in _OWNER_KEYS):
        yield "OpenClaw knows no owner in its chats, so it remembers none. Set commands.ownerAllowFrom."
    if setting(config, "plugins", "entries", PLUGIN, "hooks", "allowPromptInjection") is False:
        yield f"OpenClaw recalls and keeps no prompt. Remove allowPromptInjection from {PLUGIN}'s entry."


def _config() -> Path:
    state = folder_from("OPENCLAW_STATE_DIR", folder_from("OPENCLAW_HOME", Path.home()) / ".openclaw")
    return folder_from("OPENCLAW_CONFIG_PATH", state / "openclaw.json")


def _described(content: dict[str, Any], installation: Installation | None) -> OwnFile:
    return OwnFile(json.dumps({"description": MARK, **content}, indent=2) + "\n" if installation else None)


def _turn_on(config: ConfigDocument) -> None:
    plugins = made(config, "plugins", dict)
    slots, entry = made(plugins, "slots", dict), made(made(plugins, "entries", dict), PLUGIN, dict)
    if any("$include" in each for each in (config, plugins, slots)):
        raise InvalidInput("`$include` may bring in `plugins.slots`. Move `plugins` into this file itself")
    if plugins.get("enabled") is False or PLUGIN in found(plugins, "deny", list):
        raise InvalidInput("`plugins.enabled` or `plugins.deny` would keep the plugin from loading")
    if (holder := slots.get("memory", PLUGIN)) not in (PLUGIN, *BUILT_IN_SLOTS):
        raise InvalidInput(
            f"the memory slot holds {holder}, and takes one plugin. To replace it, run"
            " `openclaw config unset plugins.slots.memory` and connect again"
        )
    if holder != PLUGIN:
        made(entry, "config", dict)[EARLIER_SLOT] = holder
    slots["memory"], entry["enabled"] = PLUGIN, True
    made(entry, "hooks", dict)["allowConversationAccess"] = True
    if (allowed := found(plugins, "allow", list)) and PLUGIN not in allowed:
        allowed.insert(0, PLUGIN)


def _turn_off(config: ConfigDocument) -> None:
    """A plugin that the user has since put in the slot stays there."""
    plugins = found(config, "plugins", dict)
    slots, entries = found(plugins, "slots", dict), found(plugins, "entries", dict)
    earlier = found(found(entries, PLUGIN, dict), "config", dict).get(EARLIER_SLOT)
    if slots.get("memory") == PLUGIN and earlier:
        slots["memory"] = earlier
    elif slots.get("memory") == PLUGIN:
        _remove(config, "plugins", "slots", "memory")
    if PLUGIN in entries:
        _remove(config, "plugins", "entries", PLUGIN)
    if PLUGIN in (allowed := found(plugins, "allow", list)) and len(allowed) > 1:  # an empty list allows all
        allowed.remove(PLUGIN)


def _remove(parent: ConfigDocument, key: str, *inner: str) -> None:
    """With the objects that held nothing else."""
    if inner:
        _remove(parent[key], *inner)
    if not inner or not parent[key]:
        del parent[key]
