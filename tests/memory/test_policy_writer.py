"""The language model's writer, through a real `dspy.LM` and a local server."""

import pytest

from graph.reading.local import LocalReader
from memory import MemoryManager
from memory.assistants import Assistants
from tests.meta.policies.calls import call, decisions, ran, refund, rule
from tests.servers.lm_server import Reply, fields

RULE = "Never issue a refund over $200."
CAP = 'tool == "issue_refund" && args.amount > 200'
TOOL = {
    "name": "issue_refund",
    "description": "Refund an order.",
    "input_schema": {"properties": {"amount": {}}},
}


def writes(breach=CAP, **more):
    draft = {
        "number": 1,
        "status": "enforced",
        "breach": breach,
        "blocks": [refund(450)],
        "allows": [refund(45)],
    }
    return fields(policies=[draft | more])


@pytest.fixture
def mem(store, lm_server, monkeypatch):
    """Texts are read locally, so that every request is the writer's."""
    monkeypatch.setattr(
        Assistants, "read", lambda self, texts, *_: LocalReader(self.settings.models).read(texts)
    )
    with MemoryManager(store, lm=lm_server.lm()) as manager:
        yield manager


def stored(mem):
    return mem.remember(RULE, memory_type="constraint")


def test_it_is_given_the_rule_the_tools_and_the_facts_and_no_check_calls_it(mem, lm_server):
    mem.declare_tools([TOOL])
    mem.remember("Refunds are paid by Brightco.")
    lm_server.script(writes())
    assert stored(mem).warnings == []
    [listed] = mem.rules()
    assert (listed.status, listed.policy.breach, listed.policy.author) == ("enforced", CAP, "lm")
    assert (
        decisions(mem, refund(450), refund(45), call("new_tool"), "Refund $900.") == "block allow allow allow"
    )
    [prompt] = lm_server.prompts
    assert all(words in prompt for words in (RULE, "Refund an order.", "Brightco", "last_call("))


@pytest.mark.parametrize(
    ("first", "fault"),
    [
        (writes("args.amount > 20"), "policy.allows.0: it stops"),
        (writes("amount > 200"), "unknown name amount"),
        (writes(blocks=[]), "give an example"),
        (writes(blocks=[{"args": 1}]), "blocks.0"),
    ],
    ids=["wrong", "unknown name", "no example", "malformed example"],
)
def test_it_is_told_what_failed_and_repairs_it(mem, lm_server, first, fault):
    lm_server.script(first, writes())
    assert stored(mem).warnings == []
    assert [fault in prompt.partition("[[ ## rules ## ]]")[2] for prompt in lm_server.prompts] == [
        False,
        True,
    ]
    assert mem.rules()[0].policy.breach == CAP


@pytest.mark.parametrize(
    "reply",
    [writes("false"), fields(policies='[{"number": 1, "sta'), fields(policies=[]), Reply(status=400)],
    ids=["never repaired", "cut off", "left out", "refused"],
)
def test_the_local_writer_stands_in_and_the_receipt_says_so(mem, lm_server, reply):
    lm_server.script(reply)
    [warning] = stored(mem).warnings
    assert warning.startswith("The local writer was used, because")
    assert len(lm_server.requests) <= 3
    assert mem.rules()[0].policy.author == "local"
    assert decisions(mem, refund(450)) == "block"


@pytest.mark.parametrize("status", ["judged", "advice"])
def test_it_may_say_that_no_policy_can_decide(mem, lm_server, status):
    lm_server.script(fields(policies=[{"number": 1, "status": status}]))
    stored(mem)
    assert [(each.status, each.policy) for each in mem.rules()] == [(status, None)]


@pytest.mark.parametrize("way", ["declared", "observed", "guarded"])
def test_it_runs_again_once_for_a_new_tool(mem, lm_server, way):
    action = call("refund_order", amount=450)
    meet = {
        "declared": lambda: mem.declare_tools([TOOL | {"name": "refund_order"}]),
        "observed": lambda: (ran(mem, action), mem.consolidate()),
        "guarded": lambda: mem.guard(lambda amount: None, name="refund_order")(45),
    }[way]
    lm_server.script(writes())
    stored(mem)
    assert decisions(mem, action) == "allow"
    lm_server.script(writes('tool in ["issue_refund", "refund_order"] && args.amount > 200'))
    meet()
    meet()
    assert decisions(mem, action) == "block"
    [prompt] = lm_server.prompts
    assert "refund_order" in prompt


def test_a_policy_stays_when_writing_it_again_fails(mem, lm_server):
    lm_server.script(writes(), Reply(status=400))
    stored(mem)
    assert mem.declare_tools([TOOL])
    assert mem.rules()[0].policy.breach == CAP


def test_a_persons_policy_is_never_sent_or_rewritten(mem, lm_server):
    rule(mem, CAP, RULE)
    mem.declare_tools([TOOL])
    mem.compile_rules()
    assert (lm_server.requests, mem.rules()[0].policy.author) == ([], "person")
