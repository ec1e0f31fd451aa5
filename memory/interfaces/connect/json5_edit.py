"""Editing JSON5 in place, so that its comments and layout stay. A parser confirms the meaning."""

from __future__ import annotations

import copy
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from memory.interfaces.connect.entries import ConfigDocument
from memory.interfaces.connect.installation import ConfigEdit

_TOKEN = re.compile(
    r"""(?P<comment>//[^\r\n]*|/\*.*?\*/)|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[][{}:,]|[^][{}:,\s/]+""",
    re.DOTALL,
)

Keys = tuple[str | int, ...]


@dataclass(frozen=True)
class Json5Edit:
    """An edit of a file that may hold JSON5, whatever its name."""

    edit: ConfigEdit

    def __call__(self, document: ConfigDocument) -> None:
        self.edit(document)


class _Member(NamedTuple):
    """Where a member of an object, or an item of a list, is in the text."""

    key: str | int
    start: int
    value: int
    end: int
    comma: int | None


def edited_json5(text: str, edit: ConfigEdit) -> str | None:
    text = text if text.strip() else "{\n}\n"
    before = parsed_json5(text)
    if not isinstance(before, dict):
        raise ValueError("it must hold an object")
    edit(after := copy.deepcopy(before))
    if _is_same(before, after):
        return None
    text = _changed(text, (), before, after)
    if not _is_same(parsed_json5(text), after):
        raise ValueError("its layout can't be kept")
    return text


def parsed_json5(text: str) -> Any:
    import json5

    return json5.loads(text, allow_duplicate_keys=False, strict=False)


def _is_same(one: object, other: object) -> bool:
    """As text, since NaN equals nothing and 1 equals True."""
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


def _changed(text: str, keys: Keys, old: Any, new: Any) -> str:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            text = (
                _changed(text, (*keys, key), old[key], new[key]) if key in new else _without(text, keys, key)
            )
        for key in reversed([key for key in new if key not in old]):
            text = _with_first(text, keys, f"{json.dumps(key)}: ", new[key])
        return text
    if _is_same(old, new):
        return text
    if isinstance(old, list) and isinstance(new, list):
        if new[1:] == old:
            return _with_first(text, keys, "", new[0])
        if new[:-1] == old:
            end = _members(text, _start_of(text, keys))[len(old) - 1].end
            return f"{text[:end]}, {json.dumps(new[-1], ensure_ascii=False)}{text[end:]}"
        if len(new) == len(old):
            return _changed(text, keys, dict(enumerate(old)), dict(enumerate(new)))
        for place in range(len(old)):
            if old[:place] + old[place + 1 :] == new:
                return _without(text, keys, place)
    member = _members(text, _start_of(text, keys[:-1]))[keys[-1]]
    return text[: member.value] + json.dumps(new, ensure_ascii=False) + text[member.end :]


def _with_first(text: str, keys: Keys, label: str, value: object) -> str:
    """At the front, where no other line has to gain a comma."""
    inside = _start_of(text, keys) + 1
    comma = "," if _members(text, inside - 1) else ""
    if not (line := re.match(r"[ \t]*(\r?\n)", text[inside:])):
        return f"{text[:inside]}{label}{json.dumps(value, ensure_ascii=False)}{comma}{text[inside:]}"
    step = first[1] if (first := re.search(r"^([ \t]+)\S", text, re.MULTILINE)) else "  "
    lines = f"\n{label}{json.dumps(value, indent=step, ensure_ascii=False)}{comma}"
    return text[:inside] + lines.replace("\n", line[1] + step * (len(keys) + 1)) + text[inside:]


def _without(text: str, keys: Keys, key: str | int) -> str:
    members = _members(text, _start_of(text, keys))
    member, others = members[key], list(members.values())[:-1]
    start, end = len(text[: member.start].rstrip()), member.end if member.comma is None else member.comma + 1
    comments = [each["comment"] for each in _TOKEN.finditer(text, start, end) if each["comment"]]
    newline = "\r\n" if "\r\n" in text else "\n"
    kept = "".join(newline + comment for comment in comments)
    head, tail = text[:start] + kept, text[end:]
    if "\n" in text[start:end] + kept and not re.match(r"[ \t]*\r?\n", tail):
        tail = newline + tail  # or it might join a comment's line
    if member.comma is None and others and (comma := others[-1].comma) is not None:
        head = head[:comma] + head[comma + 1 :]
    return head + tail


def _start_of(text: str, keys: Keys) -> int:
    start = next(_tokens(text, 0)).start()
    for key in keys:
        start = _members(text, start)[key].value
    return start


def _members(text: str, opening: int) -> dict[str | int, _Member]:
    members: dict[str | int, _Member] = {}
    tokens: list[re.Match[str]] = []
    depth = 0
    for token in _tokens(text, opening + 1):
        if depth or token[0] not in ",]}":
            depth += (token[0] in "[{") - (token[0] in "]}")
            tokens.append(token)
            continue
        if tokens:
            is_named = text[opening] == "{"
            key = next(iter(parsed_json5(f"{{{tokens[0][0]}:0}}"))) if is_named else len(members)
            value, comma = tokens[2 if is_named else 0].start(), token.start() if token[0] == "," else None
            members[key], tokens = _Member(key, tokens[0].start(), value, tokens[-1].end(), comma), []
        if token[0] != ",":
            break
    return members


def _tokens(text: str, start: int) -> Iterator[re.Match[str]]:
    return (token for token in _TOKEN.finditer(text, start) if not token["comment"])
