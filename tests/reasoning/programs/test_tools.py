"""What the reasoner is shown, and the graph's queries as it asks for them."""

import pytest

from memory import MemoryManager, RLMMemoryReasoner
from tests.servers.lm_server import answers, fields, shown

UNKNOWN = fields(answer="unknown", citations=[])


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    """Its chain of dependencies runs through a shared namespace. No test writes to it."""
    store = tmp_path_factory.mktemp("team") / "store"
    with MemoryManager(
        store, shared_namespaces=["platform"], timezone="America/Chicago", lm_timeout=600
    ) as mem:
        mem.graph.define("owns", one="subject", inverse="belongs to")
        mem.graph.relate("Ravi", "owns", "ledger", at="2025-01-10")
        mem.graph.relate("Sofia", "owns", "ledger", at="2025-08-01")
        mem.graph.relate("checkout", "depends on", "ledger", at="2025-02-01")
        mem.graph.relate("storefront", "depends on", "checkout", at="2025-09-01")
        mem.scope("platform").graph.relate("ledger", "depends on", "Redis", at="2025-01-01")
        mem.scope("other").graph.relate("payroll", "depends on", "Redis", at="2025-01-01")
        mem.remember("Lucy Tran leads Platform. Lucy Tran lives in Oslo.", at="2025-01-06")
        mem.remember("Lucy Tran moved to Bergen.", at="2025-03-05T02:00:00Z")
        mem.remember("The door code is 4821.", at="2025-01-01", ttl="1d")
        mem.observe({"role": "user", "content": "is the kiln still hot?"}, session="s", at="2025-04-01")
        yield mem


def asking(*calls):
    return fields(answer="unknown", citations=[], queries="\n".join(calls))


def found(team, lm_server, call, **options):
    """What follows each `=>` in the call's results."""
    lm_server.script(asking(call), UNKNOWN)
    RLMMemoryReasoner(team, lm=lm_server.lm(), prompt_characters=2000)(question="Who?", **options)
    return [line.split(" => ")[1].split(",")[0] for line in shown(lm_server.prompts[1]) if " => " in line]


def test_the_model_sees_ended_parts_unread_turns_and_local_days(team, lm_server):
    lm_server.script(UNKNOWN)
    RLMMemoryReasoner(team, lm=lm_server.lm())(question="What is the door code?")
    lines = "\n".join(shown(lm_server.prompts[0]))
    assert '(2025-01-06/Mon, the part "Lucy Tran lives in Oslo." ended 2025-03-04 by #5)' in lines
    assert "[5] (2025-03-04/Tue) Lucy Tran moved to Bergen." in lines
    assert "user: is the kiln still hot?" in lines
    assert "4821" not in lines


@pytest.mark.parametrize(
    ("call", "as_of", "expected"),
    [
        ("facts(subject='ledger', relation='belongs to')", None, ["Sofia owns ledger"]),
        (
            "facts('', 'is owned by', history=True)",
            None,
            ["Ravi owns ledger (ended)", "Sofia owns ledger"],
        ),
        ("facts(relation='own', history=True)", "2025-03-01", ["Ravi owns ledger"]),
        ("facts(object='Redis')", None, ["ledger depends on Redis"]),
        ("facts('Nobody')", None, []),
        ("reach('depend on', object='Redis')", None, ["ledger", "checkout", "storefront"]),
        ("reach('depend on', object='Redis')", "2025-03-01", ["ledger", "checkout"]),
        ("- `reach('depends on', 'storefront')`", None, ["checkout", "ledger", "Redis"]),
    ],
)
def test_queries_take_any_wording_and_keep_to_the_moment_and_the_namespaces(
    team, lm_server, call, as_of, expected
):
    assert found(team, lm_server, call, as_of=as_of) == expected


def test_a_timeline_tells_of_nothing_after_as_of(team, lm_server):
    lm_server.script(asking("timeline('Lucy Tran')"), UNKNOWN)
    RLMMemoryReasoner(team, lm=lm_server.lm(), prompt_characters=1)(question="Redis?", as_of="2025-02-01")
    assert shown(lm_server.prompts[1])[-1].endswith("Mon) Lucy Tran leads Platform. Lucy Tran lives in Oslo.")


def test_what_a_query_finds_can_be_cited(team, lm_server):
    lm_server.script(asking("facts('Sofia')"), answers("Sofia. She owns ledger.", "Sofia owns"))
    result = RLMMemoryReasoner(team, lm=lm_server.lm(), prompt_characters=1)(question="Where is Lucy Tran?")
    assert "Sofia" not in lm_server.prompts[0]
    assert (result.answer, result.evidence[0].at.month) == ("Sofia. She owns ledger. [1]", 8)


@pytest.mark.parametrize(
    "call",
    [
        "facts(who='Ravi')",
        "facts(str(1))",
        "reach('owns')",
        "search(5)",
        "search('a', k=0)",
        "facts(",
        "facts().pop()",
    ],
)
def test_the_model_is_told_of_a_call_that_cannot_be_made(team, lm_server, call):
    assert found(team, lm_server, call) == []
    assert shown(lm_server.prompts[1])[-1].startswith(f"{call} failed: ")


@pytest.mark.parametrize(("most_calls", "made"), [(1, 1), (2, 2), (12, 3)])
def test_a_model_that_only_asks_is_stopped(store, lm_server, most_calls, made):
    with MemoryManager(store, lm=lm_server.lm(), lm_max_calls=most_calls, lm_timeout=600) as mem:
        mem.graph.relate("Ravi", "owns", "ledger")
        lm_server.script(*(asking(f"timeline('Ravi', {k})") for k in range(1, 6)))
        answer = mem.reason("Where does Ravi live?")
    assert (answer.evidence, answer.method, len(lm_server.requests)) == ([], "reasoner", made)


def test_a_chain_whose_only_memory_was_edited_since_does_not_fail_the_answer(space, lm_server):
    space.remember("Bo keeps bees.", at="2024-01-01")
    edited = space.remember("kiln-api depends on Redis.", at="2024-01-01").id
    space.update(edited, "kiln-api depends on Kafka.")
    assert "Kafka" not in found(space, lm_server, 'reach("depends on", "kiln-api")', as_of="2025-01-01")
