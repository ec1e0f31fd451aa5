"""A folder that can only be read, a role that can't change tables, and what a killed backup leaves."""

import os
import shutil
import signal
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psycopg
import pytest

from graph import replica
from graph.journal import migrations
from memory import MemoryManager, StoreError
from memory.health import examine
from memory.portability.scratch import scratch_folder
from tests.journal.test_wrong_store import REFUND, of_format_1
from tests.store.children import child, in_child
from tests.store.test_opening import snapshot

NOBODY = 65534


@pytest.fixture
def public():
    """A store of format 1 in a place that another user can reach."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield of_format_1(Path(folder, "store"))


@contextmanager
def read_only(store):
    modes = {path: path.stat().st_mode for path in (store, *store.rglob("*"))}
    for path in modes:
        path.chmod(0o555)
    try:
        yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


def lose_roots_rights():
    if os.geteuid() == 0:
        os.seteuid(NOBODY)


def use(mem):
    answers = (mem.recall("Where does Ana live?")[0].text, mem.check_coherence(REFUND).decision)
    return (*answers, mem.stats().memories > 0, examine(mem)[0].level)


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_a_read_only_folder_opens_for_reading(public, store, is_upgraded, monkeypatch):
    with MemoryManager(of_format_1(store)) as mem:  # loads what another user might not be able to
        expected = use(mem)
        mem.events.record("note", "A write.")
    if is_upgraded:
        shutil.copytree(store, public, dirs_exist_ok=True)
    monkeypatch.setattr(replica, "FILE_FROM_BYTES", 1)
    monkeypatch.setattr("memory.health.model_status", lambda models: {})

    def read():
        lose_roots_rights()
        with MemoryManager(public) as mem:
            for write in (
                mem.erase,
                lambda: mem.forget(mem.list()[0].id),
                lambda: mem.events.record("a", "b"),
            ):
                with pytest.raises(StoreError, match="is read-only here"):
                    write()
            return use(mem)

    before = snapshot(public)
    with read_only(public):
        assert in_child(read) == expected
    assert snapshot(public) == before


def test_a_reader_of_a_read_only_folder_follows_its_owner(public):
    def follow(parent):
        lose_roots_rights()
        with MemoryManager(public) as mem:
            while True:
                parent.send(len(mem.events.list(kinds=["note"])))
                parent.recv()

    MemoryManager(public).close()
    with ExitStack() as stack:
        with read_only(public):
            send, receive = stack.enter_context(child(follow))
            counts = [receive()]
        with MemoryManager(public) as owner:
            owner.events.record("note", "Seen while the owner has it open.")
            counts.append(send("again") or receive())
            owner.events.record("note", "Seen after the owner has closed it.")
        counts.append(send("again") or receive())
    assert counts == [0, 1, 2]


def test_an_opening_by_another_user_does_not_shut_out_the_owner(public):
    if os.geteuid() == 0:
        for path in (public, *public.iterdir()):
            os.chown(path, NOBODY, NOBODY)
    MemoryManager(public).close()

    def write():
        lose_roots_rights()
        with MemoryManager(public) as mem:
            return mem.events.record("note", "Written.").text

    assert ((public / ".write.lock").stat().st_mode & 0o777, in_child(write)) == (0o666, "Written.")


def test_a_role_that_can_only_read_and_write_rows_opens_the_store(store, postgres_url, monkeypatch):
    MemoryManager(store, postgres_url=postgres_url).close()
    role = f"app_{postgres_url.rpartition('/')[2]}"
    url = postgres_url.replace("memory@", f"{role}@")

    def grant(rights):
        with psycopg.connect(postgres_url) as db:
            db.execute(f"GRANT {rights} TO {role}")

    with psycopg.connect(postgres_url) as db:
        db.execute(f"CREATE ROLE {role} LOGIN")
    grant("USAGE ON SCHEMA coherent_memory")
    grant("SELECT ON ALL TABLES IN SCHEMA coherent_memory")
    with MemoryManager(store, postgres_url=url) as mem:
        with pytest.raises(StoreError, match="permission denied"):
            mem.remember("The gate is green.", memory_type="episode")
        grant("INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA coherent_memory")
        assert mem.forget(mem.remember("The gate is green.", memory_type="episode").id, purge=True) == 1
        assert (mem.erase(), examine(mem)[0].level) == (0, "ok")
    later = [*migrations.MIGRATIONS, lambda db, blob: db.execute("ALTER TABLE heads ADD COLUMN more TEXT")]
    monkeypatch.setattr(migrations, "MIGRATIONS", later)
    with pytest.raises(StoreError, match=r"may not upgrade.*role that owns them"):
        MemoryManager(store, postgres_url=url)


def test_a_killed_backups_folder_is_swept_and_a_live_ones_is_not(store, tmp_path):
    folder = tmp_path / "backups"

    def die_half_way(parent):
        def die(*_):
            parent.send("copying")
            os.kill(os.getpid(), signal.SIGKILL)

        MemoryManager(store).backup(folder, progress=die)

    with MemoryManager(of_format_1(store)) as mem:
        with child(die_half_way) as (_, receive):
            receive()
        assert len(list(folder.iterdir())) == 1
        (folder / ".partial-notes").mkdir()
        with scratch_folder(folder) as live:
            (live / "half").touch()
            made = mem.backup(folder)
            assert set(folder.iterdir()) == {made.path, live, folder / ".partial-notes"}
