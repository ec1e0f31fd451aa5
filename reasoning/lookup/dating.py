"""Turns the words that date an event into an ISO date."""

from __future__ import annotations

import calendar
import math
import re
from datetime import date, datetime, timedelta

from graph.analysis import Period
from graph.language.dates import find_periods

_DAY_ALONE = re.compile(r"(?:on )?(?:the )?(\d\d?)(?:st|nd|rd|th)", re.IGNORECASE)


def dated(words: str, sentence: str, told: datetime, ahead: float) -> str:
    """`ahead` is the log-odds that the date was still to come. With no words, it is the day of telling."""
    if not words:
        return f"{told:%Y-%m-%d} (the day it was said)"
    if not find_periods(words, told) and len(find_periods(sentence, told)) == 1:
        return _iso(find_periods(sentence, told)[0])  # the words are only a part of the date
    past, future = _period(words, told, -1), _period(words, told, 1)
    if not (past and future):
        only = past or future
        return _iso(only) if only else f"{words} (said on {told:%Y-%m-%d})"
    # People leave out the year of a date that is near.
    behind, before = (abs(each.first - told.date()).days + 1 for each in (past, future))
    return _iso(future if ahead + math.log(behind / before) > 0 else past)


def _period(words: str, told: datetime, direction: int) -> Period | None:
    if alone := _DAY_ALONE.fullmatch(words):
        days = (told.date() + timedelta(direction * each) for each in range(62))
        return next((Period(day, day) for day in days if day.day == int(alone[1])), None)
    verb = "will be" if direction > 0 else "was"  # the parser takes a missing year or week from the tense
    periods = find_periods(f"{verb} {words}", told) or find_periods(f"{verb} in {words}", told)
    return Period(min(periods).first, max(periods).last) if periods else None


def _iso(period: Period) -> str:
    first, last = period
    if period == (date(first.year, 1, 1), date(first.year, 12, 31)):
        return f"{first:%Y}"
    if first.day == 1 and last == first.replace(day=calendar.monthrange(first.year, first.month)[1]):
        return f"{first:%Y-%m}"
    return f"{first}" if first == last else f"{first} to {last}"
