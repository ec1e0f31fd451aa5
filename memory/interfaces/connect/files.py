"""Editing another program's JSON, TOML or YAML file: whole or not at all, with a backup. Placing our own."""

from __future__ import annotations

import copy
import difflib
import itertools
import json
import os
import re
import shutil
import tempfile
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graph.errors import Error, InvalidInput
from graph.whole_input import read_whole_file
from memory.interfaces.connect.installation import MARK, ConfigEdit, Edit, OwnFile
from memory.interfaces.connect.json5_edit import Json5Edit, edited_json5
from memory.interfaces.connect.removal import remove
from memory.interfaces.connect.yaml_edit import edited_yaml
from memory.interfaces.keys import write_private


@dataclass(frozen=True)
class Change:
    path: Path
    before: str | None
    """None if there is no such file yet."""
    after: str | None
    """None if the file is to go."""
    is_own: bool = False
    """The whole file is ours, so it needs no backup, which an agent might load as a second plugin."""

    def diff(self) -> str:
        """Only the changed lines, since their neighbours may hold other servers' keys."""
        old, new, name = (self.before or "").splitlines(), (self.after or "").splitlines(), str(self.path)
        return "\n".join(difflib.unified_diff(old, new, name, name, n=0, lineterm=""))


def plan(edits: Mapping[Path, Edit]) -> list[Change]:
    """The files that would change. If any can't be understood, this raises before one is touched."""
    changes = []
    for path, edit in edits.items():
        try:
            before = _read(path)
            after = _placed(before, edit) if isinstance(edit, OwnFile) else _edited(path, before, edit)
        except (ValueError, RecursionError) as error:
            raise InvalidInput(f"{path} can't be edited safely, so nothing was changed: {error}") from None
        if after != before:
            changes.append(Change(path, before, after, isinstance(edit, OwnFile)))
    return changes


def apply(change: Change) -> Path | None:
    """Write a change, and give the path of the backup if there was a file to back up."""
    if _read(change.path) != change.before:
        raise Error(f"Another program has just changed {change.path}. Run this again.")
    target = change.path.resolve()  # a link into a folder of dotfiles stays a link
    if change.after is not None and change.before is None:
        write_private(target, change.after)
        return None
    try:
        if not os.access(target, os.W_OK):
            raise PermissionError("it is read-only")
        if change.after is None:
            remove(change.path)
            return None
        backup = None if change.is_own else _back_up(change.path)
        _replace(target, change.after)
    except OSError as error:
        raise Error(f"Can't write {change.path}: {error}") from error
    return backup


def read_config(path: Path, parse: Callable[[str], object] = json.loads) -> object:
    """What a JSON or TOML file holds. None if there is none."""
    try:
        text = (_read(path) or "").strip()
        return (tomllib.loads(text) if path.suffix == ".toml" else parse(text)) if text else None
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{path} can't be read: {error}") from None


def _read(path: Path) -> str | None:
    try:
        return read_whole_file(path).decode("utf-8-sig")
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Error(f"Can't read {path}: {error}") from error


def _placed(before: str | None, file: OwnFile) -> str | None:
    if before is None or MARK in before:
        return file.text
    if file.text is None:
        return before
    raise ValueError("it was not written by `memory connect`. Move it away first")


def _edited(path: Path, before: str | None, edit: ConfigEdit) -> str | None:
    """A file that held only our entries goes, unless it was there before them, empty or as a link."""
    edited = {".toml": _edited_toml, ".yaml": edited_yaml}.get(path.suffix, _edited_json)
    after = (edited_json5 if isinstance(edit, Json5Edit) else edited)(before or "", edit)
    if after is None:
        return before
    if _is_empty(after) and not path.is_symlink() and not _is_empty(_read(_backup_of(path, 1))):
        return None
    return after


def _is_empty(text: str | None) -> bool:
    return text is not None and "".join(text.split()) in ("", "{}")


def _edited_json(text: str, edit: ConfigEdit) -> str | None:
    document = json.loads(text, object_pairs_hook=_without_repeats) if text.strip() else {}
    if not isinstance(document, dict):
        raise ValueError("it must hold a JSON object")
    original = copy.deepcopy(document)
    edit(document)
    if document == original:
        return None
    indent = re.search(r"^[ \t]+", text, re.MULTILINE)
    written = json.dumps(document, indent=indent[0] if indent else 2, ensure_ascii=False, allow_nan=False)
    # Half of a surrogate pair, which JavaScript programs write, goes back as the escape that it was.
    written = written.encode(errors="backslashreplace").decode() + "\n"
    return written.replace("\n", "\r\n") if "\r\n" in text else written


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("an object in it has the same key twice, and one would be lost")
    return dict(pairs)


def _edited_toml(text: str, edit: ConfigEdit) -> str | None:
    """tomlkit keeps comments and layout. The standard parser confirms that it kept the meaning."""
    import tomlkit

    expected = tomllib.loads(text)
    edit(expected)
    if expected == tomllib.loads(text):
        return None
    document = tomlkit.parse(text)
    edit(document)
    written = tomlkit.dumps(document)
    if text.strip():  # a table that is removed leaves the blank line that came before it
        written = written.rstrip() + text[len(text.rstrip()) :]
    if tomllib.loads(written) != expected:
        raise ValueError("its layout can't be kept")
    return written


def _backup_of(path: Path, number: int) -> Path:
    return path.with_name(f"{path.name}.memory-backup-{number}")


def _back_up(path: Path) -> Path:
    """An earlier backup is never overwritten."""
    names = (_backup_of(path, number) for number in itertools.count(1))
    backup = next(name for name in names if not os.path.lexists(name))
    backup.touch(mode=0o600, exist_ok=False)
    shutil.copyfile(path, backup)
    return backup


def _replace(path: Path, text: str) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        draft = Path(folder) / path.name
        with draft.open("wb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        shutil.copymode(path, draft)
        draft.replace(path)
