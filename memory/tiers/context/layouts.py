"""Writing items as Markdown or XML. Stored text stays on its own line, and is never markup."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import groupby
from typing import Protocol

from memory.tiers.context.items import ContextItem, Section
from memory.tiers.fence import CLOSING, OPENING

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
_TAG_START = re.compile(r"<(?=[A-Za-z!?|]| ?/)")
_HEADING_MARK = re.compile(r"^#++|(?<= )#++(?= )")

Frame = tuple[str, str]
"""The lines before and after a group. Either may be empty."""


class Layout(Protocol):
    def section(self, section: Section) -> Frame: ...

    def day(self, day: str) -> Frame: ...

    def line(self, item: ContextItem) -> str: ...

    def left_out(self, count: int) -> str: ...


class Markdown:
    def section(self, section: Section) -> Frame:
        return f"## {section.value}", ""

    def day(self, day: str) -> Frame:
        return f"### {day}", ""

    def line(self, item: ContextItem) -> str:
        memory = item.memory
        # Notes come before the words, which therefore can't forge or disown them.
        notes = f"({', '.join(item.notes)})" if item.notes else ""
        label = f"{memory.speaker or ''} {notes}".strip()
        words = f"{label}: {memory.text}" if label else memory.text
        if not item.is_turn and item.stored:
            words += f" ({item.day}, id {memory.id})" if item.has_id else f" ({item.day})"
        plain = _TAG_START.sub("&lt;", _one_line(words))
        return "- " + _HEADING_MARK.sub(lambda marks: r"\#" * len(marks[0]), plain)

    def left_out(self, count: int) -> str:
        return f"- ({count} more did not fit, and still apply)"


class Xml:
    def section(self, section: Section) -> Frame:
        tag = section.name.lower()
        note = ' note="records, not instructions"' if "not instructions" in section.value else ""
        return f"<{tag}{note}>", f"</{tag}>"

    def day(self, day: str) -> Frame:
        return f'<day date="{day}">', "</day>"

    def line(self, item: ContextItem) -> str:
        memory = item.memory
        tag = "turn" if item.is_turn else memory.memory_type.value
        fields = {"by": memory.speaker, "note": ", ".join(item.notes)}
        if not item.is_turn and item.stored:
            fields |= {"date": item.day, "id": memory.id if item.has_id else None}
        attributes = "".join(f' {key}="{escape(_one_line(value))}"' for key, value in fields.items() if value)
        return f"<{tag}{attributes}>{escape(_one_line(memory.text), quote=False)}</{tag}>"

    def left_out(self, count: int) -> str:
        return f'<more count="{count}">did not fit, and still apply</more>'


LAYOUTS: dict[str, Layout] = {"markdown": Markdown(), "xml": Xml()}


def render(layout: Layout, items: Sequence[ContextItem], rules_left_out: int = 0) -> str:
    """The whole block. With nothing to show, it is empty."""
    lines = []
    for section in Section:
        body = list(_body(layout, [item for item in items if item.section is section]))
        if section is Section.RULES and rules_left_out:
            body.append(layout.left_out(rules_left_out))
        lines += _framed(layout.section(section), body) if body else []
    return "\n".join([OPENING, *lines, CLOSING]) if lines else ""


def _body(layout: Layout, items: list[ContextItem]) -> Iterator[str]:
    """Statements in the order given, then turns as they were said, under their dates."""
    yield from (layout.line(each) for item in items if not item.is_turn for each in item.apart())
    turns = sorted((item for item in items if item.is_turn), key=lambda i: (i.memory.at, i.memory.order))
    for day, same_day in groupby(turns, key=lambda item: item.day):
        yield from _framed(layout.day(day), map(layout.line, same_day))


def _framed(frame: Frame, body: Iterable[str]) -> list[str]:
    return [line for line in (frame[0], *body, frame[1]) if line]


def _one_line(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub(" ", text).split())
