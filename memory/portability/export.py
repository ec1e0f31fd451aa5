"""One namespace as JSON Lines that lose nothing, and reading them back."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, StrictInt, ValidationError, model_validator

from graph.definitions import STATE_PREFIX, Definition, by_authority
from graph.errors import InvalidInput
from graph.journal.calls import CallRow
from graph.journal.transfer import EVERY_EVENT
from graph.language.redaction import redact, redact_json
from graph.namespace import Namespace, Progress
from graph.records import Event, Memory, Record, Usage, utc_now
from graph.search.query import Filters
from graph.validation import JsonObject, Name, Request, Share, Text, Time, checked, describe
from graph.view import EMBEDDER_STATE, Draft
from memory.mirror import MIRROR_STATES
from memory.projects.records import CHECKOUTS_STATE
from memory.questions import pins
from memory.tiers.long_term.writing import without_secrets
from memory.tiers.messages import role_of
from meta.authority import can_bind
from meta.goals.records import standing_of
from meta.policies.history import readable
from meta.policies.rules import compiled_rule, corrections_of, is_rule, policies_of

FORMAT = "coherent-memory"
VERSION = 1
_LOCAL_STATES = (EMBEDDER_STATE, CHECKOUTS_STATE, MIRROR_STATES)
"""How the keys start that describe this machine. Imported, they would take over a checkout or a file."""


class Loaded(Record):
    stored: int
    already_there: int
    rules: list[Memory]
    """Those of the stored that are rules in force."""


def export_lines(namespace: Namespace) -> Iterator[str]:
    """A header, then each memory in order of arrival, the state, events and calls, and a count at the end.

    Vectors and entities are left out: an import derives them again, with any embedder.
    """
    namespace.storage.usage.flush()
    with namespace.read() as view:
        memories = view.many(view.index.select(Filters(utc_now(), include_history=True)))
        states = {key: value for key, value in view.states().items() if not key.startswith(_LOCAL_STATES)}
    usage = namespace.storage.journal.activity.usage(namespace.name)
    yield _line(format=FORMAT, version=VERSION, namespace=namespace.name, exported_at=utc_now().isoformat())
    for memory in sorted(memories, key=lambda memory: memory.order):
        used = {"usage": usage[memory.id].model_dump(mode="json")} if memory.id in usage else {}
        yield _line(memory=memory.model_dump(mode="json", exclude_none=True), **used)
    for key, value in states.items():
        yield _line(state={key: value})
    for event in reversed(namespace.events(limit=EVERY_EVENT)):
        yield _line(event=event.model_dump(mode="json", exclude_none=True))
    for row in namespace.storage.journal.calls.latest(namespace.name, EVERY_EVENT):
        yield _line(call=row._asdict())
    yield _line(end=len(memories))


def is_export(first_line: str) -> bool:
    try:
        return is_header(json.loads(first_line))
    except (ValueError, RecursionError):
        return False


def is_header(record: object) -> bool:
    return isinstance(record, dict) and record.get("format") == FORMAT


def load_export(
    namespace: Namespace, lines: Iterable[str], *, dry_run: bool = False, progress: Progress | None = None
) -> Loaded:
    """Add an export's memories with their ids and links, all or none. Those already here are left alone."""
    contents = _read(lines)
    with namespace.read() as view:
        new = [memory for memory in contents.memories.values() if memory.id not in view.index]
    if not dry_run:
        declared = {each.key: each for each in (*contents.definitions, *namespace.definitions())}
        analyses = namespace.analyse(new, progress, definitions=by_authority(declared.values()))

        def decide(draft: Draft) -> None:
            # State counts by order of arrival, which only an empty namespace can keep.
            states = {} if len(draft.index) else contents.states
            for each in contents.definitions:
                if draft.state(each.key) is None:
                    draft.set_state(each.key, each.model_dump(mode="json"))
            for memory, analysis in zip(new, analyses, strict=True):
                draft.put(memory, analysis, action="import")
            for key, value in states.items():
                draft.set_state(key, value)
            for pin in contents.questions:
                pins.add_pin(draft, pin)

        namespace.write(decide)
        for memory in new:
            if memory.id in contents.usage:
                namespace.reinforce([memory.id], contents.usage[memory.id])
        namespace.storage.journal.activity.add_events(namespace.name, contents.events)
        namespace.storage.journal.calls.put(namespace.name, contents.calls)
    rules = list(filter(is_in_force, new))
    return Loaded(stored=len(new), already_there=len(contents.memories) - len(new), rules=rules)


def is_in_force(memory: Memory) -> bool:
    """Whether actions are checked against it now."""
    return is_rule(memory) and memory.is_current(utc_now()) and can_bind(memory)


class _ExportedMemory(Memory):
    """A file may have been edited, so its records get the checks that a caller's arguments do."""

    id: Name
    text: Text
    at: Time
    repeated_at: list[Time] = Field(default_factory=list)
    learned_at: Time
    order: Annotated[int, Field(ge=0, lt=10**8)] = 0
    valid_until: Time | None = None
    expires_at: Time | None = None
    superseded_at: Time | None = None
    speaker: Name | None = None
    session: Name | None = None
    metadata: JsonObject = Field(default_factory=dict)
    importance: Share = 0.5
    confidence: Share = 1.0

    @model_validator(mode="after")
    def _has_readable_details(self) -> Self:
        """One damaged rule or goal would make every later check of an action fail."""
        readers: dict[str, Callable[[Memory], object]] = {"rule": compiled_rule, "goal": standing_of}
        readers |= {"corrections": corrections_of, "turn": role_of}
        readers |= dict.fromkeys(("matcher", "policy", "added_policies"), policies_of)
        for kind in readers.keys() & self.details.keys():
            try:
                readers[kind](self)
            except (ValueError, TypeError, AttributeError, LookupError):
                raise ValueError(f"details.{kind} is not as it was exported") from None
        return self


class _Line(Request):
    memory: _ExportedMemory | None = None
    usage: Usage | None = None
    state: JsonObject | None = None
    event: Event | None = None
    call: Annotated[CallRow, AfterValidator(readable)] | None = None
    end: int | None = None


@dataclass
class _Contents:
    memories: dict[str, Memory] = field(default_factory=dict)
    usage: dict[str, Usage] = field(default_factory=dict)
    states: dict[str, Any] = field(default_factory=dict)
    definitions: list[Definition] = field(default_factory=list)
    questions: list[pins.Pin] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    calls: list[CallRow] = field(default_factory=list)
    end: int | None = None

    def add(self, line: _Line) -> None:
        if line.memory:
            memory = Memory.model_construct(**without_secrets(dict(line.memory))[0])
            if self.memories.setdefault(memory.id, memory) != memory:
                raise InvalidInput(f"an earlier line has another memory with the id {memory.id}")
            if line.usage:
                self.usage[line.memory.id] = line.usage
        if event := line.event:
            self.events.append(event.replace(text=redact(event.text)[0], data=redact_json(event.data)[0]))
        if call := line.call:
            self.calls.append(call._replace(payload=json.dumps(redact_json(json.loads(call.payload))[0])))
        for key, value in (line.state or {}).items():
            if key.startswith(STATE_PREFIX):
                self.definitions.append(Definition.model_validate(redact_json(value)[0]))
            elif key.startswith(pins.STATE_PREFIX):
                self.questions.append(pins.Pin.model_validate(value))
            elif not key.startswith(_LOCAL_STATES):
                self.states[key] = value
        if line.end is not None:
            self.end = line.end


def _read(lines: Iterable[str]) -> _Contents:
    numbered = ((number, line) for number, line in enumerate(lines, start=1) if line.strip())
    _, header = next(numbered, (0, ""))
    if not is_export(header):
        raise InvalidInput("line 1: this is not the header of a Coherent Memory export")
    if checked("line 1: version", json.loads(header).get("version"), StrictInt) != VERSION:
        raise InvalidInput("This export is from a newer release. Upgrade coherent-memory to import it.")
    contents = _Contents()
    for number, line in numbered:
        try:
            contents.add(_Line.model_validate_json(line))
        except ValidationError as error:
            raise InvalidInput(f"line {number}: {describe(error)}") from None
        except InvalidInput as error:
            raise InvalidInput(f"line {number}: {error}") from None
    if contents.end is None:
        raise InvalidInput('The export is cut short: its last line, {"end": ...}, is missing.')
    if contents.end != len(contents.memories):
        raise InvalidInput(
            f"The export holds {len(contents.memories)} memories, and its last line counts {contents.end}. "
            "If you added or removed lines on purpose, correct that count."
        )
    return contents


def _line(**fields: Any) -> str:
    # ASCII, so that no character in a memory can end a line or drive a terminal.
    return json.dumps(fields, separators=(",", ":")) + "\n"
