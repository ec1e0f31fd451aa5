"""Policies over HTTP, and what an agent's key may do to them."""

import pytest


def refund(amount, **more):
    return {"tool": "issue_refund", "args": {"amount": amount, **more}}


TEXT = "Keep refunds small."
POLICY = {
    "breach": 'tool == "issue_refund" && args.amount > 200',
    "blocks": [refund(450)],
    "allows": [refund(20)],
}


@pytest.fixture
def rule(api):
    return api("POST /v1/memories", text=TEXT, policy=POLICY)["id"]


@pytest.fixture
def decision(api):
    return lambda action, **more: api("POST /v1/check", action=action, **more)["decision"]


def record(api, call, session="chat"):
    message = {"role": "tool", "name": call["tool"], "arguments": call["args"], "content": "done"}
    api("POST /v1/observe", session=session, message=message)


def test_a_policy_is_stored_listed_watched_and_replaced(api, rule, decision):
    [listed] = api("GET /v1/rules")
    assert (listed["status"], listed["policy"]["breach"]) == ("enforced", POLICY["breach"])
    assert (decision(refund(450)), decision(refund(20))) == ("block", "allow")
    api(f"PATCH /v1/memories/{rule}", policy=listed["policy"], watch=True)
    assert decision(refund(450)) == "allow"
    assert len(api("GET /v1/events", kinds="watch")) == 1
    api(
        f"PATCH /v1/memories/{rule}", matcher={"tool": "issue_refund", "at_most": {"amount": 10}}, watch=False
    )
    assert decision(refund(20)) == "block"


def test_a_check_sees_its_sessions_calls(api, decision):
    api("POST /v1/memories", text="One refund a chat.", policy={"breach": 'size(calls("issue_refund")) > 0'})
    record(api, refund(5))
    assert [decision(refund(5), session=name) for name in ("chat", "another")] == ["block", "allow"]


def test_a_correction_settles_one_action(api, rule, decision):
    api(f"POST /v1/rules/{rule}/correct", action=refund(450), breaks=False)
    corrected = api(f"POST /v1/rules/{rule}/correct", action=refund(199), breaks=True)
    assert [each["breaks"] for each in corrected["corrections"]] == [False, True]
    assert [decision(refund(amount)) for amount in (450, 451, 199)] == ["allow", "block", "block"]


def test_a_replay_gives_the_latest_calls_verdicts(api, rule):
    for amount in (1, 450, 20):
        record(api, refund(amount))
    replayed = api(f"GET /v1/rules/{rule}/replay", limit=2)
    assert [(each["action"], each["decision"]) for each in replayed] == [
        (refund(450), "block"),
        (refund(20), "allow"),
    ]


def test_testing_a_policy_uses_the_facts_and_stores_nothing(api, own, connect):
    own.graph.relate("Acme", "is a", "competitor")
    before, client = api("GET /v1/head"), connect("read")

    def faults(**policy):
        return client.post("/v1/policies/test", json={"policy": policy}).json()["faults"]

    breach = 'is_a(args.customer, "competitor")'
    assert faults(breach=breach, blocks=[refund(1, customer="Acme")]) == []
    [missed] = faults(breach=breach, blocks=[refund(1, customer="Fernwood")])
    assert missed.startswith("policy.blocks.0: it allows")
    assert "can't be read as CEL" in faults(breach="tool ==")[0]
    assert api("GET /v1/head") == before


def test_tools_are_declared_and_compiling_keeps_a_persons_policy(api, rule, decision):
    schema = {"properties": {"amount": {"type": "number"}}}
    assert api("POST /v1/tools", tools=[{"name": "issue_refund", "input_schema": schema}]) == {"warnings": []}
    assert [(tool["name"], tool["args"]) for tool in api("GET /v1/tools")] == [
        ("issue_refund", {"amount": "number"})
    ]
    assert api("POST /v1/rules/compile") == api("POST /v1/rules/compile", ids=[rule]) == {"warnings": []}
    assert decision(refund(450)) == "block"


@pytest.mark.parametrize(
    ("route", "body", "status", "told"),
    [
        ("PATCH /v1/memories/{}", {"policy": {"breach": "amout > 1"}}, 422, "unknown name amout"),
        ("PATCH /v1/memories/{}", {"policy": POLICY | {"breach": "false"}}, 422, "policy.blocks.0"),
        ("POST /v1/policies/test", {"policy": POLICY | {"blocks": [5]}}, 422, "policy.blocks.0"),
        ("POST /v1/rules/{}/correct", {"action": "ls", "breaks": "no"}, 422, "breaks"),
        ("POST /v1/rules/nothing/correct", {"action": "ls", "breaks": True}, 404, "nothing"),
        ("POST /v1/rules/compile", {"ids": ["nothing"]}, 404, "nothing"),
        ("POST /v1/tools", {"tools": [{"name": "pay"}, {"description": "No name."}]}, 422, "with a name"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(api, connect, rule, route, body, status, told):
    before = api("GET /v1/head")
    response = connect().request(*route.format(rule).split(), json=body)
    assert response.status_code == status
    assert told in response.json()["detail"]
    assert api("GET /v1/head") == before


@pytest.mark.parametrize("memory_type", ["constraint", "preference"])
def test_an_agents_key_cannot_weaken_a_rule(api, connect, own, decision, memory_type):
    rule = own.remember(TEXT, memory_type=memory_type, policy=POLICY).id
    own.correct(refund(7), rule, breaks=False)
    agent, path, before = connect(authority="agent"), f"/v1/memories/{rule}", own.rules()
    verdict = decision(refund(450))
    refused = [
        agent.patch(path, json={"watch": True}),
        agent.patch(path, json={"policy": None}),
        agent.patch(path, json={"policy": {"breach": "false"}, "watch": True}),
        agent.patch(path, json={"policy": {"breach": "false"}, "memory_type": "episode"}),
        agent.patch(path, json={"matcher": {"tool": "nothing"}}),
        agent.post(f"/v1/rules/{rule}/correct", json={"action": refund(450), "breaks": False}),
        agent.post(f"/v1/rules/{rule}/correct", json={"action": refund(7), "breaks": True}),
        agent.post(f"/v1/rules/{rule}/correct", json={"action": "a", "breaks": False, "authority": "user"}),
        agent.post("/v1/rules/compile", json={}),
        agent.post("/v1/tools", json={"tools": [{"name": "issue_refund"}]}),
    ]
    assert [response.status_code for response in refused] == [403] * len(refused)
    assert own.rules() == before

    empty = {"breach": "false", "author": "person"}
    assert agent.patch(path, json={"policy": empty}).is_success
    for how in ({"policy": empty}, {"matcher": {"tool": "nothing"}}):
        assert agent.post("/v1/memories", json={"text": TEXT, "memory_type": memory_type, **how}).is_success
    assert own.rules()[0].policy == before[0].policy
    assert decision(refund(450)) == verdict != "allow"


def test_an_agents_key_can_tighten_a_rule(connect, rule, decision):
    agent = connect(authority="agent")
    agent.patch(f"/v1/memories/{rule}", json={"policy": {"breach": 'tool == "issue_credit"'}})
    agent.post(f"/v1/rules/{rule}/correct", json={"action": refund(199), "breaks": True})
    actions = [{"tool": "issue_credit", "args": {}}, refund(199), refund(450), refund(20)]
    assert list(map(decision, actions)) == ["block", "block", "block", "allow"]
