"""Which of a checkout's files are its own instructions, and a cheap test of whether they have changed."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

CLAUDE_RULES = ".claude/rules"
PERSONAL = ("AGENTS.override.md", "CLAUDE.local.md")
"""Git is meant to ignore these."""
NAMES = (
    *("AGENTS.md", ".claude/AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md"),
    *(".github/copilot-instructions.md", ".hermes.md", "HERMES.md", *PERSONAL, CLAUDE_RULES),
)
POLICY_FILES = ("policies.yaml", "policies.yml")
"""At the top only."""
_VENDORED = {"node_modules", "bower_components", "site-packages", "vendor", "third_party", "third-party"}
_FIRST_PARTS = {name.partition("/")[0] for name in NAMES}

Stamp = tuple[int, ...] | None


class Tree:
    """Serves one reading of a checkout. A path is relative to its top, and the top's own is empty."""

    def __init__(self, top: Path) -> None:
        self.top = top
        self._stamps: dict[str, Stamp] = {}
        self._ignored: dict[str, GitIgnoreSpec] = {}

    def has(self, path: str) -> bool:
        """Ask before reading a file: `has_changed` then covers it, even if it is missing now."""
        return self._stamps.setdefault(path, self._stamp(path)) is not None

    def has_changed(self) -> bool:
        return any(self._stamp(path) != stamp for path, stamp in self._stamps.items())

    def instructs_in(self, folder: str) -> bool:
        return any(self._stamp(joined(folder, name)) for name in NAMES)

    def folders(self) -> Iterator[str]:
        """Those that may hold instructions. It walks the whole checkout."""
        for place, inner, names in os.walk(self.top):
            folder = "/".join(Path(place).relative_to(self.top).parts)
            if _FIRST_PARTS.intersection([*inner, *names]):
                yield folder
            inner[:] = [name for name in inner if not self._bars(folder, name, nested=True)]

    def files_in(self, folder: str) -> Iterator[tuple[str, str]]:
        """Each instruction file that speaks for a folder, with the one of `NAMES` that it answers to."""
        for name in NAMES:
            path = joined(folder, name)
            if self.has(path):
                found = self._markdown_under(path) if name == CLAUDE_RULES else [path]
                yield from ((each, name) for each in found)

    def is_own_folder(self, folder: str) -> bool:
        return not any(self._bars(parent, name, nested=True) for parent, name in _steps(folder))

    def refusal(self, path: str) -> str | None:
        """Why a file is not the project's own, by its name or by where a link leads."""
        real = Path(os.path.realpath(self.top / path))
        if not real.is_relative_to(self.top):
            return "it leads outside the repository"
        for each in dict.fromkeys([path, real.relative_to(self.top).as_posix()]):
            *folders, (_, name) = _steps(each) or [("", "")]
            if cause := next(filter(None, (self._bars(*step) for step in folders)), None):
                return cause
            if name not in PERSONAL and self._is_ignored(each):
                return "Git ignores it"
        return None if real.is_file() else "it is not a file"

    def _markdown_under(self, folder: str) -> Iterator[str]:
        for place, inner, names in os.walk(self.top / folder):
            here = Path(place).relative_to(self.top).as_posix()
            self.has(here)
            inner.sort()
            paths = (joined(here, name) for name in sorted(names) if name.endswith(".md"))
            yield from filter(self.has, paths)

    def _bars(self, parent: str, name: str, *, nested: bool = False) -> str | None:
        """A hidden folder may hold the top's files, but is no part of the project with files of its own."""
        path = joined(parent, name)
        if name in _VENDORED or name == ".git" or (nested and name.startswith(".")):
            return "it is vendored"
        if os.path.lexists(f"{self.top}/{path}/.git"):
            return "it belongs to another repository"
        return "Git ignores it" if self._is_ignored(f"{path}/") else None

    def _is_ignored(self, path: str) -> bool:
        """The nearest .gitignore with an opinion decides."""
        for folder, _ in reversed(_steps(path)):
            verdict = self._ignored_in(folder).check_file(path[len(folder) :].lstrip("/")).include
            if verdict is not None:
                return verdict
        return False

    def _ignored_in(self, folder: str) -> GitIgnoreSpec:
        if folder not in self._ignored:
            files = [joined(folder, ".gitignore")] if folder else [".git/info/exclude", ".gitignore"]
            present = (path for path in files if os.path.isfile(self.top / path) and self.has(path))  # noqa: PTH113
            self._ignored[folder] = _patterns(self.top / path for path in present)
        return self._ignored[folder]

    def _stamp(self, path: str) -> Stamp:
        try:
            found = os.stat(f"{self.top}/{path}")  # noqa: PTH116 - this runs before every tool call
        except (OSError, ValueError):
            return None
        return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def joined(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def with_parents(path: str) -> list[str]:
    """From the top down to the path itself."""
    return ["", *(joined(*step) for step in _steps(path))]


def _steps(path: str) -> list[tuple[str, str]]:
    parts = path.rstrip("/").split("/") if path else []
    return [("/".join(parts[:n]), name) for n, name in enumerate(parts)]


def _patterns(files: Iterable[Path]) -> GitIgnoreSpec:
    """Like Git, it passes over a file that it can't read and a pattern that is malformed."""
    patterns: list[GitIgnoreSpecPattern] = []
    for file in files:
        with suppress(OSError):
            for line in file.read_text(encoding="utf-8-sig", errors="surrogateescape").splitlines():
                with suppress(ValueError, re.error):
                    patterns += GitIgnoreSpec.from_lines([line]).patterns
    return GitIgnoreSpec(patterns)
