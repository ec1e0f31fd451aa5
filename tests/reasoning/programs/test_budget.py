"""The limit that a provider is sent for one reply, seen from a local server."""

from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import pytest

from memory import MemoryManager
from reasoning.programs.budget import BoundedLM, Limits
from reasoning.programs.failures import ProgramFailure
from tests.servers.lm_server import Reply

CLAUDE = "anthropic/claude-sonnet-4-5"
THINKING = {"thinking": {"type": "enabled", "budget_tokens": 8000}}


def limits_sent(lm_server):
    return [each.get("max_tokens") or each.get("max_completion_tokens") for each in lm_server.requests]


@pytest.mark.parametrize(
    ("name", "options", "budget", "expected"),
    [
        ("openai/gpt-5", {}, 500_000, None),
        ("openai/gpt-5", {"reasoning_effort": "high"}, 50_000, 49_999),
        ("openai/gpt-5", {"max_tokens": 20_000}, 50_000, 20_000),
        ("openai/gpt-4o-mini", {}, 50_000, None),
        ("openai/gpt-4o-mini", {}, 10_000, 9_999),
        ("openai/a-local-reasoner", {}, 50_000, None),
        ("openai/a-local-reasoner", {}, 2_000, 1_999),
        (CLAUDE, THINKING, 500_000, 64_000),
        (CLAUDE, THINKING, 50_000, 49_999),
        (CLAUDE, {"reasoning_effort": "high"}, 50_000, 64_000),
    ],
)
def test_a_reply_has_the_models_own_limit_within_the_budget(lm_server, name, options, budget, expected):
    lm_server.script("Lisbon")
    assert BoundedLM(lm_server.lm(name, **options), Limits(600, 1, budget))("Where") == ["Lisbon"]
    assert limits_sent(lm_server) == [expected]


def test_a_budget_that_cannot_pay_for_the_thinking_makes_no_call(lm_server):
    with pytest.raises(ProgramFailure, match="limit on tokens"):
        BoundedLM(lm_server.lm(CLAUDE, **THINKING), Limits(600, 1, 6_000))("Where")
    assert lm_server.requests == []


def test_calls_side_by_side_share_one_budget_and_none_is_starved(lm_server):
    lm_server.script(Reply("Lisbon", tokens=10_000))
    lm = BoundedLM(lm_server.lm("openai/gpt-5"), Limits(600, 12, 50_000))
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lm, ["Where"] * 3)) == [["Lisbon"]] * 3
    assert limits_sent(lm_server) == [49_999, 39_999, 29_999]


@pytest.mark.skipif(bool(find_spec("litellm")), reason="LiteLLM is installed")
@pytest.mark.parametrize(
    ("name", "options"), [("cohere/command-r", {}), ("openai/scripted", {"extra_headers": {"a": "b"}})]
)
def test_a_model_that_needs_litellm_says_what_to_install(store, lm_server, name, options):
    with MemoryManager(store, lm=lm_server.lm(name, **options)) as mem:
        [warning] = mem.remember("Ana lives in Lisbon.").warnings
        answer = mem.reason("Where does Ana live?")
    assert "Lisbon" in answer.text
    assert 'pip install "dspy[litellm]"' in warning
    assert 'pip install "dspy[litellm]"' in answer.method
