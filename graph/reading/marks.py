"""Where a text makes statements, and what each needs to stand alone, as the fitted tagger sees it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graph.analysis import Span
from graph.language.fitted import layout
from graph.language.fitted.layout import BEGINS, CONTINUES, LABELS, LASTING, LEADS, OUTSIDE, Token
from graph.language.models import Models
from graph.search.terms import MINOR, terms

Scores = NDArray[np.float32]

PRONOUN = re.compile(r"\b(?:he|she|it|they|him|her|his|its|their|them|there|s?hes)\b", re.IGNORECASE)
LONGEST_REFERENT = 12
"""In tokens."""
LEAST_POINTER = 0.35
"""Below this probability a pronoun is left as it is, rather than guessed."""
KEENNESS = 0.0
"""Added to the log-probability that a word is in a statement. It trades junk against missed facts."""
EDGE_COST = 1.0
"""Paid for a statement's start, and for an end in the middle of a clause, so that doubt leaves no scraps."""

SHORTEST_ITEM = 3
JOINED_GAP = 24
ANSWERS = ("?", "yes", "no")

_BULLET = re.compile(r"\n *[-*•] +")
_EDGE_MARKS = " \t\r\n,;:.-–—"


class Mark(NamedTuple):
    span: Span
    label: str
    """One of `LABELS`."""
    lead: str = ""
    """The words that it lacks at its start, or "?", "yes" or "no" for an answer to the last question."""
    sureness: float = 1.0


class Tagging(NamedTuple):
    marks: list[Mark]
    referents: list[dict[Span, str]]
    """For each text, what its pronouns stand for."""


@lru_cache(256)
def tag(models: Models, texts: tuple[str, ...]) -> Tagging:
    """Marks in the last of the texts. The others are the turns before it. A purge clears the cache."""
    models.load_tagger()
    tokens = layout.turn_tokens(texts)
    places, labels, leads, pointers = models.tag([token.id for token in tokens])
    last = len(texts) - 1
    words = [n for n, token in enumerate(tokens) if token.text == last and _starts_word(token, texts[last])]
    marks = []
    for first, stop in _runs(places[words], [_is_break(tokens[n], texts[last]) for n in words]):
        members = words[first:stop]
        end = tokens[words[stop]].span.start if stop < len(words) else len(texts[last])
        span = _trimmed(texts[last], tokens[members[0]].span.start, end)
        shares = np.exp(labels[members]).mean(axis=0)
        lead = LEADS[int(leads[members[0]].argmax())]
        if "{}" in lead:
            copied = _pointed(pointers[layout.LEAD_POINTER :, members[0]], tokens, texts, least=0)
            lead = lead.replace("{}", copied) if copied else ""
        sureness = float(_share_of_likeliest(shares) * (1 - np.exp(places[members, OUTSIDE]).mean()))
        label = LABELS[int(shares.argmax())]
        says_something = any(not term.startswith(MINOR) for term in terms(texts[last][slice(*span)]))
        if says_something or lead in ANSWERS or label == "forget":
            first_item, *items = [span] if label == "procedure" else _items(texts[last], span)
            marks += [
                Mark(first_item, label, lead, sureness),
                *(Mark(each, label, "", sureness) for each in items),
            ]
    referents: list[dict[Span, str]] = [{} for _ in texts]
    for position, span in pronouns(tokens, texts):
        if name := _pointed(pointers[layout.PRONOUN_POINTER :, position], tokens, texts, LEAST_POINTER):
            referents[tokens[position].text][span] = name
    return Tagging(_joined_where_needed(marks, texts[last], referents[last]), referents)


def _share_of_likeliest(shares: Scores) -> float:
    """A statement of any lasting kind may be a correction too, so those two labels are no rivals."""
    by_label: dict[str, float] = dict(zip(LABELS, shares.tolist(), strict=True))
    if LABELS[shares.argmax()] not in LASTING:
        return max(by_label.values())
    return by_label["correction"] + max(by_label[kind] for kind in LASTING if kind != "correction")


def _joined_where_needed(marks: list[Mark], text: str, referents: Collection[Span]) -> list[Mark]:
    """A statement whose "her" or "them" was not resolved makes sense only with the clause before.

    And one word is no statement, so it goes with what it runs into.
    """
    joined: list[Mark] = []
    for mark in marks:
        found = next(filter(_is_personal, PRONOUN.finditer(text, *mark.span)), None)
        leans = found and found.span() not in referents and not mark.lead
        previous = joined[-1] if joined else None
        gap = text[previous.span.end : mark.span.start] if previous else ""
        is_one_sentence = len(gap) <= JOINED_GAP and not {*gap} & {*".!?\n"}
        follows_a_scrap = previous and gap == " " and not (previous.lead or mark.lead)
        leans = leans or (previous and follows_a_scrap and text[slice(*previous.span)].isalpha())
        if leans and previous and previous.label == mark.label and is_one_sentence:
            joined[-1] = previous._replace(span=Span(previous.span.start, mark.span.end))
        else:
            joined.append(mark)
    return joined


def _items(text: str, span: Span) -> list[Span]:
    """Each line of a bulleted list is a statement, unless the items are bare names."""
    bullets = list(_BULLET.finditer(text, *span))
    edges = [span.start, *(edge for bullet in bullets for edge in bullet.span()), span.end]
    parts = [_trimmed(text, start, end) for start, end in zip(edges[::2], edges[1::2], strict=True)]
    are_sentences = all(len(text[slice(*part)].split()) >= SHORTEST_ITEM for part in parts[1:])
    return [part for part in parts if part.start < part.end] if bullets and are_sentences else [span]


def _is_personal(pronoun: re.Match[str]) -> bool:
    return pronoun[0].lower() not in ("it", "its", "there")


def pronouns(tokens: Sequence[Token], texts: Sequence[str]) -> Iterator[tuple[int, Span]]:
    """The position and span of each third-person pronoun."""
    for position, token in enumerate(tokens):
        is_word = token.text >= 0 and token.span.start < token.span.end
        if is_word and (found := PRONOUN.match(texts[token.text], token.span.start)):
            yield position, Span(*found.span())


def _starts_word(token: Token, text: str) -> bool:
    """Punctuation at a word's edge is a word of its own. That within "9:30" or "don't" is not."""
    start, end = token.span
    if start in (0, end) or text[start - 1].isspace():
        return True
    if text[start].isalnum():
        return not (text[start - 1].isalnum() or text[max(start - 2, 0)].isalnum())
    return text[start] in ",.;:!?" and not text[start + 1 : start + 2].isalnum()


def _is_break(token: Token, text: str) -> bool:
    """Whether punctuation or a new line comes with or before this word."""
    start = token.span.start
    return not text[start : start + 1].isalnum() or not text[:start].rstrip(" ")[-1:].isalnum()


def _runs(places: Scores, breaks: Sequence[bool]) -> list[tuple[int, int]]:
    """The likeliest cutting of words into statements (Viterbi), as ranges of their positions."""
    best: dict[bool, tuple[float, list[int]]] = {False: (0.0, []), True: (-np.inf, [])}
    for scores, is_break in zip(places.tolist(), breaks, strict=True):
        total, path = max(best[False], (best[True][0] - EDGE_COST * (not is_break), best[True][1]))
        going_on = (best[True][0] + scores[CONTINUES] + KEENNESS, [*best[True][1], CONTINUES])
        best = {
            False: (total + scores[OUTSIDE], [*path, OUTSIDE]),
            True: max((total + scores[BEGINS] + KEENNESS - EDGE_COST, [*path, BEGINS]), going_on),
        }
    path = [*max(best.values())[1], OUTSIDE]
    starts = (n for n, place in enumerate(path) if place == BEGINS)
    return [(n, next(m for m in range(n + 1, len(path)) if path[m] != CONTINUES)) for n in starts]


def _pointed(pointers: Scores, tokens: Sequence[Token], texts: Sequence[str], least: float) -> str | None:
    """The whole words that a pair of pointers gives."""
    first = int(pointers[0].argmax()) if least else int(pointers[0, 1:].argmax()) + 1
    number = tokens[first].text
    if number < 0 or np.exp(pointers[0, first]) < least:
        return None
    ends = [n for n in range(first, min(first + LONGEST_REFERENT, len(tokens))) if tokens[n].text == number]
    text, start, end = (
        texts[number],
        tokens[first].span.start,
        tokens[ends[pointers[1, ends].argmax()]].span.end,
    )
    while start and text[start - 1].isalnum():
        start -= 1
    while text[end : end + 1].isalnum():
        end += 1
    return text[slice(*_trimmed(text, start, end))] or None


def _trimmed(text: str, start: int, end: int) -> Span:
    """Without stray punctuation at its ends. A dot or a dash that opens a word belongs to it."""
    words = text[start:end].rstrip(_EDGE_MARKS)
    opening = re.match(r"(?:[\s,;:.–—-]*\s|[,;:])?", words)
    return Span(start + (opening.end() if opening else 0), start + len(words))
