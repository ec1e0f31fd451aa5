"""What an import did."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from pydantic import Field

from graph.records import Memory, Record
from memory.importers.items import Person
from memory.importers.limits import MAX_LISTED
from meta.coherence import Rule, rule_of


class ImportProblem(Record):
    """A record or a file that was not imported."""

    file: str
    line: int | None = None
    message: str

    def __str__(self) -> str:
        return f"{self.file}{f', line {self.line}' if self.line else ''}: {self.message}"


class ImportReport(Record):
    """In a dry run, `stored` counts the records that no earlier import has seen."""

    dry_run: bool = False
    files: dict[str, str] = Field(default_factory=dict)
    """The format of each file that was read."""
    stored: int = 0
    already_there: int = 0
    promoted: int = 0
    """Facts, preferences and rules that were drawn from the user's turns. They are not in `stored`."""
    learned: int = 0
    """Lessons, decisions, commands and tasks that were drawn from an agent's work. Nor are these."""
    rules_enforced: int = 0
    """Rules in force that a policy decides. Of an export, only those that are new here."""
    rules_judged: int = 0
    rules_advice: int = 0
    rules: list[Rule] = Field(default_factory=list)
    """The first thousand of those three kinds, each with how it is checked."""
    rules_not_enforced: int = 0
    """Rules, goals and identities that bind nobody until they are imported with `trust`."""
    redactions: int = 0
    failed: int = 0
    problems: list[ImportProblem] = Field(default_factory=list)
    """The first thousand of those that failed."""
    skipped: dict[str, int] = Field(default_factory=dict)
    """What was left out on purpose, and how much of it."""
    warnings: list[str] = Field(default_factory=list)
    preview: list[dict[str, Any]] = Field(default_factory=list)
    """In a dry run: the first thousand records, as arguments of `remember`."""

    @property
    def ok(self) -> bool:
        return not self.failed


@dataclass
class Tally:
    """A report in the making."""

    counts: Counter[str] = field(default_factory=Counter)
    files: dict[str, str] = field(default_factory=dict)
    problems: list[ImportProblem] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)
    preview: list[dict[str, Any]] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    speakers: set[Person] = field(default_factory=set)

    def count_rules(self, memories: Iterable[Memory]) -> None:
        rules = list(map(rule_of, memories))
        self.counts.update(f"rules_{rule.status}" for rule in rules)
        self.rules += rules[: MAX_LISTED - len(self.rules)]

    def fail(self, file: str, line: int | None, message: str) -> None:
        self.counts["failed"] += 1
        if len(self.problems) < MAX_LISTED:
            self.problems.append(ImportProblem(file=file, line=line, message=message))

    def warn(self, message: str) -> None:
        if message not in self.warnings and len(self.warnings) < MAX_LISTED:
            self.warnings.append(message)

    def report(self, *, dry_run: bool) -> ImportReport:
        lists = {name: value for name, value in vars(self).items() if name not in ("counts", "speakers")}
        return ImportReport.model_validate({"dry_run": dry_run, **self.counts, **lists})
