"""The text of a notes file: which lines are ours, and what the rest says. Pure: it reads no file or store.

Each line of ours ends in a digest of its words. So it is known wherever an agent moves it, and with no
record of it, as after an erase; and an edit shows, with the line that it was made to.
"""

from __future__ import annotations

import hashlib
import io
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple, Protocol

from click import unstyle

from memory.importers.items import Entry, Item, statement
from memory.importers.markdown import read_markdown
from memory.importers.options import ImportOptions
from memory.importers.origin import Origin
from memory.tiers.fence import without_context

TAG_CHARACTERS = 6
HEADING = "## From Coherent Memory"
_BOM = "\ufeff"
_TAG = re.compile(r"[ \t]*\\?\[cm:([0-9a-f]{6})\\?\]")
_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+")
_LINE_END = re.compile(r"\r\n?|\n")
_DIVIDER = re.compile(rf"((?:{_LINE_END.pattern})§(?:{_LINE_END.pattern}))")
_END = "<!-- End of Coherent Memory's lines, which may be edited or deleted. Revision {} -->"
_NOTICE = "Entries ending in [cm:…] are from Coherent Memory. Revision {}"
_REVISION = re.compile("|".join(re.escape(each).replace(r"\{\}", "([0-9a-f]+)") for each in (_END, _NOTICE)))


class Page(NamedTuple):
    rest: str
    """The file without our part. A line of ours that was edited is here, without its tag."""
    ours: list[str]
    edited: dict[str, str]
    """The new words of each such line, by its tag."""
    revision: str | None


class Cut(NamedTuple):
    """A note as it is written, and where it stands."""

    text: str
    number: int
    above: str = ""
    """The digest of the nearest line above it that is not blank."""
    gap: int = 0
    """The blank lines in between."""


class Layout(Protocol):
    """An entry's `line` and `last_line` count a layout's own units, from 1."""

    def split(self, text: str) -> Page: ...

    def read(self, rest: str, path: PurePath) -> Iterator[Item]: ...

    def without(self, rest: str, entries: Collection[Entry]) -> str: ...

    def cut(self, rest: str, entry: Entry) -> Cut | None:
        """None if other notes stand under it."""

    def put_back(self, rest: str, cut: Cut) -> str: ...

    def join(self, rest: str, lines: Sequence[str]) -> str: ...


def digest(text: str) -> str:
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:16]


def tag_of(line: str) -> str:
    return digest(line)[:TAG_CHARACTERS]


def revision_of(lines: Sequence[str]) -> str:
    return tag_of("\n".join(lines))


class Markdown:
    """Our part is a section at the end."""

    def split(self, text: str) -> Page:
        kept: list[str] = []
        finder, lines = _Finder(), _lines(text.removeprefix(_BOM))
        for number, line in enumerate(lines):
            if line.strip() != HEADING:
                bullet = _BULLET.match(line)
                kept += finder.left_of(line, line[bullet.end() if bullet else 0 :])
            elif kept:
                following = next((each for each in lines[number + 1 :] if not _is_marked(each)), None)
                if following is None or (_BULLET.match(following) and not kept[-1].strip()):
                    kept[-1] = kept[-1].rstrip("\r\n")  # the break that `join` added
                elif kept[-1].strip():
                    kept.append(_line_end(text))  # or what follows would run on from the paragraph above
        return finder.page(_BOM * text.startswith(_BOM) + "".join(kept))

    def read(self, rest: str, path: PurePath) -> Iterator[Item]:
        text = without_context("".join(_lines(rest.removeprefix(_BOM), None)), keep_lines=True)
        return read_markdown(io.StringIO(text), Origin(path, ImportOptions()))

    def without(self, rest: str, entries: Collection[Entry]) -> str:
        gone = {line for each in entries for line in range(each.line or 0, (each.last_line or 0) + 1)}
        lines = _lines(rest.removeprefix(_BOM))
        bare = {
            each.line: bullet + _line_end(rest)
            for each in entries
            if (bullet := _leading_bullet(lines, each))
        }
        kept = (
            bare.get(number, "") if number in gone else line for number, line in enumerate(lines, start=1)
        )
        return _BOM * rest.startswith(_BOM) + "".join(kept)

    def cut(self, rest: str, entry: Entry) -> Cut | None:
        lines, start = _lines(rest.removeprefix(_BOM)), (entry.line or 1) - 1
        if _leading_bullet(lines, entry):
            return None
        above = next((number for number in reversed(range(start)) if lines[number].strip()), -1)
        text = "".join(lines[start : entry.last_line or 0])
        return Cut(text, start, digest(lines[above]) if above >= 0 else "", start - above - 1)

    def put_back(self, rest: str, cut: Cut) -> str:
        """At the end, if the line that it stood under is gone."""
        lines, end = _lines(rest.removeprefix(_BOM)), _line_end(rest)
        places = [number for number, line in enumerate(lines, start=1) if digest(line) == cut.above]
        at = min(places, key=lambda each: abs(each - cut.number), default=len(lines) if cut.above else 0)
        gap = cut.gap if places or not cut.above else 1
        while gap and at < len(lines) and not lines[at].strip():
            at, gap = at + 1, gap - 1
        parts = [*lines[:at], *[end] * gap, cut.text, *lines[at:]]
        ended = (each if each.endswith(("\r", "\n")) else each + end for each in parts[:-1])
        return _BOM * rest.startswith(_BOM) + "".join(ended) + parts[-1]

    def join(self, rest: str, lines: Sequence[str]) -> str:
        if not lines:
            return rest
        part = [HEADING, *(f"- {_tagged(each)}" for each in lines), _END.format(revision_of(lines)), ""]
        return rest + _line_end(rest).join([""] * bool(rest.removeprefix(_BOM)) + part)


class Entries:
    """Hermes's: it refuses to change a file that is not exactly its entries with `§` lines between them."""

    def split(self, text: str) -> Page:
        finder = _Finder()
        return finder.page(_rejoined(text, [finder.left_of(each, each) for each in _entries(text)]))

    def read(self, rest: str, path: PurePath) -> Iterator[Item]:
        for number, entry in enumerate(_entries(rest), start=1):
            if text := without_context(_LINE_END.sub("\n", unstyle(entry)).replace("\xa0", " ")).strip():
                yield statement(number, text)

    def without(self, rest: str, entries: Collection[Entry]) -> str:
        gone = {each.line for each in entries}
        return _rejoined(rest, [[each] * (n not in gone) for n, each in enumerate(_entries(rest), start=1)])

    def cut(self, rest: str, entry: Entry) -> Cut:
        number = (entry.line or 1) - 1
        return Cut(_entries(rest)[number], number)

    def put_back(self, rest: str, cut: Cut) -> str:
        return _appended(rest, [cut.text])

    def join(self, rest: str, lines: Sequence[str]) -> str:
        return _appended(rest, [*map(_tagged, lines), _NOTICE.format(revision_of(lines))]) if lines else rest


class _Finder:
    def __init__(self) -> None:
        self._ours: list[str] = []
        self._edited: dict[str, str] = {}
        self._revision: str | None = None

    def left_of(self, unit: str, words: str) -> list[str]:
        """What stays in the file of one line or entry."""
        if marker := _REVISION.fullmatch(unit.strip()):
            self._revision = marker[1] or marker[2]
            return []
        if not (tag := _TAG.search(words)):
            return [unit]
        said = _TAG.sub("", words).strip()
        if tag_of(said) == tag[1]:
            self._ours.append(said)
            return []
        self._edited[tag[1]] = said
        return [_TAG.sub("", unit)] * bool(said)

    def page(self, rest: str) -> Page:
        return Page(rest, self._ours, self._edited, self._revision)


def _is_marked(line: str) -> bool:
    """Whether it is ours and unchanged."""
    finder, bullet = _Finder(), _BULLET.match(line)
    return not finder.left_of(line, line[bullet.end() if bullet else 0 :])


def _leading_bullet(lines: Sequence[str], entry: Entry) -> str:
    """Its bullet, if lines are nested in it. Without that, they would join another note or turn into code."""
    bullet = _BULLET.match(lines[(entry.line or 1) - 1])
    below = next((each.expandtabs(4) for each in lines[entry.last_line or 0 :] if each.strip()), "")
    return bullet[0].rstrip() if bullet and below.startswith(" " * len(bullet[0].expandtabs(4))) else ""


def _tagged(line: str) -> str:
    return f"{line} [cm:{tag_of(line)}]"


def _lines(text: str, newline: str | None = "") -> list[str]:
    """Unlike `splitlines`, this ends a line only where Markdown does."""
    return io.StringIO(text, newline=newline).readlines()


def _line_end(text: str) -> str:
    """The last, which ours follows: a line feed after a lone carriage return would join it."""
    return ["\n", *_LINE_END.findall(text)][-1]


def _trimmed(text: str) -> tuple[str, str, str]:
    head = _BOM * text.startswith(_BOM)
    body = text.removeprefix(head).rstrip()
    return head, body, text[len(head) + len(body) :]


def _entries(text: str) -> list[str]:
    return _DIVIDER.split(_trimmed(text)[1])[::2]


def _appended(text: str, entries: Sequence[str]) -> str:
    (head, body, tail), end = _trimmed(text), _line_end(text)
    return head + f"{end}§{end}".join([*filter(None, [body]), *entries]) + tail


def _rejoined(text: str, entries: Sequence[list[str]]) -> str:
    """The text with each entry replaced, or left out with the divider before it."""
    head, body, tail = _trimmed(text)
    dividers = ["", *_DIVIDER.findall(body)]
    parts = [
        part for divider, left in zip(dividers, entries, strict=True) if left for part in (divider, *left)
    ]
    return head + "".join(parts[1:]) + tail
