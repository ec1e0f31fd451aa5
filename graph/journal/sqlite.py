"""The journal's default home: one SQLite file in WAL mode."""

from __future__ import annotations

import os
import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from graph.errors import DamagedStore, IncompatibleStore, StoreError
from graph.files import is_writable, put_in_place
from graph.forking import BEFORE_FORK, require_process, unforked
from graph.journal.migrations import latest_format, migrate, stored_format
from graph.journal.tidiness import JOURNAL, TABLES, note_tidy, note_untidy, refill, tidy_tables

FILE_NAME = "journal.sqlite3"
APPLICATION_ID = int.from_bytes(b"CMem")
BUSY_SECONDS = 60.0
UPKEEP_SECONDS = 900.0
"""How long a writer waits for its turn, which may come after a large journal's upgrade or rewriting."""
POLL_SECONDS = 0.003
UNUSED_SHARE = 0.25
"""Once blanked payloads are this much of the file, it is rewritten to give their space back."""
START_ANEW = "Restore a backup into a new folder, or remove this folder to start anew."


class SqliteDatabase:
    """One connection writes and another reads, so a read never waits for a sync.

    Each opens on first use, and again after a fork. A journal that can't be written is opened for reading.
    """

    def __init__(self, path: Path) -> None:
        self.path = path = path.absolute()
        self._process = os.getpid()
        self._write_lock = threading.RLock()
        self._read_lock = threading.Lock()
        # Before 3.51.3, SQLite can lose a commit that meets another connection's checkpoint. Its own lock
        # is released before it checkpoints, and this one is not.
        self._turn = write_lock(path.parent)
        self._writer: sqlite3.Connection | None = None
        self._reader: sqlite3.Connection | None = None
        self._unwatched: object = None
        self._is_closed = False
        with unforked(), reported(path):
            if not path.exists():
                self._create()
            self._file = _identity(path)
            self.read_only = not (is_writable(path) and is_writable(path.parent))
            self._refuse_inherited_locks()
            _open_databases.add(self)
        try:
            self._upgrade()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        require_process(self._process)
        with unforked(), self._read_lock, reported(self.path):
            self._require_same_file()
            yield self._read_only_connection() if self.read_only else self._reading_connection()

    @contextmanager
    def writing(self, namespace: str) -> Iterator[sqlite3.Connection]:
        with self._alone() as db:
            if db.in_transaction:
                yield db
                return
            db.execute("BEGIN IMMEDIATE")
            try:
                yield db
                db.commit()
            except BaseException:
                db.rollback()
                raise

    def scrub(self, *, thorough: bool = True) -> None:
        with self._alone() as db:
            try:
                if thorough:
                    self._rewrite(db, self._to_rewrite(db))
            finally:
                (busy, _, _) = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if busy:
            raise StoreError(f"A long reader keeps old bytes in {self.path}-wal.")

    def scrub_bytes(self) -> int:
        with self.reading() as db:
            return self.path.stat().st_size if self._to_rewrite(db) else 0

    def close(self) -> None:
        with unforked(), self._write_lock, self._read_lock:
            self._is_closed = True
            self._disconnect()

    def disconnect_if_idle(self) -> None:
        if self._process != os.getpid() or not self._write_lock.acquire(blocking=False):
            return
        try:
            if not self._turn.is_locked and self._read_lock.acquire(blocking=False):
                try:
                    self._disconnect()
                finally:
                    self._read_lock.release()
        finally:
            self._write_lock.release()

    def _to_rewrite(self, db: sqlite3.Connection) -> list[str]:
        tidy = tidy_tables(db)
        if JOURNAL not in tidy or tidy[JOURNAL] > UNUSED_SHARE * self.path.stat().st_size:
            return list(TABLES)
        return [table for table in TABLES if table not in tidy]

    def _rewrite(self, db: sqlite3.Connection, tables: list[str]) -> None:
        if JOURNAL in tables:
            db.execute("VACUUM")
        with self.writing(""):
            for table in () if JOURNAL in tables else tables:
                refill(db, table)
            note_tidy(db, tables)

    def _disconnect(self) -> None:
        connections, self._reader, self._writer = (self._reader, self._writer), None, None
        for connection in filter(None, connections):
            connection.close()

    @contextmanager
    def _alone(self) -> Iterator[sqlite3.Connection]:
        """The connection that writes, while no other thread or process does."""
        require_process(self._process)
        if self.read_only:
            raise StoreError(f"The store in {self.path.parent} is read-only here, so nothing was changed.")
        with unforked(), self._write_lock, reported(self.path):
            self._require_same_file()
            with self._turn.acquire(UPKEEP_SECONDS, poll_interval=POLL_SECONDS):
                self._writer = self._writer or _for_writing(connect(self.path, "mode=rw"))
                yield self._writer

    def _reading_connection(self) -> sqlite3.Connection:
        self._reader = self._reader or connect(self.path, "mode=rw")
        return self._reader

    def _read_only_connection(self) -> sqlite3.Connection:
        """It may have no log to follow, so it is made again when the journal's owner has been at work."""
        files = [_last_change(path) for path in (self.path, log_of(self.path))]
        if self._reader is None or files != self._unwatched:
            self._disconnect()
            self._reader, self._unwatched = self._upgraded_in_memory(connect_to_read(self.path)), files
        return self._reader

    def _upgraded_in_memory(self, source: sqlite3.Connection) -> sqlite3.Connection:
        if format_of(source, self.path) == latest_format():
            return source
        copy = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        copy.text_factory = source.text_factory
        with closing(source):
            source.backup(copy)
        migrate(copy, blob="BLOB")
        return copy

    def _create(self) -> None:
        """It gets its name when it is whole, so an empty journal is always one that was damaged."""
        with self._turn.acquire(UPKEEP_SECONDS, poll_interval=POLL_SECONDS):
            if self.path.exists():
                return
            draft = self.path.with_name(f".new-{self.path.name}")
            for leftover in draft.parent.glob(f"{draft.name}*"):
                leftover.unlink()
            with closing(connect(draft, "mode=rwc")) as db:
                db.execute("PRAGMA synchronous = OFF")
                db.execute("PRAGMA page_size = 8192")
                db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                db.execute("PRAGMA journal_mode = WAL")
                migrate(db, blob="BLOB", is_new=True)
                note_tidy(db, TABLES)
            put_in_place(draft, self.path)

    def _upgrade(self) -> None:
        with self.reading() as db:
            if format_of(db, self.path) == latest_format():
                return
        with self._alone() as db:
            db.execute("PRAGMA journal_mode = WAL")
            with self.writing(""):
                migrate(db, blob="BLOB")
                note_untidy(db, JOURNAL)

    def _require_same_file(self) -> None:
        """SQLite would go on with a deleted file, and its commits would be lost."""
        if self._is_closed:
            raise StoreError("This store is closed.")
        if _identity(self.path) != self._file:
            raise IncompatibleStore(f"The journal {self.path} was replaced while open. Open the store again.")

    def _refuse_inherited_locks(self) -> None:
        for other in list(_open_databases):
            if other._process != self._process and other._file == self._file and other._is_connected():
                raise StoreError(f"This process was forked in the middle of a call on {self.path}.")

    def _is_connected(self) -> bool:
        return bool(self._reader or self._writer)


_open_databases: weakref.WeakSet[SqliteDatabase] = weakref.WeakSet()


@BEFORE_FORK.append
def _disconnect_all() -> None:
    for database in list(_open_databases):
        database.disconnect_if_idle()


def write_lock(folder: Path) -> BaseFileLock:
    """It holds nothing, and any user may take it: one that root made must not shut out the store's owner."""
    return FileLock(folder / ".write.lock", mode=0o666, thread_local=False)


def connect(path: Path, options: str) -> sqlite3.Connection:
    db = sqlite3.connect(
        f"{path.absolute().as_uri()}?{options}",
        uri=True,
        timeout=BUSY_SECONDS,
        isolation_level=None,
        check_same_thread=False,
    )
    db.text_factory = partial(str, errors="replace")  # a damaged row must reach its checksum, to be named
    db.execute("PRAGMA fullfsync = ON")  # on macOS a plain sync stops at the drive's cache
    return db


def connect_to_read(path: Path) -> sqlite3.Connection:
    """SQLite needs a log beside the file, or the right to make one, unless told that nothing changes."""
    _identity(path)
    may_make_log = is_writable(path) and is_writable(path.parent)
    return connect(path, "mode=ro" if may_make_log or log_of(path).exists() else "immutable=1")


def log_of(path: Path) -> Path:
    return path.with_name(f"{path.name}-wal")


def format_of(db: sqlite3.Connection, path: Path) -> int:
    owner, tables = db.execute(
        "SELECT application_id, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id"
    ).fetchone()
    if not tables:
        raise _emptied(path)
    if owner != APPLICATION_ID:
        raise IncompatibleStore(f"{path} is another program's database, not a memory store.")
    return stored_format(db)


@contextmanager
def reported(path: Path) -> Iterator[None]:
    try:
        yield
    except Timeout:
        raise StoreError(f"Another process has held the journal {path} for {UPKEEP_SECONDS:g} s.") from None
    except (sqlite3.Error, OSError) as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_NOTADB:
            raise IncompatibleStore(f"{path} is not a memory store's journal.") from error
        if code == sqlite3.SQLITE_CORRUPT:
            raise DamagedStore.of(f"The journal {path}") from error
        raise StoreError(f"Can't use the journal {path}: {error}.") from error


def _for_writing(db: sqlite3.Connection) -> sqlite3.Connection:
    db.execute("PRAGMA synchronous = FULL")
    db.execute("PRAGMA secure_delete = ON")
    return db


def _identity(path: Path) -> tuple[int, int]:
    """Asked before SQLite sees the file: it takes one of a byte or none for a new database."""
    try:
        status = path.stat()
    except FileNotFoundError:
        raise IncompatibleStore(f"The journal {path} was deleted. {START_ANEW}") from None
    if status.st_size <= 1:
        raise _emptied(path)
    return status.st_dev, status.st_ino


def _last_change(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_mtime_ns, status.st_size


def _emptied(path: Path) -> IncompatibleStore:
    return IncompatibleStore(f"The journal {path} has been emptied. {START_ANEW}")
