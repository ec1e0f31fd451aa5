"""Reads a question's memories a page at a time, and then the likeliest of them together."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from graph.analysis import Span
from graph.language.fitted.questions import PAGE_TOKENS, QUESTION_TOKENS, line_tokens
from graph.language.models import Models
from reasoning.lookup.entries import Entry
from reasoning.lookup.pointing import read_page

PAGE = 12
FEWEST_PAGES, USUAL_PAGES, MOST_PAGES = 2, 3, 12
"""Past the fewest, reading goes on while each page has a likely answer. Lists and counts get the most."""
LIKELY = -2.0
FINALISTS = 6


class Found(NamedTuple):
    """Words that may answer a question."""

    entry: Entry
    span: Span
    odds: float
    ahead: float
    former: list[Span]
    """The words of its line that name a value which no longer holds."""

    @property
    def words(self) -> str:
        """Empty when the whole line is the answer."""
        return " ".join(self.entry.text[slice(*self.span)].split())

    @property
    def ended(self) -> datetime | None:
        return self.entry.end_of(self.words)


class Findings(NamedTuple):
    found: list[Found]
    """The likeliest first."""
    is_cut_short: bool


def find(
    models: Models,
    question: str,
    ranked: Sequence[Entry],
    sequels: Callable[[Sequence[Found]], list[Entry]],
    *,
    wants_all: bool,
    has_more: bool,
) -> Findings:
    """`sequels` gives the lines that may have ended some findings, or that dispute them.

    `has_more` says that search had no room for some lines.
    """
    likely: list[Found] = []
    is_cut_short = False
    for number, page in enumerate(_pages(ranked), 1):
        if number > (MOST_PAGES if wants_all else USUAL_PAGES):
            is_cut_short = wants_all
            break
        found = [each for each in _read(models, question, page) if each.odds > LIKELY]
        likely += found
        is_cut_short = wants_all and has_more and number > FEWEST_PAGES and bool(found)
        if number >= FEWEST_PAGES and not found:
            break

    likely.sort(key=lambda each: -each.odds)
    finalists = list({each.entry.key: each.entry for each in likely}.values())
    final: list[Found] = []
    while own := finalists[:FINALISTS]:
        after = sequels([each for each in likely if each.entry in own])
        final += _read(models, question, _fitting([*own, *after, *ranked[: PAGE // 3]]))
        if not wants_all:
            break
        del finalists[: len(_fitting(own))]  # long lines that found no room go on the next page
    return Findings(sorted(final, key=lambda each: -each.odds), is_cut_short)


def _read(models: Models, question: str, page: Sequence[Entry]) -> list[Found]:
    marks = read_page(models, question, [entry.line for entry in page])
    return [
        Found(page[line], span, odds, ahead, marks.former.get(line, []))
        for line, span, odds, ahead in marks.answers
    ]


def _pages(ranked: Sequence[Entry]) -> Iterator[list[Entry]]:
    start = 0
    while page := _fitting(ranked[start : start + PAGE]):
        yield page
        start += len(page)


def _fitting(entries: Iterable[Entry]) -> list[Entry]:
    """As many of the first as a page holds, each once and in the order of telling."""
    room, page = PAGE_TOKENS - QUESTION_TOKENS - 4, []
    for entry in {each.key: each for each in entries}.values():
        room -= len(line_tokens(entry.line))
        if room < 0:
            break
        page.append(entry)
    return sorted(page, key=lambda entry: entry.key)
