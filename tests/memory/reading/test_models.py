"""Where the local models run, and what happens without them."""

import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest

from graph.errors import ModelUnavailable
from graph.language import models
from graph.language.models import Models
from graph.reading.marks import tag
from graph.storage import Storage
from memory import MemoryManager
from tests.talk import believed, import_chat, say, statements

LISBON, BERLIN = "Ana lives in Lisbon.", "Ana moved to Berlin."


@pytest.fixture
def model_runs(monkeypatch):
    """For each call to a model from now on, its name and whether any namespace was locked."""
    runs, holders, replica = [], [], Storage.replica

    @contextmanager
    def watched(storage, namespace):
        with replica(storage, namespace) as found:
            holders.append(threading.get_ident())
            try:
                yield found
            finally:
                holders.remove(threading.get_ident())

    def noted(name, run):
        return lambda *arguments: runs.append((name, bool(holders))) or run(*arguments)

    monkeypatch.setattr(Storage, "replica", watched)
    for name in ("embed", "embed_query", "parse", "tag", "relate", "entail", "rerank"):
        monkeypatch.setattr(Models, name, noted(name, getattr(Models, name)))
    return runs


WRITES = {
    "remember": lambda mem, ids: mem.remember(BERLIN),
    "remember a rule": lambda mem, ids: mem.remember("Never issue a refund over $200."),
    "remember_many": lambda mem, ids: mem.remember_many([{"text": BERLIN}, {"text": "Ana moved to Oslo."}]),
    "update": lambda mem, ids: mem.update(ids[1], BERLIN),
    "update to a rule": lambda mem, ids: mem.update(ids[1], "Never use yarn.", memory_type="constraint"),
    "forget": lambda mem, ids: mem.forget(ids[1]),
    "purge": lambda mem, ids: mem.forget(ids[1], purge=True),
    "observe": lambda mem, ids: say(mem, "Please forget my salary."),
    "reindex": lambda mem, ids: mem.reindex(),
}


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_no_model_runs_under_the_namespaces_lock(space, model_runs, write):
    space.remember(LISBON)
    say(space, "Hello again. My salary is 71,000 euros.")
    ids = [memory.id for memory in statements(space)]
    model_runs.clear()
    write(space, ids)
    assert model_runs
    assert [name for name, is_locked in model_runs if is_locked] == []


@contextmanager
def without_the_readers_models(monkeypatch):
    def missing(task):
        raise ModelUnavailable(f"Could not load the reader's model {task!r}.")

    tag.cache_clear()
    with monkeypatch.context() as patch:
        patch.setattr(models, "_fitted_model", missing)
        yield


def test_without_the_readers_models_a_text_is_stored_with_a_warning_and_retires_nothing(space, monkeypatch):
    first = space.remember(LISBON)
    with without_the_readers_models(monkeypatch):
        repeat, move = space.remember(LISBON), space.remember(BERLIN)
    assert (repeat.outcome, repeat.id) == ("duplicate", first.id)
    assert "reader's model" in move.warnings[0]
    assert (believed(space), space.stats().reduced) == ([LISBON, BERLIN], 1)
    space.reindex()
    assert (believed(space), space.stats().reduced) == ([LISBON, BERLIN], 0)


def test_a_turn_that_came_while_the_models_were_missing_is_read_later(space, monkeypatch):
    with without_the_readers_models(monkeypatch):
        say(space, "I live in Porto.")
        assert "not read" in space.consolidate().errors[0]
    space.consolidate()
    assert believed(space) == ["I live in Porto."]


def test_an_import_warns_when_the_models_are_missing(space, monkeypatch, tmp_path):
    with without_the_readers_models(monkeypatch):
        report = import_chat(space, tmp_path, "I live in Porto.")
    assert report.stored == 1
    assert "not read" in " ".join(report.warnings)


def test_without_the_parser_a_write_warns_and_repeats_still_merge(store, tmp_path):
    with MemoryManager(store, spacy_model=str(tmp_path)) as mem:
        first, repeat = mem.remember(LISBON), mem.remember(LISBON)
    assert "reduced" in first.warnings[0]
    assert (repeat.outcome, repeat.id) == ("duplicate", first.id)


ORDINARY = """
import sys
from memory import MemoryManager

with MemoryManager(sys.argv[1]) as mem:
    mem.remember("I live in Lisbon.")
    mem.observe({"role": "user", "content": "I moved to Berlin."}, session="chat")
    mem.consolidate()
    mem.context("Where do I live?")
    print(len(mem.list(memory_types=["fact"])), sorted({"torch", "transformers", "dspy"} & set(sys.modules)))
"""


def test_reading_and_replacing_import_neither_torch_nor_dspy(store):
    assert subprocess.check_output([sys.executable, "-c", ORDINARY, store], text=True).strip() == "1 []"
