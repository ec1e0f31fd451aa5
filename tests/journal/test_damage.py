"""Damage is named, never passes for an `allow`, and a repair keeps the rest."""

import json
import os
import random
import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import psycopg
import pytest

from graph.journal.sqlite import SqliteDatabase
from memory import DamagedStore, InvalidInput, MemoryManager, StoreError, accept_losses, repair
from memory.health import examine, network_disk
from memory.house_rules import under_house_rules
from memory.interfaces.cli.app import run
from tests.journal.test_wrong_store import REFUND, of_format_1

RULE = "Never issue a refund over $200."
TOTAL = 'tool == "pay" && history.exists(c, c.tool == "pay")'


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound") / "store"
    with MemoryManager(folder) as mem:
        mem.remember(RULE, policy={"breach": 'tool == "issue_refund" && args.amount > 200'})
        mem.remember("Never pay twice.", policy={"breach": TOTAL})
        mem.remember("Ana lives in Lisbon.")
        mem.remember("Ana moved to Berlin.")
        mem.feedback(mem.remember("The gate is green.").id, useful=True)
        mem.guard(lambda to: None, name="pay")("Quillfeather")
        mem.events.record("milestone", "Version two is live.")
        mem.scope("notes").remember_many({"text": f"Note {n}.", "memory_type": "episode"} for n in range(40))
    return folder


@pytest.fixture
def journal(sound, store):
    shutil.copytree(sound, store)
    return store / "journal.sqlite3"


def overwrite(journal, old, new):
    assert old.encode() in journal.read_bytes()
    journal.write_bytes(journal.read_bytes().replace(old.encode(), new.encode()))


def execute(journal, sql):
    with closing(sqlite3.connect(journal)) as db, db:
        db.execute(sql)


def texts(mem):
    return {memory.text for memory in mem.list(include_history=True)}


def test_a_changed_figure_is_named_by_every_call_and_other_namespaces_go_on(journal, store, tmp_path):
    overwrite(journal, "over $200", "over $900")
    with MemoryManager(store) as mem:
        for call in (mem.list, lambda: mem.check_coherence(REFUND), lambda: mem.backup(tmp_path / "backups")):
            with pytest.raises(DamagedStore, match="Entry 2 of namespace 'default' is damaged"):
                call()
        finding = examine(mem)[0]
        assert (finding.level, "entry 2 of namespace 'default'" in finding.detail) == ("error", True)
        assert len(mem.scope("notes").list()) == 40
    assert list((tmp_path / "backups").iterdir()) == []


def test_a_repair_keeps_the_rest_and_no_check_allows_until_the_loss_is_accepted(journal, store, tmp_path):
    with MemoryManager(store) as mem:
        before, audit = texts(mem), mem.scope("notes").audit()
    overwrite(journal, "over $200", "over $900")
    evidence = journal.read_bytes()
    made = repair(store, tmp_path / "repaired")
    assert {each.reads for each in made.lost} == {"Never issue a refund over $900."}
    assert journal.read_bytes() == evidence
    with MemoryManager(made.path) as mem:
        assert (texts(mem), mem.scope("notes").audit()) == (before - {RULE}, audit)
        assert [event.kind for event in mem.events.list()] == ["milestone"]
        assert mem.check_coherence({"tool": "pay"}).decision == "block"
        guest = mem.scope("guest")
        guest.long_term = under_house_rules(mem.long_term, guest.long_term)
        for view in (mem, mem.scope("desk", shared=["default"]), guest):
            verdict = view.check_coherence(REFUND)
            assert (verdict.decision, "a repair lost" in verdict.reasoning) == ("warn", True)
        assert mem.scope("notes").check_coherence(REFUND).decision == "allow"
        assert [each.level for each in examine(mem)[:3]] == ["ok", "ok", "warning"]
        assert accept_losses(mem) == [each.what for each in made.lost]
        assert mem.check_coherence("ls").decision == "allow"


def test_a_record_whose_first_entry_was_lost_is_kept_from_its_later_one(journal, store, tmp_path):
    execute(journal, "UPDATE journal SET payload = 'x' WHERE seq = 4 AND namespace = 'default'")
    made = repair(store, tmp_path / "repaired")
    assert [(each.what, each.affects_checks) for each in made.lost] == [("entry 4", False)]
    with MemoryManager(made.path) as mem:
        assert "Ana lives in Lisbon." in [hit.text for hit in mem.recall("Lisbon", include_history=True)]
        assert "Lisbon" in [fact.object for fact in mem.graph.facts("Ana", include_history=True)]


def test_what_a_lost_memory_replaced_stays_retired(journal, store, tmp_path):
    overwrite(journal, "Berlin", "Bergen")
    with MemoryManager(repair(store, tmp_path / "repaired").path) as mem:
        [old] = [memory for memory in mem.list(include_history=True) if "Ana" in memory.text]
        assert (mem.history(old.id), old.superseded_by, bool(old.superseded_at)) == ([old], None, True)


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM journal WHERE seq = 1",
        "DELETE FROM journal WHERE seq = 2",
        "DELETE FROM journal WHERE seq > 2",
        "DELETE FROM journal",
        "DELETE FROM heads",
        "UPDATE heads SET seq = 1",
        "UPDATE heads SET entry_id = 'other'",
        "UPDATE heads SET size = 'many'",
        "UPDATE journal SET payload = NULL WHERE seq = 2",
        "UPDATE journal SET kind = 'delete' WHERE seq = 2",
        "UPDATE journal SET subject = CAST(x'ff' AS TEXT) WHERE seq = 2",
        "UPDATE journal SET namespace = 'defauld' WHERE seq = 2 AND namespace = 'default'",
    ],
)
def test_a_missing_or_altered_row_is_never_an_allow(journal, store, tmp_path, sql):
    execute(journal, sql)
    with MemoryManager(store) as mem:
        with pytest.raises(DamagedStore, match="namespace 'default'"):
            mem.check_coherence(REFUND)
        assert examine(mem)[0].level == "error"
    with MemoryManager(repair(store, tmp_path / "repaired").path) as mem:
        assert examine(mem)[0].level == "ok"
        assert mem.check_coherence(REFUND).decision != "allow"


def test_a_lost_head_stops_a_backup_and_a_restore_mends_it(journal, store, tmp_path):
    with MemoryManager(store) as mem:
        for name in ("erased", "late"):
            good = mem.backup(tmp_path / "backups", keep=1).path
            mem.scope(name).remember("The gate is red.", memory_type="episode")
            mem.scope("erased").erase()
    execute(journal, "DELETE FROM heads")
    with MemoryManager(store) as mem:
        assert "the head of an erased namespace" in examine(mem)[0].detail
        with pytest.raises(DamagedStore, match="head of namespace"):
            mem.backup(good.parent, keep=1)
        assert list(good.parent.iterdir()) == [good]
        mem.restore(good, overwrite=True)
        assert (examine(mem)[0].level, mem.namespaces()) == ("ok", ["default", "notes"])
        assert mem.check_coherence(REFUND).decision == "block"


def test_a_damaged_call_or_event_is_named_and_does_not_stop_an_erase(journal, store, files_holding):
    overwrite(journal, "Quillfeather", "Quillweather")
    overwrite(journal, '"Version two', "'Version two")
    with MemoryManager(store) as mem:
        assert "Recorded call" in mem.check_coherence({"tool": "pay"}).reasoning
        with pytest.raises(DamagedStore, match="Event"):
            mem.events.list()
        assert all(f"{part} " in examine(mem)[0].detail for part in ("event", "call"))
        mem.forget(mem.list()[0].id, purge=True)
        mem.erase()
        assert examine(mem)[0].level == "ok"


@pytest.mark.parametrize("seed", range(int(os.environ.get("DAMAGE_ROUNDS", "6"))))
def test_whatever_bytes_are_damaged_a_breach_is_not_allowed(journal, store, tmp_path, seed):
    rng, size = random.Random(seed), journal.stat().st_size
    with journal.open("r+b") as file:
        file.seek(rng.randrange(8192, size))
        if seed % 3:
            file.write(rng.choice([rng.randbytes, bytes])(rng.choice([1, 512, 8192])))
        else:
            file.truncate()
    try:
        with MemoryManager(store) as mem:
            assert mem.check_coherence(REFUND).decision == "block"
    except DamagedStore:
        pass
    try:
        made = repair(store, tmp_path / "repaired")
    except StoreError:
        assert b"over $200" not in journal.read_bytes()
        return
    with MemoryManager(made.path) as mem:
        assert examine(mem)[0].level == "ok"
        assert mem.check_coherence(REFUND).decision != "allow"
        assert len(mem.scope("notes").list()) == 40 or made.lost


def test_a_journal_cut_before_its_first_entry_is_not_repaired_into_an_empty_store(journal, store, tmp_path):
    os.truncate(journal, 3 * 8192)
    with pytest.raises(StoreError, match="nothing was saved"):
        repair(store, tmp_path / "repaired")
    assert list((tmp_path / "repaired").iterdir()) == []


def test_a_lost_format_number_is_named_and_repaired(journal, store, tmp_path):
    execute(journal, "DELETE FROM store WHERE key = 'format'")
    with pytest.raises(DamagedStore, match="format number"):
        MemoryManager(store)
    with MemoryManager(repair(store, tmp_path / "repaired").path) as mem:
        assert mem.check_coherence(REFUND).decision == "block"


def test_an_unreadable_page_costs_only_its_own_entries(journal, store, tmp_path):
    start = journal.read_bytes().index(b"Note 20.") // 8192 * 8192
    with journal.open("r+b") as file:
        file.seek(start)
        file.write(bytes(8192))
    with MemoryManager(repair(store, tmp_path / "repaired").path) as mem:
        assert 36 <= len(mem.scope("notes").list()) < 40
        assert mem.check_coherence("ls").decision == "allow"
    with MemoryManager(store) as mem, pytest.raises(StoreError, match="Restore into a new folder"):
        mem.restore(tmp_path / "repaired" / "journal.sqlite3", overwrite=True)


def test_a_damaged_store_of_format_1_is_repaired_without_an_upgrade(store, tmp_path):
    journal = of_format_1(store) / "journal.sqlite3"
    overwrite(journal, '"text":"Never drop a table."', '"text"?"Never drop a table."')
    evidence = journal.read_bytes()
    made = repair(store, tmp_path / "repaired")
    assert (len(made.lost), journal.read_bytes()) == (1, evidence)
    with MemoryManager(made.path) as mem:
        assert mem.check_coherence(REFUND).decision == "block"


def test_the_commands_repair_a_journal_in_postgres(sound, store, postgres_url, tmp_path, monkeypatch, capsys):
    assert run(["migrate", "--store", str(sound), "--to", postgres_url]) == 0
    with psycopg.connect(postgres_url) as db:
        db.execute(
            "UPDATE coherent_memory.journal SET payload = overlay(payload PLACING 'e$900' "
            "FROM position(' $200' IN payload)) WHERE position(' $200' IN payload) > 0"
        )
    monkeypatch.setenv("MEMORY_POSTGRES_URL", postgres_url)
    check = ["check", json.dumps(REFUND)]
    steps = [check, ["doctor"], ["repair", str(tmp_path / "new")]]
    steps += [
        ["restore", str(tmp_path / "new" / "journal.sqlite3"), "--force"],
        check,
        ["repair", "--accept"],
    ]
    assert [run([*step, "--store", str(store)]) for step in [*steps, ["check", "ls"]]] == [
        1,
        1,
        0,
        0,
        3,
        0,
        0,
    ]
    assert "$900" in capsys.readouterr().out


def test_a_repair_writes_only_into_a_new_folder_outside_the_store(journal, store, sound, tmp_path):
    for target in (store, store / "inside", sound):
        with pytest.raises(InvalidInput, match="to: "):
            repair(store, target)
    with pytest.raises(StoreError, match="no store"):
        repair(tmp_path / "missing", tmp_path / "new")
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(("kind", "found"), [("nfs4", "nfs4"), ("fuse.sshfs", "fuse.sshfs"), ("ext4", None)])
def test_doctor_warns_of_a_network_disk(mem, store, monkeypatch, kind, found):
    mounts = {"/": "cifs", str(store.parent): kind, f"{store}-other": "nfs"}
    listed = [SimpleNamespace(mountpoint=at, fstype=each, opts="rw") for at, each in mounts.items()]
    monkeypatch.setattr("psutil.disk_partitions", lambda all: listed)
    [disk] = [each for each in examine(mem) if each.part == "disk"]
    assert (network_disk(store), "network disk" in disk.detail) == (found, bool(found))


def test_a_commit_and_its_checkpoint_exclude_other_writers_and_sync_in_full(tmp_path):
    from filelock import FileLock, Timeout

    with closing(SqliteDatabase(tmp_path / "journal.sqlite3")) as database, database.writing("") as db:
        assert db.execute("PRAGMA fullfsync").fetchone() == (1,)
        db.commit()  # SQLite's own lock is gone now, as it is when it checkpoints
        with pytest.raises(Timeout):
            FileLock(tmp_path / ".write.lock", blocking=False).acquire()
