"""Warnings, for agents that can't ask their user."""

import os

import pytest

from memory.interfaces.hooks.asking import with_asking
from memory.interfaces.hooks.events import HookEvent, Reply, deciding
from memory.interfaces.hooks.places import Places

WARNING = deciding("warn", "It may break a rule.")
CALL = HookEvent("before_tool", "s1", tool="Bash", arguments={"command": "make deploy"}, can_ask=False)
TYPED = HookEvent("prompt", "s1", text="Go on.")


@pytest.fixture
def hook(tmp_path):
    def answer(event, reply=WARNING):
        return with_asking(Places(tmp_path), event, reply if event.moment == "before_tool" else Reply())

    return answer


def test_a_warned_call_is_denied_until_the_user_has_typed_and_then_passes_once_with_a_notice(hook):
    hook(TYPED)
    for _ in range(2):
        held = hook(CALL)
        assert held.decision == "deny"
        assert WARNING.reason in held.reason and "ask whether to go on" in held.reason
    hook(TYPED)
    passed = hook(CALL._replace(arguments={"description": "Deploy, as agreed", "command": "make deploy"}))
    assert passed.decision is None and WARNING.reason in passed.notice
    assert hook(CALL).decision == "deny"


@pytest.mark.parametrize("change", [{"author": "agent"}, {"author": "tool"}, {"session": "s2"}])
def test_only_the_user_of_that_session_can_answer(hook, change):
    hook(CALL)
    hook(TYPED._replace(**change))
    assert hook(CALL).decision == "deny"


def test_an_answer_covers_no_other_call_and_lifts_no_block(hook):
    hook(CALL)
    hook(TYPED)
    assert hook(CALL._replace(arguments={"command": "make deploy ENV=live"})).decision == "deny"
    assert hook(CALL, deciding("block", "No.")) == deciding("block", "No.")
    assert hook(CALL._replace(can_ask=True)) == WARNING


def test_an_old_answer_lapses(hook, tmp_path):
    hook(CALL)
    hook(TYPED)
    [answer] = Places(tmp_path).held.iterdir()
    os.utime(answer, (0, 0))
    assert hook(CALL).decision == "deny"


def test_a_call_that_cannot_be_held_is_denied_and_the_user_is_told_why(hook, tmp_path):
    (tmp_path / "run").write_text("in the way")
    reply = hook(CALL)
    assert reply.decision == "deny" and "can't be let through" in reply.notice
