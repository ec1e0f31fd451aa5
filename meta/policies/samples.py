"""Made-up calls, with which the local writer shows what a test would stop."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from meta.actions.programs import MEANINGS
from meta.actions.shell import Command
from meta.policies.meaning import command_does

_KNOWN_LINES = ("pip install x", *sorted(sorted(MEANINGS), key=len))
_KNOWN_COMMANDS = [Command(first, tuple(rest)) for first, *rest in map(str.split, _KNOWN_LINES)]


def command_for(acts: Sequence[str]) -> dict[str, Any] | None:
    """A command whose meaning is known does an act with no tool bound to it, and no judge."""
    found = (each for each in _KNOWN_COMMANDS for act in acts if command_does(each, act))
    return next((shell_call(str(each)) for each in found), None)


def shell_call(line: str) -> dict[str, Any]:
    return {"action": {"tool": "Bash", "args": {"command": line}}}


def file_under(pattern: str) -> str:
    name = pattern.replace("**/", "").replace("**", "*").replace("*", "example")
    return f"{name.rstrip('/')}/example" if name.endswith("/") or "." not in name else name


def edit_under(pattern: str, added: str = "x") -> dict[str, Any]:
    return {"action": {"tool": "Edit", "args": {"file_path": file_under(pattern), "new_string": added}}}
