"""Which of SQLite's tables are known to hold no stray copy of a row, so that a purge need not rewrite them.

`secure_delete` zeroes what is deleted or overwritten. It misses the copy that a row can leave in a page's
unused space when pages are rebalanced, which happens only when a row is deleted or grows. So in a table that
is only appended to and blanked, each row has one copy. A note in the table `store` says so. Triggers remove
it when rows are deleted or renamed, so that it holds whichever release writes. PostgreSQL has no such notes.
"""

from __future__ import annotations

from collections.abc import Collection

from graph.journal.database import Connection

JOURNAL = "journal"
"""Stands for the whole file too, since an erased name is in every table and index."""
TABLES = (JOURNAL, "events", "calls")
_PREFIX = "tidy:"
LONGEST_NAMES = 800
"""A long row keeps about 1,000 bytes in its page. With longer names, blanking makes it grow there."""


def tidy_tables(db: Connection) -> dict[str, int]:
    """Each with the bytes blanked in it, which lie unused until it is rewritten."""
    rows = db.execute("SELECT key, value FROM store WHERE key LIKE ?", (f"{_PREFIX}%",)).fetchall()
    return {key.removeprefix(_PREFIX): int(value) for key, value in rows if str(value).isdecimal()}


def note_tidy(db: Connection, tables: Collection[str]) -> None:
    for table in tables:
        db.execute("INSERT OR REPLACE INTO store (key, value) VALUES (?, '0')", (_PREFIX + table,))
        for name, change in (("deleted", "DELETE"), ("renamed", "UPDATE OF namespace")):
            db.execute(
                f"CREATE TRIGGER IF NOT EXISTS {table}_{name} AFTER {change} ON {table} "
                f"BEGIN DELETE FROM store WHERE key = '{_PREFIX}{table}'; END"
            )


def note_untidy(db: Connection, table: str) -> None:
    db.execute("DELETE FROM store WHERE key = ?", (_PREFIX + table,))


def note_blanking(db: Connection, namespace: str, subjects: Collection[str]) -> None:
    """Call it before these subjects' payloads are blanked."""
    if (blanked := tidy_tables(db).get(JOURNAL)) is None:
        return
    for subject in subjects:
        payloads, names = db.execute(
            "SELECT total(length(payload)), "
            "max(length(CAST(namespace || subject || coalesce(idempotency_key, '') AS BLOB))) "
            "FROM journal WHERE namespace = ? AND subject = ?",
            (namespace, subject),
        ).fetchone()
        if (names or 0) > LONGEST_NAMES:
            note_untidy(db, JOURNAL)
            return
        blanked += int(payloads)
    db.execute("UPDATE store SET value = ? WHERE key = ?", (str(blanked), _PREFIX + JOURNAL))


def refill(db: Connection, table: str) -> None:
    """Rewrite one table and its indexes. Emptying it zeroes every page that they had. Then `note_tidy`."""
    db.execute(f"CREATE TEMP TABLE kept AS SELECT * FROM {table} ORDER BY rowid")
    db.execute(f"DROP TRIGGER IF EXISTS {table}_deleted")  # or rows go one by one, and the root page stays
    db.execute(f"DELETE FROM {table}")
    db.execute(f"INSERT INTO {table} SELECT * FROM kept")
    db.execute("DROP TABLE kept")
