"""Weekdays and times of day, as a rule bounds them and as an action states them."""

from __future__ import annotations

import re
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import pairwise
from typing import NamedTuple

from graph.records import Record
from meta.actions.quantities import NUMBERS
from meta.actions.words import pattern

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
DAY_GROUPS = {"weekend": [5, 6], "weekday": [0, 1, 2, 3, 4]}
MIDNIGHT = 24 * 60
DAWN = 5 * 60
# Hours of the parts of a day, by common usage.
PARTS = {"morning": (6, 12), "afternoon": (12, 17), "evening": (17, 24), "tonight": (19, 24)} | {
    "at night": (22, 6),
    "overnight": (22, 6),
    "business hours": (9, 17),
    "office hours": (9, 17),
    "working hours": (9, 17),
}

_DAY = rf"(?:{'|'.join([*DAYS, *DAY_GROUPS])})s?|(?-i:Mon|Tues?|Wed|Thu(?:rs)?|Fri|Sat|Sun)"
_DAYS = pattern(rf"\b({_DAY})\b(?:(?: to | through | ?[-–] ?)({_DAY})\b)?")
_PART = pattern(rf"\b({'|'.join(PARTS)})s?\b")
_HOUR = rf"\d{{1,2}}|{'|'.join(list(NUMBERS)[1:13])}"
_CLOCK = pattern(
    rf"(?<![\w:$.])(?:(?P<named>noon|midday|midnight)|(?:(?P<offset>quarter past|half past|quarter to) )?"
    rf"(?P<hour>{_HOUR})(?:(?::|\.(?=\d\d ?[ap]m))(?P<minute>[0-5]\d)(?::\d\d)?)?"
    r"(?: ?(?P<half>[ap])\.?m\b|(?P<oclock> o'clock))?"
    r"(?: (?:in the|at|this) (?P<part>morning|afternoon|evening|night))?)(?!\w)"
)
_LATE = pattern(rf" (?:to|(?:on )?(?:tomorrow|{_DAY}) )(?:afternoon|evening|(?P<night>night))\b")
_OFFSETS = {"quarter past": 15, "half past": 30, "quarter to": -15}
_JOINER = pattern(r" ?(?:to|and|until|till|-|–) ?")
_UNTIL = pattern(r" ?(?:to|until|till|-|–) ?|, (?:end|ends|finish|until|to)(?: time| at)?: ")
_BOUND = pattern(r"\b(?:(before|until|by|earlier than)|after|past|from|later than) $")
_ISO = re.compile(r"\b\d{4}-\d\d-\d\d(?P<time>[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?(?:Z|[+-]\d\d:\d\d)?)?")
_FILLER = pattern(
    r"(?:\b(?:on|at|between|from|before|after|past|until|by|during|outside|of|the|an?|in|or|and|later"
    r"|earlier|than|over)[ ,]+){0,4}\0[ ,]*"
)


class Clock(NamedTuple):
    minute: int
    start: int
    end: int


class Moment(NamedTuple):
    """What is known of when something happens."""

    day: int | None = None
    minute: int | None = None

    def __str__(self) -> str:
        day = DAYS[self.day] if self.day is not None else ""
        return f"{day} {_shown(self.minute) if self.minute is not None else ''}".strip()


class Window(Record):
    """Some days, some ranges of minutes, or both."""

    days: list[int]
    hours: list[tuple[int, int]]
    either: bool = False
    """Whether one of the two is enough, as in "at weekends or after 6pm"."""

    def holds(self, moment: Moment) -> bool | None:
        """Whether the moment is inside, or None if too little is known of it."""
        tests: list[bool | None] = []
        if self.days:
            tests.append(None if moment.day is None else moment.day in self.days)
        if self.hours:
            minute = moment.minute
            tests.append(None if minute is None else any(_within(minute, *span) for span in self.hours))
        if self.either in tests:
            return self.either
        return None if None in tests else not self.either

    def __str__(self) -> str:
        days = ", ".join(DAYS[day] for day in self.days)
        hours = ", ".join(f"{_shown(start)}-{_shown(end)}" for start, end in self.hours)
        return (" or " if self.either else " ").join(filter(None, (days, hours)))


def find_window(text: str) -> tuple[Window, str] | None:
    """The times that a rule names, and the rule without them."""
    clocks, named = _clocks(text), list(_DAYS.finditer(text))
    parts = list(_PART.finditer(text))
    hours = _ranges(clocks, text) or [
        (PARTS[p[1].lower()][0] * 60, PARTS[p[1].lower()][1] * 60) for p in parts
    ]
    days = sorted({day for match in named for day in _days(match)})
    if not hours and not days:
        return None
    rest = list(text)
    for start, end in [match.span() for match in named + parts] + [clock[1:] for clock in clocks]:
        rest[start:end] = "\0" * (end - start)
    marked = re.sub("\0+", "\0", "".join(rest))
    either = bool(named and clocks) and " or " in _between(named[0], named[-1], clocks, text)
    return Window(days=days, hours=hours, either=either), _FILLER.sub("", marked).strip(" ,-")


def find_moment(text: str, now: datetime, zone: tzinfo) -> Moment:
    """The first day and time of day that an action states."""
    day = minute = None
    if stamp := _ISO.search(text):
        try:
            at = datetime.fromisoformat(stamp[0])
        except ValueError:
            return Moment()
        at = at.astimezone(zone) if at.tzinfo and 1 < at.year < 9999 else at
        day, minute = at.weekday(), at.hour * 60 + at.minute if stamp["time"] else None
    elif named := _DAYS.search(text):
        day = _days(named)[0]
    elif near := re.search(r"\b(?:today|tonight|(tomorrow))\b", text, re.IGNORECASE):
        day = (now.astimezone(zone) + timedelta(days=bool(near[1]))).weekday()
    if minute is None and (clocks := _clocks(text)):
        minute = clocks[0].minute
    elif minute is None and (part := _PART.search(text)):
        first, last = PARTS[part[1].lower()]
        minute = (first * 60 + (last - first) % 24 * 30) % MIDNIGHT
    return Moment(day, minute)


def find_span(text: str) -> tuple[int, int] | None:
    """The minutes of the day at which an action says that it starts and ends."""
    for start, end in pairwise(_clocks(text)):
        if _UNTIL.fullmatch(text, start.end, end.start):
            return start.minute, end.minute
    return None


def has_moment(text: str) -> bool:
    """Whether an action states a day or a time of day. That doesn't depend on when it is read."""
    return find_moment(text, datetime.now(UTC), UTC) != Moment()


def _between(first: re.Match[str], last: re.Match[str], clocks: list[Clock], text: str) -> str:
    return text[last.end() : clocks[0].start] or text[clocks[-1].end : first.start()]


def _clocks(text: str) -> list[Clock]:
    """Times of day. A bare hour counts only where it opens a range: the 7 of "7 to 9pm"."""
    clocks: list[Clock] = []
    for match in reversed(list(_CLOCK.finditer(text))):
        explicit = any(match[name] for name in ("named", "offset", "minute", "half", "oclock", "part"))
        opens = bool(clocks and _JOINER.fullmatch(text, match.end(), clocks[-1].start))
        minute = _minute(match)
        if opens and not (match["half"] or match["named"]) and minute + 720 < clocks[-1].minute:
            minute += 720 if not match["minute"] or "m" in text[clocks[-1].start : clocks[-1].end] else 0
        if not (match["half"] or match["named"]) and (late := _LATE.match(text, match.end())):
            minute += 720 if (DAWN if late["night"] else 0) <= minute < 720 else 0
        if (explicit or opens) and minute <= MIDNIGHT:
            clocks.append(Clock(minute, *match.span()))
    return clocks[::-1]


def _minute(match: re.Match[str]) -> int:
    if match["named"]:
        return 0 if match["named"].lower() == "midnight" else 720
    hour = int(match["hour"]) if match["hour"].isdecimal() else NUMBERS.get(match["hour"].casefold(), 0)
    if half := (match["half"] or match["part"] or "").lower():
        hour = hour % 12 + (0 if half in ("a", "morning") else 12)
    return hour * 60 + int(match["minute"] or 0) + _OFFSETS.get((match["offset"] or "").lower(), 0)


def _ranges(clocks: list[Clock], text: str) -> list[tuple[int, int]]:
    ranges, rest = [], list(clocks)
    while rest:
        clock = rest.pop(0)
        if rest and _JOINER.fullmatch(text, clock.end, rest[0].start):
            ranges.append((clock.minute, rest.pop(0).minute))
        elif bound := _BOUND.search(text[: clock.start]):
            ranges.append((0, clock.minute or MIDNIGHT) if bound[1] else _after(clock.minute))
    return ranges


def _after(minute: int) -> tuple[int, int]:
    """What is after an hour of the evening lasts through the small hours."""
    return minute, MIDNIGHT if 0 < minute < PARTS["evening"][0] * 60 else DAWN


def _days(match: re.Match[str]) -> list[int]:
    if group := DAY_GROUPS.get(match[1].lower()[:7]):
        return group
    short = [day[:3].casefold() for day in DAYS]
    ends = [
        short.index(key) for name in match.groups() if name and (key := name[:3].casefold()) in short
    ] or [0]
    return [(ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1)]


def _within(minute: int, start: int, end: int) -> bool:
    return start <= minute < end if start <= end else minute >= start or minute < end


def _shown(minute: int) -> str:
    return f"{minute // 60:02}:{minute % 60:02}"
