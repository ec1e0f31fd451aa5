"""The three changes that a journal entry can hold, and their bytes. This is the stored format."""

from __future__ import annotations

import json
from dataclasses import dataclass
from datetime import date
from typing import Any, TypeAlias

import numpy as np

from graph.analysis import Analysis, Claim, GivenKind, Mention, Mood, Period, Span
from graph.errors import DamagedStore, InvalidInput
from graph.journal.entries import Entry
from graph.records import Memory


@dataclass(frozen=True, slots=True)
class Put:
    """Add or replace a memory. With no analysis its text is unchanged, and keeps the one it had."""

    memory: Memory
    analysis: Analysis | None = None


@dataclass(frozen=True, slots=True)
class Delete:
    id: str


@dataclass(frozen=True, slots=True)
class SetState:
    """Set a named JSON value of the namespace; None removes it."""

    key: str
    value: Any


Change: TypeAlias = Put | Delete | SetState
REINDEX = "reindex"
"""The action of the entries that give every memory new vectors."""


def encode(change: Change, action: str, idempotency_key: str | None = None) -> Entry:
    match change:
        case Put(memory, analysis):
            # Compact JSON holds no raw line break, so one separates the parts.
            parts = [_dump_record(memory)]
            if analysis is not None:
                parts += [dump_extraction(analysis).encode(), dump_vectors(analysis)]
            return Entry("put", action, memory.id, b"\n".join(parts), idempotency_key)
        case Delete(memory_id):
            return Entry("delete", action, memory_id, b"")
        case SetState(key, value):
            return Entry("state", action, key, json.dumps(value, ensure_ascii=False).encode())


def decode(entry: Entry) -> Change | None:
    """The entry's change, or None for a tombstone or an entry that a purge blanked."""
    if entry.payload is None:
        return None
    try:
        if entry.kind == "delete":
            return Delete(entry.subject)
        if entry.kind == "state":
            return SetState(entry.subject, json.loads(entry.payload))
        record, *derived = entry.payload.split(b"\n", 2)
        analysis = load_analysis(derived[0], derived[1]) if derived else None
        return Put(Memory.model_validate_json(record), analysis)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise DamagedStore.of(f"Journal entry {entry.seq}") from error


def decode_record(entry: Entry) -> Memory:
    """The memory of a put that is whole, without the cost of its analysis."""
    return Memory.model_validate_json((entry.payload or b"").partition(b"\n")[0])


def _dump_record(memory: Memory) -> bytes:
    try:
        return memory.model_dump_json(exclude_none=True).encode()
    except ValueError:
        raise InvalidInput("A field is not valid Unicode, or not JSON, so it can't be stored.") from None


def dump_extraction(analysis: Analysis) -> str:
    fields = {
        "passages": analysis.passages,
        "mentions": analysis.mentions,
        "claims": analysis.claims,
        "reader": analysis.reader,
        "dates": [[day.isoformat() for day in period] for period in analysis.dates],
        "reduced": analysis.reduced,
    } | ({"kinds": analysis.kinds} if analysis.kinds else {})
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))


def dump_vectors(analysis: Analysis) -> bytes:
    return analysis.vectors.astype("<f4", copy=False).tobytes()


def load_analysis(extraction: str | bytes, vectors: bytes) -> Analysis:
    fields = json.loads(extraction)
    return Analysis(
        passages=tuple(map(Span._make, fields["passages"])),
        vectors=np.frombuffer(vectors, dtype="<f4").reshape(len(fields["passages"]), -1),
        mentions=tuple(map(Mention._make, fields["mentions"])),
        claims=load_claims(fields),
        reader=fields.get("reader", ""),
        dates=tuple(Period._make(map(date.fromisoformat, period)) for period in fields["dates"]),
        reduced=fields["reduced"],
        kinds=load_kinds(fields),
    )


def load_kinds(fields: dict[str, Any]) -> tuple[GivenKind, ...]:
    return tuple(map(GivenKind._make, fields.get("kinds", ())))


def load_claims(fields: dict[str, Any]) -> tuple[Claim, ...]:
    """Format 1 has `facts` in their place: a claim's first four fields."""
    if "claims" not in fields:
        return tuple(Claim(*fact) for fact in fields["facts"])
    claims = map(Claim._make, fields["claims"])
    return tuple(claim._replace(mood=Mood(claim.mood), span=Span(*claim.span)) for claim in claims)
