"""The options of `memory hook`. An option wins over its variable."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from graph.errors import InvalidInput
from memory.capturing.captures import storable
from memory.interfaces.hooks.agents import AGENTS, PLUGINS
from memory.interfaces.hooks.project import namespace_for
from memory.locations import default_store

DEFAULT_DEADLINE = 5.0
START_DEADLINE = 15.0
"""A session mostly begins after a pause, so its first hook must wait for a new server."""
DEFAULT_IDLE = 1800.0
MAX_SECONDS = 86_400.0
MAX_NAMESPACE_CHARACTERS = 256


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--deadline",
        metavar="SECONDS",
        help=f"how long a hook waits for an answer (MEMORY_HOOK_DEADLINE; default: {DEFAULT_DEADLINE:g})",
    )
    parser.add_argument(
        "--on-skip",
        choices=("continue", "deny"),
        help="what becomes of a tool call that could not be checked (MEMORY_HOOK_ON_SKIP; default: continue)",
    )


def add_agent(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--agent",
        choices=(*AGENTS, *PLUGINS),
        default="claude-code",
        help="whose protocol to speak (default: claude-code)",
    )


def store_of(arguments: argparse.Namespace) -> Path:
    given = arguments.store or os.environ.get("MEMORY_STORE")
    return (Path(given).expanduser() if given else default_store()).absolute()


def named_namespace(arguments: argparse.Namespace) -> str | None:
    return valid_namespace(arguments.namespace or os.environ.get("MEMORY_NAMESPACE"))


def valid_namespace(name: str | None) -> str | None:
    if name and (name.isspace() or len(name) > MAX_NAMESPACE_CHARACTERS or storable(name) != name):
        raise InvalidInput(f"namespace: must be text of at most {MAX_NAMESPACE_CHARACTERS} characters")
    return name or None


def namespace_of(arguments: argparse.Namespace, folder: str | None = None, chosen: str | None = None) -> str:
    """The folder where the session began comes first, so that an agent can't `cd` away from its rules."""
    project = folder or os.environ.get("CLAUDE_PROJECT_DIR") or "."
    return (
        named_namespace(arguments) or valid_namespace(chosen) or namespace_for(project, store_of(arguments))
    )


def deadline_of(arguments: argparse.Namespace, default: float = DEFAULT_DEADLINE) -> float:
    return seconds_in("deadline", arguments.deadline or os.environ.get("MEMORY_HOOK_DEADLINE"), default)


def idle_seconds() -> float:
    return seconds_in("MEMORY_HOOK_IDLE", os.environ.get("MEMORY_HOOK_IDLE"), DEFAULT_IDLE)


def denies_unchecked(arguments: argparse.Namespace) -> bool:
    """A misspelt value denies too: whoever set it wanted something other than the default."""
    return (arguments.on_skip or os.environ.get("MEMORY_HOOK_ON_SKIP") or "continue") != "continue"


def seconds_in(name: str, text: str | None, default: float) -> float:
    try:
        seconds = float(text or default)
    except ValueError:
        seconds = 0
    if not 0 < seconds <= MAX_SECONDS:
        raise InvalidInput(f"{name}: must be a number of seconds, above 0 and at most {MAX_SECONDS:g}")
    return seconds
