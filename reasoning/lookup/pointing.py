"""Decodes the answerer's scores: what a question asks for, and the words of some lines that answer it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graph.analysis import Span
from graph.language.fitted.layout import Token
from graph.language.fitted.questions import KINDS, WHOLE, Line, page_tokens, question_tokens
from graph.language.models import Models

POSSIBLE = -4.0
"""The log-odds below which words are not even a candidate."""
STEP_ODDS = 0.0
FORMER = 0.2
"""The chance from which words are taken for a former value. Leaving them out of a quotation costs little."""
LONGEST = 24
"""Tokens in one answer."""


class Ask(NamedTuple):
    kind: str
    step: Span | None
    """The words that must be looked up first."""


class Pointed(NamedTuple):
    line: int
    span: Span
    """`WHOLE` for all of the line."""
    odds: float
    """The logarithm of its odds against there being no such answer."""
    ahead: float
    """If it is a date: the log-odds that it was still to come when it was said."""


class Marks(NamedTuple):
    answers: list[Pointed]
    former: dict[int, list[Span]]
    """In each line, the words that name a value which no longer holds."""


def read_question(models: Models, question: str) -> Ask:
    tokens, (kinds, steps, *_) = models.point(lambda: question_tokens(question))
    starts, ends = steps - steps[:, :1]
    spans = [(a, z) for a in range(1, len(tokens) - 1) for z in range(a, len(tokens) - 1)]
    first, last = max(spans, key=lambda span: starts[span[0]] + ends[span[1]], default=(0, 0))
    step = _words(question, tokens[first], tokens[last]) if starts[first] + ends[last] > STEP_ODDS else None
    return Ask(KINDS[kinds.argmax()], step)


def read_page(models: Models, question: str, lines: Sequence[Line]) -> Marks:
    tokens, (_, _, pointers, former, ahead) = models.point(lambda: page_tokens(question, lines))
    answers = [
        Pointed(
            tokens[first].text,
            _words(lines[tokens[first].text].text, tokens[first], tokens[last]),
            odds,
            float(ahead[first, 1] - ahead[first, 0]),
        )
        for first, last, odds in _spans(tokens, pointers - pointers[:, :1])
    ]
    marks = Marks(answers, {})
    for (line, is_former), run in groupby(
        zip(tokens, former[:, 1] > np.log(FORMER), strict=True), lambda each: (each[0].text, each[1])
    ):
        marked = [token for token, _ in run if token.span != WHOLE]
        if is_former and line >= 0 and marked:
            marks.former.setdefault(line, []).append(_words(lines[line].text, marked[0], marked[-1]))
    return marks


def ahead_alone(models: Models, text: str, span: Span) -> float:
    """`Pointed.ahead` with no question, whose tense can mislead: people ask about a plan once it is past."""
    tokens, (*_, ahead) = models.point(lambda: page_tokens("date", [Line(text)]))
    first = next((n for n, each in enumerate(tokens) if each.text == 0 and span.start < each.span.end), 0)
    return float(ahead[first, 1] - ahead[first, 0])


def _spans(tokens: list[Token], odds: NDArray[np.float32]) -> list[tuple[int, int, float]]:
    """The likeliest first. None overlaps another, or runs on from one item into the next."""
    starts, ends = odds
    found = []
    for first in np.flatnonzero(starts > 2 * POSSIBLE).tolist():
        reach = 1 if tokens[first].span == WHOLE else LONGEST
        for last in range(first, min(first + reach, len(tokens))):
            if not 0 <= tokens[first].text == tokens[last].text:
                break
            if last > first and starts[last] > 0 and ends[first:last].max() > 0:
                break
            found.append((first, last, float(starts[first] + ends[last]) / 2))
    kept: list[tuple[int, int, float]] = []
    for first, last, score in sorted(found, key=lambda each: -each[2]):
        if score > POSSIBLE and all(last < a or z < first for a, z, _ in kept):
            kept.append((first, last, score))
    return kept


def _words(text: str, first: Token, last: Token) -> Span:
    """A token can be a part of a word. Scripts with no spaces between words never reach the answerer."""
    if first.span == WHOLE:
        return WHOLE
    start, end = first.span.start, last.span.end
    while start and text[start - 1 : start + 1].isalnum():
        start -= 1
    while end < len(text) and text[end - 1 : end + 1].isalnum():
        end += 1
    return Span(start, end)
