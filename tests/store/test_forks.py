"""A process forks with a manager open, as a preloading server's does."""

import gc
import logging
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock

from graph import replica
from graph.forking import unforked
from memory import MemoryManager, StoreError
from tests.store.children import child, in_child


def note(mem, text):
    return mem.remember(text, memory_type="episode").id


@pytest.fixture(params=["sqlite", "postgres"])
def settings(request):
    return {"postgres_url": request.getfixturevalue("postgres_url")} if request.param == "postgres" else {}


def test_a_childs_writes_outlast_its_parents_closing_and_its_own_kill(store, settings):
    def write(parent):
        mem = MemoryManager(store, **settings)
        parent.send(note(mem, "Before the parent closes."))
        parent.recv()
        parent.send(note(mem, "After the parent closes."))
        parent.recv()

    mem = MemoryManager(store, **settings)
    acknowledged = [note(mem, "Before the fork.")]
    with child(write) as (send, receive):
        acknowledged += [receive(), note(mem, "After the fork.")]
        mem.close()
        send("closed")
        acknowledged.append(receive())
    with MemoryManager(store, **settings) as mem:
        assert {memory.id for memory in mem.list()} == set(acknowledged)


def test_a_child_can_neither_use_nor_harm_its_parents_manager(store, settings, monkeypatch):
    monkeypatch.setattr(replica, "FILE_FROM_BYTES", 1)
    held = [MemoryManager(store, **settings)]
    note(held[0], "Ana lives in Lisbon.")

    def misuse():
        for call in (held[0].list, held[0].namespaces, held[0].events.list, held[0].erase):
            with pytest.raises(StoreError, match="across a fork"):
                call()
        held.pop().close()
        gc.collect()

    in_child(misuse)
    with held[0] as mem, MemoryManager(store, **settings) as second:
        assert mem.stats().memories == second.stats().memories == 1
        assert len(list(store.glob("graphs/*/*/*/graph"))) == 2  # the first still holds its copy's lock


def test_forks_among_threads_that_write_lose_nothing(mem, store):
    stop = threading.Event()

    def write():
        return [note(mem, "From a thread.") for _ in iter(stop.is_set, True)]

    def write_once():
        with MemoryManager(store) as own:
            return note(own, "From a child.")

    with ThreadPoolExecutor(2) as pool:
        writers = [pool.submit(write) for _ in range(2)]
        try:
            acknowledged = [in_child(write_once) for _ in range(4)]
        finally:
            stop.set()
    assert {*acknowledged, *writers[0].result(), *writers[1].result()} == {each.id for each in mem.list()}


def test_a_fork_waits_for_another_threads_model(tmp_path):
    inside, steps = threading.Event(), []

    def work():
        with unforked():
            inside.set()
            threading.Event().wait(0.1)
            # Each of these libraries holds a lock of its own during a fork.
            with FileLock(tmp_path / "lock"), ThreadPoolExecutor(1) as pool:
                pool.submit(logging.getLogger, "memory.fork").result()
            steps.append("done")

    threading.Thread(target=work).start()
    inside.wait()
    assert in_child(lambda: steps) == ["done"]


def test_a_fork_outwaits_no_work_for_ever_and_its_child_is_refused(store, monkeypatch):
    monkeypatch.setattr("graph.forking.PATIENCE_SECONDS", 0.01)
    inside, forked = threading.Event(), threading.Event()

    def work():
        with unforked():
            inside.set()
            forked.wait()

    def open_it():
        with pytest.raises(StoreError, match="another thread's call"):
            MemoryManager(store)

    threading.Thread(target=work).start()
    inside.wait()
    try:
        in_child(open_it)
    finally:
        forked.set()


def test_a_child_forked_inside_a_transaction_is_refused_the_journal(mem, store):
    def open_it():
        with pytest.raises(StoreError, match="forked in the middle"):
            MemoryManager(store)
        return os.getpid()

    with mem.long_term.namespace.storage.journal.locked("default"):
        assert in_child(open_it) != os.getpid()
