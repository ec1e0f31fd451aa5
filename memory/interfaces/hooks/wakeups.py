"""A prompt that an agent schedules comes back looking as if the user had typed it, so it is noted first.

So does one that it gives to another agent's program in its shell.
A note is an empty file that is named by a digest. So it holds no text, and needs no server.
"""

from __future__ import annotations

import shlex
from contextlib import suppress
from pathlib import Path

from graph.journal.names import digest
from memory.capturing.captures import MAX_TEXT, storable
from memory.interfaces.hooks.events import HookEvent
from memory.interfaces.hooks.places import Places, sweep
from memory.locations import make_private

KEPT_SECONDS = 367 * 86_400
"""A cron expression has no year, so a task may first fire a year on, in another session."""
_PROGRAMS = ("claude", "codex", "gemini", "copilot", "cursor-agent", "opencode", "openclaw", "hermes")


def with_true_author(places: Places, namespace: str, event: HookEvent) -> HookEvent:
    """Note what the event schedules. A prompt that was scheduled is the agent's."""
    if prompts := (*event.schedules, *_given_to_agents(event)):
        make_private(places.scheduled)
        sweep(places.scheduled, KEPT_SECONDS)
        for text in prompts:
            _note_of(places, namespace, text).touch(mode=0o600)
    if (
        event.moment == "prompt"
        and event.author == "user"
        and _note_of(places, namespace, event.text).exists()
    ):
        return event._replace(author="agent")
    return event


def _given_to_agents(event: HookEvent) -> list[str]:
    """The phrases of a command such as `claude -p "..."`."""
    command = event.arguments.get("command") if isinstance(event.arguments, dict) else None
    if event.moment != "before_tool" or not isinstance(command, str):
        return []
    if not any(program in command for program in _PROGRAMS):
        return []
    lexer = shlex.shlex(command[:MAX_TEXT], posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words: list[str] = []
    with suppress(ValueError):  # a here-document may leave a quote open, after the words that matter
        words.extend(lexer)
    runs_one = any(word.rpartition("/")[2] in _PROGRAMS for word in words)
    return [word for word in words if runs_one and len(word.split()) > 1]


def _note_of(places: Places, namespace: str, text: str) -> Path:
    return places.scheduled / digest(f"{namespace}\n{' '.join(storable(text).split())}")
