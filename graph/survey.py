"""Checking every row of a journal. `doctor` and `backup` list the damage, and a repair keeps the rest."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, TypeAlias

from graph.changes import decode
from graph.errors import DamagedStore
from graph.journal.calls import CallRow
from graph.journal.checksums import COVERED, is_sound
from graph.journal.entries import Entry, Head
from graph.journal.names import is_alias
from graph.journal.raw import RawJournal, Row
from graph.records import Event, Record

Sound: TypeAlias = Entry | Event | CallRow

LOST_STATE = "repair.lost"
"""A state key: what a repair could not save. Until a person accepts that, no check there gives `allow`."""
LONGEST_READING = 200
_TEXT_FIELD = re.compile(rb'"text":"((?:[^"\\]|\\.)*)')


class Damage(Record):
    """One thing in a journal that is missing, or is not as it was written."""

    namespace: str | None = None
    """None if it could be any."""
    what: str
    """Such as `entry 7`."""
    id: str | None = None
    """The memory or state that it seems to be about."""
    reads: str | None = None
    """Its text as the damaged bytes give it, which may not be what was written."""
    affects_checks: bool = True
    """It may have held a rule, or a fact or call that a rule reads."""

    def __str__(self) -> str:
        if self.namespace is None:
            return self.what
        owner = "an erased namespace" if is_alias(self.namespace) else f"namespace {self.namespace!r}"
        return f"{self.what} of {owner}"


@dataclass
class _Seen:
    """One namespace's entries, so far."""

    seqs: set[int] = field(default_factory=set)
    start: int = 0
    """The number before its first."""
    last: Entry | None = None
    latest_of: dict[str, int] = field(default_factory=dict)
    unsound: dict[object, Row] = field(default_factory=dict)

    def add(self, entry: Entry) -> None:
        if entry.is_erasure and not self.seqs:
            self.start = entry.seq - 1
        self.seqs.add(entry.seq)
        self.last = entry
        if entry.payload is not None:
            self.latest_of[entry.subject] = entry.seq


class Survey:
    """Reads all of a journal, and hands each sound entry, event and call to `keep` with its namespace."""

    def __init__(self, raw: RawJournal, keep: Callable[[str, Sound], None] = lambda *_: None) -> None:
        self._raw, self._keep = raw, keep
        self.damage: list[Damage] = []
        self.entries = 0
        if flaw := raw.flaw():
            self.damage.append(Damage(what=f"the file's structure ({flaw})", affects_checks=False))
        self._read_entries()
        self._read_activity("events", "event")
        self._read_activity("calls", "call")

    def _rows(self, table: str, *, affects_checks: bool) -> Iterator[Row]:
        unreadable = Damage(what=f"a part of the table {table}", affects_checks=affects_checks)
        for row in self._raw.rows(table):
            if row is not None:
                yield row
            elif unreadable not in self.damage:
                self.damage.append(unreadable)

    def _read_entries(self) -> None:
        heads = {
            row["namespace"]: Head(*(row[name] for name in Head._fields))
            for row in self._rows("heads", affects_checks=True)
            if isinstance(row["namespace"], str)
            and all(isinstance(row[n], int) for n in ("seq", "epoch", "size"))
        }
        seen: defaultdict[str, _Seen] = defaultdict(_Seen)
        for row in self._rows("journal", affects_checks=False):  # the gaps say which entries they were
            namespace, entry = str(row["namespace"]), _entry_in(row)
            if entry is None:
                seen[namespace].unsound[row["seq"]] = row
            elif entry.seq not in seen[namespace].seqs:
                seen[namespace].add(entry)
                self.entries += 1
                self._keep(namespace, entry)
        for namespace in sorted({*heads, *seen}):
            self.damage += _damage_to(namespace, heads.get(namespace), seen[namespace])

    def _read_activity(self, table: str, name: Literal["event", "call"]) -> None:
        for row in self._rows(table, affects_checks=name == "call"):
            namespace = str(row["namespace"])
            if sound := _activity_in(table, row):
                self._keep(namespace, sound)
            else:
                self.damage.append(
                    Damage(namespace=namespace, what=f"{name} {row['id']}", affects_checks=name == "call")
                )


def _damage_to(namespace: str, head: Head | None, seen: _Seen) -> Iterator[Damage]:
    unsound = {seq: row for seq, row in seen.unsound.items() if isinstance(seq, int) and seq not in seen.seqs}
    end = max([head.seq if head else 0, *seen.seqs])
    for before, after in pairwise([seen.start, *sorted({*seen.seqs, *unsound, end + 1})]):
        if before + 1 < after <= end + 1:
            run = f"entry {after - 1}" if after == before + 2 else f"entries {before + 1} to {after - 1}"
            yield Damage(namespace=namespace, what=run)
    for seq, row in sorted(unsound.items()):
        subject, payload = str(row["subject"]), row["payload"]
        text = _TEXT_FIELD.search(payload if isinstance(payload, bytes) else str(payload).encode())
        yield Damage(
            namespace=namespace,
            what=f"entry {seq}",
            id=subject or None,
            reads=text[1].decode(errors="replace")[:LONGEST_READING] if text else None,
            affects_checks=seen.latest_of.get(subject, 0) < seq,  # a later entry holds the whole record
        )
    last = seen.last
    if last and (
        not head or head.seq < last.seq or (head.seq == last.seq and head.entry_id != last.entry_id)
    ):
        yield Damage(namespace=namespace, what="the head", affects_checks=False)


def _matches_its_checksum(table: str, row: Row) -> bool:
    """A journal from before format 3 has none."""
    values = [row[name] for name in COVERED[table].split(", ")]
    return "checksum" not in row or is_sound(table, [*values, row["checksum"]])


def _entry_in(row: Row) -> Entry | None:
    entry = Entry._make(row[name] for name in Entry._fields)
    texts = (row["namespace"], entry.kind, entry.action, entry.subject, entry.entry_id, entry.written_at)
    if not (isinstance(entry.seq, int) and all(isinstance(text, str) for text in texts)):
        return None
    try:
        decode(entry)
    except DamagedStore:
        return None
    return entry if _matches_its_checksum("journal", row) else None


def _activity_in(table: str, row: Row) -> Event | CallRow | None:
    if not _matches_its_checksum(table, row):
        return None
    if table == "calls":
        return CallRow._make(row[name] for name in CallRow._fields)
    try:
        return Event.model_validate_json(row["payload"])
    except ValueError:
        return None
