"""Each agent's notes: which files they are, and how much of them it loads."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import yaml

from graph.errors import InvalidInput
from memory.mirror.pages import Entries, Layout, Markdown

Agent = Literal["claude-code", "openclaw", "hermes"]

FULLEST = 0.85
"""Our lines never fill the file beyond this, so that the agent has room for its next note."""
MOST_LINES = 40
MOST_CHARACTERS = 4000
LARGEST_SHARE = 0.35
_PLACES: dict[str, Agent] = {
    ".claude/projects/*/memory/MEMORY.md": "claude-code",
    ".hermes/memories/*.md": "hermes",
    ".hermes/profiles/*/memories/*.md": "hermes",
}


@dataclass(frozen=True)
class Notebook:
    """Our lines go into `path`. The agent's are read from there, and from those that it keeps beside it."""

    path: Path
    agent: Agent
    layout: Layout
    size: int
    """How much the agent loads or allows: bytes for Claude Code, and else characters."""
    lines: int | None = None
    is_loaded: bool = True

    def files(self) -> list[Path]:
        """Anywhere but in the agent's own folder, the neighbours are somebody else's."""
        if self.agent == "claude-code" and self.path.match("projects/*/memory/MEMORY.md"):
            topics = sorted(each for each in self.path.parent.glob("*.md") if not each.is_symlink())
            return [self.path, *(each for each in topics if each != self.path)]
        is_pair = self.agent == "hermes" and self.path.match("memories/MEMORY.md")
        return [self.path, *[self.path.with_name("USER.md")] * is_pair]

    def lock_of(self, file: Path) -> Path | None:
        return file.with_name(f"{file.name}.lock") if self.agent == "hermes" else None

    def holds(self, text: str, share: float = 1.0) -> bool:
        size = len(text.encode()) if self.agent == "claude-code" else len(text)
        return size <= self.size * share and (self.lines is None or text.count("\n") <= self.lines * share)

    def has_room(self, rest: str, lines: list[str]) -> bool:
        ours = self.layout.join("", lines)
        is_small = len(lines) <= MOST_LINES and len(ours) <= MOST_CHARACTERS
        is_within = self.holds(ours, LARGEST_SHARE) and self.holds(self.layout.join(rest, lines), FULLEST)
        return self.is_loaded and is_small and is_within


def notebook_at(path: Path, agent: Agent | None = None) -> Notebook:
    """With no agent, a place in an agent's usual home tells. Any other file is Markdown, as OpenClaw's is."""
    path = path.parent.resolve() / path.name
    if path.is_dir():
        raise InvalidInput(f"{path} is a folder. Name its MEMORY.md.")
    agent = agent or next((each for place, each in _PLACES.items() if path.match(place)), None)
    if agent == "hermes":
        return _as_configured(Notebook(path, "hermes", Entries(), 2200))
    if agent == "claude-code":
        return Notebook(path, "claude-code", Markdown(), 25_000, 200)
    return Notebook(path, "openclaw", Markdown(), 20_000)


def _as_configured(notebook: Notebook) -> Notebook:
    file = notebook.path.parent.parent / "config.yaml"
    is_profile = notebook.path.name == "USER.md"
    limit, switch = (
        ("user_char_limit", "user_profile_enabled") if is_profile else ("memory_char_limit", "memory_enabled")
    )
    try:
        given = (yaml.safe_load(file.read_bytes()) or {}).get("memory") or {} if file.exists() else {}
        size = int(given.get(limit, 1375 if is_profile else notebook.size))
    except (OSError, yaml.YAMLError, AttributeError, TypeError, ValueError) as error:
        raise InvalidInput(f"The size limit in {file} can't be read ({type(error).__name__}).") from error
    return replace(notebook, size=size, is_loaded=bool(given.get(switch, True)))
