"""Backup, restore and migration. A backup is one SQLite file: a copy of the whole store's journal."""

from __future__ import annotations

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from graph.errors import DamagedStore, InvalidInput, StoreError
from graph.files import put_in_place
from graph.journal.log import Journal, delete_namespace
from graph.journal.marks import SWEPT
from graph.journal.names import is_alias
from graph.journal.raw import raw_sqlite
from graph.journal.sqlite import FILE_NAME, SqliteDatabase
from graph.journal.transfer import copy_namespace
from graph.namespace import Progress
from graph.records import Record, utc_now
from graph.storage import Storage
from graph.survey import Survey
from memory.portability.scratch import scratch_folder
from memory.projects import cache as project_cache

_BACKUP_NAME = re.compile(r"memory-(?P<store>[0-9a-f]{8})-\d{8}T\d{6}\.\d{6}Z\.sqlite3")
_AFTER_EVERY_EPOCH = 2**63


class Transfer(Record):
    namespaces: int
    entries: int


class Backup(Transfer):
    path: Path
    removed: list[Path]
    """Older backups that `keep` removed."""


def back_up(
    storage: Storage, folder: Path, keep: int | None = None, progress: Progress | None = None
) -> Backup:
    """Write a verified backup while writers go on. It gets its name only when it is whole."""
    store = storage.journal.store_id[:8]
    path = folder / f"memory-{store}-{utc_now():%Y%m%dT%H%M%S.%f}Z.sqlite3"
    storage.usage.flush()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with scratch_folder(folder) as scratch:
            partial = scratch / FILE_NAME
            with closing(SqliteDatabase(partial)) as database:
                copied = _copy(storage.journal, Journal(database), progress)
                _verify(partial)
            partial.chmod(0o600)
            put_in_place(partial, path)
        ours = sorted(
            p for p in folder.iterdir() if (m := _BACKUP_NAME.fullmatch(p.name)) and m["store"] == store
        )
        removed = [older for older in ours[:-keep] if older != path] if keep else []
        for older in removed:
            older.unlink()
    except OSError as error:
        raise StoreError(f"Can't write a backup in {folder}: {error}.") from error
    return Backup(path=path, removed=removed, **copied.model_dump())


def restore(storage: Storage, backup: Path, *, overwrite: bool, progress: Progress | None = None) -> Transfer:
    """Make the store what the backup holds. The backup is verified before anything changes."""
    with _opened(backup) as source:
        try:
            return replace_contents(storage, source, overwrite=overwrite, progress=progress)
        except DamagedStore as error:
            raise StoreError(
                "This store's journal is too damaged to restore into. Restore into a new folder or database."
            ) from error


def replace_contents(
    storage: Storage, source: Journal, *, overwrite: bool, progress: Progress | None = None
) -> Transfer:
    """Make the store a copy of another journal. Processes that have it open rebuild on their next call."""
    present = _names_in(storage.journal)
    if source.store_id == storage.journal.store_id:
        raise InvalidInput("The source and the target are the same store.")
    if present and not overwrite:
        raise InvalidInput("The target store already holds memories. Use --force to replace all of them.")
    copied = _copy(source, storage.journal, progress)
    if present:
        storage.journal.marks.add(SWEPT)
    for namespace in storage.journal.stored_names() - _names_in(source):
        _remove(storage.journal, namespace)
    for namespace in present:
        storage.sweep_machine(namespace, _AFTER_EVERY_EPOCH)
    project_cache.clear(storage.path)
    storage.scrubber.finish()
    return copied


def _names_in(journal: Journal) -> set[str]:
    """Any whose head is lost is among them, and stops a copy. Left out, it would seem never to have been."""
    return {name for name in journal.stored_names() if not is_alias(name)}


def _remove(journal: Journal, namespace: str) -> None:
    """One whose head is damaged can't be given a tombstone."""
    try:
        head = journal.head(namespace)
    except DamagedStore:
        with journal.database.writing(namespace) as db:
            delete_namespace(db, namespace)
    else:
        if not is_alias(namespace):
            journal.erase(namespace, head)


def _copy(source: Journal, target: Journal, progress: Progress | None) -> Transfer:
    namespaces, entries = sorted(_names_in(source)), 0
    for done, namespace in enumerate(namespaces, start=1):
        entries += copy_namespace(source, target, namespace).seq
        if progress:
            progress(done, len(namespaces))
    target.add_lineage(source.lineage())
    return Transfer(namespaces=len(namespaces), entries=entries)


def _verify(path: Path) -> None:
    """The file is sound, and every entry in it can be replayed."""
    with raw_sqlite(path) as raw:
        if damage := Survey(raw).damage:
            raise DamagedStore.of(f"In the copy, {damage[0]}")


@contextmanager
def _opened(backup: Path) -> Iterator[Journal]:
    """Opens a scratch copy, since opening migrates an old format and the backup must stay as it is."""
    if backup.with_name(f"{backup.name}-wal").exists():
        raise InvalidInput(
            f"{backup} is a journal in use, and not whole alone. Make one with `memory backup`."
        )
    with scratch_folder(Path(tempfile.gettempdir()), "memory-restore-") as scratch:
        copy = scratch / backup.name
        try:
            shutil.copyfile(backup, copy)
        except OSError as error:
            raise InvalidInput(f"Can't read the backup {backup}: {error.strerror}.") from error
        if not copy.stat().st_size:
            raise InvalidInput(f"The backup {backup} is empty.")
        try:
            _verify(copy)
        except StoreError as error:
            raise StoreError(f"{backup} is not a sound backup, so nothing was restored. {error}") from error
        with closing(SqliteDatabase(copy)) as database:
            yield Journal(database)
