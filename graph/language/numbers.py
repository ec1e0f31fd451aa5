"""Numbers, however they are written."""

from __future__ import annotations

import re

_NUMBER = re.compile(r"\d+(?:[.:]\d+)*")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")


def in_digits(text: str) -> str:
    """The text with digits for its number words. A lone "one", "first" or "second" is left a word.

    >>> in_digits("twenty engineers, one of them new")
    '20 engineers, one of them new'
    """
    from text_to_num import alpha2digit

    return str(alpha2digit(text, "en", threshold=2))


def numbers_in(text: str) -> set[str]:
    return set(_NUMBER.findall(_THOUSANDS.sub("", in_digits(text))))
