"""WhatsApp's "Export chat", as iOS and Android write it in each locale."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice
from pathlib import PurePath
from typing import TextIO

from graph.errors import InvalidInput
from memory.importers.decoding import plain_lines
from memory.importers.items import Item, Notice, Skipped, Unreadable, guarded
from memory.importers.options import DateOrder
from memory.importers.origin import Origin
from memory.importers.people import NOTICES, person, said_in

FIRST_YEAR = 2009
BUDDHIST_ERA = 543
LINES_TO_RECOGNISE = 200
MADE_BY_THE_APP = "\u200e"
"""iOS puts this mark before whatever was not typed, in any language."""
_MARKS = dict.fromkeys(map(ord, "\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"))
_PERIOD = r"(?:[^\W\d_]{1,6}\.?(?:\s?[^\W\d_]\.?)?)?"
_HEADER = re.compile(
    r"(?P<bracket>\[)?(?P<first>\d{1,4})[./-]\s?(?P<second>\d{1,2})[./-]\s?(?P<third>\d{1,4})\.?(?:\sг\.)?[,،]?\s"
    rf"(?P<before>{_PERIOD})\s?(?P<hour>\d{{1,2}})(?:[:.]|\sh\s)(?P<minute>\d\d)(?:[:.](?P<seconds>\d\d))?\.?"
    rf"\s?(?P<after>{_PERIOD})(?(bracket)\]|(?:\s[-–]|:))(?:\s|$)"
)
_SPEAKER = re.compile(r"(?:~\s)?(.{1,100}?)(?::\s|:$|：)")
# The hours that each locale's name for a part of the day adds to a 12-hour clock.
_PERIODS = dict.fromkeys(["am", "vorm", "öö", "πμ", "ص", "上午", "凌晨", "清晨", "早上", "午前", "오전"], 0)
_PERIODS |= dict.fromkeys(
    ["pm", "nachm", "ös", "μμ", "م", "下午", "中午", "傍晚", "晚上", "午後", "오후"], 12
)
# "<Media omitted>" in any language, and neither a tag with attributes nor a heart.
_OMITTED = re.compile(r"<[^<>\s\d]+ [^<>\n\d=/]+>|null|This message was deleted|You deleted this message")
_EDITED = " <This message was edited>"


@dataclass(slots=True)
class _Message:
    line: int
    stamp: re.Match[str]
    speaker: str | None
    """A notice has none."""
    lines: list[str] = field(default_factory=list)
    has_attachment: bool = False


def recognises(head: str, path: PurePath) -> bool:
    """A diary may have times too, and no speakers."""
    lines = list(islice(filter(str.strip, head.split("\n")), LINES_TO_RECOGNISE))
    messages = list(_messages(lines))
    if not messages or messages[0].line > 3:
        return False
    is_named = "whatsapp" in path.name.casefold()
    return is_named or sum(bool(each.speaker) for each in messages) * 2 >= max(len(messages), 3)


def read(file: TextIO, origin: Origin) -> Iterator[Item]:
    """The file is read twice, since a late date may settle the order of day and month."""
    order = _date_order(_messages(plain_lines(file)), origin.options.date_order)
    file.seek(0)
    title = (origin.path.parent if origin.path.stem == "_chat" else origin.path).name
    title = re.sub(r"\.(?:txt|zip)$", "", title, flags=re.IGNORECASE) or "WhatsApp"
    found = False
    for message in _messages(plain_lines(file)):
        if not found and message.line > 1:
            yield Skipped("text above a chat's first message")
        found = True
        yield from guarded(message.line, _read(message, order, title, origin))
    if not found:
        raise Unreadable("no line starts with a date and a time, as those of a WhatsApp chat do")


def _messages(lines: Iterable[str]) -> Iterator[_Message]:
    message = None
    for number, raw in enumerate(lines, start=1):
        line = raw.rstrip("\n")
        plain = line.translate(_MARKS)
        if stamp := _HEADER.match(plain):
            if message:
                yield message
            named = _SPEAKER.match(plain, stamp.end())
            # A colon inside a group's new name, which is in quotation marks, ends no speaker's name.
            named = named if named and sum(map(named[1].count, '"“”„«»')) % 2 == 0 else None
            message = _Message(number, stamp, named[1] if named else None)
            line = _from(line, named.end()) if named else ""
            message.has_attachment = raw.startswith(MADE_BY_THE_APP)
        if message:
            message.lines.append(line.rstrip())
    if message:
        yield message


def _from(line: str, start: int) -> str:
    """The line after so many visible characters."""
    ends = (place + 1 for place, character in enumerate(line) if ord(character) not in _MARKS)
    return line[next(islice(ends, start - 1, None)) :]


def _typed(message: _Message) -> str:
    """On iOS, the app's words for an attachment or an edit follow the caption."""
    text = "\n".join(message.lines)
    typed, mark, rest = text.rpartition(MADE_BY_THE_APP)
    if not (message.stamp["bracket"] and mark):
        return text
    if text.startswith(mark):
        return ""
    return typed if message.has_attachment or rest.startswith("<") else text


def _read(message: _Message, order: DateOrder, title: str, origin: Origin) -> Iterator[Item]:
    text = _typed(message).translate(_MARKS).strip().removesuffix(_EDITED)
    if not message.speaker or not text or _OMITTED.fullmatch(text):
        yield NOTICES
        return
    stamp = message.stamp
    hour, period = int(stamp["hour"]), _period(stamp["after"]) or _period(stamp["before"])
    if period in _PERIODS:
        hour = hour % 12 + _PERIODS[period]
    elif stamp["after"]:
        yield Notice(f"has {stamp['after']!r} after its times, which were read on a 24-hour clock.")
    try:
        at = _day(stamp, order).replace(
            hour=hour, minute=int(stamp["minute"]), second=int(stamp["seconds"] or 0)
        )
    except ValueError:
        raise InvalidInput(
            f"{stamp[0].strip(' -[]')!r} is not a Gregorian date in the order {order}"
        ) from None
    yield from said_in(title, message.line, person(message.speaker, origin.options), text, at, is_local=True)


def _period(written: str) -> str:
    return "".join(filter(str.isalpha, written)).lower()


def _day(stamp: re.Match[str], order: DateOrder) -> datetime:
    first, second, third = (int(stamp[name]) for name in ("first", "second", "third"))
    if len(stamp["first"]) == 4:
        year, month, day = first, second, third
    else:
        year, month, day = (third, second, first) if order == "dmy" else (third, first, second)
    if year < 100:
        year += 2500 if year >= (FIRST_YEAR + BUDDHIST_ERA) % 100 else 2000
    if year >= FIRST_YEAR + BUDDHIST_ERA:
        year -= BUDDHIST_ERA
    if year < FIRST_YEAR:
        raise ValueError
    return datetime(year, month, day, tzinfo=UTC)


def _date_order(messages: Iterable[_Message], given: DateOrder | None) -> DateOrder:
    """The one in which more dates exist, or else the one given, or else the one that keeps them sorted."""
    days: dict[DateOrder, list[datetime]] = {"dmy": [], "mdy": []}
    distinct = {each.stamp.group("first", "second", "third"): each for each in messages}
    for order, found in days.items():
        for message in distinct.values():
            with suppress(ValueError):
                found.append(_day(message.stamp, order))
    merits = {order: (len(found), order == given, found == sorted(found)) for order, found in days.items()}
    if merits["dmy"] == merits["mdy"] and days["dmy"] != days["mdy"]:
        raise Unreadable(
            "its dates may have the day or the month first. Add --date-order dmy or --date-order mdy.",
            next(iter(distinct.values())).line,
        )
    return max(merits, key=merits.__getitem__)
