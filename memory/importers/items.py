"""What a reader finds in a file. Readers run no model and touch no store."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from graph.errors import InvalidInput
from memory.requests import NewMemory
from memory.tiers.messages import Turn


@dataclass(frozen=True, slots=True)
class Person:
    """A speaker in a chat between people."""

    name: str
    id: str
    is_user: bool


@dataclass(frozen=True, slots=True)
class Entry:
    """A record that can be stored."""

    line: int | None
    request: NewMemory
    turn: Turn | None = None
    topic: str | None = None
    """What it stands under, such as a heading. A text with no subject of its own is stored after it."""
    section: str | None = None
    """The headings above it, for its source."""
    is_line: bool = False
    """It is a bullet or a paragraph of a document."""
    is_session_made_up: bool = False
    subject: str | None = None
    """What its note is about, by the note's name. It is used as `topic` is."""
    in_note: bool = False
    """Its document is a note, and no agent's instructions, so a heading may be someone's name."""
    about: str | None = None
    """The name that its reader put before a text with no subject."""
    person: Person | None = None
    is_local: bool = False
    """Its time was read off a clock or a calendar in the user's zone, though it is held as UTC."""
    is_standing: bool = False
    """Every conversation repeats it, so its time is no part of what it is."""
    last_line: int | None = None
    """Of a block in a document."""
    formerly: Entry | None = None
    """The same record as release 0.1 read it, by which a store may already know it."""

    def with_request(self, **changes: object) -> Entry:
        return replace(self, request=self.request.model_copy(update=changes))

    def once_read_as(self, **changes: object) -> Entry:
        return replace(self, formerly=self.with_request(**changes))


@dataclass(frozen=True, slots=True)
class BadRecord:
    """A record that can't be stored."""

    line: int | None
    message: str


@dataclass(frozen=True, slots=True)
class Skipped:
    """Something that is left out on purpose."""

    what: str


@dataclass(frozen=True, slots=True)
class Notice:
    """An assumption that the person who imports should know of."""

    message: str


Item = Entry | BadRecord | Skipped | Notice


class Unreadable(InvalidInput):
    """The rest of a file can't be read."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


def guarded(line: int | None, items: Iterable[Item]) -> Iterator[Item]:
    """The items of one record's generator, or its problem, so that a bad record never stops the next."""
    try:
        yield from items
    except InvalidInput as error:
        yield BadRecord(line, str(error))


def statement(
    line: int | None, text: str, *, topic: str | None = None, section: str | None = None, **fields: object
) -> Entry | BadRecord:
    try:
        return Entry(line, NewMemory.of(text=text, **fields), topic=topic, section=section)
    except InvalidInput as error:
        return BadRecord(line, str(error))
