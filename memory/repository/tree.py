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
_PERSONAL = ("AGENTS.override.md", "CLAUDE.local.md")
NAMES = (
    *("AGENTS.md", ".claude/AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md"),
    *(".github/copilot-instructions.md", ".hermes.md", "HERMES.md", *_PERSONAL, CLAUDE_RULES),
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
            inner[:] = [name for name in inner if self._is_part(folder, name)]

    def files_in(self, folder: str) -> Iterator[tuple[str, str]]:
        """Each instruction file that speaks for a folder, with the one of `NAMES` that it answers to."""
        for name in NAMES:
            path = joined(folder, name)
            if self.has(path):
                found = self._markdown_under(path) if name == CLAUDE_RULES else [path]
                yield from ((each, name) for each in found)

    def is_own_folder(self, folder: str) -> bool:
        return all(self._is_part(*step) for step in _steps(folder))

    def is_personal(self, path: str) -> bool:
        """Git ignores it, or is meant to."""
        return path.rpartition("/")[2] in _PERSONAL or self._is_ignored(path)

    def refusal(self, path: str) -> str | None:
        """Why a file is not the project's own, by its name or by where a link leads."""
        real = Path(os.path.realpath(self.top / path))
        if not real.is_relative_to(self.top):
            return "it leads outside the repository"
        folders = [*_steps(path)[:-1], *_steps(real.relative_to(self.top).as_posix())[:-1]]
        causes = filter(None, (self._bars(*step) for step in folders))
        return next(causes, None if real.is_file() else "it is not a file")

    def _markdown_under(self, folder: str) -> Iterator[str]:
        for place, inner, names in os.walk(self.top / folder):
            here = Path(place).relative_to(self.top).as_posix()
            self.has(here)
            inner.sort()
            paths = (joined(here, name) for name in sorted(names) if name.endswith(".md"))
            yield from filter(self.has, paths)

    def _is_part(self, parent: str, name: str) -> bool:
        """Of the project, with files of its own. A hidden or ignored folder may still hold its parent's."""
        is_hidden = name.startswith(".") and name != ".github"
        return not (is_hidden or self._bars(parent, name) or self._is_ignored(f"{joined(parent, name)}/"))

    def _bars(self, parent: str, name: str) -> str | None:
        if name in _VENDORED or name == ".git":
            return "it is vendored"
        is_repository = os.path.lexists(f"{self.top}/{joined(parent, name)}/.git")
        return "it belongs to another repository" if is_repository else None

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
