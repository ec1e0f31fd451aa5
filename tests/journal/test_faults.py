"""Faults with writers running. No acknowledged write is lost or doubled."""

import itertools
import os
import random
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

from graph import replica
from memory import MemoryManager, StoreError
from tests.servers.postgres_server import running_postgres
from tests.store.test_crashes import kill_a_writer
from tests.store.test_opening import files_limited_to

PATIENCE_SECONDS = 120


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def writers_running(*stores, **settings):
    """One writer on each store, until the block ends. A refused write is not tried again."""
    acknowledged, stop, numbers = [], threading.Event(), itertools.count()
    attempts = []

    def write(mem):
        while not stop.wait(0.005):
            text = f"Note {next(numbers)}."
            with suppress(StoreError):
                mem.remember(text, memory_type="episode")
                acknowledged.append(text)
                assert mem.recall(text, k=1)
            attempts.append(text)

    def wait_for_writes():
        wanted = len(acknowledged) + 8
        wait_until(lambda: len(acknowledged) >= wanted or any(writer.done() for writer in writers))

    @contextmanager
    def between_calls():
        with ExitStack() as turns:
            for mem in managers:
                turns.enter_context(mem.long_term.namespace.read())
            yield

    with ExitStack() as stack, ThreadPoolExecutor() as pool:
        managers = [stack.enter_context(MemoryManager(store, **settings)) for store in stores]
        writers = [pool.submit(write, mem) for mem in managers]
        try:
            wait_for_writes()
            yield SimpleNamespace(
                wait_for_writes=wait_for_writes,
                between_calls=between_calls,
                wait_for_refusal=lambda: wait_until(lambda: set(attempts) - set(acknowledged)),
            )
            wait_for_writes()
        finally:
            stop.set()
        for writer in writers:
            writer.result()
        for mem in managers:
            stored = Counter(memory.text for memory in mem.list() if memory.session is None)
            assert set(acknowledged) <= set(stored)
            assert set(stored.values()) == {1}


def test_postgres_crashes_and_restarts(tmp_path):
    with (
        running_postgres() as server,
        writers_running(tmp_path / "one", tmp_path / "two", postgres_url=server.url()) as running,
    ):
        for _ in range(2):
            server.crash()
            server.start()
            running.wait_for_writes()


def test_a_synchronous_standby_is_promoted(tmp_path):
    with running_postgres() as primary, running_postgres(primary) as standby:
        primary.sql("ALTER SYSTEM SET synchronous_standby_names = '*'")
        primary.sql("SELECT pg_reload_conf()")
        wait_until(lambda: primary.sql("SELECT sync_state FROM pg_stat_replication") == [("sync",)])
        url = f"postgresql://memory@127.0.0.1:{primary.port},127.0.0.1:{standby.port}/postgres"
        with writers_running(tmp_path / "one", tmp_path / "two", postgres_url=url):
            primary.crash()
            standby.promote()


def test_a_worker_is_killed(tmp_path, postgres_url):
    script = Path(__file__).parents[1] / "store" / "crashing_writer.py"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    variables, rng, acknowledged = os.environ | {"MEMORY_POSTGRES_URL": postgres_url}, random.Random(8), set()
    with (
        subprocess.Popen([sys.executable, script, tmp_path / "doomed"], env=variables, **pipes) as launcher,
        writers_running(tmp_path / "steady", postgres_url=postgres_url),
    ):
        for _ in range(2):
            acknowledged |= kill_a_writer(launcher, rng)
    with MemoryManager(tmp_path / "doomed", postgres_url=postgres_url) as mem:
        assert acknowledged <= {memory.id for memory in mem.list()}
        assert {len(mem.audit(id=key)) for key in acknowledged} == {1}


def test_redis_is_flushed_and_stopped(store, redis_server):
    with writers_running(store, store, redis_url=redis_server.url) as running:
        redis_server.client.flushall()
        running.wait_for_writes()
        redis_server.stop()
        running.wait_for_writes()
        redis_server.start()


def test_the_disk_fills_and_is_freed(store, monkeypatch):
    monkeypatch.setattr(replica, "FILE_FROM_BYTES", 1)
    monkeypatch.setattr(replica, "FLUSH_CHANGES", 3)
    with (
        writers_running(store, store) as running,
        files_limited_to((store / "journal.sqlite3-wal").stat().st_size + 200_000),
    ):
        running.wait_for_refusal()


def test_a_graph_that_does_not_fit_the_disk_is_held_in_memory(store, monkeypatch, caplog):
    with MemoryManager(store) as mem:
        mem.remember("Ana lives in Lisbon.", memory_type="episode")
    monkeypatch.setattr(replica, "FILE_FROM_BYTES", 1)
    with MemoryManager(store) as mem, files_limited_to(100_000):
        assert [mem.stats().entities for _ in range(2)] == [2, 2]
    assert caplog.text.count("held in memory") == 1


def test_graph_files_are_truncated_while_in_use(store, monkeypatch):
    monkeypatch.setattr(replica, "FILE_FROM_BYTES", 1)
    monkeypatch.setattr(replica, "FLUSH_CHANGES", 3)
    rng = random.Random(3)
    with writers_running(store, store) as running:
        for _ in range(2):
            with running.between_calls():
                files = sorted(store.glob("graphs/*/*/*/graph"))
                assert files
                for path in files:
                    os.truncate(path, rng.randrange(path.stat().st_size))
            running.wait_for_writes()
