"""Conditional appends to the journal, and reads of it, in SQL that every back end runs."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager

from graph.journal.activity import Activity, delete_activity, delete_activity_of
from graph.journal.calls import Calls
from graph.journal.database import Connection, Database
from graph.journal.entries import Diverged, Entry, Head, HeadMoved
from graph.records import new_id, utc_now

PAGE_ROWS = 1000
_COLUMNS = "kind, action, subject, payload, idempotency_key, seq, entry_id, written_at"


class Journal:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.activity, self.calls = Activity(database), Calls(database)
        with database.reading() as db:
            self.store_id: str = db.execute("SELECT value FROM store WHERE key = 'id'").fetchone()[0]

    def head(self, namespace: str) -> Head:
        with self.database.reading() as db:
            return _head(db, namespace)

    def namespaces(self) -> list[str]:
        """Those that hold anything."""
        with self.database.reading() as db:
            rows = db.execute(
                "SELECT namespace FROM heads WHERE size > 0 UNION SELECT DISTINCT namespace FROM events"
            ).fetchall()
        return sorted(name for (name,) in rows)

    def epochs(self) -> dict[str, int]:
        """The epoch of each namespace that has had a purge."""
        with self.database.reading() as db:
            return dict(db.execute("SELECT namespace, epoch FROM heads WHERE epoch > 0").fetchall())

    def confirm(self, namespace: str, head: Head) -> bool:
        """Whether an append whose reply was lost is in the journal.

        The lock waits out a commit still under way, and the write waits for any synchronous standby.
        """
        with self.database.writing(namespace) as db:
            db.execute("UPDATE heads SET seq = seq WHERE namespace = ?", (namespace,))
            row = db.execute(
                "SELECT entry_id FROM journal WHERE namespace = ? AND seq = ?", (namespace, head.seq)
            )
            return (row.fetchone() or ("",))[0] == head.entry_id

    def locked(self, namespace: str) -> AbstractContextManager[object]:
        """Keep other writers out, for one that keeps losing the race. Its append commits at the end."""
        return self.database.writing(namespace)

    def append(
        self,
        namespace: str,
        expected: Head,
        entries: Sequence[Entry],
        wipe: Collection[str] = (),
        purged: Collection[str] = (),
    ) -> Head:
        """Add all the entries or none. Raises `HeadMoved` unless the head is still `expected`.

        Every earlier payload of the subjects in `wipe` is blanked, and a tombstone starts a new epoch.
        The memories in `purged` lose their usage and events as well.
        """
        with self.database.writing(namespace) as db:
            if _head(db, namespace) != expected:
                raise HeadMoved(namespace)
            if wipe:
                db.executemany(
                    "UPDATE journal SET payload = NULL WHERE namespace = ? AND subject = ?",
                    [(namespace, subject) for subject in wipe],
                )
                entries = [*entries, Entry("tombstone", "purge", "", None)]
            delete_activity_of(db, namespace, purged)
            return _insert(db, namespace, expected, entries)

    def erase(self, namespace: str, expected: Head) -> Head:
        """Replace the namespace's whole history with a tombstone."""
        with self.database.writing(namespace) as db:
            if _head(db, namespace) != expected:
                raise HeadMoved(namespace)
            db.execute("DELETE FROM journal WHERE namespace = ?", (namespace,))
            delete_activity(db, namespace)
            return _insert(db, namespace, expected._replace(size=0), [Entry("tombstone", "erase", "", None)])

    def between(self, namespace: str, start: Head, end: Head) -> Iterator[Entry]:
        """The entries after `start`, up to `end`. Raises `Diverged` if either is not in the journal."""
        seq, entry_id = start.seq, start.entry_id
        while seq < end.seq:
            with self.database.reading() as db:
                rows = db.execute(
                    f"SELECT {_COLUMNS} FROM journal WHERE namespace = ? AND seq BETWEEN ? AND ? "
                    "ORDER BY seq LIMIT ?",
                    (namespace, seq, end.seq, PAGE_ROWS),
                ).fetchall()
            page = [Entry._make(row) for row in rows]
            if seq and (not page or page.pop(0).entry_id != entry_id):
                raise Diverged(namespace)
            if not page:
                break
            yield from page
            seq, entry_id = page[-1].seq, page[-1].entry_id
        if (seq, entry_id) != (end.seq, end.entry_id):
            raise Diverged(namespace)

    def written_under(self, namespace: str, idempotency_key: str) -> str | None:
        """The subject of the entry that carries this key."""
        with self.database.reading() as db:
            row = db.execute(
                "SELECT subject FROM journal WHERE namespace = ? AND idempotency_key = ?",
                (namespace, idempotency_key),
            ).fetchone()
        return None if row is None else str(row[0])

    def unwiped_deletions(self, namespace: str) -> set[str]:
        """Ids of deleted memories whose text the journal still holds."""
        with self.database.reading() as db:
            rows = db.execute(
                "SELECT subject FROM journal WHERE namespace = ? AND kind = 'delete' AND payload IS NOT NULL",
                (namespace,),
            ).fetchall()
        return {subject for (subject,) in rows}

    def trail(self, namespace: str, *, subject: str | None, before: int | None, limit: int) -> list[Entry]:
        """The latest entries, newest first and without their payloads."""
        sql = f"SELECT {_COLUMNS.replace('payload', 'NULL')} FROM journal WHERE namespace = ?"
        parameters: list[str | int] = [namespace]
        for condition, value in ((" AND subject = ?", subject), (" AND seq < ?", before)):
            if value is not None:
                sql += condition
                parameters.append(value)
        with self.database.reading() as db:
            rows = db.execute(sql + " ORDER BY seq DESC LIMIT ?", (*parameters, limit)).fetchall()
        return [Entry._make(row) for row in rows]


def _head(db: Connection, namespace: str) -> Head:
    row = db.execute("SELECT seq, entry_id, epoch, size FROM heads WHERE namespace = ?", (namespace,))
    return Head(*(row.fetchone() or ()))


def _insert(db: Connection, namespace: str, head: Head, entries: Sequence[Entry]) -> Head:
    now = utc_now().isoformat()
    rows = [
        entry._replace(seq=seq, entry_id=new_id(), written_at=now)
        for seq, entry in enumerate(entries, head.seq + 1)
    ]
    insert_rows(db, namespace, rows)
    last = rows[-1]
    head = Head(
        last.seq,
        last.entry_id,
        epoch=last.seq if last.kind == "tombstone" else head.epoch,
        size=head.size + sum(len(row.payload or b"") for row in rows),
    )
    set_head(db, namespace, head)
    return head


def insert_rows(db: Connection, namespace: str, rows: Sequence[Entry]) -> None:
    db.executemany(
        f"INSERT INTO journal (namespace, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [(namespace, *row) for row in rows],
    )


def set_head(db: Connection, namespace: str, head: Head) -> None:
    db.execute(
        "INSERT INTO heads (namespace, seq, entry_id, epoch, size) VALUES (?, ?, ?, ?, ?) "
        "ON CONFLICT (namespace) DO UPDATE SET seq = excluded.seq, entry_id = excluded.entry_id, "
        "epoch = excluded.epoch, size = excluded.size",
        (namespace, *head),
    )
