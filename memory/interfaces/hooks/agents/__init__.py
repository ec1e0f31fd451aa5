"""A thin translation for each agent's hook protocol. A hook imports only its own."""

from __future__ import annotations

import os
from collections.abc import Mapping
from importlib import import_module
from typing import Protocol, cast

from memory.capturing.captures import Json
from memory.interfaces.hooks.events import HookEvent, Moment, Reply

AGENTS = (
    "claude-code",
    "codex",
    "gemini",
    "copilot",
    "cursor",
)
PLUGINS = (
    "opencode",
    "openclaw",
    "hermes",
    "plugin",
)
"""These speak the neutral protocol. `plugin` is for any agent that has no name here."""


class Translation(Protocol):
    """What each module here has."""

    EVENTS: Mapping[str, Moment]
    """The agent's names for its events."""

    def read(self, name: str, payload: Json) -> HookEvent | None:
        """None if the event calls for nothing."""

    def write(self, name: str, reply: Reply) -> Json:
        """What to print. An empty object is printed only for Cursor."""


def translation_for(agent: str) -> Translation:
    module = "plugin" if agent in PLUGINS else agent.replace("-", "_")
    return cast(Translation, import_module(f"{__name__}.{module}"))


def caller_of(agent: str, payload: Json) -> str:
    """Cursor and Copilot CLI run Claude Code's hooks as well as their own, with input of their own."""
    if agent != "claude-code":
        return agent
    if "cursor_version" in payload:
        return "cursor"
    return "copilot" if "timestamp" in payload and "COPILOT_PROJECT_DIR" in os.environ else agent


def event_named(translation: Translation, name: str) -> str | None:
    """`PreToolUse` and `pre-tool-use` are the same event."""
    return next((event for event in translation.EVENTS if _plain(event) == _plain(name)), None)


def _plain(name: str) -> str:
    return name.replace("-", "").replace("_", "").lower()
