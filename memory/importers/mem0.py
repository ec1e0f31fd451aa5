"""What mem0's `get_all` gives, from the library or the hosted service."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from graph.errors import InvalidInput
from memory.importers.fields import Fields, read_memory
from memory.importers.items import Item, guarded, statement
from memory.importers.json_values import line_of, part
from memory.importers.options import ImportOptions
from memory.importers.origin import Origin

_MARKS = ("hash", "user_id", "agent_id", "run_id", "owner")
_KEPT = ("memory", "metadata", "categories", "expiration_date", "user_id", "agent_id", "app_id")


def recognises(record: dict[str, Any]) -> bool:
    results = record.get("results")
    first = results[0] if isinstance(results, list) and results else record
    return (
        isinstance(first, dict)
        and "memory" in first
        and bool(Fields(dict.fromkeys(first, True)).peek(*_MARKS))
    )


def read(line: int, record: dict[str, Any], origin: Origin) -> Iterator[Item]:
    for each in part(record, "results", list) if "results" in record else [record]:
        start = line_of(each, line)
        yield from guarded(start, _memory(start, each, origin.options))
    for each in part(record, "relations", list):
        start = line_of(each, line)
        yield from guarded(start, _relation(start, each))


def _memory(line: int, record: object, options: ImportOptions) -> Iterator[Item]:
    if not isinstance(record, dict):
        raise InvalidInput("a mem0 memory must be an object")
    given = Fields(record)  # the JavaScript client writes createdAt and userId
    fields = {name: given.peek(name) for name in _KEPT} | {
        "at": given.peek("updated_at", "created_at"),  # mem0 rewrites a memory in place
        "speaker": given.peek("actor_id", "user_id"),
        "session": given.peek("run_id", "session_id"),
    }
    yield from read_memory(line, Fields(fields), options)


def _relation(line: int, record: object) -> Iterator[Item]:
    fields = Fields(record if isinstance(record, dict) else {})
    words = [fields.take("source"), fields.take("relationship"), fields.take("target", "destination")]
    if not all(isinstance(word, str) for word in words):
        raise InvalidInput("a mem0 relation must have a source, a relationship and a target")
    yield statement(line, " ".join(words).replace("_", " ") + ".")
