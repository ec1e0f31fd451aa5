"""A journal's rows as they lie, at one moment. This trusts no index, upgrades nothing and writes nothing."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from graph.errors import DamagedStore, IncompatibleStore
from graph.forking import unforked
from graph.journal.sqlite import connect_to_read, format_of, reported

Row: TypeAlias = dict[str, Any]

PAGE_ROWS = 500
MOST_MISSES = 20_000
"""Row numbers tried in vain, one after another, before a table whose end is unreadable is given up."""


class RawJournal(Protocol):
    def rows(self, table: str) -> Iterator[Row | None]:
        """Each namespace's in the order of writing, with None for a stretch that can't be read."""

    def flaw(self) -> str | None:
        """What the database itself finds wrong with its pages and indexes."""


@contextmanager
def raw_sqlite(path: Path) -> Iterator[RawJournal]:
    with unforked(), reported(path), closing(connect_to_read(path)) as db:
        db.execute("PRAGMA writable_schema = ON")  # or a file that was cut short is refused whole
        with suppress(DamagedStore), reported(path):
            format_of(db, path)
        db.execute("BEGIN")
        yield _Sqlite(db)


@contextmanager
def raw_postgres(url: str) -> Iterator[RawJournal]:
    from graph.journal.postgres import format_in, plain_connection

    with plain_connection(url) as connection, connection.transaction():
        connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        with suppress(DamagedStore):
            if not format_in(connection):
                raise IncompatibleStore("The database at postgres_url holds no memory store.")
        yield _Postgres(connection)


class _Sqlite:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}

    def rows(self, table: str) -> Iterator[Row | None]:
        if table not in self._tables:
            return
        end = self._tried(f"SELECT max(rowid) AS last FROM {table}")
        last = end[0]["last"] or 0 if end else None
        after, size, misses = 0, PAGE_ROWS, 0
        select = f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT ?"
        while (page := self._tried(select, after, size)) != []:
            if page:
                yield from page
                after, size, misses = max(after + 1, page[-1]["rowid"]), min(2 * size, PAGE_ROWS), 0
            elif size > 1:
                size = 1
            else:
                if not misses:
                    yield None
                after, misses = after + 1, misses + 1
                if misses > MOST_MISSES * (1 if last is None else 100) or (
                    last is not None and after >= last
                ):
                    return

    def flaw(self) -> str | None:
        found = self._tried("PRAGMA integrity_check(1)")
        finding = " ".join(found[0]["integrity_check"].split()) if found else "its pages can't be read"
        return None if finding == "ok" else finding

    def _tried(self, sql: str, *parameters: int) -> list[Row] | None:
        try:
            cursor = self._db.execute(sql, parameters)
            names = [name for name, *_ in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_CORRUPT:
                raise
            return None


class _Postgres:
    def __init__(self, connection: Any) -> None:
        self._connection = connection

    def rows(self, table: str) -> Iterator[Row | None]:
        from psycopg.rows import dict_row

        if self._connection.execute("SELECT to_regclass(%s)", (table,)).fetchone()[0]:
            order = " ORDER BY namespace, seq" if table == "journal" else ""
            with self._connection.cursor(f"raw_{table}", row_factory=dict_row, binary=True) as cursor:
                yield from cursor.execute(f"SELECT * FROM {table}{order}")

    def flaw(self) -> str | None:
        """The server checks its own pages as it reads them."""
        return None
