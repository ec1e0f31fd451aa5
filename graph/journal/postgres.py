"""The journal in PostgreSQL, which does the ordering, durability and replication for many machines."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg_pool import ConnectionPool, PoolTimeout

from graph.errors import DamagedStore, InvalidInput, StoreError
from graph.forking import require_process
from graph.journal.database import Connection, Cursor
from graph.journal.entries import ConnectionLost, ReplyLost
from graph.journal.migrations import latest_format, migrate, stored_format

SCHEMA = "coherent_memory"
POOL_SIZE = 10
PATIENCE_SECONDS = 20.0
"""How long a call waits for a server that is restarting or failing over."""
_CONNECTION_DEFAULTS = {
    "application_name": "coherent-memory",
    "connect_timeout": "5",
    "tcp_user_timeout": "15000",
    "keepalives_idle": "10",
    "target_session_attrs": "read-write",  # of several hosts, the primary
    "client_encoding": "utf8",
}
_SESSION = f"""
    SET search_path TO {SCHEMA};
    SET default_transaction_isolation TO 'read committed';
    SET idle_in_transaction_session_timeout TO '5min';
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'
"""
_LOCK = f"SELECT pg_advisory_xact_lock(hashtextextended('{SCHEMA}:' || %s, 0))"


class NoStore(StoreError):
    """The database holds no journal, and was not to be given one."""


class _Transaction:
    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self.connection = connection
        self._locked: set[str] = set()

    def lock(self, namespace: str) -> None:
        if namespace not in self._locked:
            self.connection.execute(_LOCK, (namespace,))
            self._locked.add(namespace)

    def execute(self, sql: str, parameters: Sequence[Any] = (), /) -> Cursor:
        return self.connection.execute(sql.replace("?", "%s"), parameters, binary=True)

    def executemany(self, sql: str, parameters: Iterable[Sequence[Any]], /) -> None:
        self.connection.cursor().executemany(sql.replace("?", "%s"), parameters)


class _RetryingConnection:
    """Runs each statement on any live connection. A read is safe to repeat, so it outlasts a restart."""

    def __init__(self, pool: ConnectionPool[Any]) -> None:
        self._pool = pool

    def execute(self, sql: str, parameters: Sequence[Any] = (), /) -> Cursor:
        connection, cursor = _first_statement(self._pool, sql.replace("?", "%s"), parameters)
        self._pool.putconn(connection)
        return cursor

    def executemany(self, sql: str, parameters: Iterable[Sequence[Any]], /) -> None:
        for row in parameters:
            self.execute(sql, row)


class PostgresDatabase:
    read_only = False
    """The server refuses a role's writes itself."""

    def __init__(self, url: str, *, may_create: bool = True) -> None:
        conninfo = _with_defaults(url)
        self._local, self._process = threading.local(), os.getpid()
        # A plain connection first, since a pool would hide why the server refused behind a time-out.
        with plain_connection(url) as connection:
            _set_up(connection, may_create=may_create)
        self._pool: ConnectionPool[Any] = ConnectionPool(
            conninfo,
            kwargs={"autocommit": True},
            configure=_configure,
            min_size=1,
            max_size=POOL_SIZE,
            timeout=PATIENCE_SECONDS,
            reconnect_timeout=2.0,  # or its back-off would outlast the outage
            open=True,
        )

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        require_process(self._process)
        with _reported():
            yield getattr(self._local, "transaction", None) or _RetryingConnection(self._pool)

    @contextmanager
    def writing(self, namespace: str) -> Iterator[Connection]:
        require_process(self._process)
        with _reported():
            if outer := getattr(self._local, "transaction", None):
                outer.lock(namespace)
                yield outer
                return
            connection, _ = _first_statement(self._pool, "BEGIN")
            self._local.transaction = transaction = _Transaction(connection)
            try:
                transaction.lock(namespace)
                yield transaction
                _commit(connection)
            except BaseException as error:
                if connection.broken and not isinstance(error, ReplyLost):
                    raise ConnectionLost(
                        "PostgreSQL went away before the commit. Nothing changed."
                    ) from error
                if not connection.broken:
                    connection.rollback()
                raise
            finally:
                self._local.transaction = None
                self._pool.putconn(connection)

    def scrub(self, *, thorough: bool = True) -> None:
        """Old row versions are PostgreSQL's to vacuum. docs/deployment.md says how to hurry it."""

    def scrub_bytes(self) -> int:
        return 0

    def close(self) -> None:
        self._pool.close()


@contextmanager
def plain_connection(url: str) -> Iterator[psycopg.Connection[Any]]:
    with _reported(), psycopg.connect(_with_defaults(url), autocommit=True) as connection:
        _configure(connection)
        yield connection


def format_in(connection: psycopg.Connection[Any]) -> int:
    """0 if the database holds no store."""
    (table,) = connection.execute("SELECT to_regclass(%s)", (f"{SCHEMA}.store",)).fetchall()[0]
    return stored_format(_Transaction(connection)) if table else 0


def _with_defaults(url: str) -> str:
    try:
        return make_conninfo("", **_CONNECTION_DEFAULTS | conninfo_to_dict(url))
    except psycopg.Error:
        # The library's message quotes the URL, password and all.
        raise InvalidInput("postgres_url: must be like postgresql://user:password@host/database") from None


def _configure(connection: psycopg.Connection[Any]) -> None:
    connection.execute(_SESSION)


def _set_up(connection: psycopg.Connection[Any], *, may_create: bool) -> None:
    """A store that is up to date is only read, so a role needs no right to change its tables."""
    found = format_in(connection)
    if found == latest_format():
        return
    if not (found or may_create):
        raise NoStore("This database holds no memory store.")
    try:
        with connection.transaction():
            connection.execute(_LOCK, ("",))
            # Asking first lets a role that can't create schemas use one that was made for it.
            if not connection.execute("SELECT 1 FROM pg_namespace WHERE nspname = %s", (SCHEMA,)).fetchone():
                connection.execute(f"CREATE SCHEMA {SCHEMA}")
            migrate(_Transaction(connection), blob="BYTEA", is_new=not found)
    except psycopg.errors.InsufficientPrivilege as error:
        raise StoreError(
            f"This role may not {'upgrade' if found else 'create'} the journal's tables: "
            f"{error.diag.message_primary}. Run `memory doctor` once as the role that owns them."
        ) from error


def _first_statement(
    pool: ConnectionPool[Any], sql: str, parameters: Sequence[Any] = ()
) -> tuple[psycopg.Connection[Any], Cursor]:
    """A connection on which the statement ran, passing over those that a restart has cut."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            connection = pool.getconn(timeout=1.0)
        except PoolTimeout:
            if time.monotonic() > deadline:
                raise StoreError(f"PostgreSQL gave no connection in {PATIENCE_SECONDS:g} seconds.") from None
            continue
        try:
            return connection, connection.execute(sql, parameters, binary=True)
        except BaseException:
            is_cut = connection.broken
            pool.putconn(connection)
            if not is_cut or time.monotonic() > deadline:
                raise


def _commit(connection: psycopg.Connection[Any]) -> None:
    try:
        connection.commit()
    except psycopg.Error as error:
        if connection.broken:
            raise ReplyLost("PostgreSQL went away during a commit, which may have been applied.") from error
        raise


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except (psycopg.errors.DataCorrupted, psycopg.errors.IndexCorrupted) as error:
        raise DamagedStore.of(f"The journal in PostgreSQL ({error.diag.message_primary})") from error
    except psycopg.Error as error:
        raise StoreError(
            f"Can't use the journal in PostgreSQL: {error.diag.message_primary or error}"
        ) from error
