"""What the journal needs from a database."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from itertools import islice
from typing import Any, Protocol

LISTED_VALUES = 1000


class Cursor(Protocol):
    @property
    def rowcount(self) -> int: ...

    def fetchone(self) -> Any: ...

    def fetchall(self) -> list[Any]: ...


class Connection(Protocol):
    """Statements mark their parameters with `?`."""

    def execute(self, sql: str, parameters: Sequence[Any] = ..., /) -> Cursor: ...

    def executemany(self, sql: str, parameters: Iterable[Sequence[Any]], /) -> Any: ...


class Database(Protocol):
    """An open, migrated database, safe to share between threads. Its failures are `StoreError`s."""

    read_only: bool

    def reading(self) -> AbstractContextManager[Connection]:
        """A connection that sees every committed write."""

    def writing(self, namespace: str) -> AbstractContextManager[Connection]:
        """A transaction that excludes the namespace's other writers, and is durable when it ends.

        A thread may nest it, for other namespaces too in the order of their names. The outermost commits.
        """

    def scrub(self, *, thorough: bool = True) -> None:
        """Remove overwritten and deleted bytes from the database's files. A quick pass misses a few."""

    def scrub_bytes(self) -> int:
        """The most that a thorough scrub would rewrite."""

    def close(self) -> None: ...


def listed(values: Iterable[str]) -> Iterator[tuple[str, list[str]]]:
    """A page at a time, with the marks that stand for it in a statement."""
    rest = iter(values)
    while page := list(islice(rest, LISTED_VALUES)):
        yield ", ".join("?" * len(page)), page


def stamp(moment: datetime) -> str:
    """Text that sorts as time does."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds")
