"""A policy's functions of plain values."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from dateutil.parser import ParserError, parse

from meta.actions.action import as_number, short_name, spaced
from meta.actions.paths import covers, normal
from meta.actions.quantities import find_quantities
from meta.policies.commands import fits
from meta.policies.situation import Situation, Undecidable
from meta.policies.variables import local

LONGEST_READ = 2_000
MAX_SIZE = 500_000
"""Characters in a value that an expression builds."""


def values(situation: Situation, name: str) -> list[object]:
    """Those of the arguments with this name, at any depth and in any spelling."""
    key = spaced(name)
    return [value for each, value in situation.action.arguments if each == key and value is not None]


def is_tool(situation: Situation, pattern: str) -> bool:
    tool = situation.action.tool
    found = bool(tool) and (fits(tool, [pattern]) or fits(short_name(tool), [pattern]))
    return found and situation.found("policy", f"calls {tool}")


def out_of_range(situation: Situation, name: str, least: float | None, most: float | None) -> bool:
    """An argument is beyond a bound, or is no number."""
    for value in values(situation, name):
        number = _exact_number(value)
        low, high = -math.inf if least is None else least, math.inf if most is None else most
        if number is None or not low <= number <= high:  # so NaN fails too
            bound = f"at most {high:g}" if least is None else f"at least {low:g}"
            return situation.found("policy", f"gives {name} {value!s:.80}, which must be a number of {bound}")
    return False


def any_fits(situation: Situation, name: str, patterns: Sequence[str]) -> bool:
    return _fitting(situation, name, lambda parts: any(fits(part, patterns) for part in parts))


def any_misfits(situation: Situation, name: str, patterns: Sequence[str]) -> bool:
    return _fitting(situation, name, lambda parts: not all(fits(part, patterns) for part in parts))


def date(situation: Situation, value: object) -> datetime:
    """A time that names no zone is in that of the `timezone` setting."""
    today = situation.now.astimezone(situation.zone).replace(hour=0, minute=0, second=0, microsecond=0)
    try:
        found = value if isinstance(value, datetime) else parse(str(value)[:200], default=today, fuzzy=True)
    except (ParserError, OverflowError):
        raise Undecidable("a value is no date") from None
    return local(found, situation.zone)


def same_day(situation: Situation, first: object, second: object) -> bool:
    return date(situation, first).date() == date(situation, second).date()


def number(value: object) -> float:
    """A number, or the first that a text has."""
    found = as_number(value)
    if found is None and isinstance(value, str):
        amounts = find_quantities(value[:LONGEST_READ])
        found = (
            next((each.value for each in find_quantities(amounts[0].text.split()[0])), None)
            if amounts
            else None
        )
    if found is None or math.isnan(found):
        raise Undecidable("a value is no number")
    return found


def get(value: Any, path: str, default: Any = None) -> Any:
    """A field of a map, or one further down such as "order.status"."""
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return default if value is None else value


def join(items: Sequence[str], separator: str = "") -> str:
    if sum(map(len, items)) + len(separator) * len(items) > MAX_SIZE:
        raise Undecidable("it builds too large a value")
    return separator.join(items)


def _fitting(situation: Situation, name: str, is_wrong: Callable[[list[str]], bool]) -> bool:
    for value in values(situation, name):
        if is_wrong([str(value), *(part.strip() for part in str(value).split(","))]):
            return situation.found("policy", f"gives {name} {value!s:.80}, which is not allowed")
    return False


def _exact_number(value: object) -> float | None:
    if (found := as_number(value)) is not None:
        return found
    amounts = find_quantities(str(value)[:100])
    is_price = len(amounts) == 1 and amounts[0].text == str(value) and str(value)[0] in "$€£¥₹"
    return amounts[0].value if is_price else None


OF_VALUES: dict[str, Callable[..., Any]] = {
    "number": number,
    "get": get,
    "sum": lambda items: math.fsum(map(number, items)),
    "min": lambda *items: min(items[0] if len(items) == 1 else items),
    "max": lambda *items: max(items[0] if len(items) == 1 else items),
    "abs": abs,
    "mod": math.fmod,
    "last": lambda items: items[-1] if items else None,
    "distinct": lambda items: list({repr(item): item for item in items}.values()),
    "lowerAscii": str.lower,
    "upperAscii": str.upper,
    "trim": str.strip,
    "split": lambda text, separator: text.split(separator),
    "join": join,
    "within": lambda path, pattern: covers(normal(pattern), path),
}
