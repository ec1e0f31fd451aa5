"""Checking a model's text against what its `[1]` marks point to."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from graph.search.terms import key_terms
from reasoning.marks import MARK, cited_in, without_marks
from reasoning.programs.failures import ProgramFailure

UNKNOWN = "unknown"
"""What a model is told to say when the memories hold no answer."""

_NAME = re.compile(r"(?<=[\w,] )[A-ZÀ-Þ][^\W_]+")
"""A capitalised word inside a sentence."""
_FIGURE = re.compile(r"\d{3,}")
"""Shorter numbers are left alone: they are often counts, which no memory states."""
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")
_VERDICTS = frozenset(key_terms("yes no true false"))


def is_unknown(text: str) -> bool:
    return without_marks(text).strip(" .\"'`").lower() in ("", UNKNOWN)


def renumbered(text: str, places: Mapping[int, int]) -> str:
    """The text with each mark changed to its place. Places that it doesn't mark are added at the end."""
    marked = set(cited_in(text))
    rest = "".join(f"[{place}]" for number, place in places.items() if number not in marked)
    changed = MARK.sub(lambda mark: "".join(f"[{places[number]}]" for number in cited_in(mark[0])), text)
    return f"{changed.strip()} {rest}".strip()


def require_support(text: str, question: str, sources: Iterable[str]) -> None:
    """Refuse a text with a name or a figure that its sources lack, or that takes no word from them."""
    text = _THOUSANDS.sub("", without_marks(text))
    given = _THOUSANDS.sub("", " ".join([question, *sources]))
    known = set(key_terms(given))
    names = set(key_terms(" ".join(_NAME.findall(text))))
    words = {term for term in key_terms(text) if term.isalpha()} - _VERDICTS - set(key_terms(question))
    if (
        names - known
        or set(_FIGURE.findall(text)) - set(_FIGURE.findall(given))
        or (words and not words & known)
    ):
        raise ProgramFailure("the cited memories do not support the language model's text")
