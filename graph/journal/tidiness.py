"""Which of SQLite's tables are known to hold no stray copy of a row, so that a purge need not rewrite them.

`secure_delete` zeroes what is deleted or overwritten. It misses the copy that a row can leave in a page's
unused space when pages are rebalanced, which happens only when a row is deleted or grows. So in a table that
is only appended to and blanked, each row has one copy. A note in the table `store` says so, and whatever
may move or delete rows removes it. PostgreSQL has no such notes.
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


def note_tidy(db: Connection, tables: Collection[str], blanked: int = 0) -> None:
    db.executemany(
        "INSERT OR REPLACE INTO store (key, value) VALUES (?, ?)",
        [(_PREFIX + table, str(blanked)) for table in tables],
    )


def note_untidy(db: Connection, table: str) -> None:
    db.execute("DELETE FROM store WHERE key = ?", (_PREFIX + table,))


def note_blanking(db: Connection, namespace: str, subjects: Collection[str]) -> None:
    """Call it before these subjects' payloads are blanked."""
    if (blanked := tidy_tables(db).get(JOURNAL)) is None:
        return None
    for subject in subjects:
        payloads, names = db.execute(
            "SELECT total(length(payload)), "
            "max(length(CAST(namespace || subject || coalesce(idempotency_key, '') AS BLOB))) "
            "FROM journal WHERE namespace = ? AND subject = ?",
            (namespace, subject),
        ).fetchone()
        if (names or 0) > LONGEST_NAMES:
            return note_untidy(db, JOURNAL)
        blanked += int(payloads)
    return note_tidy(db, [JOURNAL], blanked)


def delete_rows(db: Connection, table: str, where: str, parameters: Collection[tuple[str, ...]]) -> int:
    """The way to delete from one of `TABLES`. Gives the number of rows that went."""
    deleted = sum(db.execute(f"DELETE FROM {table} WHERE {where}", each).rowcount for each in parameters)
    if deleted:
        note_untidy(db, table)
    return deleted


def refill(db: Connection, table: str) -> None:
    """Rewrite one table and its indexes. Emptying it zeroes every page that they had."""
    db.execute(f"CREATE TEMP TABLE kept AS SELECT * FROM {table} ORDER BY rowid")
    db.execute(f"DELETE FROM {table}")
    db.execute(f"INSERT INTO {table} SELECT * FROM kept")
    db.execute("DROP TABLE kept")
