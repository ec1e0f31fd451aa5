"""What trusting a repository reports."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from graph.records import Record
from meta.coherence import Rule


class PlacedRule(Rule):
    """A rule in force, and where its repository has it."""

    file: str
    line: int | None
    within: str | None
    """The folder or the patterns that it is limited to."""
    is_new: bool
    """The last `memory trust` didn't have it."""


class TrustReport(Record):
    folder: str
    """The top of the checkout."""
    namespace: str
    files: list[str] = Field(default_factory=list)
    rules: list[PlacedRule] = Field(default_factory=list)
    facts: int = 0
    """The lines that instruct nothing. They are stored for recall."""
    removed: list[Rule] = Field(default_factory=list)
    """Rules of the files that are no longer in force."""
    lifted: list[Rule] = Field(default_factory=list)
    """Other rules, which a line of the files has replaced."""
    restored: list[Rule] = Field(default_factory=list)
    """Those that a removed line had replaced."""
    skipped: dict[str, str] = Field(default_factory=dict)
    """Why each of these files is not trusted."""
    problems: list[str] = Field(default_factory=list)
    """What could not be read. Such a file's earlier rules stay in force."""
    warnings: list[str] = Field(default_factory=list)


class Waiting(Record):
    """A rule that an edit would have loosened. It stays in force until the files are trusted again."""

    rule_id: str
    rule: str
    change: Literal["removed", "contradicted"]
    """A reworded rule counts as removed."""
    place: str
    """The file that had it, or the new line that goes against it."""

    def __str__(self) -> str:
        rule = " ".join(self.rule.split())
        shown = f'"{rule}"' if len(rule) <= 160 else f'"{rule[:159]}…"'
        if self.change == "removed":
            return f"{shown} was changed in or removed from {self.place}"
        return f"{self.place} goes against {shown}"
