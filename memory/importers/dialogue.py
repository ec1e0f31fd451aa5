"""A conversation as text, in which each turn starts with a label such as "User:" or "## Assistant"."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from memory.importers.chat import in_one_session, read_message
from memory.importers.items import Item, Skipped, Unreadable, guarded
from memory.importers.options import ImportOptions
from memory.importers.people import person, said_by
from memory.importers.text import read_text
from memory.importers.times import read_time

LINES_TO_RECOGNISE = 2000
LONGEST_PREAMBLE = 3
_SIDES = ("user", "assistant")
_ROLES = dict.fromkeys(("user", "human", "you"), "user") | {"system": "system", "tool": "tool"}
_ROLES |= dict.fromkeys(
    ("assistant", "ai", "bot", "gpt", "chatgpt", "claude", "gemini", "copilot"), "assistant"
)
_NAME = r"(?P<name>[^\W\d_][\w.'’-]{0,30}(?: [\w.'’-]{1,30}){0,2}?)(?: said)?"
_LABEL = re.compile(
    rf"(?:\[(?P<at>\d[^\]]{{7,40}})\] )?(?P<heading>#{{1,6}} )?(?P<bold>\*\*)?{_NAME}"
    r"(?:(?:\*\*)?[:：](?:\*\*)?(?:\s+|$)|(?(heading)\s*$|(?!)))"
)
_FENCE = re.compile(r"(?:^\s*(?=```|~~~)|(?<!`)(?=`{3,}+[\w+-]*$))(?P<mark>`++|~++)(?P<language>[^`]*)$")


@dataclass(slots=True)
class _Part:
    line: int
    label: re.Match[str] | None
    lines: list[str] = field(default_factory=list)


def recognises(head: str, *, is_markdown: bool) -> bool:
    """It opens with a turn, and both sides speak. A page that only quotes an exchange is no conversation."""
    preamble, *turns = _parts(islice(head.split("\n"), LINES_TO_RECOGNISE), named=False)
    above = [line for line in preamble.lines if any(map(str.isalnum, line))]
    if is_markdown and not all(line.startswith("#") for line in above):
        return False
    sides = {_role(turn.label) for turn in turns if turn.label}
    return len(above) <= LONGEST_PREAMBLE and sides >= {*_SIDES}


def read(lines: Iterable[str], head: str, options: ImportOptions) -> Iterator[Item]:
    """With no user and assistant, any name before a colon is a speaker's."""
    named = not recognises(head, is_markdown=False)
    return in_one_session(_items(_parts(lines, named=named), options, named=named))


def _items(parts: Iterable[_Part], options: ImportOptions, *, named: bool) -> Iterator[Item]:
    for part in parts:
        if part.label:
            yield from guarded(part.line, _turn(part, part.label, options, named=named))
        else:
            yield from (Skipped("text above a chat's first message") for _ in read_text(part.lines))
    if not part.label:
        raise Unreadable('no line starts with a speaker, such as "User:" or "Ana:"')


def _turn(part: _Part, label: re.Match[str], options: ImportOptions, *, named: bool) -> Iterator[Item]:
    text = "\n".join(part.lines).strip().removesuffix("\n---").strip()
    written = label["at"] if label["at"] and not _is_clock(label["at"]) else None
    at = read_time("date", written, options.date_order)
    role = _role(label)
    if role and (role == "assistant" or not named):
        yield from read_message(part.line, {"role": role, "content": text}, at=at)
    else:
        yield from said_by(part.line, person(label["name"], options), text, at=at)


def _is_clock(stamp: str) -> bool:
    """A recording's transcript counts from its start, and gives no date."""
    return bool(re.fullmatch(r"\d{1,2}:[\d:.,]+(?:\s?[AaPp][Mm])?", stamp))


def _role(label: re.Match[str]) -> str | None:
    return _ROLES.get(label["name"].casefold())


def _parts(lines: Iterable[str], *, named: bool) -> Iterator[_Part]:
    """What stands above the first label, then each turn."""
    part = _Part(1, None)
    forms: dict[str, tuple[str | None, ...]] = {}
    for number, (line, in_code) in enumerate(_with_code_marked(map(str.rstrip, lines)), start=1):
        label = None if in_code else _LABEL.match(line)
        if label and (named or _starts_turn(label, part.label, forms)):
            yield part
            part, line = _Part(number, label), line[label.end() :]
        part.lines.append(line)
    yield part


def _with_code_marked(lines: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """A fence that is never closed holds no code, or one speaker would get all the turns after it."""
    opened, held = "", list[str]()
    for line in lines:
        fence = None if line.count("```") == 2 else _FENCE.search(line)
        if opened and not (fence and fence["mark"].startswith(opened)):
            held.append(line)
            continue
        closes = bool(opened and fence and not fence["language"])
        yield from ((each, closes) for each in held)
        yield line, False
        opened, held = fence["mark"] if fence and not closes else "", []
    yield from ((each, False) for each in held)


def _starts_turn(
    label: re.Match[str], current: re.Match[str] | None, forms: dict[str, tuple[str | None, ...]]
) -> bool:
    """Each side keeps its first label, so "user: root" or "System: Linux" inside a message starts no turn.

    Any label of an assistant ends the user's turn, so that a second model's words are not the user's.
    """
    role, form = _role(label), label.group("name", "heading", "bold")
    if role in _SIDES:
        answers = role == "assistant" and current is not None and _role(current) == "user"
        return forms.setdefault(role, form) == form or answers
    return role == "tool" if forms else role is not None
