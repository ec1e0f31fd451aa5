"""The `[1]` marks by which a text cites its evidence."""

from __future__ import annotations

import re

MARK = re.compile(r"\[(\d{1,6}(?:, ?\d{1,6}){0,50})\]")


def cited_in(text: str) -> list[int]:
    return [int(number) for mark in MARK.findall(text) for number in mark.split(",")]


def without_marks(text: str) -> str:
    return " ".join(MARK.sub(" ", text).split())


def with_marks_disarmed(text: str) -> str:
    """Stored text may hold marks of its own, such as footnotes, which must not pass for citations."""
    return MARK.sub(r"(\1)", text)
