"""The tool calls that agents made. Like events, they never move a head."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Literal, NamedTuple

from graph.errors import DamagedStore
from graph.journal.checksums import columns, insertion, is_sound, summed
from graph.journal.database import Connection, Database, listed, stamp

State = Literal["asked", "blocked", "running", "done", "failed"]
RAN = ("running", "done", "failed")


class CallRow(NamedTuple):
    id: str
    happened_at: str
    arrived: int
    """In nanoseconds. It orders the calls of one instant."""
    session: str | None
    tool: str
    state: State
    call_id: str | None
    """The id that the agent's framework gave it."""
    asked_in: str | None
    """The turn that made it. It goes when that turn or the next is purged."""
    answered_in: str | None
    payload: str
    """Its arguments and result, as JSON."""


class Calls:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, namespace: str, rows: Sequence[CallRow]) -> None:
        """Add each, or replace the one with its id."""
        changes = ", ".join(f"{name} = excluded.{name}" for name in (*CallRow._fields[1:], "checksum"))
        with self._database.writing(namespace) as db:
            db.executemany(
                f"{insertion('calls')} ON CONFLICT (namespace, id) DO UPDATE SET {changes}",
                [summed("calls", namespace, *row) for row in rows],
            )

    def latest(
        self,
        namespace: str,
        limit: int,
        *,
        ran: bool = False,
        since: datetime | None = None,
        **equal: str | None,
    ) -> list[CallRow]:
        """Oldest first. `equal` gives values for columns, and one that is None asks for nothing."""
        tests = {f"{name} = ?": value for name, value in equal.items() if name in CallRow._fields and value}
        tests |= {"happened_at > ?": stamp(since)} if since else {}
        where = " AND ".join(["namespace = ?", *tests, *[f"state IN {RAN}"] * ran])
        order = "ORDER BY happened_at DESC, arrived DESC LIMIT ?"
        return self._selected(f"{where} {order}", namespace, *tests.values(), limit)[::-1]

    def between(self, namespace: str, session: str, first: datetime, last: datetime) -> list[CallRow]:
        where = "namespace = ? AND session = ? AND happened_at >= ? AND happened_at <= ?"
        return self._selected(where, namespace, session, stamp(first), stamp(last))

    def _selected(self, where: str, namespace: str, *values: object) -> list[CallRow]:
        with self._database.reading() as db:
            query = f"SELECT {columns('calls')} FROM calls WHERE {where}"
            rows = db.execute(query, (namespace, *values)).fetchall()
        if damaged := next((row for row in rows if not is_sound("calls", row)), None):
            raise DamagedStore.of(f"Recorded call {damaged[1]} of namespace {namespace!r}")
        return [CallRow._make(row[1:-1]) for row in rows]

    def last_arrival(self, namespace: str) -> int:
        with self._database.reading() as db:
            return int(
                db.execute("SELECT max(arrived) FROM calls WHERE namespace = ?", (namespace,)).fetchone()[0]
                or 0
            )

    def put_next(self, namespace: str, row: CallRow, after: int | None) -> CallRow | None:
        """Add it as the last arrival. With `after`, only if that is still the last one's number."""
        with self._database.writing(namespace) as db:
            (last,) = db.execute(
                "SELECT max(arrived) FROM calls WHERE namespace = ?", (namespace,)
            ).fetchone()
            if after is not None and (last or 0) != after:
                return None
            row = row._replace(arrived=max(row.arrived, (last or 0) + 1))
            self.put(namespace, [row])
        return row

    def locked(self, namespace: str) -> AbstractContextManager[object]:
        return self._database.writing(namespace)

    def remove(self, namespace: str, id: str) -> None:
        with self._database.writing(namespace) as db:
            db.execute("DELETE FROM calls WHERE namespace = ? AND id = ?", (namespace, id))

    def prune(self, namespace: str, before: datetime) -> None:
        """Only those that have no turn, since the others go with theirs."""
        with self._database.writing(namespace) as db:
            where = "namespace = ? AND happened_at < ? AND asked_in IS NULL AND answered_in IS NULL"
            db.execute(f"DELETE FROM calls WHERE {where}", (namespace, stamp(before)))


def delete_calls_of(db: Connection, namespace: str, turn_ids: Collection[str]) -> None:
    for marks, page in listed(turn_ids):
        where = f"namespace = ? AND (asked_in IN ({marks}) OR answered_in IN ({marks}))"
        db.execute(f"DELETE FROM calls WHERE {where}", (namespace, *page, *page))
