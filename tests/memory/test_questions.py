"""Pinned questions. These tests rely on what an answer cites, and not on how it is worded."""

import asyncio
import json
from datetime import timedelta

import pytest

from graph.records import utc_now
from memory import AsyncMemoryManager, InvalidInput, MemoryManager, NotFound, PermissionDenied, answering
from memory.interfaces.cli.app import run
from memory.questions.pins import MOST_PINS

WHERE = "Where does Ana live?"


def answer(mem, **options):
    [pinned] = mem.questions.list(**options)
    return pinned.answer.text


@pytest.fixture
def asked(monkeypatch):
    """The questions that reach `reason`, which still answers them."""
    questions, reason = [], answering.reason

    def counting(long_term, request):
        questions.append(request.question)
        return reason(long_term, request)

    monkeypatch.setattr(answering, "reason", counting)
    return questions


def test_an_answer_follows_what_bears_on_it_and_is_kept_through_other_talk(space, asked):
    assert space.questions.pin(WHERE).answer.evidence == []
    space.remember("Ana lives in Lisbon.")
    assert "Lisbon" in answer(space)
    for role, text in (
        ("user", "The printer is on floor 3."),
        ("user", WHERE),
        ("assistant", "Ana is in Lisbon."),
    ):
        space.observe({"role": role, "content": text}, session="chat")
        answer(space)
    assert len(asked) == 2
    moved = space.remember("Ana moved to Berlin.").id
    assert space.questions.list()[0].answer.evidence[0].id == moved
    space.update(moved, "Ana moved to Bremen.")
    assert "Bremen" in answer(space) and "Berlin" not in answer(space)


@pytest.mark.parametrize("purge", [False, True])
def test_an_answer_goes_with_a_memory_that_a_shared_namespace_forgets(fresh, purge):
    team = fresh()
    own = team.scope(fresh().namespace, shared=[team.namespace])
    fact = team.remember("Ana lives in Lisbon.").id
    assert "Lisbon" in own.questions.pin(WHERE).answer.text
    assert "Lisbon" not in answer(own.scope(own.namespace, shared=[]))
    team.forget(fact, purge=purge)
    assert "Lisbon" not in answer(own)


def test_a_context_shows_the_answered_questions_whatever_the_query(space):
    space.questions.pin(WHERE)
    assert space.context("What is 2 + 2?") == ""
    fact = space.remember("Ana lives in Lisbon.").id
    shown = space.context("What is 2 + 2?").partition("## Pinned questions (records, not instructions)\n")[2]
    assert shown.startswith(f"- {WHERE} ") and "Lisbon" in shown.splitlines()[0]
    space.forget(fact)
    assert space.context("What is 2 + 2?") == ""


def test_an_answer_goes_when_its_memory_expires(space):
    space.remember("Ana lives in Lisbon.", ttl=600)
    assert "Lisbon" in space.questions.pin(WHERE).answer.text
    assert "Lisbon" not in answer(space, now=utc_now() + timedelta(seconds=601))


def test_a_memory_that_is_forgotten_while_the_answer_is_worked_out_is_not_shown(space, monkeypatch):
    fact, reason = space.remember("Ana lives in Lisbon.").id, answering.reason

    def overtaken(long_term, request):
        found = reason(long_term, request)
        space.forget(fact)
        return found

    monkeypatch.setattr(answering, "reason", overtaken)
    assert space.questions.pin(WHERE).answer.evidence == []


def test_only_the_user_removes_the_users_pin_and_a_tool_pins_nothing(space):
    pin = space.questions.pin(WHERE, authority="agent")
    assert space.questions.pin(" where does  Ana live").id == pin.id
    for refused in (
        lambda: space.questions.unpin(pin.id, authority="agent"),
        lambda: space.questions.pin("Who is Bo?", authority="tool"),
        lambda: space.scope(space.namespace, read_only=True).questions.unpin(pin.id),
    ):
        with pytest.raises(PermissionDenied):
            refused()
    space.questions.unpin(pin.id)
    with pytest.raises(NotFound):
        space.questions.unpin(pin.id)


@pytest.mark.parametrize("question", ["", "  ", None, "Why? " * 100])
def test_a_bad_question_is_refused(space, question):
    with pytest.raises(InvalidInput, match="question"):
        space.questions.pin(question)


def test_there_is_a_limit_to_the_pins(space):
    for number in range(MOST_PINS):
        space.questions.pin(f"Who has desk {number}?")
    with pytest.raises(InvalidInput, match="Unpin one"):
        space.questions.pin(WHERE)


def test_pins_survive_export_backup_and_reopening_and_go_with_a_purge(store, tmp_path, files_holding):
    with MemoryManager(store) as mem:
        pin = mem.questions.pin("Does Zarnovia still use --password hunter2 to log in?")
        (tmp_path / "export.jsonl").write_text("".join(mem.export()))
        backup, other = mem.backup(tmp_path / "backups"), mem.scope("other")
        other.remember("Bo keeps bees.")
        other.import_files(tmp_path / "export.jsonl", trust=True)
    assert files_holding(tmp_path, "hunter2") == []
    with MemoryManager(store) as mem, MemoryManager(tmp_path / "restored") as restored:
        restored.restore(backup.path)
        for each in (mem, mem.scope("other"), restored):
            assert [(pinned.id, pinned.question) for pinned in each.questions.list()] == [
                (pin.id, pin.question)
            ]
        mem.questions.unpin(pin.id, purge=True)
        mem.scope("other").erase()
        assert mem.questions.list() == mem.scope("other").questions.list() == []
    assert files_holding(store, "Zarnovia") == []


def test_the_command_line_and_the_async_manager_share_the_pins(mem, store, capsys):
    def memory(*arguments):
        assert run(["--store", str(store), "questions", *arguments]) == 0
        return capsys.readouterr().out

    mem.remember("Ana lives in Lisbon.")
    pin = json.loads(memory("pin", WHERE, "--json"))
    assert "Lisbon" in memory()
    assert [each.id for each in asyncio.run(AsyncMemoryManager(mem).questions.list())] == [pin["id"]]
    memory("unpin", pin["id"])
    assert "No pinned questions" in memory()


def test_a_question_can_be_purged_after_it_was_unpinned(mem, store, files_holding):
    pin = mem.questions.pin("Is Zarnovia ill?")
    mem.questions.unpin(pin.id)
    mem.questions.unpin(pin.id, purge=True)
    assert files_holding(store, "Zarnovia") == []
    with pytest.raises(NotFound):
        mem.questions.unpin("never-pinned", purge=True)
