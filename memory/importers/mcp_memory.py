"""The MCP reference memory server's file, and the output of its `read_graph` tool."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from graph.errors import InvalidInput
from graph.records import MemoryType
from graph.validation import Name, Text, checked
from memory.importers.items import Entry, Item, Skipped, guarded, statement
from memory.importers.json_values import line_of, part
from memory.importers.origin import Origin


def recognises(record: dict[str, Any]) -> bool:
    is_graph = "entities" in record and "relations" in record
    return "text" not in record and (is_graph or record.get("type") in ("entity", "relation", "_aim"))


def read(line: int, record: dict[str, Any], origin: Origin) -> Iterator[Item]:
    match record.get("type"):
        case "entity":
            yield from _entity(line, record)
        case "relation":
            yield from _relation(line, record)
        case "_aim":
            yield Skipped("file markers")
        case _ if recognises(record):
            for name, reader in (("entities", _entity), ("relations", _relation)):
                for each in part(record, name, list):
                    start = line_of(each, line)
                    yield from guarded(start, reader(start, each if isinstance(each, dict) else {}))
        case _:
            raise InvalidInput("type: must be entity or relation")


def _entity(line: int, record: dict[str, Any]) -> Iterator[Item]:
    name = _words(record, "name")
    about = {"entity": name}
    if record.get("entityType"):
        kind = _words(record, "entityType")
        article = "an" if kind.lower().startswith(tuple("aeio")) else "a"
        yield statement(line, f"{name} is {article} {kind}.", memory_type=MemoryType.FACT, metadata=about)
    for observation in part(record, "observations", list):
        yield from guarded(line, _observation(line, name, observation))


def _observation(line: int, name: str, observation: object) -> Iterator[Item]:
    text = checked("observations", observation, Text).strip()
    found = statement(line, worded := _about(name, text), metadata={"entity": name})
    if isinstance(found, Entry) and worded != text:
        found = replace(found, about=name if worded.startswith(f"{name}:") else None)
        found = found.once_read_as(text=text) if name.casefold() in text.casefold() else found
    yield found


def _about(name: str, text: str) -> str:
    """An observation leaves out its subject: "Lives in Oslo", or "Founded in 2010"."""
    if re.search(rf"(?<!\w){re.escape(name.casefold())}(?!\w)", text.casefold()):
        return text
    first, _, rest = text.partition(" ")
    goes_on = rest.split(" ")[0] not in ("is", "are", "was", "were", "must", "should")
    if (
        first[1:].islower()
        and first.isalpha()
        and first.endswith("s")
        and not first.endswith(("ss", "us", "is"))
        and goes_on
    ):
        return f"{name} {first.lower()} {rest}".strip()
    return f"{name}: {text}"


def _relation(line: int, record: dict[str, Any]) -> Iterator[Item]:
    source, verb, target = (_words(record, field) for field in ("from", "relationType", "to"))
    yield statement(line, f"{source} {verb.lower()} {target}.", memory_type=MemoryType.FACT)


def _words(record: dict[str, Any], field: str) -> str:
    """The server's prompt has models join the words of a name with underscores."""
    return " ".join(checked(field, record.get(field), Name).replace("_", " ").split()) or "_"
