"""After a purge or an erase, no file of the store holds the text or the name, whatever happens next."""

import os
import platform
import random
import signal
import sqlite3
from contextlib import closing

import psycopg
import pytest

from benchmarks.kills import ANALYSIS, kill_writers
from graph import replica, scrubbing
from graph.journal.entries import Entry, Head
from graph.journal.log import Journal
from graph.journal.sqlite import SqliteDatabase
from graph.storage import Storage
from memory import Memory, MemoryManager, StoreError
from memory.capturing import spool
from memory.capturing.captures import new_capture
from meta.coherence.checker import Checker
from tests.journal.test_wrong_store import of_format_1
from tests.store.children import child

RULE = "Never launch project Quillfeather."
LAUNCH = {"tool": "launch", "args": {}}
USER = "user:zarnovia@example.com"
REMOVALS = {"purge": lambda mem, id: mem.forget(id, purge=True), "erase": lambda mem, id: mem.erase()}


def add_rule(mem, **fields):
    return mem.remember(RULE, policy={"breach": 'tool == "launch"'}, **fields).id


def rows_holding(url, word):
    with psycopg.connect(url) as db:
        tables = ("store", "heads", "journal", "usage", "events", "calls")
        db.execute("SET bytea_output = 'escape'")
        rows = [
            row for each in tables for (row,) in db.execute(f"SELECT t::text FROM coherent_memory.{each} t")
        ]
    return [row for row in rows if word in row.lower()]


@pytest.fixture(params=["sqlite", "postgres"])
def opened(request, store, files_holding):
    """A manager, and a search of all that it stores."""
    url = request.getfixturevalue("postgres_url") if request.param == "postgres" else None
    with MemoryManager(store, postgres_url=url) as mem:
        yield mem, lambda word: files_holding(store, word) + (rows_holding(url, word) if url else [])


@pytest.mark.parametrize("removal", REMOVALS)
def test_a_shared_rule_leaves_the_events_of_those_that_it_blocked(opened, removal):
    mem, holding = opened
    org, desk = mem.scope("org"), mem.scope("desk", shared=["org"])
    rule = add_rule(org)
    org.correct({"tool": "launch", "args": {"of": "Quillfeather"}}, rule, breaks=True)
    desk.events.record("milestone", "Kept.")
    assert desk.check_coherence(LAUNCH).decision == "block"
    assert holding("quillfeather")
    REMOVALS[removal](org, rule)
    assert (holding("quillfeather"), [event.text for event in desk.events.list()]) == ([], ["Kept."])


def test_an_imported_copy_of_a_rule_keeps_its_own_events(mem, tmp_path):
    rule, copy = add_rule(mem), mem.scope("copy")
    (tmp_path / "export.jsonl").write_text("".join(mem.export()))
    copy.import_files(tmp_path / "export.jsonl")
    copy.check_coherence(LAUNCH)
    mem.forget(rule, purge=True)
    assert [event.memory_ids for event in copy.events.list()] == [[rule]]


def test_a_rule_that_is_purged_during_a_check_is_not_quoted_afterwards(opened, monkeypatch):
    mem, holding = opened
    rule, record = add_rule(mem.scope("org")), Checker._record

    def purge_first(*arguments):
        mem.scope("org").forget(rule, purge=True)
        record(*arguments)

    monkeypatch.setattr(Checker, "_record", purge_first)
    assert mem.scope("desk", shared=["org"]).check_coherence(LAUNCH).decision == "block"
    assert (holding("quillfeather"), len(mem.scope("desk").events.list())) == ([], 1)


def test_claims_policies_calls_and_graph_files_go_with_their_memories(mem, store, files_holding, monkeypatch):
    monkeypatch.setattr(replica, "FILE_FROM_BYTES", 1)
    call = {
        "id": "c1",
        "type": "function",
        "function": {"name": "find", "arguments": '{"q": "Quillfeather"}'},
    }
    turns = [
        {"role": "user", "content": "My sister is Quillfeather."},
        {"role": "assistant", "content": "Looking.", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": '{"found": "Quillfeather"}'},
    ]
    ids = [mem.observe(turn, session="chat").id for turn in turns]
    mem.consolidate()
    kept = mem.remember("My sister lives in Oslo.").id
    ids.append(mem.remember("Never run `quillfeather --wipe`.").id)
    mem.update(ids[-1], "Never run `rm -rf`.")
    mem.graph.query("MATCH (m:Memory) RETURN count(*)")  # so that the graph file holds them
    mem.forget(ids, purge=True)
    assert (files_holding(store, "quillfeather"), mem.get(kept).text) == ([], "My sister lives in Oslo.")


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="Only glibc can be told to clear its blocks")
def test_a_new_graph_file_holds_nothing_from_the_processs_freed_memory(store, files_holding, monkeypatch):
    monkeypatch.setattr(replica, "FILE_FROM_BYTES", 1)
    with MemoryManager(store) as mem:
        blocks = [b"Quillfeather" * size for size in [400, 700] * 2000]
        del blocks[::2]  # the rest keep these from going back to the system
        mem.long_term.namespace.write(lambda draft: draft.put(Memory(text="The gate is green."), ANALYSIS))
    assert list(store.glob("graphs/*/*/*/graph"))
    assert files_holding(store, "quillfeather") == []


def test_an_erased_namespaces_name_is_gone_and_it_can_be_used_again(opened, store):
    mem, holding = opened
    user = mem.scope(USER)
    user.remember("The gate is green.", memory_type="episode")
    with MemoryManager(store, postgres_url=mem.settings.postgres_url) as other:
        assert other.scope(USER).recall("gate")  # its count is written later
        for _ in range(2):
            user.erase()
    assert holding("zarnovia") == []
    assert ([each.action for each in user.audit()], mem.namespaces()) == (["erase"], [])
    user.remember("The gate is red.", memory_type="episode")
    assert [each.action for each in user.audit()][-1] == "erase"
    assert (len(user.list()), mem.backup(store.parent / "backups").namespaces) == (1, 1)


@pytest.mark.parametrize("removal", REMOVALS)
@pytest.mark.parametrize("last_step", [(Storage, "sweep"), (SqliteDatabase, "scrub")], ids=["sweep", "scrub"])
def test_the_next_opening_finishes_a_purge_that_a_kill_cut_short(store, files_holding, removal, last_step):
    def purge(parent):
        replica.FILE_FROM_BYTES = 1
        mem = MemoryManager(store, namespace=USER)
        memory = Memory(text="The word is Quillfeather.")
        mem.long_term.namespace.write(lambda draft: draft.put(memory, ANALYSIS))
        spool.put(store, USER, new_capture("prompt", "chat", text=memory.text))
        setattr(*last_step, lambda *_, **__: parent.send("committed") or os.kill(os.getpid(), signal.SIGKILL))
        REMOVALS[removal](mem, memory.id)

    with child(purge) as (_, receive):
        assert receive() == "committed"
    assert files_holding(store, "quillfeather")
    with MemoryManager(store):
        assert files_holding(store, "quillfeather") == []
        assert bool(files_holding(store, "zarnovia")) == (removal == "purge")


def test_the_copies_that_rows_leave_when_they_change_pages_go_too(store, files_holding):
    rng, names = random.Random(0), [f"zarnovia{n:02}" for n in range(12)]
    with closing(Storage(store)) as storage:
        journal, heads = storage.journal, {}
        with journal.database.writing(""):
            for name in rng.choices(names, k=1500):
                entry = Entry(
                    "put", "remember", str(rng.random()), rng.randbytes(rng.choice([30, 300, 2200]))
                )
                heads[name] = journal.append(name, heads.get(name, Head()), [entry])
        for name in names:
            journal.erase(name, journal.head(name))
            storage.sweep(name)
            assert files_holding(store, name) == []


def test_a_large_journal_is_rewritten_once_for_a_run_of_purges(store, monkeypatch):
    monkeypatch.setattr(scrubbing, "LARGE_BYTES", 0)
    passes, scrub = [], SqliteDatabase.scrub
    monkeypatch.setattr(SqliteDatabase, "scrub", lambda self, **how: passes.append(how) or scrub(self, **how))
    with MemoryManager(store) as mem:
        for name in "abc":
            mem.scope(name).erase()
    assert passes == [{}, {"thorough": False}, {"thorough": False}, {}]
    with closing(SqliteDatabase(store / "journal.sqlite3")) as database:
        assert Journal(database).marks.pending() == {}


def test_a_purge_that_a_reader_holds_up_says_so_and_is_finished_later(store, files_holding, monkeypatch):
    monkeypatch.setattr("graph.journal.sqlite.BUSY_SECONDS", 0.01)
    with MemoryManager(store) as mem, closing(sqlite3.connect(store / "journal.sqlite3")) as reader:
        mem.events.record("note", "Quillfeather.")
        reader.execute("BEGIN").execute("SELECT * FROM events").fetchall()
        with pytest.raises(StoreError, match=r"purge is recorded.*long reader"):
            mem.erase()
        reader.rollback()
        MemoryManager(store).close()
        assert files_holding(store, "quillfeather") == []


def test_the_upgrade_removes_what_format_1_left_of_its_purges(store, files_holding):
    with closing(sqlite3.connect(of_format_1(store) / "journal.sqlite3")) as db, db:
        db.execute("INSERT INTO heads VALUES (?, 9, 'e', 9, 0)", (USER,))
        tombstone = (USER, 9, "e", "2025-01-01T00:00:00+00:00", "tombstone", "erase", "")
        db.execute("INSERT INTO journal VALUES (?, ?, ?, ?, ?, ?, ?, NULL, NULL)", tombstone)
        db.execute("UPDATE events SET namespace = 'desk'")
        db.execute("UPDATE journal SET payload = NULL WHERE instr(payload, 'refund over')")
    with MemoryManager(store) as mem:
        assert files_holding(store, "zarnovia") + files_holding(store, "refund over") == []
        assert [each.seq for each in mem.scope(USER).audit()] == [9]


def test_the_upgrade_does_not_take_a_namespace_with_only_events_for_an_erased_one(store):
    with closing(sqlite3.connect(of_format_1(store) / "journal.sqlite3")) as db, db:
        db.execute("INSERT INTO heads VALUES (?, 0, '', 0, 0)", (USER,))  # as a restore left it
    with MemoryManager(store, namespace=USER) as mem:
        mem.remember("The gate is green.", memory_type="episode")
        assert len(mem.list()) == 1


def test_random_kills_lose_no_write_and_leave_no_purged_byte():
    trial = kill_writers(5, seed=3)
    assert (trial.faults, trial.counts["kills"]) == ([], 5)
