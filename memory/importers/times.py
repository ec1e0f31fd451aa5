"""Times as people and programs spell them. A doubtful one is refused, never guessed."""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime

from dateutil import parser

from graph.errors import InvalidInput
from graph.validation import Time, checked
from memory.importers.options import DateOrder

LONGEST = 80
EARLIEST_EPOCH = 10**8
"""1973. A smaller number is more likely a year or a spreadsheet's day count."""
LATEST_EPOCH = 10**11
"""The year 5138. A larger number counts milliseconds, or a finer unit."""

_NUMBER = re.compile(r"\d{9,19}(?:\.\d+)?")
_YEAR_FIRST = re.compile(r"\d{4}\D")
_ZONE_BEFORE_OFFSET = re.compile(r"(?:GMT|UTC)(?=[+-]\d)")  # dateutil would reverse the sign, as POSIX does
_DEFAULTS = (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 2, tzinfo=UTC))


class UnknownOrder(InvalidInput):
    """A date that `date_order` would settle."""


def read_time(name: str, value: object, order: DateOrder | None = None) -> datetime | None:
    """A time with no zone is in UTC."""
    text = " ".join(unicodedata.normalize("NFKC", str(value)).split())
    if value is None or not text:
        return None
    try:
        if len(text) > LONGEST or isinstance(value, bool | list | dict):
            raise ValueError
        moment = _from_epoch(float(text)) if _NUMBER.fullmatch(text) else _from_words(text, order)
        valid: datetime = checked(name, moment, Time)
    except _Doubtful as doubt:
        raise doubt.error(f"{name}: {text!r} {doubt}") from None
    except (ValueError, ArithmeticError, OSError):
        raise InvalidInput(f"{name}: {text[:LONGEST]!r} is not a date. Write it as 2025-03-01.") from None
    return valid


class _Doubtful(Exception):
    """The text can be read in more than one way."""

    def __init__(self, reason: str, error: type[InvalidInput] = InvalidInput) -> None:
        super().__init__(reason)
        self.error = error


def _from_epoch(seconds: float) -> datetime:
    while seconds >= LATEST_EPOCH:
        seconds /= 1000
    if seconds < EARLIEST_EPOCH:
        raise ValueError
    return datetime.fromtimestamp(seconds, UTC)


def _from_words(text: str, order: DateOrder | None) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if text.replace(".", "").isdigit() and text.count(".") < 2:
        raise _Doubtful("is a bare number. Save the column as dates, such as 2025-03-01.")
    text = _ZONE_BEFORE_OFFSET.sub("", text)
    orders = ["mdy"] if _YEAR_FIRST.match(text) else [order] if order else ["dmy", "mdy"]
    readings = {_whole_date(text, day_first=each == "dmy") for each in orders}
    if len(readings) > 1:
        raise _Doubtful(
            "may have the day or the month first. Add --date-order dmy or --date-order mdy.", UnknownOrder
        )
    return readings.pop()


def _whole_date(text: str, *, day_first: bool) -> datetime:
    first, second = (
        parser.parse(text, default=each, dayfirst=day_first, tzinfos=_zone) for each in _DEFAULTS
    )
    if first != second:
        raise _Doubtful("lacks a year, a month or a day. Write it as 2025-03-01.")
    return first


def _zone(name: str | None, offset: int | None) -> int:
    if name and offset is None:
        raise _Doubtful(f"names its zone {name}, which means several. Write an offset, such as -05:00.")
    return offset or 0
