"""The fields of each memory as columns, and the filters over them."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np

from graph.analysis import Span
from graph.edges import links_of
from graph.endings import enders
from graph.language.names import entity_key
from graph.records import Memory, MemoryStability, MemoryType
from graph.search.arrays import NONE, Codes, Mask, Postings, Rows, Table, renumbering
from graph.search.labels import (
    CORE,
    DISPUTED,
    LEARNED,
    LEARNED_KINDS,
    RULE,
    RULE_DETAILS,
    field_labels,
    fingerprint,
    link_label,
    text_label,
)
from graph.search.query import Filters

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)
NEVER = np.iinfo(np.int64).max
_ALWAYS = np.iinfo(np.int64).min
DAY = timedelta(days=1) // _TICK
EPOCH_DAY = _EPOCH.toordinal()
_TYPES = list(MemoryType)
_TYPE_CODES = {kind: code for code, kind in enumerate(_TYPES)}

_COLUMNS = {
    "alive": np.bool_,
    "head": np.int32,  # the row of the memory's first passage
    "size": np.int32,  # how many passages the memory has
    "start": np.int32,
    "end": np.int32,
    "before": np.int32,  # the passage said just before, in this memory or the previous turn
    "after": np.int32,
    "type": np.int8,
    "session": np.int32,
    "speaker": np.int32,
    "order": np.int64,
    "at": np.int64,
    "last_said": np.int64,
    "ends_at": np.int64,
    "current_until": np.int64,
    "replaced": np.bool_,
    "outdated": np.bool_,
    "importance": np.float32,
    "confidence": np.float32,
    "labels": np.int64,  # a digest of the memory's labels
    "edition": np.int32,  # counts the changes of its labels; postings of earlier editions are void
}


def ticks(moment: datetime) -> int:
    """Microseconds since 1970. A naive time is UTC."""
    return ((moment if moment.tzinfo else moment.replace(tzinfo=UTC)) - _EPOCH) // _TICK


def moment_of(time: int) -> datetime:
    return _EPOCH + time * _TICK


class Catalog:
    """One row for each passage. A memory's rows are adjacent, and each repeats its fields."""

    def __init__(self) -> None:
        self.table = Table(_COLUMNS)
        self.ids: list[str] = []
        self.heads: dict[str, int] = {}
        self.sessions = Codes()
        self.speakers = Codes()
        self.rivals: dict[str, list[str]] = {}
        """For a memory, those that contradict it or that superseded it."""
        self._labels = Postings()
        self._turns: dict[int, list[int]] = {}
        self._called: dict[str, list[int]] = {}
        self._spoken: Counter[int] = Counter()

    def rows(self, id: str) -> range:
        head = self.heads[id]
        return range(head, head + int(self.table["size"][head]))

    def ids_of(self, rows: Rows) -> list[str]:
        return [self.ids[row] for row in rows.tolist()]

    def type_of(self, id: str) -> MemoryType:
        return _TYPES[int(self.table["type"][self.heads[id]])]

    def add(self, memory: Memory, passages: Sequence[Span]) -> range:
        rows = self.table.extend(len(passages))
        self.ids += [memory.id] * len(rows)
        self.heads[memory.id] = rows.start
        self.table.set(rows, alive=True, head=rows.start, size=len(rows))
        for row, (start, end) in zip(rows, passages, strict=True):
            self.table.set(range(row, row + 1), start=start, end=end, before=row - 1, after=row + 1)
        self._describe(rows, memory)
        return rows

    def update(self, memory: Memory) -> None:
        rows = self.rows(memory.id)
        self._unlink(rows)
        self._describe(rows, memory)

    def remove(self, id: str) -> range:
        rows = self.rows(id)
        self._unlink(rows)
        self.table.set(rows, alive=False, current_until=_ALWAYS)
        del self.heads[id]
        self.rivals.pop(id, None)
        return rows

    def wipe(self, rows: Rows) -> None:
        self._labels.wipe(rows)
        table = self.table
        table["labels"][rows] = 0
        for code in set(table["session"][rows].tolist()) - {NONE}:
            if not (table["alive"] & (table["session"] == code)).any():
                self.sessions.wipe(code)
        if silent := {code for code in table["speaker"][rows].tolist() if not self._spoken[code]} - {NONE}:
            for code in silent:
                self.speakers.wipe(code)
            names = self.speakers.names
            self._called = {key: codes for key, codes in self._called.items() if any(names[c] for c in codes)}

    def turns(self, session: str) -> list[int]:
        """The first row of each of a session's episodes, in the order that they were said."""
        code = self.sessions.find(session)
        return [] if code is None else self._turns.get(code, [])

    def turns_around(self, id: str) -> tuple[str | None, str | None]:
        rows = self.rows(id)
        beside = self.table["before"][rows[0]], self.table["after"][rows[-1]]
        before, after = (None if row == NONE else self.ids[row] for row in beside)
        return before, after

    def are_turns(self, rows: Rows) -> Mask:
        """Whether each row is of an episode that belongs to a session."""
        episodes = self.table["type"][rows] == _TYPE_CODES[MemoryType.EPISODE]
        turns: Mask = episodes & (self.table["session"][rows] != NONE)
        return turns

    def are_statements(self, rows: Rows) -> Mask:
        others = (MemoryType.EPISODE, MemoryType.INSIGHT, MemoryType.REFERENCE)
        return ~np.isin(self.table["type"][rows], [_TYPE_CODES[kind] for kind in others])

    def speakers_called(self, key: str) -> list[int]:
        """The speakers with this name or first name who still have a memory."""
        if key not in self._called:
            return []
        return [code for code in self._called[key] if self.passages_by(code)]

    def passages_by(self, speaker: int) -> int:
        return self._spoken[speaker]

    def rivals_of(self, row: int) -> list[int]:
        return [self.heads[id] for id in self.rivals.get(self.ids[row], ()) if id in self.heads]

    def standing(self, row: int) -> tuple[bool, int, int]:
        """Orders rivals: superseded ones by when they ended, then the others by when they were last said."""
        replaced = bool(self.table["replaced"][row])
        moment = self.table["ends_at" if replaced else "last_said"][row]
        return not replaced, int(moment), int(self.table["order"][row])

    def visible(self, filters: Filters) -> Mask:
        table = self.table
        shown = self._in_force(filters)
        if filters.memory_types is not None:
            shown &= self.of_types(filters.memory_types)
        if filters.since:
            shown &= table["at"] >= ticks(filters.since)
        if filters.until:
            shown &= table["at"] <= ticks(filters.until)
        for column, codes, name in (
            ("session", self.sessions, filters.session),
            ("speaker", self.speakers, filters.speaker),
        ):
            if name is not None:
                code = codes.find(name)
                shown &= False if code is None else table[column] == code
        for label in field_labels(filters.tags or (), filters.where or {}):
            labelled = np.zeros(len(table), np.bool_)
            labelled[self._labelled(label)] = True
            shown &= labelled[table["head"]]
        return shown

    def of_types(self, types: Collection[MemoryType]) -> Mask:
        found = np.zeros(len(self.table), np.bool_)
        for kind in types:
            found |= self.table["type"] == _TYPE_CODES[kind]
        return found

    def rules(self) -> Rows:
        return self._labelled(RULE)

    def learned(self) -> Rows:
        return self._labelled(LEARNED)

    def core(self) -> Rows:
        return self._labelled(CORE)

    def with_text(self, text: str) -> Rows:
        return self._living(text_label(text))

    def disputed(self) -> Rows:
        return self._living(DISPUTED)

    def count_by_type(self) -> dict[str, int]:
        counts = np.bincount(self.table["type"][self.first_rows(self.table["alive"])]).tolist()
        return dict(sorted((kind.value, n) for kind, n in zip(_TYPES, counts, strict=False) if n))

    def naming(self, id: str) -> Rows:
        """The memories whose records link to this one."""
        return self._living(link_label(id))

    def first_rows(self, mask: Mask) -> Rows:
        """One row for each memory in the mask."""
        rows = np.flatnonzero(mask)
        return rows.compress(self.table["head"][rows] == rows)

    def newest_first(self, rows: Rows) -> Rows:
        return rows[np.lexsort((rows, self.table["order"][rows], self.table["at"][rows]))[::-1]]

    def next_expiry(self, now: datetime) -> datetime | None:
        ends = self.table["current_until"]
        soonest = int(ends[ends > ticks(now)].min(initial=NEVER))
        return None if soonest == NEVER else moment_of(soonest)

    def moments(self, since: datetime | None, until: datetime | None) -> list[datetime]:
        alive = self.table["alive"]
        times = np.union1d(self.table["at"][alive], self.table["ends_at"][alive])
        first, last = ticks(since) if since else _ALWAYS, ticks(until) if until else NEVER - 1
        return [moment_of(time) for time in times[(first <= times) & (times <= last)].tolist()]

    def keep(self, keep: Mask) -> None:
        numbers = renumbering(keep)
        self.table.keep(keep)
        for column in ("head", "before", "after"):
            self.table[column][:] = numbers[self.table[column]]
        self._labels.renumber(numbers)
        self.ids = [id for id, kept in zip(self.ids, keep.tolist(), strict=True) if kept]
        self.sessions = self.sessions.pruned(self.table["session"])
        self.speakers = self.speakers.pruned(self.table["speaker"])
        self._derive_lookups()

    def dump(self) -> dict[str, Any]:
        return {
            "table": self.table.dump(),
            "labels": self._labels.dump(),
            "ids": self.ids,
            "sessions": self.sessions.names,
            "speakers": self.speakers.names,
            "rivals": list(self.rivals.items()),
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        self.table.restore(state["table"])
        self._labels.restore(state["labels"])
        self.ids, self.rivals = state["ids"], dict(state["rivals"])
        self.sessions, self.speakers = Codes(state["sessions"]), Codes(state["speakers"])
        self._derive_lookups()

    def _derive_lookups(self) -> None:
        heads = self.first_rows(self.table["alive"])
        self.heads = {self.ids[row]: row for row in heads.tolist()}
        names, self.speakers, self._called = self.speakers.names, Codes(), {}
        for name in names:
            self._speaker_code(name)
        self._spoken = Counter(self.table["speaker"][self.table["alive"]].tolist())
        sessions = self.table["session"]
        turns = self.newest_first(heads[self.are_turns(heads)])[::-1]
        self._turns = {}
        for row, session in zip(turns.tolist(), sessions[turns].tolist(), strict=True):
            self._turns.setdefault(session, []).append(row)

    def _speaker_code(self, name: str | None) -> int:
        if name is not None and self.speakers.find(name) is None:
            key = entity_key(name)
            for called in {key, key.partition(" ")[0]}:
                self._called.setdefault(called, []).append(len(self.speakers))
        return self.speakers.assign(name)

    def _in_force(self, filters: Filters) -> Mask:
        table = self.table
        only_current = not filters.as_of and not filters.include_history
        shown: Mask = table["current_until"] > ticks(filters.now) if only_current else table["alive"].copy()
        if filters.as_of:
            shown &= (table["at"] <= ticks(filters.as_of)) | (table["ends_at"] < table["at"])  # as `held_at`
            if not filters.include_history:
                shown &= table["ends_at"] > ticks(filters.as_of)
        return shown

    def _labelled(self, label: str) -> Rows:
        rows, editions = self._labels.get(label)
        valid: Rows = rows[self.table["edition"][rows] == editions]
        return valid

    def _living(self, label: str) -> Rows:
        rows = self._labelled(label)
        return np.sort(rows[self.table["alive"][rows]])

    def _describe(self, rows: range, memory: Memory) -> None:
        ends = memory.ends_at
        ends_at = ticks(ends) if ends else NEVER
        self.table.set(
            rows,
            type=_TYPE_CODES[memory.memory_type],
            session=self.sessions.assign(memory.session),
            speaker=self._speaker_code(memory.speaker),
            order=memory.order,
            at=ticks(memory.at),
            last_said=ticks(memory.last_said),
            ends_at=ends_at,
            current_until=_ALWAYS if memory.archived or memory.superseded_at else ends_at,
            replaced=memory.superseded_at is not None,
            outdated=memory.outdated,
            importance=memory.importance,
            confidence=memory.confidence,
        )
        self.rivals.pop(memory.id, None)
        others = (memory.superseded_by, memory.revision_of, *memory.conflicts, *enders(memory))
        if rivals := [id for id in others if id]:
            self.rivals[memory.id] = rivals
        labels = [text_label(memory.text), *field_labels(memory.tags, memory.metadata)]
        labels += [link_label(target) for _, target in links_of(memory)]
        labels += [DISPUTED] if memory.conflicts else []
        labels += [CORE] if memory.stability is MemoryStability.CORE else []
        labels += [LEARNED] if memory.details.get("insight", {}).get("work") in LEARNED_KINDS else []
        self._label(rows, [*labels, *([RULE] if RULE_DETAILS & memory.details.keys() else ())])
        self._link(rows)

    def _label(self, rows: range, labels: list[str]) -> None:
        digest = fingerprint(labels)
        if digest != self.table["labels"][rows.start]:
            edition = int(self.table["edition"][rows.start]) + 1
            self.table.set(rows, labels=digest, edition=edition)
            self._labels.add(rows.start, dict.fromkeys(labels, edition))

    def _place(self, head: int) -> tuple[list[int], int] | None:
        """The turns of an episode's session, and its position among them."""
        session, at, order = int(self.table["session"][head]), self.table["at"], self.table["order"]
        if session == NONE or self.table["type"][head] != _TYPE_CODES[MemoryType.EPISODE]:
            return None
        turns = self._turns.setdefault(session, [])
        return turns, bisect_left(turns, (at[head], order[head], head), key=lambda r: (at[r], order[r], r))

    def _link(self, rows: range) -> None:
        self._spoken[int(self.table["speaker"][rows.start])] += len(rows)
        before = after = NONE
        if place := self._place(rows.start):
            turns, position = place
            if position:
                before = self.rows(self.ids[turns[position - 1]])[-1]
            if position < len(turns):
                after = turns[position]
            turns.insert(position, rows.start)
        self._join(before, rows.start)
        self._join(rows[-1], after)

    def _unlink(self, rows: range) -> None:
        self._spoken[int(self.table["speaker"][rows.start])] -= len(rows)
        if place := self._place(rows.start):
            turns, position = place
            del turns[position]
            self._join(int(self.table["before"][rows.start]), int(self.table["after"][rows[-1]]))

    def _join(self, first: int, second: int) -> None:
        if first != NONE:
            self.table["after"][first] = second
        if second != NONE:
            self.table["before"][second] = first
