"""Usage counts and events: a stream beside the journal that never moves a head."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from graph.errors import DamagedStore
from graph.journal.calls import delete_calls_of
from graph.journal.checksums import columns, insertion, is_sound, summed
from graph.journal.database import Connection, Database, stamp
from graph.records import Event, Usage

VERDICTS = ("block", "warn", "watch")
"""The kinds of event that may quote another namespace's memories: its shared rules."""
_DELETE_EVENT = "DELETE FROM events WHERE namespace = ? AND id = ?"
_HOLDS = "replace(payload, ?, '') <> payload"  # unlike LIKE, it reads past a damaged row's zero bytes
FEW_IDS = 4


class Activity:
    def __init__(self, database: Database) -> None:
        self._database = database

    def usage(self, namespace: str) -> dict[str, Usage]:
        with self._database.reading() as db:
            rows = db.execute(
                "SELECT memory_id, recalls, useful, not_useful, last_used FROM usage WHERE namespace = ?",
                (namespace,),
            ).fetchall()
        return {
            memory_id: Usage(recalls=recalls, useful=useful, not_useful=not_useful, last_used=last_used)
            for memory_id, recalls, useful, not_useful, last_used in rows
        }

    def add_usage(self, namespace: str, increments: Mapping[str, Usage]) -> None:
        rows = [
            (namespace, key, use.recalls, use.useful, use.not_useful, use.last_used and stamp(use.last_used))
            for key, use in increments.items()
        ]
        with self._database.writing(namespace) as db:
            db.executemany(
                "INSERT INTO usage (namespace, memory_id, recalls, useful, not_useful, last_used) "
                "VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (namespace, memory_id) DO UPDATE SET "
                "recalls = usage.recalls + excluded.recalls, useful = usage.useful + excluded.useful, "
                "not_useful = usage.not_useful + excluded.not_useful, "
                "last_used = CASE WHEN usage.last_used > excluded.last_used THEN usage.last_used "
                "ELSE coalesce(excluded.last_used, usage.last_used) END",
                rows,
            )

    def add_events(self, namespace: str, events: Sequence[Event]) -> None:
        with self._database.writing(namespace) as db:
            db.executemany(
                f"{insertion('events')} ON CONFLICT DO NOTHING",
                [
                    summed("events", namespace, e.id, stamp(e.at), e.kind, e.session, e.model_dump_json())
                    for e in events
                ],
            )

    def events(
        self,
        namespace: str,
        *,
        kinds: Collection[str] | None = None,
        session: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        limit: int = 100,
    ) -> list[Event]:
        """Newest first. `since` is included and `until` is not."""
        sql, parameters = f"SELECT {columns('events')} FROM events WHERE namespace = ?", [namespace]
        if kinds:
            sql += f" AND kind IN ({', '.join('?' * len(kinds))})"
            parameters += kinds
        for condition, value in (
            (" AND session = ?", session),
            (" AND happened_at >= ?", stamp(since) if since else None),
            (" AND happened_at < ?", stamp(until) if until else None),
        ):
            if value is not None:
                sql += condition
                parameters.append(value)
        with self._database.reading() as db:
            rows = db.execute(sql + " ORDER BY happened_at DESC LIMIT ?", (*parameters, limit)).fetchall()
        if damaged := next((row for row in rows if not is_sound("events", row)), None):
            raise DamagedStore.of(f"Event {damaged[1]} of namespace {namespace!r}")
        return [Event.model_validate_json(row[-2]) for row in rows]

    def prune_events(self, namespace: str, before: datetime) -> int:
        with self._database.writing(namespace) as db:
            return db.execute(
                "DELETE FROM events WHERE namespace = ? AND happened_at < ?", (namespace, stamp(before))
            ).rowcount


def delete_activity(db: Connection, namespace: str) -> None:
    for table in ("usage", "events", "calls"):
        db.execute(f"DELETE FROM {table} WHERE namespace = ?", (namespace,))


def delete_activity_of(db: Connection, namespace: str, memory_ids: Collection[str]) -> None:
    """Remove these memories' usage, the events that quote them, and the calls that they made or answered."""
    if not memory_ids:
        return
    delete_calls_of(db, namespace, memory_ids)
    db.executemany(
        "DELETE FROM usage WHERE namespace = ? AND memory_id = ?", [(namespace, key) for key in memory_ids]
    )
    wiped = set(memory_ids)
    rows = _may_quote(db, wiped, "namespace = ?", namespace)
    db.executemany(_DELETE_EVENT, [(namespace, id) for _, id, payload in rows if _quoted(payload, wiped)])
    delete_quotations(db, wiped)


def delete_quotations(db: Connection, memory_ids: set[str]) -> None:
    """Remove every namespace's verdicts that quote these memories, which have been blanked or erased.

    An import keeps ids, so a namespace that holds a memory with the same id is quoting its own.
    """
    if not memory_ids:
        return
    rows = _may_quote(db, memory_ids, f"kind IN {VERDICTS}")
    held = (
        "SELECT 1 FROM journal WHERE namespace = ? AND subject = ? AND kind = 'put' AND payload IS NOT NULL"
    )
    quoting = [
        (namespace, id)
        for namespace, id, payload in rows
        if not all(db.execute(held, (namespace, key)).fetchone() for key in _quoted(payload, memory_ids))
    ]
    db.executemany(_DELETE_EVENT, quoting)


def _may_quote(db: Connection, memory_ids: set[str], where: str, *values: str) -> list[tuple[str, str, str]]:
    """The database looks for a few ids itself, which is several times as quick as parsing every event."""
    if len(memory_ids) <= FEW_IDS and all(key.isalnum() for key in memory_ids):
        where += f" AND ({' OR '.join([_HOLDS] * len(memory_ids))})"
        values += tuple(memory_ids)
    return db.execute(f"SELECT namespace, id, payload FROM events WHERE {where}", values).fetchall()


def _quoted(payload: str, memory_ids: set[str]) -> set[str]:
    try:
        return memory_ids.intersection(json.loads(payload)["memory_ids"])
    except (ValueError, LookupError, TypeError):  # a damaged event must not stop a purge, or outlast it
        return {key for key in memory_ids if key in str(payload)}
