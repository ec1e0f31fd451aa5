"""The tagger sometimes stops in the middle of a clause. The parse says where that clause ends."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from graph.analysis import Span
from graph.errors import ModelUnavailable
from graph.language.models import Models
from graph.reading.marks import ANSWERS, Mark

if TYPE_CHECKING:
    from spacy.tokens import Doc

_GOES_ON = re.compile(r",? +\w")
_NEED_THEIR_HEAD = frozenset({"nsubj", "nsubjpass", "aux", "auxpass", "det", "compound", "poss"})
_COMPLEMENTS = frozenset({"agent", "pobj", "dobj", "attr", "acomp"})


def finished(models: Models, text: str, marks: Sequence[Mark], *, is_turn: bool) -> list[Mark]:
    """No statement ends as "The bridge was". In a turn, a phrase that it can do without may be an aside."""
    limits = [*(mark.span.start for mark in marks[1:]), len(text)]
    are_open = [
        mark.lead not in ANSWERS and bool(_GOES_ON.match(text, mark.span.end, limit))
        for mark, limit in zip(marks, limits, strict=False)
    ]
    has_two_rules = sum(mark.label == "constraint" for mark in marks) > 1
    try:
        doc = models.parse([text])[0] if any(are_open) or has_two_rules else None
    except ModelUnavailable:  # reported when its claims are parsed
        doc = None
    if doc is None:
        return list(marks)
    wanted = _COMPLEMENTS if is_turn else _COMPLEMENTS | {"prep"}
    conditions = {word.idx for word in doc if word.dep_ == "mark" and word.head.head.i < word.i}
    found: list[Mark] = []
    for mark, limit, is_open in zip(marks, limits, are_open, strict=False):
        span = _to_its_end(doc, mark.span, limit, wanted) if is_open else mark.span
        if found and span.start in conditions and mark.label == found[-1].label == "constraint":
            found[-1] = found[-1]._replace(span=Span(found[-1].span.start, span.end))  # "..., unless ..."
        else:
            found.append(mark._replace(span=span))
    return found


def _to_its_end(doc: Doc, span: Span, limit: int, wanted: frozenset[str]) -> Span:
    words = [word for word in doc if span.start <= word.idx < span.end]
    needed = [word.head for word in words if word.dep_ in _NEED_THEIR_HEAD]
    needed += [
        each.right_edge for word in words for each in word.rights if each.dep_ in wanted and each not in words
    ]
    end = max((word.idx + len(word) for word in needed), default=0)
    return _to_its_end(doc, Span(span.start, end), limit, wanted) if span.end < end <= limit else span
