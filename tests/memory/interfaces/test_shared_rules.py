"""A key made with --only meets the server's shared rules, and can't read the namespace that holds them."""

from itertools import count
from types import SimpleNamespace

import httpx2
import pytest

from memory import MemoryManager
from memory.interfaces.http import Options, create_app, running
from memory.interfaces.keys import Keys
from memory.interfaces.shared_rules import bound_view

HIDDEN_WORDS = ("falcon", "globex is", "handbook")


def call(tool, **args):
    return {"tool": tool, "args": args}


def rule(text, breach):
    return {"text": text, "memory_type": "constraint", "policy": {"breach": breach}}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    store, numbers = tmp_path_factory.mktemp("shared-rules") / "store", count()
    with MemoryManager(store, shared_namespaces=["handbook"]) as manager:
        handbook = manager.scope("handbook")
        handbook.remember("Globex is a competitor.")
        rules = [
            rule("Falcon refunds stop at $200.", 'tool == "refund" && args.amount > 200'),
            rule("Falcon is not sold to competitors.", 'tool == "sell" && is_a(args.to, "competitor")'),
            rule("Falcon ships once a session.", 'tool == "ship" && size(calls("ship")) > 0'),
            rule("Falcon files are kept.", 'tool == "shred"'),
        ]
        ids = [receipt.id for receipt in handbook.remember_many(rules)]
        handbook.update(ids[3], watch=True)
        with (
            running(create_app(manager, options=Options(rate=0))) as url,
            httpx2.Client(base_url=url, timeout=120, trust_env=False) as http,
        ):

            def user(*also, role="write"):
                name = f"user:{next(numbers)}"
                token, _ = Keys(store).create(name, role=role, namespaces=[name, *also])
                http.headers["Authorization"] = f"Bearer {token}"
                return manager.scope(name)

            yield SimpleNamespace(http=http, user=user, ids=ids, manager=manager)


def over_http(server, action, **options):
    return server.http.post("/v1/check", json={"action": action, **options}).json()


def over_mcp(server, action):
    params = {"name": "check_action", "arguments": {"action": action}}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    accept = {"Accept": "application/json, text/event-stream"}
    return server.http.post("/mcp", json=message, headers=accept).json()["result"]["structuredContent"]


def leaks(value):
    return [word for word in HIDDEN_WORDS if word in str(value).lower()]


@pytest.mark.parametrize("check", [over_http, over_mcp])
@pytest.mark.parametrize("role", ["read", "write"])
def test_a_shared_rule_blocks_and_its_words_are_withheld(server, check, role):
    server.user(role=role)
    verdict = check(server, call("refund", amount=450))
    assert (verdict["decision"], verdict["violations"][0]["memory_id"]) == ("block", server.ids[0])
    assert check(server, call("refund", amount=20))["decision"] == "allow"
    events = server.http.get("/v1/events").json()
    assert len(events) == (role == "write")
    assert leaks([verdict, events]) == []


def test_a_check_that_leaves_no_event_meets_the_shared_rules_too(server):
    server.user()
    verdict = server.http.post("/v1/check?record=false", json={"action": call("refund", amount=450)}).json()
    assert (verdict["decision"], leaks(verdict), server.http.get("/v1/events").json()) == ("block", [], [])


def test_a_key_that_reads_the_namespace_is_told_the_rule(server):
    server.user("handbook")
    assert "Falcon refunds stop at $200." in over_http(server, call("refund", amount=450))["reasoning"]


def test_a_shared_rule_sees_both_namespaces_facts_and_the_callers_history(server):
    own = server.user()
    own.remember("Initech is a competitor.")
    verdicts = [over_http(server, call("sell", to=name)) for name in ("Globex", "Initech", "Acme")]
    assert [each["decision"] for each in verdicts] == ["block", "block", "allow"]
    assert leaks(verdicts) == []
    own.rulebook.admit(call("ship"), "s")
    assert [over_http(server, call("ship"), session=each)["decision"] for each in "st"] == ["block", "allow"]


def test_a_hooks_check_knows_that_a_shared_rule_needs_the_earlier_calls(server):
    _, key = Keys(server.manager.settings.store).create("hook", role="write", namespaces=["hook"])
    assert bound_view(server.manager, key, None).rulebook.looks_back()


def test_a_keys_own_policy_cannot_ask_what_the_shared_namespace_knows(server):
    own = server.user()
    own.remember(**rule("Do not probe.", 'tool == "probe" && is_a(args.name, "competitor")'))
    assert over_http(server, call("probe", name="Globex"))["decision"] == "allow"
    asked = [
        server.http.post(f"/v1/{route}", json={"query": "Falcon refunds and Globex"})
        for route in ("recall", "context")
    ]
    assert leaks([each.raise_for_status().text for each in (*asked, server.http.get("/v1/rules"))]) == []


def test_a_watched_shared_rule_is_recorded_without_its_words(server):
    own = server.user()
    assert over_http(server, call("shred"))["decision"] == "allow"
    events = server.http.get("/v1/events").json()
    assert [(each["kind"], each["memory_ids"]) for each in events] == [("watch", [server.ids[3]])]
    assert leaks(events) == []
    assert own.list() == []
