"""What an expression sees of a call, as plain values in which every number is a double."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import datetime, timedelta, timezone, tzinfo
from pathlib import Path
from typing import Any

from graph.language.loading import well_formed
from meta.actions import Action
from meta.actions.edits import without_comments
from meta.actions.paths import normal
from meta.actions.shell import Command
from meta.policies.history import Past
from meta.policies.situation import Situation

CALL_ID = "call_id"
"""By this key a function knows that it was given an earlier call."""


def _command(command: Command) -> dict[str, Any]:
    written = [word.partition("=")[0] for word in command.arguments if word.startswith("-")]
    letters = [
        f"-{letter}" for word in written if word[1:].isalpha() and len(word) < 6 for letter in word[1:]
    ]
    long = [f"--{name}" for name in sorted(command.flags) if len(name) > 1]
    return {
        "program": command.program,
        "subcommand": command.subcommand,
        "words": command.operands,
        "flags": list(dict.fromkeys([*written, *letters, *long])),
        "line": " ".join([command.program, *command.arguments]),
        "folder": command.folder,
    }


def in_project(action: Action, path: str) -> str:
    """A call that names no project is taken to run in this process's folder."""
    root = normal(action.call.project or Path.cwd().as_posix()).rstrip("/")
    return path.removeprefix(f"{root}/") if root else path


def _paths(action: Action, *, changed: bool) -> list[str]:
    found = (path for path, is_changed in action.paths if bool(is_changed) == changed)
    return [in_project(action, path) for path in dict.fromkeys(found)]


def _all_text(action: Action) -> str:
    texts = (value for _, value in action.arguments if isinstance(value, str))
    return "\n".join(texts) if action.tool else action.text


_OF_A_CALL: dict[str, Callable[[Action], Any]] = {
    "tool": lambda action: action.tool,
    "args": lambda action: action.call.args,
    "text": _all_text,
    "commands": lambda action: list(map(_command, action.commands)),
    "writes": lambda action: _paths(action, changed=True),
    "reads": lambda action: _paths(action, changed=False),
    "added": lambda action: action.edit.added,
    "added_code": lambda action: without_comments(action.edit.added),
    "removed": lambda action: action.edit.removed,
    "message": lambda action: "\n\n".join(filter(None, (command.message for command in action.commands))),
    "branch": lambda action: action.script.branch if action.script else action.call.branch,
}
_OF_A_PAST = frozenset({*_OF_A_CALL, "result", "at"})


def for_cel(value: Any) -> Any:
    if isinstance(value, dict):
        return {well_formed(key): for_cel(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(for_cel, value))
    if isinstance(value, str):
        return well_formed(value)
    return float(value) if isinstance(value, int) and not isinstance(value, bool) else value


def local(moment: datetime, zone: tzinfo) -> datetime:
    """The library takes only a fixed offset."""
    shifted = moment.astimezone(zone)
    return shifted.replace(tzinfo=timezone(shifted.utcoffset() or timedelta()))


def past_for_cel(past: Past, fields: frozenset[str], situation: Situation) -> dict[str, Any]:
    if "writes" in fields or "reads" in fields:  # these depend on the folder that the action runs in
        return _converted(past, fields, situation)
    key = (fields & _OF_A_PAST, situation.zone)
    return past.shown.get(key) or past.shown.setdefault(key, _converted(past, fields, situation))


def _converted(past: Past, fields: Collection[str], situation: Situation) -> dict[str, Any]:
    """Only the fields that an expression names, since converting them is most of its cost."""
    action, project = past.action, situation.action.call.project
    if project and ("writes" in fields or "reads" in fields):
        action = replace(action, call=action.call._replace(project=project))
    shown = {name: read(action) for name, read in _OF_A_CALL.items() if name in fields}
    shown |= {"result": past.result} if "result" in fields else {}
    shown |= {"at": local(past.at, situation.zone)} if "at" in fields else {}
    return {CALL_ID: past.id, "tool": past.tool, "ok": past.ok, **for_cel(shown)}


def _of_the_action(read: Callable[[Action], Any]) -> Callable[[Situation], Any]:
    return lambda situation: for_cel(read(situation.action))


VARIABLES: dict[str, Callable[[Situation], Any]] = {
    **{name: _of_the_action(read) for name, read in _OF_A_CALL.items()},
    "now": lambda situation: local(situation.now, situation.zone),
    "said": lambda situation: list(situation.history.said()),
    "history": lambda situation: list(situation.history.in_session()),
}
