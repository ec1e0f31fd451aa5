"""Finding the days that English words such as "last Friday" or "in May 2023" refer to."""

from __future__ import annotations

import calendar
import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import TypeAlias

from graph.analysis import Period
from graph.language.numbers import in_digits

Match: TypeAlias = re.Match[str]
Resolver: TypeAlias = Callable[[Match, date], Period | None]

# English calendar words. They are spelled out because `calendar`'s names follow the locale.
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
"""The first month of each, in the northern hemisphere."""
NEAR_DAYS = {
    "day before yesterday": -2, "yesterday": -1, "last night": -1, "today": 0, "tonight": 0,
    "this morning": 0, "this afternoon": 0, "this evening": 0, "tomorrow": 1, "day after tomorrow": 2,
}  # fmt: skip
VAGUE_COUNTS = {"couple": (2, 3), "few": (2, 5), "several": (3, 7)}
STEPS = {
    "last": -1,
    "past": -1,
    "previous": -1,
    "this past": -1,
    "this": 0,
    "next": 1,
    "coming": 1,
    "this coming": 1,
}

_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>1\d{3}|2[01]\d\d)\b"
_STEP = rf"(?P<step>{'|'.join(STEPS)})"
_UNIT = r"(?P<unit>day|week|weekend|fortnight|month|year)s?"
_COUNT = rf"(?:a )?(?P<count>\d{{1,3}}|an?|one|{'|'.join(VAGUE_COUNTS)})(?: of)?"
_SEASON = rf"(?P<season>{'|'.join(SEASONS)})"
_WEEKDAY = rf"(?P<weekday>{'|'.join(WEEKDAYS)})"
_WITHIN = r"in|since|during|until|early|late|mid|(?:end|start|beginning|half|week|month) of"
_MODERN_YEAR = rf"(?=19|20[0-3]){_YEAR}(?! (?:to|and) (?!19|20[0-3])\d)"
_ONCE = r"(?<!every )(?<!each )"
_ANY_MONTH = rf"(?:{'|'.join(MONTHS)})"
# In "Friday, 3 March" the date says it all.
_NO_DATE = rf"(?!,? (?:the )?(?:\d\d?\w{{0,2}} (?:of )?{_ANY_MONTH}|{_ANY_MONTH}\w{{0,6}}\.? \d|\d{{4}}-))"
# A unit, a plural or more digits after a number show that it is a quantity.
_NOT_QUANTITY = (
    r"(?![.,:/]\d|%|-[a-z]| (?:ms|[kmgt]i?b|px|rpm|k[gm]|m|ft|feet|people|usd|eur|gbp|[km]?hz|x)\b"
    r"| (?!(?:was|has|his|its|this|does|plus)\b)(?-i:[a-z]{2,20}s)\b)"
)

_FUTURE = re.compile(
    r"\b(?:will|shall|won't|going to|gonna|due|upcoming|scheduled|plan(?:s|ning)?|remind)\b|['’]ll\b", re.I
)
_PAST = re.compile(
    r"\b(?:was|were|did|had|went|got|met|saw|took|made|came|left|bought|since|\w{2,20}[^e\W]ed)\b", re.I
)
_PRESENT = re.compile(
    r"\b(?:is|are|am|starts|begins|ends|expires|until|by|let's|see you)\b|['’](?:m|re)\b", re.I
)
_CONTEXT = 80
_UNIT_WORD = re.compile(rf"[a-z] {_UNIT}\b", re.IGNORECASE)


def in_zone(moment: datetime, zone: tzinfo) -> datetime:
    """A bare date is stored as midnight in UTC, and must stay that day in every zone."""
    return moment.astimezone(UTC if moment.astimezone(UTC).time() == time.min else zone)


def find_periods(text: str, anchor: datetime) -> list[Period]:
    """The periods that a text names, in order and each once. Relative words count from `anchor`.

    >>> find_periods("I sold my bike yesterday", datetime(2021, 9, 10))
    [Period(first=datetime.date(2021, 9, 9), last=datetime.date(2021, 9, 9))]
    """
    text = in_digits(text) if _UNIT_WORD.search(text) else text
    matches = [(match, resolve) for pattern, resolve in _RULES for match in pattern.finditer(text)]
    matches.sort(key=lambda pair: len(pair[0][0]), reverse=True)
    taken = bytearray(len(text))
    found: dict[int, Period] = {}
    for match, resolve in matches:
        start, end = match.span()
        if any(taken[start:end]):
            continue
        try:
            period = resolve(match, anchor.date())
        except (ValueError, OverflowError):  # no such day, as in "31 February"
            continue
        if period:
            found[start] = period
            taken[start:end] = b"\1" * (end - start)
    return list(dict.fromkeys(found[start] for start in sorted(found)))


def _numeric_date(match: Match, today: date) -> Period:
    return _day(date(int(match["year"]), int(match["month"]), int(match["day"])))


def _local_date(match: Match, today: date) -> Period:
    """Slashes put the month first, as in the US, unless it can't be; dots and hyphens put the day first."""
    day, month = int(match["first"]), int(match["second"])
    if month > 12 or (match["mark"] == "/" and day <= 12):
        day, month = month, day
    return _day(date(int(match["year"]), month, day))


def _day_of_month(match: Match, today: date) -> Period | None:
    month, day = _month_number(match), int(match["day"])
    if match["year"]:
        return _day(date(int(match["year"]), month, day))
    if match["month"] in ("may", "march", "mar", "dec") and not match["on"]:  # "these 3 may fail"
        return None
    years = range(today.year - 4, today.year + 5)
    days = [_day(date(year, month, day)) for year in years if day <= calendar.monthrange(year, month)[1]]
    return _closest(days, today, _direction(match))


def _month_of_year(match: Match, today: date) -> Period:
    return _months(int(match["year"]), _month_number(match))


def _season_of_year(match: Match, today: date) -> Period:
    return _months(int(match["year"]), SEASONS[match["season"].lower()], 3)


def _quarter(match: Match, today: date) -> Period:
    return _months(int(match["year"]), 3 * int(match["quarter"]) - 2, 3)


def _year(match: Match, today: date) -> Period:
    return _months(int(match["year"]), 1, 12)


def _named_month(match: Match, today: date) -> Period | None:
    months = [_months(today.year + offset, _month_number(match)) for offset in (-1, 0, 1)]
    return months[1] if _step(match) == 0 else _pick(months, match, today)


def _season(match: Match, today: date) -> Period | None:
    first = SEASONS[match["season"].lower()]
    return _pick([_months(today.year + offset, first, 3) for offset in (-2, -1, 0, 1)], match, today)


def _weekday(match: Match, today: date) -> Period | None:
    this_week = _monday(today) + timedelta(WEEKDAYS.index(match["weekday"].lower()))
    if match["week"]:
        return _day(this_week + timedelta(weeks=STEPS[match["week"].lower()]))
    return _pick([_day(this_week + timedelta(weeks=offset)) for offset in (-1, 0, 1)], match, today)


def _weekend(match: Match, today: date) -> Period | None:
    return _pick([_shifted(today, "weekend", offset) for offset in (-1, 0, 1)], match, today)


def _near_day(match: Match, today: date) -> Period:
    return _day(today + timedelta(NEAR_DAYS[match[0].lower()]))


def _other_day(match: Match, today: date) -> Period:
    return Period(today - timedelta(7), today - timedelta(1))


def _adjacent_unit(match: Match, today: date) -> Period | None:
    if match["the"] and match["of"]:  # "the last week of June" isn't counted from today
        return None
    step, unit = STEPS[match["step"].lower()], match["unit"].lower()
    if step and (match["the"] or "past" in match["step"].lower()):
        return _stretch(today, unit, step)
    return _shifted(today, unit, step)


def _recent_units(match: Match, today: date) -> Period:
    return _stretch(today, match["unit"].lower(), STEPS[match["step"].lower()] * _counts(match)[1])


def _units_ago(match: Match, today: date) -> Period:
    fewest, most = _counts(match)
    return Period(_around(today, match["unit"], -most).first, _around(today, match["unit"], -fewest).last)


def _units_ahead(match: Match, today: date) -> Period | None:
    if match[0].lower().startswith("in ") and _direction(match) < 0:  # "I read it in two days"
        return None
    fewest, most = _counts(match)
    return Period(_around(today, match["unit"], fewest).first, _around(today, match["unit"], most).last)


def _pick(periods: list[Period], match: Match, today: date) -> Period | None:
    """Of a recurring period, the one that the words mean. "Last" and "next" never mean the present one."""
    if step := _step(match):
        return _closest([each for each in periods if not each.first <= today <= each.last], today, step)
    return _closest(periods, today, _direction(match, default=1 if step == 0 else -1))


def _closest(periods: list[Period], today: date, direction: int) -> Period | None:
    if direction > 0:
        return min((period for period in periods if period.last >= today), default=None)
    return max((period for period in periods if period.first <= today), default=None)


def _direction(match: Match, default: int = -1) -> int:
    """1 if the sentence around a match looks ahead, -1 if it looks back."""
    before = match.string[max(0, match.start() - _CONTEXT) : match.start()]
    after = match.string[match.end() : match.end() + _CONTEXT]
    sentence = re.split(r"[.!?\n]", before)[-1] + match[0] + re.split(r"[.!?\n]", after)[0]
    cues = ((_FUTURE, 1), (_PAST, -1), (_PRESENT, 1))
    return next((direction for cue, direction in cues if cue.search(sentence)), default)


def _step(match: Match) -> int | None:
    return STEPS.get((match["step"] or "").lower())


def _counts(match: Match) -> tuple[int, int]:
    word = match["count"].lower()
    count = int(word) if word.isdigit() else 1
    return VAGUE_COUNTS.get(word, (count, count))


def _month_number(match: Match) -> int:
    return MONTHS.index(match["month"][:3].lower()) + 1


def _day(day: date) -> Period:
    return Period(day, day)


def _monday(day: date) -> date:
    return day - timedelta(day.weekday())


def _months(year: int, month: int, length: int = 1) -> Period:
    """A run of whole months. `month` may lie outside 1 to 12."""
    first, after = (divmod(year * 12 + month - 1 + offset, 12) for offset in (0, length))
    return Period(date(first[0], first[1] + 1, 1), date(after[0], after[1] + 1, 1) - timedelta(1))


def _shifted(today: date, unit: str, steps: int) -> Period:
    """The calendar year, month, weekend or week that lies some steps from today's."""
    if unit == "year":
        return _months(today.year + steps, 1, 12)
    if unit == "month":
        return _months(today.year, today.month + steps)
    monday = _monday(today) + timedelta(weeks=steps)
    return Period(monday + timedelta(5 if unit == "weekend" else 0), monday + timedelta(6))


def _around(today: date, unit: str, steps: int) -> Period:
    """What "three weeks ago" covers: it is only as exact as its unit."""
    unit = unit.lower()
    if unit in ("year", "month", "weekend"):
        return _shifted(today, unit, steps)
    middle, slack = today + _length(unit) * steps, timedelta(0 if unit == "day" else 3)
    return Period(middle - slack, middle + slack)


def _stretch(today: date, unit: str, steps: int) -> Period:
    """The days between today and some units away, as in "the past three months"."""
    return Period(*sorted((today, today + _length(unit) * steps)))


def _length(unit: str) -> timedelta:
    return timedelta({"day": 1, "week": 7, "weekend": 7, "fortnight": 14, "month": 31, "year": 366}[unit])


_FORMS: tuple[tuple[str, Resolver], ...] = (
    (rf"{_YEAR}(?P<mark>[-/.])(?P<month>[01]?\d)(?P=mark)(?P<day>[0-3]?\d)(?!\d|\.\d)", _numeric_date),
    (rf"(?<![./])(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark){_YEAR}(?!\.\d)", _local_date),
    (rf"(?P<on>on )?(?:the )?{_DAY} (?:of )?{_MONTH}(?:\.?,? {_YEAR})?", _day_of_month),
    (rf"(?P<on>on )?{_MONTH}\.? (?:the )?{_DAY}(?![:.]\d)(?:(?:, ?| ){_YEAR})?", _day_of_month),
    (rf"{_MONTH}\.?,? (?:of )?{_YEAR}", _month_of_year),
    (rf"{_SEASON} (?:of )?{_YEAR}", _season_of_year),
    (rf"q(?P<quarter>[1-4]) (?:of )?{_YEAR}", _quarter),
    (rf"(?:{_WITHIN}|year|circa|as of)[ -]{_YEAR}{_NOT_QUANTITY}", _year),
    (rf"(?:by|from|before|after|around|between) {_MODERN_YEAR}{_NOT_QUANTITY}", _year),
    (rf"(?!(?-i:.his may))(?:{_STEP}|{_WITHIN})[ -]{_MONTH}(?!['’]s|\.?,? (?:of )?\d)", _named_month),
    (rf"(?:{_STEP}|(?:in|during|over) the) {_SEASON}\b(?! (?:of )?\d)", _season),
    (rf"{_ONCE}(?:{_STEP} )?{_WEEKDAY}\b{_NO_DATE}(?: (?P<week>last|this|next) week\b)?", _weekday),
    (rf"(?:{_STEP}|(?:over|at|on|during) the) weekend\b", _weekend),
    (rf"(?:{'|'.join(NEAR_DAYS)})\b", _near_day),
    (r"the other day\b", _other_day),
    (rf"(?P<the>the )?{_STEP} (?P<unit>week|month|year)\b(?P<of> of\b)?", _adjacent_unit),
    (rf"(?P<step>last|past|next|coming) {_COUNT} {_UNIT}\b", _recent_units),
    (rf"{_COUNT} {_UNIT} (?:ago|back)\b", _units_ago),
    (rf"in {_COUNT} {_UNIT}\b", _units_ahead),
    (rf"{_COUNT} {_UNIT} from (?:now|today)\b", _units_ahead),
)
_RULES = [(re.compile(rf"\b{form}", re.IGNORECASE | re.ASCII), resolve) for form, resolve in _FORMS]
