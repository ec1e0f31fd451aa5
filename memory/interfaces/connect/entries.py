"""Our entries in a parsed configuration. Everything else in it is left as it is."""

from __future__ import annotations

import shlex
from collections.abc import Mapping, MutableMapping
from typing import Any

from graph.errors import InvalidInput
from memory.capturing.own_tools import SERVER_NAME

ConfigDocument = MutableMapping[str, Any]
Handlers = Mapping[str, Mapping[str, Any]]

_HOOK_SETTINGS = ("enabled", "disabled", "notifications")
"""Gemini CLI once kept these among its events."""


def set_server(document: ConfigDocument, *, section: str, entry: Mapping[str, Any] | None) -> None:
    """Add or update the MCP server, keeping what the user added to it. None removes it."""
    servers = _part(document, section, dict)
    if entry is None:
        if servers.pop(SERVER_NAME, None) is not None and not servers:
            del document[section]
    elif SERVER_NAME in servers:
        present = _part(servers, SERVER_NAME, dict)
        present.update({key: value for key, value in entry.items() if present.get(key) != value})
    elif section in document:
        servers[SERVER_NAME] = dict(entry)
    else:
        document[section] = {SERVER_NAME: dict(entry)}


def set_hooks(document: ConfigDocument, *, handlers: Handlers, grouped: bool = True) -> None:
    """Make `handlers`, by event, our only hooks. Claude Code's settings hold them in groups, by matcher."""
    hooks = _part(document, "hooks", dict)
    had_some = bool(hooks)
    events = [key for key in hooks if key not in _HOOK_SETTINGS]
    for event in dict.fromkeys([*events, *handlers]):
        groups = _part(hooks, event, list)
        if merged := (_with_only if grouped else _ungrouped_with_only)(groups, handlers.get(event)):
            hooks[event] = merged
        elif groups:
            del hooks[event]
    if hooks:
        document["hooks"] = hooks
    elif had_some:
        del document["hooks"]


def set_hook_file(document: ConfigDocument, *, handlers: Handlers) -> None:
    """The same, in a hooks file of Cursor's or Copilot's: it has a version, and no groups."""
    had_some = "hooks" in document
    set_hooks(document, handlers=handlers, grouped=False)
    if handlers:
        document.setdefault("version", 1)
    elif had_some and list(document) == ["version"]:
        del document["version"]


def _ungrouped_with_only(present: list[Any], wanted: Mapping[str, Any] | None) -> list[Any]:
    return [handler for group in _with_only([{"hooks": present}], wanted) for handler in group["hooks"]]


def _with_only(groups: list[Any], wanted: Mapping[str, Any] | None) -> list[Any]:
    """One of ours that is there is updated in place, so it keeps a matcher that the user gave it."""
    merged = []
    for group in groups:
        if not isinstance(group, dict):
            raise InvalidInput("each entry of an event in `hooks` must be an object")
        present, kept = _part(group, "hooks", list), []
        for handler in present:
            if not is_ours(handler):
                kept.append(handler)
            elif wanted:
                kept.append({**handler, **wanted})
                wanted = None
        if kept or not present:
            merged.append(group if kept == present else group | {"hooks": kept})
    return [*merged, {"hooks": [dict(wanted)]}] if wanted else merged


def is_ours(handler: object) -> bool:
    """Whichever installation wrote it, so that connecting after a move leaves no dead hook."""
    command = handler.get("command") if isinstance(handler, dict) else None
    try:
        return isinstance(command, str) and shlex.split(command)[1:5] == ["-P", "-m", "memory", "hook"]
    except ValueError:
        return False


def setting(document: object, *keys: str) -> Any:
    """The value under these keys, or None."""
    for key in keys:
        document = document.get(key) if isinstance(document, Mapping) else None
    return document


def found(parent: ConfigDocument, key: str, kind: type) -> Any:
    """In YAML, a key with nothing under it is null."""
    return kind() if parent.get(key) is None else _part(parent, key, kind)


def made(parent: ConfigDocument, key: str, kind: type) -> Any:
    if parent.get(key) is None:
        parent[key] = kind()
    return _part(parent, key, kind)


def _part(parent: ConfigDocument, key: str, kind: type) -> Any:
    value = parent.get(key, kind())
    if not isinstance(value, kind):
        raise InvalidInput(f"`{key}` must be {'a list' if kind is list else 'an object'}")
    return value
