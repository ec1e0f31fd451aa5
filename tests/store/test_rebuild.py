"""The live graph is a function of the journal alone."""

import random
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from graph import replica
from memory import MemoryManager
from tests.store.contents import contents

START = datetime(2025, 1, 1, tzinfo=UTC)
PEOPLE = ["Ana", "ANA", "Bo", "Cy"]
CITIES = ["Lisbon", "Berlin", "Oslo"]
FRAMES = ["{} lives in {}.", "{} moved to {}.", "{} visited {} yesterday."]


def sentence(rng):
    return rng.choice(FRAMES).format(rng.choice(PEOPLE), rng.choice(CITIES))


def item(rng):
    return {
        "text": sentence(rng),
        "memory_type": rng.choice(["fact", "episode", "episode"]),
        "session": rng.choice([None, "one", "two"]),
        "at": START + timedelta(days=rng.randrange(6)),
    }


def graph_of(mem):
    with mem.long_term.namespace.read() as view:
        return contents(view.graph)


def take_a_step(mem, rng):
    ids = [memory.id for memory in mem.list(include_history=True)]
    step = rng.choices(["add", "batch", "forget", "purge", "edit", "tag", "settle"], [5, 2, 3, 1, 2, 1, 3])[0]
    if step == "add" or not ids:
        mem.remember(**item(rng))
    elif step == "batch":
        mem.remember_many([item(rng) for _ in range(4)])
    elif step in ("forget", "purge"):
        mem.forget(rng.sample(ids, min(2, len(ids))), purge=step == "purge")
    elif step == "edit":
        mem.update(rng.choice(ids), sentence(rng))
    elif step == "tag":
        mem.update(
            rng.choice(ids), tags=[str(rng.random())], memory_type=rng.choice(["episode", "reference"])
        )
    else:
        mem.stats()


@pytest.mark.parametrize("seed", range(4))
def test_the_live_graph_equals_one_rebuilt_from_the_journal(seed, store, monkeypatch):
    monkeypatch.setattr(replica, "FILE_FROM_BYTES", 8000 if seed % 2 else 1 << 30)
    monkeypatch.setattr(replica, "FLUSH_CHANGES", 5)
    rng = random.Random(seed)
    with MemoryManager(store) as follower:
        for _ in range(3):
            with MemoryManager(store) as mem:
                for _ in range(12):
                    take_a_step(mem, rng)
                live, listed = graph_of(mem), mem.list(include_history=True)
            assert graph_of(follower) == live
    shutil.rmtree(store / "graphs", ignore_errors=True)
    with MemoryManager(store) as rebuilt:
        assert graph_of(rebuilt) == live
        assert rebuilt.list(include_history=True) == listed
    assert live["Memory"]


def test_a_cleanly_closed_graph_file_is_reused_and_follows_the_tail(store, monkeypatch):
    monkeypatch.setattr(replica, "FILE_FROM_BYTES", 1)
    with MemoryManager(store) as second:
        with MemoryManager(store) as first:
            first.remember("The first note.", memory_type="episode")
            second.remember("The second note.", memory_type="episode")
        second.remember("The third note.", memory_type="episode")
    replayed = []
    monkeypatch.setattr(
        replica, "decode", lambda entry, decode=replica.decode: replayed.append(entry) or decode(entry)
    )
    with MemoryManager(store) as mem:
        assert len(mem.list()) == 3
    assert len(replayed) == 2


def test_a_graph_ahead_of_a_restored_journal_is_rebuilt(store, tmp_path, monkeypatch):
    monkeypatch.setattr(replica, "FILE_FROM_BYTES", 1)
    with MemoryManager(store) as mem:
        mem.remember("Kept.", memory_type="episode")
    other = tmp_path / "other"
    shutil.copytree(store, other)
    for folder, text in ((store, "Lost in the restore."), (other, "Written in its place.")):
        with MemoryManager(folder) as mem:
            mem.remember(text, memory_type="episode")
    shutil.copy(other / "journal.sqlite3", store)
    with MemoryManager(store) as mem:
        assert {memory.text for memory in mem.list()} == {"Kept.", "Written in its place."}


def notes(count, start=0):
    return [{"text": f"Note {n}.", "memory_type": "episode"} for n in range(start, start + count)]


def test_a_short_visit_leaves_the_saved_files_as_they_are(store, monkeypatch):
    monkeypatch.setattr(replica, "FILE_FROM_BYTES", 1)
    with MemoryManager(store) as mem:
        mem.remember_many(notes(3))
    (seal,) = store.glob("graphs/*/*/*/seal.json")
    before, saved_at = seal.read_text(), seal.with_name("index").stat().st_mtime_ns
    for visit in range(2):
        with MemoryManager(store) as mem:
            mem.remember_many(notes(1, start=3 + visit))
            assert len(mem.list()) == 4 + visit
    assert (seal.read_text(), seal.with_name("index").stat().st_mtime_ns) == (before, saved_at)
    with MemoryManager(store) as mem:
        assert len(graph_of(mem)["Memory"]) == 5
    assert seal.read_text() != before


def test_a_graph_that_is_reopened_as_it_grows_loses_nothing(store, monkeypatch):
    monkeypatch.setattr(replica, "FILE_FROM_BYTES", 1)
    monkeypatch.setattr("graph.store.engine.RESTART_BYTES", -(1 << 30))
    monkeypatch.setattr("graph.store.writer.STATEMENT_CHARACTERS", 2000)
    monkeypatch.setattr("graph.store.mentions.MENTIONS_A_STATEMENT", 2)
    with MemoryManager(store) as mem:
        mem.remember_many([note | {"session": "one"} for note in notes(5)])
        graph = graph_of(mem)
    assert (len(graph["Memory"]), len(graph["NEXT"])) == (5, 4)


def test_reading_ahead_hides_no_change(store, monkeypatch):
    monkeypatch.setattr(replica, "FILE_FROM_BYTES", 1)
    monkeypatch.setattr("graph.store.database.READ_AHEAD_AFTER", 3)
    with MemoryManager(store) as mem:
        ids = [receipt.id for receipt in mem.remember_many(notes(6))]
    with MemoryManager(store) as mem:
        mem.update(ids[0], tags=["changed"])
        mem.forget(ids[1])
        for _ in ("from the backlog", "from the engine"):
            assert [memory.tags for memory in mem.list()] == [[], [], [], [], ["changed"]]
            mem.stats()


def test_a_recall_whose_graph_fails_under_it_is_answered_from_a_new_one(store, monkeypatch):
    monkeypatch.setattr(replica, "FILE_FROM_BYTES", 1)
    with MemoryManager(store) as mem:
        mem.remember_many(notes(1))
    with MemoryManager(store) as mem:
        with mem.long_term.namespace.read() as view:
            view.graph.rows("MATCH (m:Memory) DETACH DELETE m")
        assert mem.recall("note")[0].text == "Note 0."
