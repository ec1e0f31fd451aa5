"""Checking a model's text against what its `[1]` marks point to."""

from __future__ import annotations

import calendar
import re
from collections.abc import Collection, Iterable, Mapping

from graph.search.terms import key_terms
from reasoning.marks import MARK, cited_in, without_marks
from reasoning.programs.failures import ProgramFailure

UNKNOWN = "unknown"
"""What a model is told to say when the memories hold no answer."""

_NAME = re.compile(r"(?<=[\w,] )[A-ZÀ-Þ][^\W_]+")
"""A capitalised word inside a sentence."""
_FULL_NAME = re.compile(r"(?:^(?:[A-ZÀ-Þ][^\W_]+ )+|(?<=[\w,] ))[A-ZÀ-Þ][^\W_]+(?: [A-ZÀ-Þ][^\W_]+)*")
"""A run of them, which may start a sentence."""
_FIGURE = re.compile(r"\d{3,}")
"""Shorter numbers are left alone: they are often counts, which no memory states."""
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")
_VERDICTS = frozenset(key_terms("yes no true false"))
_CALENDAR = frozenset(key_terms(" ".join([*calendar.month_name, *calendar.day_name])))
_WORKED_OUT = re.compile(r"\W*(?:\d|(?:yes|no|none|nobody)\b)", re.IGNORECASE)
"""An opening that no memory need state."""
_SENTENCE_END = re.compile(r"(?<=[.!?])\s")
_UNSUPPORTED = "the cited memories do not support the language model's text"


def opening(text: str) -> str:
    """A text's first sentence, which is the answer itself."""
    return _SENTENCE_END.split(without_marks(text), maxsplit=1)[0]


def is_unknown(text: str) -> bool:
    return without_marks(text).strip(" .\"'`").lower() in ("", UNKNOWN)


def renumbered(text: str, places: Mapping[int, int]) -> str:
    """The text with each mark changed to its place. Places that it doesn't mark are added at the end.

    A mark that has no place is dropped.
    """
    marked = set(cited_in(text))
    rest = "".join(f"[{place}]" for number, place in places.items() if number not in marked)

    def placed(mark: re.Match[str]) -> str:
        marks = "".join(f"[{places[number]}]" for number in cited_in(mark[0]) if number in places)
        return marks and mark[1] + marks

    changed = re.sub(f"( ?){MARK.pattern}", placed, text)
    return f"{changed.strip()} {rest}".strip()


def require_support(text: str, question: str, sources: Iterable[str]) -> None:
    """Refuse a text with a name or a figure that its sources lack, or that takes no word from them."""
    given = " ".join([question, *sources])
    text = without_marks(text)
    if _invents(text, given) or _borrows_nothing(text, question, given):
        raise ProgramFailure(_UNSUPPORTED)


def require_answer_support(
    text: str, question: str, cited: Iterable[str], shown: Iterable[str], years: Collection[int]
) -> None:
    """The opening must take its words and figures from what is cited, and the rest from what was shown.

    A date may be worked out, in one of these `years`. A name may be given in full, as another memory has it.
    """
    text = without_marks(text)
    given = " ".join([question, *cited, *map(str, years)])
    first, known = opening(text), set(key_terms(given)) | _CALENDAR
    names = _FULL_NAME.findall(first)
    if (
        _invents(text, " ".join([given, *shown, *calendar.month_name, *calendar.day_name]))
        or _figures(first) - _figures(given)
        or any(terms and known.isdisjoint(terms) for terms in map(key_terms, names))
        or (not _WORKED_OUT.match(first) and _borrows_nothing(first, question, " ".join([given, *names])))
    ):
        raise ProgramFailure(_UNSUPPORTED)


def _invents(text: str, given: str) -> bool:
    names = set(key_terms(" ".join(_NAME.findall(text))))
    return bool(names - set(key_terms(given)) or _figures(text) - _figures(given))


def _borrows_nothing(text: str, question: str, given: str) -> bool:
    words = {term for term in key_terms(text) if term.isalpha()} - _VERDICTS - set(key_terms(question))
    return bool(words) and words.isdisjoint(key_terms(given))


def _figures(text: str) -> set[str]:
    return set(_FIGURE.findall(_THOUSANDS.sub("", text)))
