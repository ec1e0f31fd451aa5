"""Rules that hold in one part of a project, and the parts that an action touches."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec
from pydantic import field_validator

from graph.records import Memory
from graph.validation import Request
from meta.actions import Action
from meta.actions.action import FOLDER_KEYS, spaced
from meta.actions.paths import covers, normal

WITHIN = "within"
"""The key in `Memory.details` of a `Scope`."""


class Touched(NamedTuple):
    path: str
    """From the project's top. It stays absolute if the call names no project, and lies elsewhere."""
    is_removed: bool = False
    """With all that is under it."""


class Scope(Request):
    folder: str = ""
    """From the project's top, with no slash at either end."""
    paths: tuple[str, ...] = ()
    """Patterns, as in a .gitignore of that folder. With none, the whole folder is meant."""

    @field_validator("folder")
    @classmethod
    def _plain(cls, folder: str) -> str:
        return "/".join(part for part in folder.split("/") if part not in ("", "."))

    @field_validator("paths")
    @classmethod
    def _well_formed(cls, paths: tuple[str, ...]) -> tuple[str, ...]:
        try:
            _spec(paths)
        except re.error as error:
            raise ValueError(str(error)) from None
        return paths

    def holds_for(self, touched: Sequence[Touched]) -> bool:
        return any(map(self._has, touched))

    def _has(self, touched: Touched) -> bool:
        path, lead = f"{touched.path}/", f"{self.folder}/".lstrip("/")
        if path.startswith(("/", "~")):
            is_inside = not lead or covers(self.folder, path)
        else:
            is_inside = path.startswith(lead)
        if not is_inside or (touched.is_removed and not touched.path):
            return touched.is_removed and lead.startswith(path.lstrip("/"))
        rest = path.split(lead, 1)[-1] if lead else path
        return not self.paths or any(map(_spec(self.paths).match_file, (rest, rest[:-1])))

    def __str__(self) -> str:
        lead = f"{self.folder}/".lstrip("/")
        return ", ".join(lead + each for each in self.paths) or lead


def scope_of(memory: Memory) -> Scope | None:
    return Scope.model_validate(stored) if (stored := memory.details.get(WITHIN)) else None


def touched_by(action: Action) -> list[Touched]:
    """The paths that it names, and where its commands run. A call that names no path acts where it is."""
    call, root = action.call, normal(action.call.project or Path.cwd().as_posix()).rstrip("/")
    # A script's paths are already from the top if its tool was told the full path to run in.
    is_placed = any(spaced(key) in FOLDER_KEYS and str(value)[:1] == "/" for key, value in call.args.items())
    here = root if (is_placed and action.is_shell) or not call.folder else normal(call.folder)
    paths = [path for path, _ in action.paths]
    paths += [command.folder or "." for command in action.commands if command.program != "cd"]
    found = []
    for path in dict.fromkeys(paths or ["."]):
        whole = normal(path, here)
        if f"{whole}/".startswith(f"{root}/"):
            found.append(Touched(whole[len(root) + 1 :], path in action.removed))
        elif not call.project:
            found.append(Touched(whole))
    return found


@lru_cache(256)
def _spec(patterns: tuple[str, ...]) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(patterns)
