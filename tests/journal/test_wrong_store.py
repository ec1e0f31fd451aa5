"""A store that isn't what its user thinks it is must be refused, since an empty one allows everything."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from fastapi.testclient import TestClient

from memory import IncompatibleStore, MemoryManager
from memory.interfaces.cli.app import run
from memory.interfaces.http import create_app
from memory.interfaces.keys import Keys
from tests.store.children import in_child
from tests.store.test_opening import snapshot

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1" / "journal.sqlite3"
REFUND = {"tool": "issue_refund", "args": {"amount": 450}}
HARMS = {
    "emptied": lambda path: os.truncate(path, 0),
    "has been emptied": lambda path: os.truncate(path, 1),
    "deleted": Path.unlink,
}


def of_format_1(store):
    """As that release left a folder."""
    store.mkdir()
    shutil.copy(FORMAT_1, store)
    (store / ".setup.lock").touch()
    return store


@pytest.mark.parametrize("cause", HARMS)
@pytest.mark.parametrize("make", [of_format_1, lambda store: MemoryManager(store).close()], ids=["1", "now"])
def test_a_journal_that_is_gone_is_refused_and_not_made_again(store, make, cause, capsys):
    make(store)
    HARMS[cause](store / "journal.sqlite3")
    before = snapshot(store)
    with pytest.raises(IncompatibleStore, match=cause):
        MemoryManager(store)
    for command in (["check", "ls"], ["doctor"], ["mcp"], ["serve", "--port", "0"]):
        assert run([*command, "--store", str(store)]) == 1
        assert cause in capsys.readouterr().err
    assert snapshot(store) == before


@pytest.mark.parametrize("cause", HARMS)
def test_a_journal_that_goes_while_it_is_served_stops_every_call(store, cause):
    with MemoryManager(of_format_1(store)) as mem, TestClient(create_app(mem), "http://localhost") as client:
        client.headers["Authorization"] = f"Bearer {Keys(store).owner_token()}"
        assert client.post("/v1/check", json={"action": REFUND}).json()["decision"] == "block"
        HARMS[cause](store / "journal.sqlite3")
        for call in (lambda: mem.check_coherence("ls"), lambda: mem.events.record("note", "Lost?")):
            with pytest.raises(IncompatibleStore, match=cause):
                call()
        answer = client.post("/v1/check", json={"action": REFUND})
    assert answer.status_code == 503
    assert "deleted, emptied or replaced" in answer.json()["detail"]


def test_another_journal_may_be_put_in_place_unless_it_is_empty(store, tmp_path):
    for folder in (store, tmp_path / "empty"):
        MemoryManager(folder).close()
    shutil.copy(tmp_path / "empty" / "journal.sqlite3", store)
    with pytest.raises(IncompatibleStore, match="replaced by an empty one"):
        MemoryManager(store)
    shutil.copy(FORMAT_1, store)
    with MemoryManager(store) as mem:
        assert mem.check_coherence(REFUND).decision == "block"


def test_a_first_opening_that_was_killed_leaves_a_folder_that_opens(store):
    def die_before_it_is_named():
        Path.replace = lambda *_: 1 / 0
        with pytest.raises(ZeroDivisionError):
            MemoryManager(store)

    in_child(die_before_it_is_named)
    with MemoryManager(store) as mem:
        assert mem.list() == []
    assert sorted(path.name for path in store.iterdir()) == [".write.lock", "journal.sqlite3", "store.json"]


def test_a_workers_folder_is_refused_without_its_own_database(store, postgres_server, postgres_url, tmp_path):
    MemoryManager(store, postgres_url=postgres_url).close()
    with pytest.raises(IncompatibleStore, match=r"in PostgreSQL\. Set postgres_url"):
        MemoryManager(store)
    other = postgres_server.new_database()
    for _ in ("with no store in it", "with another store in it"):
        with pytest.raises(IncompatibleStore, match="another database"):
            MemoryManager(store, postgres_url=other)
        MemoryManager(tmp_path / "other", postgres_url=other).close()
    with psycopg.connect(postgres_url) as db:
        db.execute("DROP SCHEMA coherent_memory CASCADE")
    with pytest.raises(IncompatibleStore, match="or was emptied"):
        MemoryManager(store, postgres_url=postgres_url)


def test_a_workers_folder_of_format_1_is_known_by_its_graphs(store, postgres_url):
    (store / "graphs" / "0123456789abcdef").mkdir(parents=True)
    for url, cause in ((None, "or is in PostgreSQL"), (postgres_url, "another database")):
        with pytest.raises(IncompatibleStore, match=cause):
            MemoryManager(store, postgres_url=url)


@pytest.mark.parametrize("has_lineage", [True, False], ids=["migrated now", "migrated by format 1"])
def test_a_local_store_takes_a_database_only_once_it_is_copied_there(store, postgres_url, has_lineage):
    with pytest.raises(IncompatibleStore, match="journal in SQLite"):
        MemoryManager(of_format_1(store), postgres_url=postgres_url)
    assert run(["migrate", "--store", str(store), "--to", postgres_url]) == 0
    with psycopg.connect(postgres_url) as db:
        db.execute("DELETE FROM coherent_memory.store WHERE key LIKE 'copy%%' AND NOT %s", (has_lineage,))
    with MemoryManager(store, postgres_url=postgres_url) as mem:
        assert mem.check_coherence(REFUND).decision == "block"
    with pytest.raises(IncompatibleStore, match="To go back"):
        MemoryManager(store)


def test_workers_follow_their_store_into_the_database_that_it_is_restored_to(postgres_server, tmp_path):
    old, new = postgres_server.new_database(), postgres_server.new_database()
    with MemoryManager(tmp_path / "worker", postgres_url=old) as mem:
        mem.events.record("note", "Kept.")
        backup = mem.backup(tmp_path / "backups")
    with MemoryManager(tmp_path / "restorer", postgres_url=new) as mem:
        mem.restore(backup.path)
    with MemoryManager(tmp_path / "worker", postgres_url=new) as mem:
        assert [event.text for event in mem.events.list()] == ["Kept."]


def test_a_process_of_an_earlier_release_cannot_add_a_row_with_no_checksum(store):
    with closing(sqlite3.connect(of_format_1(store) / "journal.sqlite3")) as earlier:
        MemoryManager(store).close()
        with pytest.raises(sqlite3.IntegrityError, match="newer release"):
            earlier.execute(
                "INSERT INTO events (namespace, id, happened_at, kind, payload) VALUES (1, 2, 3, 4, 5)"
            )
