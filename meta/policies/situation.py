"""All that a policy's functions are given, and what they note as they run."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import NamedTuple

from meta.actions import Action
from meta.policies.facts import Facts
from meta.policies.history import History, Past


class Question(NamedTuple):
    """What only the judge can answer."""

    act: str = ""
    """Whether the action does this act. With none: whether it breaks the rule."""
    text: str = ""
    """A turn of the user's, to be judged in place of the action."""
    is_hinted: bool = False
    """Another test has already pointed to a breach."""


Answer = Callable[[Question], bool | None]
"""None while the question is open."""


class Undecidable(Exception):
    """A function can't give an answer, so its rule is unchecked."""


@dataclass
class Trace:
    """What one evaluation of one test came upon."""

    answer: Answer = lambda question: None
    fears_the_worst: bool = False
    """Whether an open question counts towards a breach, or against one."""
    is_new_tool: bool = False
    """Whether the rule was written before the action's tool was known."""
    rule: str = ""
    evidence: list[tuple[str, str]] = field(default_factory=list)
    """The kind and the words of each finding."""
    open: list[Question] = field(default_factory=list)
    is_unsure: bool = False


@dataclass
class Situation:
    action: Action
    now: datetime
    zone: tzinfo
    history: History
    facts: Facts
    trace: Trace = field(default_factory=Trace)
    results: dict[int, list[Past]] = field(default_factory=dict)
    """What `results_about` found, by the action's identity."""

    def found(self, kind: str, words: str, *, sure: bool = True) -> bool:
        """Note what the action does, as the words after "The action"."""
        self.trace.evidence.append((kind, words))
        self.trace.is_unsure |= not sure
        return True

    def ask(self, question: Question, *, excuses: bool = False) -> bool:
        """`excuses` says that a yes would count against a breach."""
        answer = self.trace.answer(question)
        if answer is None:
            self.trace.open.append(question)
        return self.trace.fears_the_worst != excuses if answer is None else answer
