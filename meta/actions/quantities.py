"""Amounts with their units, in digits or in words."""

from __future__ import annotations

import re
from typing import NamedTuple

from meta.actions.words import pattern, stems

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBERS = {word: n for n, word in enumerate(_SMALL.split())} | {
    word: 20 + 10 * n for n, word in enumerate(_TENS.split())
}
SCALES = {"dozen": 12, "hundred": 100, "thousand": 1e3, "grand": 1e3, "million": 1e6, "billion": 1e9}
SYMBOLS = {"$": "usd", "€": "eur", "£": "gbp", "¥": "jpy", "₹": "inr"}
CURRENCIES = frozenset({*SYMBOLS.values(), "chf", "cad", "aud"})

# Each dimension's spellings, by their size in its base unit.
_SPELLINGS: dict[str, dict[float, str]] = {
    "usd": {1: "usd dollar buck", 0.01: "cent"},
    "eur": {1: "eur euro"},
    "gbp": {1: "gbp quid"},
    "jpy": {1: "jpy yen"},
    "inr": {1: "inr rupee"},
    "chf": {1: "chf franc"},
    "cad": {1: "cad"},
    "aud": {1: "aud"},
    "percent": {1: "% percent pct percentage"},
    "duration": {
        0.001: "ms",
        1: "sec second",
        60: "min minute",
        3600: "h hr hour",
        86400: "day",
        604800: "week",
    }
    | {2629800: "month", 31557600: "year"},
    "data": {1: "byte", 1e3: "kb kilobyte", 1e6: "mb megabyte", 1e9: "gb gigabyte", 1e12: "tb terabyte"}
    | {2**20: "mib mi", 2**30: "gib gi"},
    "mass": {1e-6: "mcg", 0.001: "mg milligram", 1: "g gram", 1e3: "kg kilo kilogram", 1e6: "tonne ton"}
    | {28.35: "oz ounce", 453.6: "lb pound"},
    "length": {0.001: "mm", 0.01: "cm", 1: "m metre meter", 1e3: "km kilometre kilometer"}
    | {0.3048: "ft foot feet", 1609.3: "mile"},
    "volume": {0.001: "ml", 1: "l litre liter", 3.785: "gallon"},
    "degrees": {1: "° °c °f degree celsius"},
}
UNITS = {
    spelling + plural: (dimension, size)
    for dimension, sizes in _SPELLINGS.items()
    for size, spellings in sizes.items()
    for spelling in spellings.split()
    for plural in (("", "s") if len(spelling) > 1 else ("",))
}

_WORD = "|".join(sorted([*NUMBERS, *SCALES], key=len, reverse=True))
_AMOUNT = pattern(
    rf"(?<![\w:/#.,-])(?P<symbol>[$€£¥₹]|(?:{'|'.join(sorted(CURRENCIES))}) )? ?"
    r"(?:(?P<digits>-?\d{1,3}(?:,\d{3}){1,5}(?:\.\d{1,6})?|-?\d{1,18}(?:\.\d{1,6})?)(?![\d:]| ?[ap]m\b)"
    rf"(?P<scale>k\b|(?-i:M)\b|bn\b| (?:{'|'.join(SCALES)})\b)?"
    rf"|(?P<words>half an?|an(?= hour)|(?:{_WORD})(?:[ -](?:and )?(?:{_WORD})\b){{0,8}})\b)"
    r"(?P<half> and a half)?(?:[ -]?(?P<unit>[%€£]|°[cf]?|per cent|[a-z]{1,20}\b))?"
)
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_ORDINAL = re.compile(rf"\b(?:({'|'.join(_ORDINALS)})|(\d{{1,6}})(?:st|nd|rd|th)) ([a-z]{{1,20}})\b")
_NEXT_WORD = pattern(r" ([a-z]{1,20})\b")
_PER = pattern(r"(?: \w{1,20})?(?: (?:per|an?|each|every) |/)([a-z]{1,20})")


class Quantity(NamedTuple):
    value: float
    """In the base unit of its dimension."""
    dimension: str
    """Empty for a count or a bare number."""
    nouns: frozenset[str]
    """Stems of what it counts, or of the argument that held it."""
    per: str
    text: str
    start: int = 0
    end: int = 0

    @property
    def is_ordinal(self) -> bool:
        return bool(self.end and _ORDINAL.fullmatch(self.text))


def find_quantities(text: str) -> list[Quantity]:
    found: list[Quantity] = []
    position = 0
    while match := _AMOUNT.search(text, position):
        quantity = _quantity(match, text)
        position = quantity.end
        if found and _continues(found[-1], quantity, text):
            last = found.pop()
            whole = text[last.start : quantity.end]
            quantity = last._replace(value=last.value + quantity.value, text=whole, end=quantity.end)
        found.append(quantity)
    return found


def find_ordinals(text: str) -> list[Quantity]:
    """A fifth reminder makes five of them."""
    found = []
    for match in _ORDINAL.finditer(text):
        count = int(match[2]) if match[2] else _ORDINALS.index(match[1]) + 1
        found.append(Quantity(count, "", stems(match[3]), "", match[0], *match.span()))
    return found


def named_quantity(key: str, value: float, unit: str = "") -> Quantity:
    """An argument's number, in the unit that its name gives (`timeout_minutes`), else in `unit`."""
    measure, _, period = key.lower().partition(" per ")
    spellings = [*reversed(measure.split()), unit.lower()]
    dimension, size = next((UNITS[word] for word in spellings if word in UNITS), ("", 1))
    return Quantity(
        value * size, dimension, stems(key), min(stems(period), default=""), f"{key} {value:,.10g}"
    )


def in_dimension(quantity: Quantity, dimension: str, written: str) -> Quantity:
    """Pounds are a weight or money. This reads an amount as does a limit with that dimension and text."""
    size = UNITS["pound"][1]
    if (quantity.dimension, dimension) == ("mass", "gbp") and "pound" in quantity.text.lower():
        return quantity._replace(value=quantity.value / size, dimension=dimension)
    if (quantity.dimension, dimension) == ("gbp", "mass") and "pound" in written.lower():
        return quantity._replace(value=quantity.value * size, dimension=dimension)
    return quantity


def _continues(first: Quantity, second: Quantity, text: str) -> bool:
    """Whether the two are one duration, as in "3 hours and 20 minutes"."""
    adjacent = text[first.end : second.start].strip() in ("", "and")
    return adjacent and first.dimension == second.dimension == "duration" and first.value > second.value


def _quantity(match: re.Match[str], text: str) -> Quantity:
    symbol, unit = (match["symbol"] or "").strip().lower(), (match["unit"] or "").lower().replace(" ", "")
    value = _value(match)
    dimension, size = UNITS.get(SYMBOLS.get(unit, unit), ("", 1))
    end = match.end()
    if symbol:
        value *= 1e6 if unit == "m" else 1
        dimension, size = SYMBOLS.get(symbol, symbol), 1
    nouns = stems(unit)
    if unit and (symbol or not (dimension or nouns)) and unit != "m":
        end, nouns = match.start("unit"), frozenset()
    elif not dimension and (following := _NEXT_WORD.match(text, end)):
        nouns |= stems(following[1])
        end = following.end() if unit.endswith("ed") else end
    end = len(text[:end].rstrip(" -"))
    per = _PER.match(text, end)
    period = min(stems(per[1]), default="") if per else ""
    return Quantity(
        value * size, dimension, nouns, period, text[match.start() : end].strip(), match.start(), end
    )


def _value(match: re.Match[str]) -> float:
    half = 0.5 if match["half"] else 0.0
    if match["digits"]:
        scale = (match["scale"] or "").strip().lower()
        return (
            float(match["digits"].replace(",", "")) * (SCALES | {"k": 1e3, "m": 1e6, "bn": 1e9}).get(scale, 1)
            + half
        )
    words = re.split("[ -]", match["words"].lower())
    if words[0] in ("half", "an"):
        return 0.5 if words[0] == "half" else 1 + half
    total = group = 0.0
    for word in words:
        if word not in SCALES:
            group += NUMBERS.get(word, 0)
        elif SCALES[word] <= 100:
            group = (group or 1) * SCALES[word]
        else:
            total, group = total + (group or 1) * SCALES[word], 0
    return total + group + half
