"""What a passage is like, whatever the query: the form of its words, its dates, and how it was used."""

from __future__ import annotations

import re
from collections.abc import Sequence
from math import log1p, tanh

import numpy as np
from numpy.typing import DTypeLike

from graph.analysis import Period
from graph.records import Usage
from graph.search.words import FIRST_PERSON, SECOND_PERSON

_PERIODS = 3
_WORD = re.compile(r"[a-z]+")
# A capital or a number after a lower-case word. That leaves out "Thanks, Ana" and "Hi Ana".
_NAME = re.compile(r"""\b[a-z]++ ["“]?(?:[A-Z][A-Za-z]|\d)""")

TRAITS: dict[str, DTypeLike] = {
    "asking": np.float32,  # the share of its terms that stand in questions
    "strength": np.float32,
    "own_claim": np.bool_,  # it makes a claim whose subject is its speaker
    "has_name": np.bool_,
    "reduced": np.bool_,  # a model was missing when its memory was read
    "events": np.dtype((np.int32, (_PERIODS, 2))),  # first and last days as ordinals; 0 where there is none
}


def personal(text: str) -> float:
    """From -1, all about the listener, to 1, all about the speaker."""
    words = _WORD.findall(text.lower())
    own = sum(map(FIRST_PERSON.__contains__, words))
    other = sum(map(SECOND_PERSON.__contains__, words))
    return (own - other) / (own + other + 1)


def has_name(text: str) -> bool:
    return _NAME.search(text) is not None


def strength(usage: Usage) -> float:
    """From -1 to 1. Being recalled counts for little, or whatever ranks first would keep itself there."""
    return tanh(0.05 * log1p(usage.recalls) + 0.4 * (usage.useful - usage.not_useful))


def event_days(dates: Sequence[Period]) -> list[tuple[int, int]]:
    """A text's first few periods, padded to the width of the column."""
    days = [(first.toordinal(), last.toordinal()) for first, last in dates[:_PERIODS]]
    return days + [(0, 0)] * (_PERIODS - len(days))
