"""The compiled form of a rule. It is stored as JSON in `Memory.details["rule"]`."""

from __future__ import annotations

import re
from functools import cached_property
from typing import Literal

from pydantic import Field

from graph.records import Record
from meta.rules.forms import ALTERNATIVES
from meta.rules.paths import normal
from meta.rules.times import Window
from meta.rules.words import LIGHT, stems

COMPILER_VERSION = 6
"""Raise it when the compiler reads rules differently: stored rules are then compiled again on first use."""

ClauseKind = Literal[
    "act", "command", "path", "quantity", "time", "choice", "recipient", "hazard", "statement"
]


def alternatives(text: str, terms: frozenset[str]) -> list[frozenset[str]]:
    """The terms of a text, once for each choice among the words that it joins with "or"."""
    variants = [terms]
    for listed in ALTERNATIVES.findall(text)[:2]:
        options = [stems(one) & terms for one in re.split(",| or ", listed)]
        split = (variant - stems(listed) | one for variant in variants for one in options if one)
        variants = list(split) or variants
    return variants


class AmountLimit(Record):
    """A bound on an amount."""

    value: float
    dimension: str
    nouns: list[str]
    per: str
    text: str
    upper: bool
    """Whether the greater amounts are beyond it."""
    inclusive: bool
    """Whether the value itself is beyond it."""

    def passed_by(self, value: float) -> bool:
        if abs(value - self.value) < 1e-9:
            return self.inclusive
        return (value > self.value) == self.upper

    def __str__(self) -> str:
        if self.inclusive:
            return f"{self.text} or {'more' if self.upper else 'less'}"
        return f"{'more' if self.upper else 'less'} than {self.text}"


class RuleClause(Record):
    """One thing that a rule asks for."""

    kind: ClauseKind
    text: str
    topic: str = ""
    """The act or thing that it governs."""
    verbal: bool = False
    """Whether the topic is a verb phrase."""
    exception: str = ""
    limit: AmountLimit | None = None
    window: Window | None = None
    inside: bool = False
    """Whether the window or the paths say where the act must be, and not where it must not."""
    reads: bool = False
    """Whether reading a path is forbidden too."""
    commits: bool = False
    """Whether it only forbids committing a path, which may still be edited."""
    banned: list[str] = Field(default_factory=list)
    allowed: list[str] = Field(default_factory=list)

    @cached_property
    def terms(self) -> frozenset[str]:
        return stems(self.topic) - LIGHT

    @cached_property
    def words(self) -> frozenset[str]:
        """The stems of all of its text."""
        return stems(self.text)

    @cached_property
    def variants(self) -> list[frozenset[str]]:
        """The terms of each act that the topic covers: "drop or rename tables" covers two."""
        return alternatives(self.topic, self.terms)

    @cached_property
    def guarded(self) -> list[str]:
        """The banned paths, in their normal form."""
        return [normal(path) for path in self.banned]

    def __str__(self) -> str:
        banned, allowed = ", ".join(self.banned), ", ".join(self.allowed)
        use, place = "access" if self.reads else "changes", "outside" if self.inside else "to"
        meaning = {
            "act": f'forbids "{self.topic}", judged by a command\'s words or by entailment',
            "command": f"command: forbids `{banned}`",
            "path": f"path: no commit of {banned}" if self.commits else f"path: no {use} {place} {banned}",
            "quantity": f'quantity: forbids {self.limit} for "{self.topic}"',
            "time": f'time: "{self.topic or "anything"}" {"only" if self.inside else "not"} at {self.window}',
            "choice": f"choice: {allowed}, not {banned}",
            "recipient": f'recipient: "{self.topic}" '
            + (f"only to {allowed}" if allowed else f"not to {banned}"),
            "hazard": f"hazard: nothing with {self.topic}, judged by name or by entailment",
            "statement": f'only entailment can judge "{self.text}"',
        }[self.kind]
        return f"{meaning} (exception: {self.exception})" if self.exception else meaning


class CompiledRule(Record):
    version: int = COMPILER_VERSION
    clauses: list[RuleClause]

    def __str__(self) -> str:
        return "; ".join(map(str, self.clauses))
