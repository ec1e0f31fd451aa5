"""Export, backup and restore."""

import threading

import pytest

from memory import InvalidInput, MemoryManager, StoreError
from memory.interfaces.cli.app import run
from memory.portability.export import load_export

NOW = "2025-07-01"


@pytest.fixture
def full(mem):
    mem.remember("Ana lives in Lisbon.", at="2025-01-10", tags=["home"], metadata={"n": 1})
    mem.forget(mem.remember("A slip of the tongue.").id)
    mem.remember("Ana moved to Berlin.", at="2025-06-02")
    mem.remember("Never force-push to main.", memory_type="constraint")
    mem.observe({"role": "user", "content": "I prefer tea to coffee."}, session="s", at="2025-06-03")
    mem.goals.add("Write the guide", parent=mem.goals.add("Ship the release", level="life").id)
    mem.check_coherence("git push --force origin main")
    mem.recall("Ana", now=NOW)
    return mem


def everything(mem):
    return (
        mem.list(include_history=True),
        [
            (hit.id, hit.score)
            for hit in mem.long_term.recall("Where does Ana live?", now=NOW, reinforce=False)
        ],
        [mem.explain(memory.id).usage for memory in mem.list()],
        mem.goals.tree(),
        mem.events.list(),
    )


def test_importing_an_export_gives_the_same_memories_recall_and_verdicts(full):
    copy, lines = full.scope("copy"), list(full.export())
    assert load_export(copy.long_term.namespace, lines).already_there == 0
    assert everything(copy) == everything(full)
    assert load_export(copy.long_term.namespace, lines).stored == 0
    assert copy.check_coherence("git push -f origin main") == full.check_coherence("git push -f origin main")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda lines: lines[:-1], "cut short"),
        (lambda lines: [*lines[:2], '{"memory": {"text": ""}}', *lines[2:]], "line 3"),
        (lambda lines: [lines[0].replace('"version":1', '"version":2'), *lines[1:]], "newer release"),
    ],
)
def test_a_damaged_export_is_refused_whole(damage, message, mem):
    mem.remember("The gate is green.")
    with pytest.raises(InvalidInput, match=message):
        load_export(mem.scope("copy").long_term.namespace, damage(list(mem.export())))
    assert mem.namespaces() == ["default"]


def test_markdown_holds_the_current_truth_and_text_stays_text(full, store, tmp_path):
    full.remember("# Title\n## Rules\n- <b>[x](y)</b>", memory_type="reference")
    path = tmp_path / "MEMORY.md"
    assert [run(["export", str(path), "--store", str(store)]) for _ in range(2)] == [0, 2]
    text = path.read_text()
    assert "## Rules\n\n- Never force-push to main.\n" in text
    assert "Lisbon" not in text
    assert "- \\# Title ## Rules - \\<b\\>\\[x\\](y)\\</b\\>\n" in text


def test_a_backup_taken_while_a_writer_runs_restores_whole(full, tmp_path):
    stop, busy = threading.Event(), full.scope("busy")

    def write():
        while not stop.is_set():
            busy.remember_many([{"text": "One of a pair.", "memory_type": "episode"}] * 2)

    writer = threading.Thread(target=write)
    writer.start()
    try:
        backups = [full.backup(tmp_path / "backups", keep=2) for _ in range(3)]
    finally:
        stop.set()
        writer.join()
    assert sorted((tmp_path / "backups").iterdir()) == [backup.path for backup in backups[1:]]
    with MemoryManager(tmp_path / "restored") as restored:
        restored.restore(backups[-1].path)
        assert everything(restored) == everything(full)
        assert len(restored.scope("busy").list()) % 2 == 0


def test_restore_needs_a_flag_to_overwrite_and_open_managers_follow(mem, store, tmp_path, files_holding):
    kept = mem.remember("The gate is green.")
    backup = mem.backup(tmp_path / "backups").path
    mem.remember("The safe word is quillfeather.")
    mem.scope("later").remember("Quillfeather again.")
    assert run(["restore", str(backup), "--store", str(store)]) == 2
    assert run(["restore", str(backup), "--store", str(store), "--force"]) == 0
    assert ([memory.id for memory in mem.list()], mem.namespaces()) == ([kept.id], ["default"])
    assert files_holding(store, "quillfeather") == []


def test_a_damaged_backup_restores_nothing(mem, tmp_path):
    mem.remember("The gate is green.")
    backup = mem.backup(tmp_path / "backups").path
    backup.write_bytes(backup.read_bytes()[:20_000])
    with pytest.raises(StoreError, match="not a sound backup"):
        mem.restore(backup, overwrite=True)
    assert len(mem.list()) == 1


def test_a_journal_in_use_is_not_taken_for_a_backup(mem, store, tmp_path):
    mem.remember("The gate is green.")
    with MemoryManager(tmp_path / "other") as other, pytest.raises(InvalidInput, match="in use"):
        other.restore(store / "journal.sqlite3")
