"""Reading back the commands that `connect` wrote, in whichever shape an agent keeps them."""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memory.interfaces.connect.entries import ConfigDocument
from memory.interfaces.connect.files import plan
from memory.interfaces.connect.installation import ConfigEdit, Edit, Installation, OwnFile
from memory.interfaces.connect.json5_edit import Json5Edit
from memory.interfaces.hooks.launcher import python_running
from memory.interfaces.hooks.options import DEFAULT_DEADLINE, seconds_in


class WrittenCommand(NamedTuple):
    python: str
    words: tuple[str, ...]
    """From `hook` or `mcp` on."""

    @property
    def purpose(self) -> str:
        if self.words[0] == "mcp":
            return "the MCP server"
        return next((word for word in self.words[1:2] if not word.startswith("-")), "the plugin")

    def option(self, name: str) -> str | None:
        for word, following in zip(self.words, (*self.words[1:], None), strict=True):
            if word.partition("=")[0] == name:
                return following if word == name else word.partition("=")[2]
        return None

    def installation(self) -> Installation:
        """The one that would write this command."""
        given = {name: self.option(name) for name in ("--deadline", "--on-skip")}
        return Installation(
            Path(self.option("--store") or ""),
            self.option("--namespace"),
            seconds_in("--deadline", given["--deadline"], DEFAULT_DEADLINE),
            tuple(word for name, value in given.items() if value for word in (name, value)),
            self.python,
        )


def commands_in(path: Path, undo: Edit) -> list[WrittenCommand]:
    """Those that undoing would remove. One that the user wrote elsewhere in the file is their own affair."""
    if isinstance(undo, OwnFile):
        texts = [change.before for change in plan({path: undo}) if path.suffix == ".json"]
        return [command for text in texts for command in _commands(json.loads(text or "{}"))]
    before, after = _around(path, undo)
    return [command for command in before if command not in after]


def commands_added(path: Path, edit: Edit) -> list[WrittenCommand]:
    before, after = ([], []) if isinstance(edit, OwnFile) else _around(path, edit)
    return [command for command in after if command not in before]


def _around(path: Path, edit: ConfigEdit) -> tuple[list[WrittenCommand], list[WrittenCommand]]:
    """The commands before and after an edit, which is only planned."""
    seen = []

    def watched(document: ConfigDocument) -> None:
        before = list(_commands(document))
        edit(document)
        seen.append((before, list(_commands(document))))

    plan({path: Json5Edit(watched) if isinstance(edit, Json5Edit) else watched})
    return seen[0]


def _commands(value: object) -> Iterator[WrittenCommand]:
    """A command is a line for a shell, a list of words, or a program with its `args`."""
    match value:
        case str() if " -m memory " in value:
            with suppress(ValueError):
                yield from _commands(shlex.split(value))
        case {"command": str(program), "args": [_, *_] as words}:
            yield from _commands([program, *words])
        case [str(python), _, _, _, "hook" | "mcp", *_] if value[1:4] == python_running("memory")[1:]:
            yield WrittenCommand(python, tuple(map(str, value[4:])))
        case Mapping() | list():
            for part in value.values() if isinstance(value, Mapping) else value:
                yield from _commands(part)
