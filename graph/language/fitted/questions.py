"""What the answerer's training and inference agree on. training/examples/questions/ defines the kinds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from graph.analysis import Span
from graph.language.fitted.layout import SEPARATOR, START, Token, tokenizer, tokens_of
from graph.language.loading import well_formed

KINDS = ("value", "list", "count", "when", "before", "reach", "quote", "foreign")
QUESTION_TOKENS, LINE_TOKENS, PAGE_TOKENS = 64, 96, 512
OPENING, CLOSING = (Token(id, -1, Span(0, 0)) for id in (START, SEPARATOR))
WHOLE = Span(0, 0)
"""The span of the token that opens a line, at which the answerer points to mean all of it."""


class Line(NamedTuple):
    """One memory, or a part of one, as the answerer reads it."""

    text: str
    has_ended: bool = False
    speaker: str | None = None


def question_tokens(question: str) -> list[Token]:
    return [OPENING, *_tokens(question, 0)[:QUESTION_TOKENS], CLOSING]


def page_tokens(question: str, lines: Sequence[Line]) -> list[Token]:
    """Only the lines' own tokens have a number, which is their line's."""
    tokens = [token._replace(text=-1) for token in question_tokens(question)]
    for number, line in enumerate(lines):
        tokens += line_tokens(line, number)
    return [*tokens[: PAGE_TOKENS - 1], CLOSING]


def line_tokens(line: Line, number: int = 0) -> list[Token]:
    label = " ".join(filter(None, ("old:" * line.has_ended, line.speaker and f"{line.speaker[:30]}:")))
    return [
        Token(tokenizer().piece_to_id("•"), number, WHOLE),
        *(token._replace(text=-1) for token in (_tokens(label, -1) if label else ())),
        *_tokens(line.text, number)[:LINE_TOKENS],
    ]


def is_too_long(line: Line) -> bool:
    """Whether the answerer is shown only its start."""
    return len(_tokens(line.text, 0)) > LINE_TOKENS


def _tokens(text: str, number: int) -> list[Token]:
    return tokens_of(well_formed(text[:4000]).replace("\n", ";"), number)
