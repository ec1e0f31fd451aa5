"""The values of a JSON or JSON Lines file, one at a time, each with its line."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any, TextIO

import ijson

from graph.errors import InvalidInput
from memory.importers.decoding import lines_of
from memory.importers.items import BadRecord, Unreadable
from memory.importers.limits import MAX_NESTING, MAX_RECORD_CHARACTERS

CHUNK_CHARACTERS = 65_536
TOO_DEEP = f"JSON may nest at most {MAX_NESTING} levels deep"
BROKEN = (
    "this is not valid JSON, so the rest was not read. Look for a stray comma, comment or quotation mark."
)
_KINDS: dict[type, str] = {list: "a list", dict: "an object", str: "text"}
Values = Iterator[tuple[int, Any] | BadRecord]


class _Object(dict[str, Any]):
    """A JSON object that knows where it starts."""

    def __init__(self, line: int) -> None:
        self.line = line


def line_of(value: object, default: int) -> int:
    return value.line if isinstance(value, _Object) else default


def part(record: dict[str, Any], name: str, kind: type[list[Any] | dict[str, Any] | str]) -> Any:
    """A field that must be a list, an object or a text. One that is missing is empty."""
    value = record.get(name)
    if value is not None and not isinstance(value, kind):
        raise InvalidInput(f"{name}: must be {_KINDS[kind]}")
    return value or kind()


def objects(record: dict[str, Any], name: str) -> list[dict[str, Any]]:
    listed: list[Any] = part(record, name, list)
    if not all(isinstance(each, dict) for each in listed):
        raise InvalidInput(f"{name}: must be a list of objects")
    return listed


def json_values(file: TextIO, head: str) -> Values:
    """The items of an outermost list count as values, so that a long list is never held whole."""
    return _from_lines(lines_of(file)) if is_json_lines(head) else _from_document(file)


def is_json_lines(head: str) -> bool:
    """Whether one of the first lines is a whole record, so that the very first may be a bad one."""
    lines = [line.rstrip() for line in head.lstrip().split("\n", 20)[:20] if line.strip()]
    if not lines or lines[0] == "{" or (lines[0].startswith("[") and not lines[0].endswith("]")):
        return False
    records = (_from_line(1, line) for line in lines if line.startswith(("{", "[{")))
    return len(lines) > 1 and not all(isinstance(record, BadRecord) for record in records)


def _from_lines(lines: Iterable[str]) -> Values:
    return (_from_line(number, line) for number, line in enumerate(lines, start=1) if line.strip())


def _from_line(number: int, line: str) -> tuple[int, Any] | BadRecord:
    try:
        value = json.loads(line, strict=False)
    except json.JSONDecodeError as error:
        return BadRecord(number, f"this is not valid JSON: {error.msg}, column {error.pos + 1}")
    except ValueError:
        return BadRecord(number, "a number has too many digits")
    except RecursionError:
        return BadRecord(number, TOO_DEEP)
    return BadRecord(number, TOO_DEEP) if _is_too_deep(value) else (number, value)


def _is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_NESTING):
        parents = (
            each.values() if isinstance(each, dict) else each
            for each in level
            if isinstance(each, dict | list)
        )
        level = [child for children in parents for child in children if isinstance(child, dict | list)]
        if not level:
            return False
    return True


def _from_document(file: TextIO) -> Values:
    held: list[str] = []
    start, line, outer_list = 1, 1, False
    builder = ijson.ObjectBuilder(lambda: _Object(line))
    for line, event, value in _events(file, held):
        if not held and event == ("end_array" if outer_list else "start_array"):
            outer_list = not outer_list
            continue
        start = start if held else line
        builder.event(event, float(value) if isinstance(value, Decimal) else value)
        if event.startswith("start_"):
            held.append(event)
        elif event.startswith("end_"):
            held.pop()
        if not held:
            yield start, builder.value
        elif len(held) > MAX_NESTING:
            raise Unreadable(TOO_DEEP, line)


def _events(file: TextIO, held: list[str]) -> Iterator[tuple[int, str, Any]]:
    """The parser is fed a line at a time, since it counts none. `held` has the values that are open."""
    events = ijson.sendable_list()
    # The C parser alters half of a surrogate pair, or gives up on the whole file for it.
    parser = ijson.get_backend("python").basic_parse_coro(events, multiple_values=True)
    line, size, chunk = 1, 0, " "
    try:
        while chunk:
            chunk = file.readline(CHUNK_CHARACTERS)
            is_valid = _feed(parser, chunk)
            for event, value in events:
                size = size if held else 0
                yield line, event, value
            events.clear()
            size += len(chunk)
            if not is_valid:
                raise Unreadable(BROKEN if chunk else "the JSON is cut short: it ends inside a value", line)
            if size > MAX_RECORD_CHARACTERS:
                raise Unreadable(f"a JSON value may have at most {MAX_RECORD_CHARACTERS:,} characters", line)
            line += chunk.endswith("\n")
    finally:
        _feed(parser, "")  # left half-way, it would complain when it is collected


def _feed(parser: Any, chunk: str) -> bool:
    """An empty chunk ends the input. An error's own words are not kept: they may quote a secret."""
    try:
        if chunk:
            parser.send(chunk.encode(errors="backslashreplace"))
        else:
            parser.close()
    except (ijson.JSONError, ValueError, ArithmeticError):
        return False
    return True
