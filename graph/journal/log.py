"""Conditional appends to the journal, and reads of it, in SQL that every back end runs."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import reduce

from graph.errors import DamagedStore
from graph.journal.activity import Activity, delete_activity, delete_activity_of, delete_quotations
from graph.journal.calls import Calls
from graph.journal.checksums import BLANK, columns, insertion, is_sound, summed
from graph.journal.database import Connection, Database, listed
from graph.journal.entries import Diverged, Entry, Head, HeadMoved
from graph.journal.marks import Marks, mark_purge
from graph.journal.names import alias
from graph.journal.tidiness import note_blanking
from graph.records import new_id, utc_now

PAGE_ROWS = 1000
_COLUMNS = "kind, action, subject, payload, idempotency_key, seq, entry_id, written_at"
_NAMED = "namespace = coalesce((SELECT h.namespace FROM heads h WHERE h.namespace = ?), ?)"
"""Takes a name and its alias, and finds the entries under whichever they have."""
_COPY_OF = "copy of:"


class Journal:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.activity, self.calls, self.marks = Activity(database), Calls(database), Marks(database)
        with database.reading() as db:
            row = db.execute("SELECT value FROM store WHERE key = 'id'").fetchone()
        if row is None:
            raise DamagedStore.of("The store's id")
        self.store_id: str = row[0]

    def lineage(self) -> set[str]:
        """This store's id, and those of the stores that it was migrated, restored or repaired from."""
        with self.database.reading() as db:
            return lineage_in(db.execute("SELECT key, value FROM store").fetchall())

    def add_lineage(self, store_ids: Collection[str]) -> None:
        with self.database.writing("") as db:
            db.executemany(
                "INSERT INTO store (key, value) VALUES (?, ?) ON CONFLICT DO NOTHING",
                [(_COPY_OF + each, each) for each in store_ids],
            )

    def head(self, namespace: str) -> Head:
        with self.database.reading() as db:
            return _head(db, namespace)

    def namespaces(self) -> list[str]:
        """Those that hold anything."""
        with self.database.reading() as db:
            rows = db.execute(
                "SELECT namespace FROM heads WHERE size > 0 UNION SELECT DISTINCT namespace FROM events "
                "UNION SELECT DISTINCT namespace FROM calls"
            ).fetchall()
        return sorted(name for (name,) in rows)

    def stored_names(self) -> set[str]:
        """As `namespaces`, with aliases, and with any whose head is lost. It reads the whole journal."""
        with self.database.reading() as db:
            rows = db.execute("SELECT namespace FROM journal UNION SELECT namespace FROM heads").fetchall()
        return {*self.namespaces(), *(name for (name,) in rows)}

    def epochs(self) -> dict[str, int]:
        """The epoch of each namespace that has had a purge. An erased one goes by its alias."""
        with self.database.reading() as db:
            return dict(db.execute("SELECT namespace, epoch FROM heads WHERE epoch > 0").fetchall())

    def confirm(self, namespace: str, head: Head) -> bool:
        """Whether an append whose reply was lost is in the journal.

        The lock waits out a commit still under way, and the write waits for any synchronous standby.
        """
        with self.database.writing(namespace) as db:
            db.execute("UPDATE heads SET seq = seq WHERE namespace = ?", (namespace,))
            return _holds(db, namespace, head)

    def holds(self, namespace: str, head: Head) -> bool:
        """Whether that head is in the namespace's history."""
        with self.database.reading() as db:
            return _holds(db, namespace, head)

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
        The memories in `purged` lose their usage and events as well, and leave a mark for the `Scrubber`.
        """
        with self.database.writing(namespace) as db:
            if _head(db, namespace) != expected:
                raise HeadMoved(namespace)
            if expected.seq and not expected.size:
                for table in ("heads", "journal"):
                    db.execute(
                        f"UPDATE {table} SET namespace = ? WHERE namespace = ?", (namespace, alias(namespace))
                    )
            if purged:
                mark_purge(db, namespace)
            if wipe:
                note_blanking(db, namespace, wipe)
                db.executemany(
                    f"UPDATE journal SET payload = NULL, checksum = {BLANK} "
                    "WHERE namespace = ? AND subject = ?",
                    [(namespace, subject) for subject in wipe],
                )
                entries = [*entries, Entry("tombstone", "purge", "", None)]
            delete_activity_of(db, namespace, purged)
            return _insert(db, namespace, expected, entries)

    def erase(self, namespace: str, expected: Head) -> Head:
        """Replace the namespace's whole history with a tombstone, which doesn't hold its name."""
        with self.database.writing(namespace) as db:
            if _head(db, namespace) != expected:
                raise HeadMoved(namespace)
            held = db.execute("SELECT DISTINCT subject FROM journal WHERE namespace = ?", (namespace,))
            subjects = {subject for (subject,) in held.fetchall()} - {""}
            delete_namespace(db, namespace)
            delete_quotations(db, subjects)
            mark_purge(db, namespace)
            tombstone = Entry("tombstone", "erase", "", None)
            return _insert(db, alias(namespace), expected._replace(size=0), [tombstone])

    def between(self, namespace: str, start: Head, end: Head) -> Iterator[Entry]:
        """The entries after `start`, up to `end`. Raises `Diverged` if either is not in the journal.

        Raises `DamagedStore` at one that is missing, or not as it was written.
        """
        seq, entry_id = start.seq, start.entry_id
        while seq < end.seq:
            with self.database.reading() as db:
                rows = db.execute(
                    f"SELECT {columns('journal')} FROM journal WHERE {_NAMED} AND seq BETWEEN ? AND ? "
                    "ORDER BY seq LIMIT ?",
                    (namespace, alias(namespace), seq, end.seq, PAGE_ROWS),
                ).fetchall()
            if seq and (not rows or Entry._make(rows.pop(0)[1:-1]).entry_id != entry_id):
                raise Diverged(namespace)
            if not rows:
                break
            for row in rows:
                entry = Entry._make(row[1:-1])
                is_next = entry.seq == seq + 1 or (not seq and entry.is_erasure)
                if not (is_next and is_sound("journal", row)):
                    raise DamagedStore.of(f"Entry {seq + 1} of namespace {namespace!r}")
                seq, entry_id = entry.seq, entry.entry_id
                yield entry
        if (seq, entry_id) != (end.seq, end.entry_id):
            if not start.seq and self.head(namespace) == end:
                raise DamagedStore.of(f"Entry {min(seq + 1, end.seq)} of namespace {namespace!r}")
            raise Diverged(namespace)

    def latest(self, namespace: str, subject: str) -> Entry | None:
        """The last entry about a subject, which needs no graph to be opened."""
        with self.database.reading() as db:
            row = db.execute(
                f"SELECT {columns('journal')} FROM journal WHERE namespace = ? AND subject = ? "
                "ORDER BY seq DESC LIMIT 1",
                (namespace, subject),
            ).fetchone()
        if row is not None and not is_sound("journal", row):
            raise DamagedStore.of(f"The entry about {subject} of namespace {namespace!r}")
        return None if row is None else Entry._make(row[1:-1])

    def written_under(self, namespace: str, idempotency_key: str) -> str | None:
        """The subject of the entry that carries this key."""
        with self.database.reading() as db:
            row = db.execute(
                "SELECT subject FROM journal WHERE namespace = ? AND idempotency_key = ?",
                (namespace, idempotency_key),
            ).fetchone()
        return None if row is None else str(row[0])

    def last_puts(self, namespace: str, ids: Collection[str], seq: int) -> Iterator[Entry]:
        """The last put of each of these memories up to `seq`, unless it has been blanked."""
        # Without `+ 0`, SQLite may walk the namespace by `seq` in place of the subjects' index.
        for marks, page in listed(ids):
            with self.database.reading() as db:
                rows = db.execute(
                    f"SELECT {columns('journal')} FROM journal WHERE namespace = ? AND seq IN ("
                    f"SELECT max(seq) FROM journal WHERE namespace = ? AND subject IN ({marks}) "
                    "AND kind = 'put' AND seq + 0 <= ? GROUP BY subject)",
                    (namespace, namespace, *page, seq),
                ).fetchall()
            for row in rows:
                entry = Entry._make(row[1:-1])
                if not is_sound("journal", row):
                    raise DamagedStore.of(f"Entry {entry.seq} of namespace {namespace!r}")
                if entry.payload is not None:
                    yield entry

    def unwiped_deletions(self, namespace: str, ids: Collection[str]) -> set[str]:
        """Those of these memories that were deleted, and whose text the journal may still hold."""
        with self.database.reading() as db:
            return {
                subject
                for marks, page in listed(ids)
                for (subject,) in db.execute(
                    f"SELECT subject FROM journal WHERE namespace = ? AND subject IN ({marks}) "
                    "AND kind = 'delete' AND payload IS NOT NULL",
                    (namespace, *page),
                ).fetchall()
            }

    def trail(self, namespace: str, *, subject: str | None, before: int | None, limit: int) -> list[Entry]:
        """The latest entries, newest first and without their payloads."""
        sql = f"SELECT {_COLUMNS.replace('payload', 'NULL')} FROM journal WHERE {_NAMED}"
        parameters: list[str | int] = [namespace, alias(namespace)]
        for condition, value in ((" AND subject = ?", subject), (" AND seq < ?", before)):
            if value is not None:
                sql += condition
                parameters.append(value)
        with self.database.reading() as db:
            rows = db.execute(sql + " ORDER BY seq DESC LIMIT ?", (*parameters, limit)).fetchall()
        return [Entry._make(row) for row in rows]


def lineage_in(rows: Iterable[Sequence[object]]) -> set[str]:
    """From the keys and values of the table `store`."""
    return {str(value) for key, value in rows if key == "id" or str(key).startswith(_COPY_OF)}


def _head(db: Connection, namespace: str) -> Head:
    """A namespace whose head was lost, or set back, must not pass for one that holds less."""
    row = db.execute(
        "SELECT h.seq, h.entry_id, h.epoch, h.size, "
        "(SELECT max(j.seq) FROM journal j WHERE j.namespace = ?) "
        "FROM (SELECT 1) AS one LEFT JOIN heads h ON h.namespace IN (?, ?)",
        (namespace, namespace, alias(namespace)),
    ).fetchone()
    head, last = Head() if row[0] is None else Head(*row[:4]), row[4] or 0
    if not all(isinstance(each, int) for each in (head.seq, head.epoch, head.size, last)) or last > head.seq:
        raise DamagedStore.of(f"The head of namespace {namespace!r}")
    return head


def _holds(db: Connection, namespace: str, head: Head) -> bool:
    row = db.execute(
        f"SELECT entry_id FROM journal WHERE {_NAMED} AND seq = ?", (namespace, alias(namespace), head.seq)
    )
    return bool((row.fetchone() or ("",))[0] == head.entry_id)


def _insert(db: Connection, namespace: str, head: Head, entries: Sequence[Entry]) -> Head:
    now = utc_now().isoformat()
    rows = [
        entry._replace(seq=seq, entry_id=new_id(), written_at=now)
        for seq, entry in enumerate(entries, head.seq + 1)
    ]
    insert_rows(db, namespace, rows)
    head = reduce(Head.after, rows, head)
    set_head(db, namespace, head)
    return head


def insert_rows(db: Connection, namespace: str, rows: Sequence[Entry]) -> None:
    db.executemany(insertion("journal"), [summed("journal", namespace, *row) for row in rows])


def delete_namespace(db: Connection, namespace: str) -> None:
    for table in ("journal", "heads"):
        db.execute(f"DELETE FROM {table} WHERE namespace IN (?, ?)", (namespace, alias(namespace)))
    delete_activity(db, namespace)


def set_head(db: Connection, namespace: str, head: Head) -> None:
    db.execute(
        "INSERT INTO heads (namespace, seq, entry_id, epoch, size) VALUES (?, ?, ?, ?, ?) "
        "ON CONFLICT (namespace) DO UPDATE SET seq = excluded.seq, entry_id = excluded.entry_id, "
        "epoch = excluded.epoch, size = excluded.size",
        (namespace, *head),
    )
