"""Which findings make the answer. The answerer proposes, and the graph's times have the last word."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import tzinfo

import numpy as np

from graph.analysis import Period
from graph.endings import enders
from graph.language.dates import in_zone
from graph.language.names import entity_key
from graph.language.passages import split_sentences
from reasoning.lookup.finding import Found

ENOUGH, ENOUGH_IN_DOUBT = 0.0, 2.0
"""The log-odds from which an answer is given."""
FURTHER_ITEM, FURTHER_VALUE = -0.5, 1.5
"""Beside a likely answer, those from which another is given. "What am I allergic to?" may have several."""
SUCCESSOR = -3.0
"""Those from which words of the memory that ended a likely answer take its place."""
MOST_QUOTED = 3
OF_THE_PRESENT = ("value", "list", "count", "reach")
OF_ALL = ("list", "count", "reach")


def choose(kind: str, found: Sequence[Found], *, in_doubt: bool) -> list[Found]:
    """The answer, or each of its items once and in the order of telling. `found` is likeliest first."""
    least = ENOUGH_IN_DOUBT if in_doubt else ENOUGH
    items = _pooled(found, by_line=kind in ("when", "quote"))
    if not items or items[0].odds <= least:
        return []
    if kind in OF_ALL:
        items = [each for each in items if each.odds > FURTHER_ITEM]
    elif kind == "quote":
        items = [each for each in items if each.odds > least][:MOST_QUOTED]
    elif kind == "value":
        best = _holding(items, least)
        items = [
            best,
            *(each for each in items if each is not best and each.odds > FURTHER_VALUE and not each.ended),
        ]
    else:
        items = items[:1]
    return sorted(items, key=lambda each: (each.entry.key, each.span))


def _pooled(found: Sequence[Found], *, by_line: bool) -> list[Found]:
    """Findings that say the same add their odds. One that still holds speaks for them."""
    groups: list[list[Found]] = []
    for each in reversed({(one.entry.key, one.span): one for one in reversed(found)}.values()):
        own = next(
            (g for g in groups if (g[0].entry.key == each.entry.key if by_line else _belongs(each, g))),
            None,
        )
        if own is None:
            groups.append(own := [])
        own.append(each)
    pooled = []
    for group in groups:
        best = max(group, key=lambda each: (each.odds > ENOUGH and not each.ended, each.odds))
        pooled.append(best._replace(odds=float(np.logaddexp.reduce([each.odds for each in group]))))
    return sorted(pooled, key=lambda each: -each.odds)


def _holding(items: Sequence[Found], least: float) -> Found:
    """The likeliest that has not ended, if there is one."""
    first = items[0]
    if not first.ended:
        return first
    successors = {first.entry.memory.superseded_by, *enders(first.entry.memory)}
    held = (each for each in items if not each.ended)
    return next(
        (each for each in held if each.odds > (SUCCESSOR if each.entry.memory.id in successors else least)),
        first,
    )


def within(period: Period, found: Sequence[Found], zone: tzinfo) -> list[Found]:
    """Those that the period may hold: by their own dates, or if they have none, by when they were told."""

    def is_within(each: Found) -> bool:
        if each.entry.dates:
            return any(first <= period.last and period.first <= last for first, last in each.entry.dates)
        told = in_zone(each.entry.memory.at, zone).date()
        return period.first <= told <= period.last

    return [each for each in found if is_within(each)]


def _belongs(found: Found, group: Sequence[Found]) -> bool:
    """By the group's fullest name, so that "Ana" doesn't join "Ana Ruiz" to "Ana Lopez"."""
    fullest = max(group, key=lambda each: len(each.words))
    return _is_same(fullest, found) and not any(_are_listed_apart(found, each) for each in group)


def _are_listed_apart(one: Found, other: Found) -> bool:
    """As in "York, New York and Paris": different words, side by side in one sentence."""
    first, second = sorted((one.span, other.span))
    if one.entry.key != other.entry.key or not 0 < first.end <= second.start:
        return False
    between = one.entry.text[first.start : second.end]
    return entity_key(one.words) != entity_key(other.words) and len(split_sentences(between)) == 1


def _is_same(one: Found, other: Found) -> bool:
    """ "Ana" is "Ana Ruiz", and a whole line is any words of it."""
    if not (one.words and other.words):
        return one.entry.key == other.entry.key
    short, long = sorted((entity_key(each.words).split() for each in (one, other)), key=len)
    if not short:  # symbols have no key
        return one.words == other.words
    return short in (long[: len(short)], long[-len(short) :])
