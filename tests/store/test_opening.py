"""Paths that aren't stores, formats, migrations and failing disks."""

import os
import resource
import signal
import sqlite3
from contextlib import closing, contextmanager

import pytest

from graph.journal import migrations
from memory import IncompatibleStore, MemoryManager, StoreError


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_file_is_not_a_store(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(IncompatibleStore, match="is a file"):
        MemoryManager(tmp_path / "notes.txt")


@pytest.mark.parametrize("name", ["notes.txt", "journal.sqlite3"])
def test_a_folder_of_other_things_is_refused_and_left_alone(name, store):
    store.mkdir()
    (store / name).write_text("Somebody's own words, which are no database. " * 10)
    before = snapshot(store)
    with pytest.raises(IncompatibleStore, match="not a memory store"):
        MemoryManager(store)
    assert snapshot(store) == before


def test_another_programs_database_is_refused(store):
    store.mkdir()
    with closing(sqlite3.connect(store / "journal.sqlite3")) as db:
        db.execute("CREATE TABLE accounts (name)")
    with pytest.raises(IncompatibleStore, match="another program"):
        MemoryManager(store)


def test_a_migration_keeps_the_memories_and_an_older_release_then_refuses(store, monkeypatch):
    with MemoryManager(store) as mem:
        receipt = mem.remember("The gate is green.")
    with monkeypatch.context() as newer:
        step = lambda db, blob: db.execute("CREATE TABLE later (value TEXT)")  # noqa: E731
        newer.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, step])
        for _ in range(2):
            with MemoryManager(store) as mem:
                assert mem.get(receipt.id).text == "The gate is green."
    before = snapshot(store)
    with pytest.raises(IncompatibleStore, match="Upgrade coherent-memory"):
        MemoryManager(store)
    assert snapshot(store) == before


def test_a_failed_migration_changes_nothing(store, monkeypatch):
    MemoryManager(store).close()
    with monkeypatch.context() as newer:
        steps = [lambda db, blob: db.execute("DROP TABLE heads"), lambda db, blob: db.execute("NONSENSE")]
        newer.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, *steps])
        with pytest.raises(StoreError):
            MemoryManager(store)
    with MemoryManager(store) as mem:
        assert mem.list() == []


@contextmanager
def files_limited_to(size):
    """The kernel refuses to grow any file further, as on a full disk."""
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


def test_a_full_disk_gets_a_clear_error_and_changes_nothing(mem, store):
    first = mem.remember("Ana lives in Lisbon.")
    full_at = (store / "journal.sqlite3-wal").stat().st_size
    with files_limited_to(full_at), pytest.raises(StoreError, match="Can't use the journal"):
        mem.remember_many([{"text": "Ana moved to Berlin."}, {"text": "Bo has a cat."}])
    assert [hit.id for hit in mem.recall("Ana")] == [first.id]
    assert mem.stats().memories == 1
    assert mem.remember("Ana moved to Berlin.").superseded == [first.id]


def test_a_new_store_is_private_to_its_owner(mem, store):
    assert store.stat().st_mode & 0o077 == 0


def test_a_forked_child_is_told_to_open_the_store_again(mem, monkeypatch):
    with monkeypatch.context() as child, pytest.raises(StoreError, match="fork"):
        child.setattr(os, "getpid", lambda: -1)
        mem.list()
