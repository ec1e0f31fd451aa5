"""`memory doctor`'s check of each connected agent. It reads their files, and starts nothing."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from graph.errors import Error
from memory.capturing.own_tools import SERVER_NAME
from memory.health import Finding, Level
from memory.interfaces.connect.agents import edits_for, left_to_do
from memory.interfaces.connect.files import plan
from memory.interfaces.connect.installation import MARK, Installation
from memory.interfaces.connect.written import WrittenCommand, commands_added, commands_in

Fault = tuple[Level, str]


def examine_wiring(clients: Iterable[str], store: Path) -> list[Finding]:
    """Nothing for a client that isn't connected, and never an error for one that uses another store."""
    return [
        Finding(part=client, level=level, detail=detail)
        for client in clients
        for level, detail in _examined(client, store.absolute())
    ]


def _examined(client: str, store: Path) -> list[Fault]:
    try:
        commands, unread = _read(client, store)
        here = [each for each in commands if _is_same(each.option("--store"), store)]
        if unread:
            return unread
        if not commands:
            return []
        # A hook has all the options, and the MCP server only some.
        installation = min(here or commands, key=lambda each: each.words[0] != "hook").installation()
        fix = f"run `{_connecting(client, store, installation)}`"
        if not here:
            return [("warning", f"It uses another store, {installation.store}. To use this one, {fix}.")]
        faults = [
            (level, f"{text} To fix it, {fix}.") for level, text in _faults(client, installation, commands)
        ]
        return [*faults, *(("warning", step) for step in left_to_do(client))] or [("ok", _summary(commands))]
    except Error as error:
        return [("warning", f"Its wiring could not be checked: {error}")]


def _read(client: str, store: Path) -> tuple[list[WrittenCommand], list[Fault]]:
    """Our commands, and the files of ours or with our entries that can't be understood."""
    commands: list[WrittenCommand] = []
    unread: dict[Path, BaseException] = {}
    for path, undo in edits_for(client, None).items():
        try:
            commands += commands_in(path, undo)
        except (Error, ValueError) as error:
            unread[path] = error.__context__ or error
    faults: list[Fault] = []
    for path, cause in unread.items():
        text = path.read_text("utf-8-sig", "replace") if path.is_file() and os.access(path, os.R_OK) else ""
        if commands or any(
            sign in text for sign in (f'"{SERVER_NAME}"', f".{SERVER_NAME}]", "-m memory ", MARK)
        ):
            is_here = any(_is_same(each.option("--store"), store) for each in commands)
            is_here = is_here or any(f"{store}{end}" in text for end in "\"' \r\n")
            detail = f"{path} can't be read: {cause}. Mend it, then run `memory doctor` again."
            faults.append(("error" if is_here else "warning", detail))
    return commands, faults


def _faults(client: str, installation: Installation, commands: list[WrittenCommand]) -> Iterator[Fault]:
    for python in dict.fromkeys(each.python for each in commands):
        if not shutil.which(python):
            yield "error", f"It runs {python}, which is gone, so it has no memory and no rule is enforced."
        elif not _is_same(Path(python).parent, Path(sys.executable).parent):
            yield "warning", f"It runs another Python, {python}."
    edits = edits_for(client, installation)
    wanted = _purposes(each for path, edit in edits.items() for each in commands_added(path, edit))
    if missing := [purpose for purpose in wanted if purpose not in _purposes(commands)]:
        yield "warning", f"It lacks {', '.join(missing)}."
    elif changes := plan(edits):
        yield "warning", f"Not as `connect` writes it now: {', '.join(str(each.path) for each in changes)}."


def _summary(commands: list[WrittenCommand]) -> str:
    return f"Connected: {', '.join(_purposes(commands))}"


def _purposes(commands: Iterable[WrittenCommand]) -> list[str]:
    return list(dict.fromkeys(each.purpose for each in commands))


def _connecting(client: str, store: Path, installation: Installation) -> str:
    """With the options that it was connected with, which connecting again would drop."""
    namespace = [f"--namespace={installation.namespace}"] if installation.namespace else []
    return shlex.join(
        ["memory", "connect", client, "--store", str(store), *namespace, *installation.hook_options]
    )


def _is_same(one: str | Path | None, other: Path) -> bool:
    return one is not None and os.path.realpath(one) == os.path.realpath(other)
