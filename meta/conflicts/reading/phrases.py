"""Phrases, the parts of a claim that can hold a value, and which values can be rivals."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from math import isclose

from meta.conflicts.reading import lexicon
from meta.conflicts.reading.words import Word
from meta.rules.quantities import SCALES, Quantity, find_quantities

_YEAR = re.compile(r"(?:19|20)\d\d")
_ORDINAL = re.compile(r"\d\d?(?:st|nd|rd|th)")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_CLOCK = re.compile(r"\d\d?:\d\d")
_HOUR = re.compile(r"\b(\d\d?)(?:[:.](\d\d))?(?: ([ap])\.?m\b)?")
_UNCOUNTED = lexicon.FREQUENCIES | {"k", *SCALES}

CONVERSION_ERROR = 0.05
"""How far apart one amount may come out in two units, since people round: "10 km", "six miles"."""


class Kind(Enum):
    DAY = auto()
    YEAR = auto()
    CLOCK = auto()
    AMOUNT = auto()
    NAME = auto()
    """A proper name or an identifier, such as "port 8080"."""
    QUALITY = auto()
    THING = auto()


TIMES = frozenset({Kind.DAY, Kind.YEAR, Kind.CLOCK})
MEASURES = TIMES | {Kind.AMOUNT}


@dataclass(frozen=True)
class Phrase:
    preposition: str
    words: tuple[Word, ...]
    """All of them, function words too."""

    @cached_property
    def content(self) -> list[Word]:
        return [word for word in self.words if word.is_content]

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(word.key for word in self.content)

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.content)

    @property
    def is_indefinite(self) -> bool:
        return self.words[0].text in lexicon.INDEFINITE and not self.words[0].is_name

    @property
    def is_definite(self) -> bool:
        return any(word.tag in ("PRP$", "POS") for word in self.words) or self.words[0].text == "the"

    @property
    def is_list(self) -> bool:
        """Whether it joins several things."""
        return any(word.text in ("and", "or") for word in self.words[1:])

    @property
    def names_its_sort(self) -> bool:
        """Whether it reads like "the city of Oxford"."""
        return [word.text for word in self.words[:3:2]] == ["the", "of"]

    @property
    def has_number(self) -> bool:
        return any(word.is_number for word in self.words)

    @property
    def is_occasion(self) -> bool:
        """Whether it says when, once: "on Friday" or "in three weeks", but not "on Fridays"."""
        if self.preposition not in lexicon.PLACES or any(
            word.text.endswith("days") for word in self.words[:1]
        ):
            return False
        if self.text in lexicon.FEASTS:
            return True
        return self.kind() in TIMES or lexicon.UNITS.get(self.content[-1].key) == "time"

    def kind(self, apart_from: frozenset[str] = frozenset()) -> Kind:
        """What sort of value it holds, judged by the words that aren't in `apart_from`."""
        content = self.content
        own = [word for word in content if word.key not in apart_from] or content
        if time := self._time(own):
            return time
        if content[0].is_number and len(content) > 2 and all(word.is_name for word in content[1:3]):
            return Kind.NAME
        if any(word.is_number or word.text in lexicon.FREQUENCIES for word in own):
            labelled = (
                content[0].tag.startswith("NN") and not content[0].is_number and "times" not in self.text
            )
            return Kind.NAME if labelled and content[0].key not in lexicon.UNITS else Kind.AMOUNT
        if any(word.is_name or not word.text.replace("-", "").isalpha() for word in own):
            return Kind.NAME
        return Kind.THING if any(word.tag.startswith("NN") for word in own) else Kind.QUALITY

    def _time(self, own: list[Word]) -> Kind | None:
        texts = [word.text for word in self.content]
        if all(_YEAR.fullmatch(word.text) for word in own) and (self.preposition or len(texts) == 1):
            return Kind.YEAR
        if not any(word.is_number or _is_day(word.text) or word.text in lexicon.CLOCK_WORDS for word in own):
            return None
        if any(_is_day(word.text) for word in own) or all(map(_ORDINAL.fullmatch, texts)):
            return Kind.DAY
        if any(_CLOCK.fullmatch(text) or text in lexicon.CLOCK_WORDS for text in texts):
            return Kind.CLOCK
        if any(map(_is_day, texts)):
            return Kind.DAY
        return Kind.CLOCK if self.preposition == "at" and len(texts) == 1 and len(texts[0]) < 3 else None


def _is_day(text: str) -> bool:
    return text.removesuffix("s") in lexicon.WEEKDAYS or text in lexicon.MONTHS or bool(_ISO_DATE.match(text))


def split_phrases(words: Sequence[Word]) -> list[Phrase]:
    """Cut a run of words at each preposition. "of" binds too tightly to cut at."""
    runs: list[tuple[str, list[Word]]] = [("", [])]
    for word in words:
        if word.text in lexicon.PREPOSITIONS and not word.is_name and not word.cue:
            runs.append((word.text, []))
        elif not word.cue:
            runs[-1][1].append(word)
    phrases = (Phrase(preposition, tuple(run)) for preposition, run in runs)
    return [phrase for phrase in phrases if phrase.keys]


def same_measure(old: Phrase, new: Phrase) -> bool:
    """Whether two amounts count the same thing: "30s" and "2 minutes", but not "2 cats" and "3 dogs"."""
    first, second = _measured(old), _measured(new)
    return first <= second or second <= first


def same_value(old: Phrase, new: Phrase) -> bool:
    """Whether one measure is written in two ways: "2 hours" and "120 minutes", "3 pm" and "15:00"."""
    if old.kind() is new.kind() is Kind.CLOCK:
        return bool(_minutes(old)) and _minutes(old) == _minutes(new)
    first, second = (find_quantities(" ".join(word.text for word in each.words)) for each in (old, new))
    if len(first) != 1 or len(second) != 1 or not old.kind() is new.kind() is Kind.AMOUNT:
        return False
    [one], [other] = first, second
    if any(word.is_number and "-" in word.text[1:] for word in old.words + new.words):
        return False  # a phone number or a range, of which only the start was read
    converted = one.dimension in ("length", "mass") and not isclose(_unit_size(one), _unit_size(other))
    is_close = isclose(one.value, other.value, rel_tol=CONVERSION_ERROR if converted else 1e-9)
    return is_close and (one.dimension, one.per) == (other.dimension, other.per) and same_measure(old, new)


def _unit_size(quantity: Quantity) -> float:
    """What one of its units is in the base unit: the same for "kg" and "kilos"."""
    number = find_quantities(quantity.text.split()[0])
    return quantity.value / number[0].value if number and number[0].value else 1


def _minutes(phrase: Phrase) -> list[int]:
    """Each time of day that it gives, in minutes from midnight."""
    return [
        60 * (int(hour) % 12 + 12 * (half == "p") if half else int(hour)) + int(minute or 0)
        for hour, minute, half in _HOUR.findall(phrase.text.replace("noon", "12").replace("midnight", "0"))
    ]


def _measured(phrase: Phrase) -> set[str]:
    words = (word for word in phrase.content if not word.is_number and word.text not in _UNCOUNTED)
    return {lexicon.UNITS.get(word.key, word.key) for word in words}
