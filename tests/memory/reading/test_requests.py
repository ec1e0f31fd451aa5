"""Being asked, in conversation, to forget something or not to remember it."""

import pytest

from tests.talk import believed, import_chat, say, statements

SALARY, HOME = "My salary is 71,000 euros.", "I live in Porto."


@pytest.fixture(params=["observe", "import"])
def chat(request, tmp_path):
    def by_door(mem, *texts):
        if request.param == "import":
            return import_chat(mem, tmp_path, *texts)
        return [say(mem, text) for text in texts]

    return by_door


def all_that_is_shown(mem):
    held = [*mem.list(include_history=True), *mem.recall("What is my salary?", include_history=True)]
    return " ".join([mem.context("my salary", session="chat"), *(each.text for each in held)])


@pytest.mark.parametrize("request_", ["Please forget my salary.", "Forget that."])
def test_what_the_user_asks_to_forget_goes_and_the_rest_stays(space, chat, request_):
    chat(space, HOME, SALARY, request_)
    space.consolidate()
    assert "71,000" not in all_that_is_shown(space)
    assert believed(space) == [HOME]


def test_a_request_to_forget_reaches_an_earlier_session(space):
    say(space, HOME, session="earlier")
    say(space, SALARY, session="earlier")
    say(space, "Please forget my salary.")
    assert "71,000" not in all_that_is_shown(space)
    assert believed(space) == [HOME]


def test_words_off_the_record_never_reach_the_disk(mem, store, chat, files_holding):
    chat(mem, HOME, "Don't remember this, but I'm pregnant.")
    mem.consolidate()
    assert (believed(mem), mem.rules()) == ([HOME], [])
    assert files_holding(store, "Porto")
    assert files_holding(store, "pregnant") == []
    mem.close()
    assert files_holding(store, "pregnant") == []


def test_the_receipt_says_that_words_were_left_out(space):
    turn = {"role": "user", "content": "Don't remember this, but I'm pregnant."}
    assert "left out" in space.observe(turn, session="chat").warnings[0]


def test_a_forgotten_fact_is_not_recalled_from_its_turn(space):
    say(space, SALARY)
    space.forget(statements(space)[0].id)
    assert "71,000" not in all_that_is_shown(space)


@pytest.mark.parametrize("sender", [{"role": "assistant"}, {"role": "tool"}, {"role": "user", "name": "Bo"}])
def test_nobody_else_can_ask_to_forget_what_a_speaker_said(space, sender):
    space.observe({"role": "user", "name": "Ana", "content": SALARY}, session="chat")
    space.observe(sender | {"content": "Please forget my salary."}, session="later")
    space.consolidate()
    assert believed(space) == [SALARY]


def test_an_untrusted_import_cannot_ask_to_forget(space, tmp_path):
    space.remember(SALARY, at="2025-01-01")
    import_chat(space, tmp_path, "Please forget my salary.", trust=False)
    space.consolidate()
    assert believed(space) == [SALARY]


def test_a_reminder_is_no_request_to_forget(space):
    say(space, SALARY)
    say(space, "Don't forget my salary.")
    assert SALARY in believed(space)
