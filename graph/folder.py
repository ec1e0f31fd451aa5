"""Opening the journal that a folder belongs to, and refusing any other.

A store that opened empty by mistake would allow every action. So a folder records whose it is, and one that
holds any trace of a journal never gets a new one.
"""

from __future__ import annotations

import json
import shutil
from contextlib import AbstractContextManager, ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from graph.errors import IncompatibleStore, StoreError
from graph.files import is_writable, put_in_place
from graph.journal.log import Journal
from graph.journal.raw import RawJournal, raw_postgres, raw_sqlite
from graph.journal.sqlite import FILE_NAME, START_ANEW, SqliteDatabase, write_lock

LABEL_NAME = "store.json"
GRAPHS_FOLDER = "graphs"
RUN_FOLDER = "run"
"""Where servers and hooks keep keys, addresses and spools. It may exist before the journal does."""
_SQLITE_TRACES = {".setup.lock", f"{FILE_NAME}-wal", f"{FILE_NAME}-shm"}
"""Format 1 wrote no label, and left the first of these beside every journal that it made."""
_OURS = {FILE_NAME, LABEL_NAME, GRAPHS_FOLDER, RUN_FOLDER, "lost+found", *_SQLITE_TRACES}
_SET_THE_URL = "Set postgres_url (MEMORY_POSTGRES_URL)"


class Label(NamedTuple):
    journal: str
    """sqlite or postgres."""
    id: str


def open_journal(folder: Path, postgres_url: str | None) -> Journal:
    try:
        names, label = _names_in(folder), _label_of(folder)
        with ExitStack() as on_failure:
            if postgres_url:
                journal = _in_postgres(folder, postgres_url, label, on_failure)
            else:
                journal = _in_sqlite(folder, names, label, on_failure)
            wanted = Label("postgres" if postgres_url else "sqlite", journal.store_id)
            if wanted != label and is_writable(folder):
                _relabel(folder, wanted)
            on_failure.pop_all()
    except OSError as error:
        raise StoreError(f"Can't open a store at {folder}: {error}.") from error
    return journal


def raw_journal(folder: Path, postgres_url: str | None) -> AbstractContextManager[RawJournal]:
    """The folder's journal, which need not be one that opens."""
    if postgres_url:
        return raw_postgres(postgres_url)
    if not folder.is_dir():
        raise IncompatibleStore(f"There is no store at {folder}.")
    return raw_sqlite(_journal_file(folder, _label_of(folder)))


def _journal_file(folder: Path, label: Label | None) -> Path:
    path = folder / FILE_NAME
    if label and label.journal == "postgres":
        way_back = f" To go back to the older {FILE_NAME}, delete {LABEL_NAME}." if path.exists() else ""
        raise IncompatibleStore(
            f"The store in {folder} has its journal in PostgreSQL. {_SET_THE_URL}.{way_back}"
        )
    return path


def _in_sqlite(folder: Path, names: set[str], label: Label | None, on_failure: ExitStack) -> Journal:
    path = _journal_file(folder, label)
    if not path.exists():
        if label or names & _SQLITE_TRACES:
            raise IncompatibleStore(f"The journal {path} was deleted. {START_ANEW}")
        if GRAPHS_FOLDER in names:
            raise IncompatibleStore(
                f"{folder} holds a store's graphs, and its journal was deleted or is in PostgreSQL. "
                f"{_SET_THE_URL} if it is there. If not: {START_ANEW}"
            )
    journal = Journal(on_failure.enter_context(closing(SqliteDatabase(path))))
    if label and label.id not in journal.lineage() and not journal.namespaces():
        raise IncompatibleStore(f"The journal {path} was replaced by an empty one. {START_ANEW}")
    return journal


def _in_postgres(folder: Path, url: str, label: Label | None, on_failure: ExitStack) -> Journal:
    from graph.journal.postgres import NoStore, PostgresDatabase

    is_local = (label is None or label.journal == "sqlite") and (folder / FILE_NAME).exists()
    known = {label.id} if label else {path.name for path in folder.glob(f"{GRAPHS_FOLDER}/*/")}
    heads = {}
    if is_local:
        with closing(SqliteDatabase(folder / FILE_NAME)) as database:
            local = Journal(database)
            heads = {name: local.head(name) for name in local.namespaces()}
        known = known | {local.store_id} if heads else set()
    refusal = IncompatibleStore(
        f"The store in {folder} has its journal in SQLite, and the database at postgres_url holds no copy. "
        "Unset postgres_url, copy the store with `memory migrate`, or choose a new folder."
        if is_local
        else f"The database at postgres_url doesn't hold the store that {folder} belongs to: it is another "
        "database, or was emptied. Correct postgres_url, or choose a new folder."
    )
    try:
        journal = Journal(on_failure.enter_context(closing(PostgresDatabase(url, may_create=not known))))
    except NoStore:
        raise refusal from None
    # A migration of format 1 recorded no lineage, but it kept the entries' ids.
    if known and not known & journal.lineage() and not any(journal.holds(*each) for each in heads.items()):
        raise refusal
    return journal


def _names_in(folder: Path) -> set[str]:
    if folder.exists() and not folder.is_dir():
        raise IncompatibleStore(f"{folder} is a file. A store is a folder.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    names = {child.name for child in folder.iterdir()}
    if not names & {FILE_NAME, LABEL_NAME} and any(not name.startswith(".") for name in names - _OURS):
        raise IncompatibleStore(
            f"{folder} is not a memory store, and not empty. Choose a new or empty folder."
        )
    return names


def _label_of(folder: Path) -> Label | None:
    try:
        return Label(**json.loads((folder / LABEL_NAME).read_bytes()))
    except FileNotFoundError:
        return None
    except (ValueError, TypeError):
        raise IncompatibleStore(
            f"{folder / LABEL_NAME} is damaged, or {folder} is not a memory store. If it is one, delete that "
            "file, and the next opening writes it again."
        ) from None


def _relabel(folder: Path, label: Label) -> None:
    with write_lock(folder):
        for graphs in folder.glob(f"{GRAPHS_FOLDER}/*/"):
            if graphs.name != label.id:  # no purge would reach another journal's
                shutil.rmtree(graphs)
        draft = folder / f".new-{LABEL_NAME}"
        draft.write_text(json.dumps(label._asdict()) + "\n", encoding="utf-8")
        put_in_place(draft, folder / LABEL_NAME)
