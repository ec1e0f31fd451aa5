"""What the programs that read memory have in common: a model, a budget, and checked arguments."""

from __future__ import annotations

from contextlib import AbstractContextManager
from datetime import datetime
from typing import Any, TypeAlias

import dspy

from graph.errors import InvalidInput
from graph.search.query import Filters
from graph.validation import Count, QueryText, Time, checked, time_or_now
from reasoning.answer import Answer
from reasoning.programs.budget import BoundedLM, bounded
from reasoning.programs.models import language_model
from reasoning.programs.reader import MemorySource

When: TypeAlias = datetime | str | None


class MemoryProgram(dspy.Module):
    """A DSPy module over a `MemoryManager`. Its model is `lm`, else the manager's, else DSPy's own."""

    def __init__(self, memory: Any, *, lm: Any = None) -> None:
        super().__init__()
        self.reader = MemorySource.of(memory)
        self.lm = language_model(self.reader.settings.lm if lm is None else lm)

    def set_lm(self, lm: Any) -> None:
        """DSPy would hand it to each predictor, where it would escape the budget and be saved."""
        self.lm = language_model(lm)

    def get_lm(self) -> dspy.BaseLM | None:
        return self.lm

    def budget(self) -> AbstractContextManager[BoundedLM]:
        return bounded(self.lm, self.reader.limits)


def checked_question(question: str, k: int, now: When, as_of: When) -> tuple[str, int, Filters]:
    filters = Filters(now=time_or_now("now", now), as_of=checked("as_of", as_of, Time | None))
    return checked("question", question, QueryText), checked("k", k, Count), filters


def checked_topic(topic: str, since: When, until: When) -> tuple[str, Filters]:
    start, end = checked("since", since, Time | None), checked("until", until, Time | None)
    if start and end and end < start:
        raise InvalidInput("until: must not be earlier than since")
    return checked("topic", topic, QueryText), Filters(now=time_or_now("now", None), since=start, until=end)


def as_prediction(answer: Answer) -> dspy.Prediction:
    """DSPy's metrics look for the text under `answer`."""
    return dspy.Prediction(
        answer=answer.text, evidence=answer.evidence, hops=answer.hops, method=answer.method
    )
