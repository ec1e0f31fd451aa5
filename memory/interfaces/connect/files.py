"""Editing another program's JSON or TOML file: whole or not at all, with a backup."""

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
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graph.errors import Error, InvalidInput
from graph.whole_input import read_whole_file
from memory.interfaces.connect.installation import ConfigEdit
from memory.interfaces.keys import write_private


@dataclass(frozen=True)
class Change:
    path: Path
    before: str | None
    """None if there is no such file yet."""
    after: str

    def diff(self) -> str:
        """Only the changed lines, since their neighbours may hold other servers' keys."""
        old, new, name = (self.before or "").splitlines(), self.after.splitlines(), str(self.path)
        return "\n".join(difflib.unified_diff(old, new, name, name, n=0, lineterm=""))


def plan(edits: Mapping[Path, ConfigEdit]) -> list[Change]:
    """The files that would change. If any can't be understood, this raises before one is touched."""
    changes = []
    for path, edit in edits.items():
        try:
            before = _read(path)
            after = (_edited_toml if path.suffix == ".toml" else _edited_json)(before or "", edit)
        except (ValueError, RecursionError) as error:
            raise InvalidInput(f"{path} can't be edited safely, so nothing was changed: {error}") from None
        if after is not None:
            changes.append(Change(path, before, after))
    return changes


def apply(change: Change) -> Path | None:
    """Write a change, and give the path of the backup if there was a file to back up."""
    if _read(change.path) != change.before:
        raise Error(f"Another program has just changed {change.path}. Run this again.")
    target = change.path.resolve()  # a link into a folder of dotfiles stays a link
    if change.before is None:
        write_private(target, change.after)
        return None
    try:
        if not os.access(target, os.W_OK):
            raise PermissionError("it is read-only")
        backup = _back_up(change.path)
        _replace(target, change.after)
    except OSError as error:
        raise Error(f"Can't write {change.path}: {error}") from error
    return backup


def _read(path: Path) -> str | None:
    try:
        return read_whole_file(path).decode("utf-8-sig")
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Error(f"Can't read {path}: {error}") from error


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
    return written.encode(errors="backslashreplace").decode() + "\n"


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
    if tomllib.loads(written) != expected:
        raise ValueError("its layout can't be kept")
    return written


def _back_up(path: Path) -> Path:
    """An earlier backup is never overwritten."""
    names = (path.with_name(f"{path.name}.memory-backup-{number}") for number in itertools.count(1))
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
