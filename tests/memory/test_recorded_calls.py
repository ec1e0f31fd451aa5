"""The history that policies read: who records it, who shares it, and when it goes."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from langchain_core.messages import AIMessage
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode

from memory import ActionBlocked, MemoryManager
from memory.integrations.langgraph import guard_node, save_node
from meta.policies import history, sequence
from meta.policies.recording import Recorder
from tests.meta.policies.calls import TOTAL, call, decisions, ran, refund, rule


def issue_refund(amount: float, customer: str = "c1") -> dict:
    """Refund a customer."""
    if amount < 0:
        raise ValueError("The amount is negative.")
    return {"paid": amount}


def recorded(mem, id):
    return [each.action["args"]["amount"] for each in mem.replay(id)]


@pytest.fixture(params=["sqlite", "postgres"])
def opened(request, store):
    """Opens a manager on one journal. On PostgreSQL each worker has a folder of its own."""
    url = request.getfixturevalue("postgres_url") if request.param == "postgres" else None
    return lambda worker="a": MemoryManager(store / worker if url else store, postgres_url=url)


def test_history_is_shared_survives_a_restart_and_stays_in_its_namespace(opened):
    with opened() as first, opened("b") as second:
        rule(first, TOTAL)
        assert decisions(second, refund(401)) == "allow"
        ran(first, refund(300))
        first.guard(issue_refund)(300)
        first.scope("another").guard(issue_refund)(300)
        assert decisions(second, refund(400), refund(401)) == "allow block"
    with opened("c") as later:
        assert decisions(later, refund(400), refund(401)) == "allow block"


def test_two_guarded_calls_at_once_cannot_both_slip_under_a_total(opened, monkeypatch):
    both_checked, begin, waited = threading.Barrier(2, timeout=60), Recorder.begin, set()

    def begin_together(*arguments):
        if threading.get_ident() not in waited:
            waited.add(threading.get_ident())
            both_checked.wait()
        return begin(*arguments)

    def pay(mem):
        with suppress(ActionBlocked):
            return mem.guard(issue_refund)(600)

    monkeypatch.setattr(Recorder, "begin", begin_together)
    with opened() as first, opened("b") as second, ThreadPoolExecutor(2) as pool:
        rule(first, TOTAL)
        assert sorted(map(bool, pool.map(pay, (first, second)))) == [False, True]


def test_many_async_calls_fill_a_total_exactly(space):
    @space.guard(name="issue_refund")
    async def pay(amount, customer="c1"):
        return amount

    async def all_at_once():
        return await asyncio.gather(*(pay(250) for _ in range(10)), return_exceptions=True)

    rule(space, TOTAL)
    assert (
        sorted(type(each).__name__ for each in asyncio.run(all_at_once()))
        == ["ActionBlocked"] * 6 + ["int"] * 4
    )


def test_a_call_that_is_guarded_and_observed_counts_once_with_the_guards_result(space):
    id = rule(space, TOTAL)
    rule(space, 'tool == "close" && last_call("issue_refund").result.paid != 300', "Close only when paid.")
    for _ in range(2):
        ran(space, call("issue_refund", amount=300), str(space.guard(issue_refund)(300)))
    assert recorded(space, id) == [300, 300]
    assert decisions(space, refund(400), refund(401), call("close")) == "allow block allow"


@pytest.mark.parametrize("amount", [1200, -500])
def test_a_guarded_call_that_was_blocked_or_raised_does_not_count_when_its_error_is_observed(space, amount):
    rule(space, TOTAL)
    with pytest.raises((ActionBlocked, ValueError)) as error:
        space.guard(issue_refund)(amount)
    ran(space, refund(amount), f"Error: {error.value}")  # OpenAI's messages have no flag for a failure
    assert decisions(space, refund(1000), refund(1001)) == "allow block"


def test_an_observed_refusal_does_not_undo_an_earlier_call_of_the_same_kind(space):
    rule(space, TOTAL)
    space.guard(issue_refund)(600)
    with pytest.raises(ActionBlocked):
        space.guard(issue_refund)(600)
    ran(space, refund(600), "Not run.", failed=True)
    assert decisions(space, refund(400), refund(401)) == "allow block"


def test_a_guards_session_can_change_from_call_to_call(space):
    rule(space, 'calls("issue_refund") != []')
    pay = space.guard(issue_refund, session=iter(["a", "b", "a"]).__next__)
    assert pay(1) == pay(1)
    with pytest.raises(ActionBlocked):
        pay(1)


class Unprintable:
    def __str__(self):
        raise RuntimeError("It is detached.")


@pytest.mark.parametrize(
    "result", [Unprintable(), list(range(9_000)), "\0\ud800", float("nan"), b"\xff"], ids=type
)
def test_any_result_reaches_the_caller_and_the_call_counts(space, result):
    rule(space, TOTAL)
    assert space.guard(lambda amount, customer: result, name="issue_refund")(600, "c1") is result
    assert decisions(space, refund(401)) == "block"


def test_anthropics_blocks_are_paired_by_id_and_a_repeated_message_counts_once(space):
    id = rule(space, TOTAL)
    uses = [
        {"type": "tool_use", "id": f"t{n}", "name": "issue_refund", "input": refund(n)["args"]}
        for n in (600, 300)
    ]
    results = [
        {"type": "tool_result", "tool_use_id": f"t{n}", "content": "x", "is_error": n == 300}
        for n in (300, 600)
    ]
    for role, content in [("assistant", uses), ("user", results)] * 2:
        space.observe({"role": role, "content": content}, session="s", idempotency_key=role)
    assert recorded(space, id) == [600, 300]
    assert decisions(space, refund(400), refund(401)) == "allow block"


def test_more_calls_than_a_policy_can_see_leave_it_unchecked(space, monkeypatch):
    for module in (history, sequence):
        monkeypatch.setattr(module, "MOST_IN_SPAN", 2)
    rule(space, TOTAL)
    for _ in range(3):
        ran(space, refund(400))
    space.observe(
        {"role": "assistant", "tool_calls": [{"id": "x", "name": "issue_refund", "args": {}}]}, session="s"
    )
    assert decisions(space, refund(1)) == "unchecked"


def test_a_graphs_calls_count_once_and_a_stopped_step_not_at_all(space):
    id, steps = rule(space, TOTAL), iter([[600], [300, 300], [400], [1], []])

    def agent(state):
        named = [(f"{len(state['messages'])}-{n}", amount) for n, amount in enumerate(next(steps))]
        calls = [{"name": "issue_refund", "args": refund(amount)["args"], "id": key} for key, amount in named]
        return {"messages": [AIMessage("" if calls else "Done.", tool_calls=calls)]}

    graph = StateGraph(MessagesState)
    nodes = {
        "agent": agent,
        "guard": guard_node(space),
        "tools": ToolNode([issue_refund]),
        "save": save_node(space),
    }
    for name, node in nodes.items():
        graph.add_node(name, node)
    graph.add_conditional_edges(
        "agent", lambda state: "guard" if state["messages"][-1].tool_calls else "save"
    )
    for source, target in ((START, "agent"), ("tools", "agent"), ("save", END)):
        graph.add_edge(source, target)
    messages = graph.compile().invoke({"messages": [("user", "Refund my orders.")]})["messages"]
    paid = [json.loads(m.content)["paid"] for m in messages if m.type == "tool" and m.status == "success"]
    assert paid == [600, 400]
    assert [amount for amount in recorded(space, id) if amount in paid] == paid
    assert decisions(space, refund(0), refund(1)) == "allow block"


@pytest.mark.parametrize("purged", [slice(0, 1), slice(1, 2)], ids=["call", "result"])
def test_a_call_goes_with_either_of_its_turns(opened, purged):
    with opened() as mem:
        id = rule(mem, TOTAL)
        forgotten, turns = ran(mem, refund(100)), ran(mem, refund(600))
        assert recorded(mem, id) == [100, 600]
        mem.forget(forgotten[purged])
        mem.forget(turns[purged], purge=True)
        assert (recorded(mem, id), decisions(mem, refund(1000))) == ([], "allow")


@pytest.mark.parametrize("amount", [600, 1200], ids=["ran", "blocked"])
@pytest.mark.parametrize("way", ["purge", "erase"])
def test_no_byte_of_a_call_is_left(mem, store, files_holding, way, amount):
    id = rule(mem, TOTAL)
    with suppress(ActionBlocked):
        mem.guard(issue_refund, session="s")(amount, "Quillfeather")
    turns = ran(mem, refund(amount, "Quillfeather"), '{"note": "Zanzibarite"}')
    mem.consolidate()
    assert files_holding(store, "Quillfeather")
    # A verdict's event goes with its rule.
    mem.erase() if way == "erase" else mem.forget([*turns, *[id] * (amount > 1000)], purge=True)
    assert files_holding(store, "Quillfeather") == files_holding(store, "Zanzibarite") == []


def test_a_secret_in_a_guarded_call_is_not_kept(mem, store, files_holding):
    secret = "ghp_" + "a1B2" * 9
    assert mem.guard(lambda token: {"echo": token}, name="log_in")(secret) == {"echo": secret}
    assert files_holding(store, "log_in")
    assert files_holding(store, secret) == []
