"""A checksum for each entry, event and call. It is part of the stored format, and finds accidents only."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import xxhash

COVERED = {
    "journal": "namespace, kind, action, subject, payload, idempotency_key, seq, entry_id, written_at",
    "events": "namespace, id, happened_at, kind, session, payload",
    "calls": "namespace, id, happened_at, arrived, session, tool, state, call_id, asked_in, answered_in, "
    "payload",
}
"""Each table's columns, in the order that they are summed. The column `checksum` follows them."""
BLANK = 0
"""The checksum of an entry with no payload. Its old one would confirm a guess at the purged text."""
_PAYLOAD = 4


def checksum(table: str, row: Sequence[Any]) -> int:
    if table == "journal" and row[_PAYLOAD] is None:
        return BLANK
    fields = b"\0".join([field if isinstance(field, bytes) else str(field).encode() for field in row])
    return xxhash.xxh3_64_intdigest(fields) - 2**63


def summed(table: str, *row: Any) -> tuple[Any, ...]:
    return (*row, checksum(table, row))


def is_sound(table: str, row: Sequence[Any]) -> bool:
    return bool(row[-1] == checksum(table, row[:-1]))


def columns(table: str) -> str:
    return f"{COVERED[table]}, checksum"


def insertion(table: str) -> str:
    """The statement that adds a row from `summed`."""
    return f"INSERT INTO {table} ({columns(table)}) VALUES (?{', ?' * columns(table).count(',')})"
