"""What a note's name, headings and properties say of it, and the marks that note apps add to Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import PurePath
from typing import Any

from graph.errors import InvalidInput
from graph.language.names import entity_key
from graph.records import utc_now
from memory.importers.items import Entry, Item, Notice
from memory.importers.options import DateOrder
from memory.importers.origin import Origin
from memory.importers.times import UnknownOrder, read_time

FURTHEST_EAST = timedelta(hours=14)
QUERIES = ("base", "dataview", "dataviewjs", "query", "tasks")
"""Obsidian shows what such a code block finds, and never its words."""
_SUFFIXES = (".md", ".markdown")
# Names that tools give a file for its part, and which say nothing of its subject.
_CONVENTIONAL = {
    *("agent", "agents", "claude", "gemini", "copilot-instructions", "conventions", "instructions", "rules"),
    *("skill", "soul", "identity", "user", "tools", "heartbeat", "memory", "memories", "profile"),
    *("readme", "contributing", "changelog", "index", "note", "notes", "todo", "untitled"),
}
_NOT_SAID = (
    "title",
    "name",
    "date",
    "created",
    "description",
    "tags",
    "tag",
    "cssclasses",
    "publish",
    "permalink",
)
_LEADING_DATE = re.compile(
    r"\[{0,2}(?:(?P<year>(?:19|20)\d\d)(?P<mark>[-_./]?)(?P<month>[01]\d)(?P=mark)(?P<day>[0-3]\d)"
    r"(?:\d{4}|\d{6}|[T _-]\d\d[:.-]?\d\d(?:[:.-]?\d\d)?)?"
    r"|(?P<either>\d\d?[-./]\d\d?[-./]\d{4}))(?![^\W_])\]{0,2}"
)
_WRITTEN_DATE = re.compile(r"(?=.*\b(?:19|20)\d\d$)[\w ,.]{8,40}")
_CALLOUT = re.compile(r"\[![\w-]{1,30}(?:\|[^\]]{0,60})?\][+-]? ?([^\n]*)\n?")
_OBSIDIAN = re.compile(
    r"(?P<code>`[^`]*`)|(?P<embed>!)?\[\[(?P<page>[^\s\[\]|#][^\[\]|#]{0,300})?(?:#(?P<part>[^\[\]|]{0,300}))?"
    r"(?:\|(?P<label>[^\[\]]{0,300}))?\]\]|%%[^%]{0,2000}%%| \^[A-Za-z0-9-]{4,40}$"
)


def is_note(path: PurePath) -> bool:
    """Whether a person named the file. CLAUDE.local.md and api.instructions.md are named by convention."""
    is_conventional = _CONVENTIONAL.intersection(re.split(r"\.| \(?\d+\)?$", path.stem.casefold()))
    return path.suffix.lower() in _SUFFIXES and not is_conventional


@dataclass(frozen=True, slots=True)
class Dates:
    """Finds the days in one note's name and headings."""

    order: DateOrder | None
    doubts: list[Notice] = field(default_factory=list)

    def stated(self, written: str) -> datetime | None:
        """A property's time. A template's `{{date}}` must not cost the note, but an order can be given."""
        try:
            return read_time("date", without_links(written), self.order)
        except UnknownOrder:
            raise
        except InvalidInput as error:
            self.doubts.append(Notice(f"has a property that was not used. Its {error}"))
            return None

    def split(self, title: str) -> tuple[datetime | None, str]:
        """The day that a title starts with, and the rest. A day to come is a plan, and dates nothing."""
        written, rest, day = title if _WRITTEN_DATE.fullmatch(title) else "", "", None
        if lead := _LEADING_DATE.match(title):
            written = lead["either"] or "-".join(lead.group("year", "month", "day"))
            rest = title[lead.end() :].strip(" -–—_:,")
        try:
            day = read_time("date", written, self.order)
        except InvalidInput as error:
            if isinstance(error, UnknownOrder):
                self.doubts.append(Notice(f"has a title whose date was not used. Its {error}"))
        return (day, rest) if day and day <= utc_now() + FURTHEST_EAST else (None, title)


def dated_by_name(items: Iterable[Item], origin: Origin) -> Iterator[Item]:
    dates = Dates(origin.options.date_order)
    day, _ = dates.split(origin.path.stem)
    for item in items:
        yield (
            replace(item.with_request(at=day), is_local=True, formerly=item)
            if day and isinstance(item, Entry)
            else item
        )
    yield from dates.doubts


def subject_of(name: str, title: str | None) -> str | None:
    """A note's name is its subject, unless the note gives itself another title."""
    if title:
        return title if entity_key(title) == entity_key(name.replace("-", " ").replace("_", " ")) else None
    return name if sum(map(str.isalpha, name)) > 1 or not name.isascii() else None


def tags_in(properties: dict[str, Any]) -> list[str] | None:
    words = (
        word for each in _values(properties.get("tags") or properties.get("tag")) for word in each.split(",")
    )
    return [tag for word in words if (tag := word.strip(" #"))] or None


def described(properties: dict[str, Any]) -> str:
    """The properties that tell of a note's subject, such as a birthday, as one line."""
    told = {name: ", ".join(_values(value)) for name, value in properties.items() if name not in _NOT_SAID}
    return "; ".join(f"{name}: {value}" for name, value in told.items() if value)


def without_callout(text: str) -> str:
    """Its title, if it has one, goes before its first words."""
    if not (callout := _CALLOUT.match(text)):
        return text
    title, body = callout[1].strip(), text[callout.end() :].strip()
    return f"{title}{':' * title[-1:].isalnum()} {body}".strip() if body else title


def opens_callout(text: str) -> bool:
    return bool(_CALLOUT.match(text))


def without_links(text: str) -> str:
    """The words that Obsidian shows: a link's name, and no embed, comment or block id. Code stays."""

    def shown(mark: re.Match[str]) -> str:
        page = (mark["page"] or "").rpartition("/")[2]
        return mark["code"] or ("" if mark["embed"] else mark["label"] or page or mark["part"] or "")

    return " ".join(_OBSIDIAN.sub(shown, text).split())


def _values(value: object) -> list[str]:
    if isinstance(value, dict):
        return [f"{name} {', '.join(told)}" for name, each in value.items() if (told := _texts(each))]
    return _texts(value)


def _texts(value: object) -> list[str]:
    listed = value if isinstance(value, list) else [value]
    return [each.strip() for each in listed if isinstance(each, str) and each.strip()]
