"""Marks of the purges whose old bytes may still be in a file. One is committed with its purge."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from graph.journal.database import Connection, Database
from graph.journal.names import alias
from graph.journal.tidiness import JOURNAL, note_untidy
from graph.records import new_id

_PREFIX = "purge:"
SWEPT = ""
"""Takes the namespace's place in a mark once only the journal's own files are left to clean."""


def mark_purge(db: Connection, namespace: str) -> None:
    db.execute("INSERT INTO store (key, value) VALUES (?, ?)", (_PREFIX + new_id(), namespace))


class Marks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def pending(self) -> dict[str, str]:
        """The namespace of each mark."""
        with self._database.reading() as db:
            return dict(
                db.execute("SELECT key, value FROM store WHERE key LIKE ?", (f"{_PREFIX}%",)).fetchall()
            )

    def add(self, namespace: str) -> None:
        with self._database.writing("") as db:
            mark_purge(db, namespace)

    def note_swept(self, marks: Mapping[str, str]) -> None:
        with self._database.writing("") as db:
            for key, namespace in marks.items():
                db.execute("UPDATE store SET value = ? WHERE key = ?", (SWEPT, key))
                if db.execute("SELECT 1 FROM heads WHERE namespace = ?", (alias(namespace),)).fetchone():
                    note_untidy(db, JOURNAL)  # this was the last row with an erased name

    def remove(self, keys: Collection[str]) -> None:
        with self._database.writing("") as db:
            db.executemany("DELETE FROM store WHERE key = ?", [(key,) for key in keys])
