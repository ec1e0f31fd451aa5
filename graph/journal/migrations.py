"""The journal's tables. Format N is the result of the first N migrations; never edit a released one.

Each table of memories is keyed by namespace first, so that PostgreSQL can partition it.
"""

from __future__ import annotations

import secrets
from collections.abc import Callable

from graph.errors import DamagedStore, IncompatibleStore
from graph.journal.activity import delete_quotations
from graph.journal.checksums import COVERED, checksum
from graph.journal.database import Connection
from graph.journal.marks import SWEPT, mark_purge
from graph.journal.names import alias

PAGE_ROWS = 1000


def _format_1(db: Connection, blob: str) -> None:
    db.execute(
        """CREATE TABLE heads (
            namespace TEXT PRIMARY KEY, seq BIGINT NOT NULL, entry_id TEXT NOT NULL,
            epoch BIGINT NOT NULL, size BIGINT NOT NULL)"""
    )
    db.execute(
        f"""CREATE TABLE journal (
            namespace TEXT NOT NULL, seq BIGINT NOT NULL, entry_id TEXT NOT NULL, written_at TEXT NOT NULL,
            kind TEXT NOT NULL, action TEXT NOT NULL, subject TEXT NOT NULL, idempotency_key TEXT,
            payload {blob}, PRIMARY KEY (namespace, seq))"""
    )
    db.execute("CREATE INDEX journal_subjects ON journal (namespace, subject, seq)")
    db.execute(
        """CREATE UNIQUE INDEX journal_keys ON journal (namespace, idempotency_key)
            WHERE idempotency_key IS NOT NULL"""
    )
    db.execute(
        """CREATE TABLE usage (
            namespace TEXT NOT NULL, memory_id TEXT NOT NULL, recalls BIGINT NOT NULL,
            useful BIGINT NOT NULL, not_useful BIGINT NOT NULL, last_used TEXT,
            PRIMARY KEY (namespace, memory_id))"""
    )
    db.execute(
        """CREATE TABLE events (
            namespace TEXT NOT NULL, id TEXT NOT NULL, happened_at TEXT NOT NULL, kind TEXT NOT NULL,
            session TEXT, payload TEXT NOT NULL, PRIMARY KEY (namespace, id))"""
    )
    db.execute("CREATE INDEX events_in_order ON events (namespace, happened_at)")
    db.execute("INSERT INTO store (key, value) VALUES ('id', ?)", (secrets.token_hex(8),))


def _format_2(db: Connection, blob: str) -> None:
    """New entries hold claims and policies, which a release that knows only format 1 can't read.

    No row changes: `graph.changes` reads an earlier entry's facts as claims, and `meta.policies.format_1`
    its compiled rules as policies.
    """
    db.execute(
        """CREATE TABLE calls (
            namespace TEXT NOT NULL, id TEXT NOT NULL, happened_at TEXT NOT NULL, arrived BIGINT NOT NULL,
            session TEXT, tool TEXT NOT NULL, state TEXT NOT NULL, call_id TEXT, asked_in TEXT,
            answered_in TEXT, payload TEXT NOT NULL, PRIMARY KEY (namespace, id))"""
    )
    db.execute("CREATE INDEX calls_by_arrival ON calls (namespace, arrived)")
    db.execute("CREATE INDEX calls_in_order ON calls (namespace, happened_at, arrived)")
    db.execute("CREATE INDEX calls_by_session ON calls (namespace, session, happened_at, arrived)")
    db.execute("CREATE INDEX calls_by_tool ON calls (namespace, tool, happened_at, arrived)")


def _format_3(db: Connection, blob: str) -> None:
    """Rows gain checksums, and earlier purges lose what they left: names, and other namespaces' events."""
    erased = db.execute("SELECT namespace FROM heads WHERE size = 0 AND epoch > 0 AND seq = epoch")
    for (name,) in erased.fetchall():
        for table in ("heads", "journal"):
            db.execute(f"UPDATE {table} SET namespace = ? WHERE namespace = ?", (alias(name), name))
    if db.execute("SELECT 1 FROM heads WHERE epoch > 0").fetchone():
        blanked = db.execute(
            "SELECT subject FROM journal WHERE kind = 'put' GROUP BY subject HAVING count(payload) = 0"
        )
        delete_quotations(db, {subject for (subject,) in blanked.fetchall()})
        mark_purge(db, SWEPT)
    for table, key in (("journal", "seq"), ("events", "id"), ("calls", "id")):
        db.execute(f"ALTER TABLE {table} ADD COLUMN checksum BIGINT")
        _fill_checksums(db, table, key)
        # A process of an earlier release may still be running. Its rows would count as damaged.
        db.execute(
            f"CREATE TRIGGER {table}_is_summed BEFORE INSERT ON {table} WHEN NEW.checksum IS NULL "
            "BEGIN SELECT RAISE(ABORT, 'a newer release has upgraded this store'); END"
            if blob == "BLOB"
            else f"ALTER TABLE {table} ALTER COLUMN checksum SET NOT NULL"
        )


def _fill_checksums(db: Connection, table: str, key: str) -> None:
    select, order = (
        f"SELECT namespace, {key}, {COVERED[table]} FROM {table}",
        f"ORDER BY 1, 2 LIMIT {PAGE_ROWS}",
    )
    rows = db.execute(f"{select} {order}").fetchall()
    while rows:
        db.executemany(
            f"UPDATE {table} SET checksum = ? WHERE namespace = ? AND {key} = ?",
            [(checksum(table, row[2:]), *row[:2]) for row in rows],
        )
        last = rows[-1][:2]
        rows = db.execute(f"{select} WHERE (namespace, {key}) > (?, ?) {order}", last).fetchall()
        if rows and rows[-1][:2] == last:  # its key is not the text that was stored
            raise DamagedStore.of(f"The table {table}")


MIGRATIONS: list[Callable[[Connection, str], None]] = [_format_1, _format_2, _format_3]


def latest_format() -> int:
    return len(MIGRATIONS)


def stored_format(db: Connection) -> int:
    """The store's format, refused if this release doesn't know it."""
    row = db.execute("SELECT value FROM store WHERE key = 'format'").fetchone()
    if row is None or not str(row[0]).isdecimal():
        raise DamagedStore.of("The store's format number")
    found = int(row[0])
    if found > latest_format():
        raise IncompatibleStore(
            f"This store has format {found}, and this release reads formats up to {latest_format()}. "
            "Upgrade coherent-memory to open it."
        )
    return found


def migrate(db: Connection, blob: str, *, is_new: bool = False) -> None:
    """Bring the tables to the latest format, inside the caller's transaction.

    `blob` is the database's name for a column of bytes.
    """
    if is_new:
        db.execute("CREATE TABLE IF NOT EXISTS store (key TEXT PRIMARY KEY, value TEXT NOT NULL)")
        db.execute("INSERT INTO store (key, value) VALUES ('format', '0') ON CONFLICT DO NOTHING")
    for migration in MIGRATIONS[stored_format(db) :]:
        migration(db, blob)
    db.execute(
        "INSERT INTO store (key, value) VALUES ('format', ?) "
        "ON CONFLICT (key) DO UPDATE SET value = excluded.value",
        (str(latest_format()),),
    )
