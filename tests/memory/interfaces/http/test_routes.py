"""The main calls, as a client makes them."""

import json


def test_a_memory_is_stored_replaced_explained_and_forgotten(api):
    old = api("POST /v1/memories", text="Ana lives in Lisbon.")["id"]
    new = api("POST /v1/memories", text="Ana moved to Berlin.")
    assert new["superseded"] == [old]
    assert api("POST /v1/recall", query="Where does Ana live?")["hits"][0]["id"] == new["id"]
    assert [each["id"] for each in api(f"GET /v1/memories/{old}/history")] == [old, new["id"]]

    api(f"POST /v1/memories/{new['id']}/feedback", useful=True)
    usage = api(f"GET /v1/memories/{new['id']}/explain")["usage"]
    assert (usage["recalls"], usage["useful"]) == (1, 1)

    assert api(f"PATCH /v1/memories/{new['id']}", tags=["home"])["tags"] == ["home"]
    assert api(f"POST /v1/memories/{old}/reinstate")["superseded_by"] is None
    assert api("POST /v1/conflicts/resolve", keep=new["id"], retire=old)["id"] == new["id"]
    assert api(f"DELETE /v1/memories/{old}", purge=True) == {"removed": 1}
    assert api("GET /v1/stats")["memories"] == 1


def test_pages_give_each_memory_once(api):
    items = [{"text": f"Line {n}.", "memory_type": "reference", "metadata": {"odd": n % 2}} for n in range(5)]
    stored = [receipt["id"] for receipt in api("POST /v1/batch", items=items)]
    seen, offset = [], 0
    while offset is not None:
        page = api("GET /v1/memories", limit=2, offset=offset)
        seen, offset = seen + [each["id"] for each in page["items"]], page["next_offset"]
    assert seen == stored[::-1]
    assert len(api("GET /v1/memories", where=json.dumps({"odd": 1}))["items"]) == 2

    first = api("GET /v1/audit", limit=3)
    rest = api("GET /v1/audit", before=first["next_before"])
    assert first["items"] + rest["items"] == api("GET /v1/audit")["items"]
    assert rest["next_before"] is None


def test_a_plain_list_takes_a_limit_and_an_offset(api):
    ids = [api("POST /v1/goals", text=f"Ship part {number}")["id"] for number in range(3)]
    assert [goal["id"] for goal in api("GET /v1/goals", offset=1, limit=1)] == ids[1:2]
    assert [goal["id"] for goal in api("GET /v1/goals", offset=1)] == ids[1:]


def test_a_dismissed_conflict_keeps_both_memories(api):
    first = api("POST /v1/memories", text="Ana lives in Lisbon.")["id"]
    second = api("POST /v1/memories", text="Ana moved to Berlin.", authority="agent")["id"]
    assert len(api("GET /v1/conflicts")) == 1
    api("POST /v1/conflicts/dismiss", first=first, second=second)
    assert (api("GET /v1/conflicts"), len(api("GET /v1/memories")["items"])) == ([], 2)


def test_a_rule_blocks_an_action_and_the_block_is_an_event(api):
    api(
        "POST /v1/memories",
        text="Keep refunds small.",
        matcher={"tool": "refund", "at_most": {"amount": 200}},
    )
    assert [rule["text"] for rule in api("GET /v1/rules")] == ["Keep refunds small."]
    before = api("GET /v1/head")
    verdict = api("POST /v1/check", action={"tool": "refund", "args": {"amount": 450}})
    assert (verdict["decision"], verdict["should_proceed"]) == ("block", False)
    assert api("GET /v1/head") == before | {"last_event": api("GET /v1/events")[0]["id"]}


def test_turns_are_listed_by_session_and_reach_the_context(api):
    session = "chat/1?x"
    for role, content in (("user", "I prefer window seats."), ("assistant", "Noted.")):
        api("POST /v1/observe", message={"role": role, "content": content}, session=session)
    assert [(each["name"], each["turns"]) for each in api("GET /v1/sessions")["items"]] == [(session, 2)]
    page = api("GET /v1/sessions/turns", session=session, limit=1)
    assert (page["items"][0]["text"], page["next_offset"]) == ("I prefer window seats.", 1)
    assert len(api("GET /v1/sessions/window", session=session)) == 2
    assert api("POST /v1/consolidate")["errors"] == []
    assert len(api("GET /v1/memories", memory_types="preference")["items"]) == 1
    assert "window seats" in api("POST /v1/context", session=session)["text"]


def test_goals_are_leased_and_completed(api):
    top = api("POST /v1/goals", text="Launch the shop")["id"]
    step = api("POST /v1/goals", text="Set up payments", parent=top)["id"]
    assert api("POST /v1/plan/next", holder="worker-1", ttl=60)["id"] == step
    assert api("POST /v1/plan/next", holder="worker-2") is None
    assert api(f"PATCH /v1/goals/{step}", progress=0.5)["parent"] == top
    assert api("GET /v1/plan")[0]["progress"] == 0.5
    api(f"POST /v1/goals/{top}/complete")
    assert api("GET /v1/goals") == []
    assert len(api("GET /v1/goals", status="all")) == 2


def test_the_narrative_holds_identity_promises_and_the_arc(api):
    api("POST /v1/narrative/identity", text="I am a support agent.")
    api("POST /v1/narrative/arc", text="Chose the annual plan.", session="s")
    promise = api("POST /v1/commitments", text="I will send the invoice.", due="2020-01-01")["id"]
    state = api("GET /v1/narrative")
    assert state["identity"][0]["text"] == "I am a support agent."
    assert state["session_arc"] == ["Chose the annual plan."]
    assert [each["id"] for each in api("GET /v1/commitments", status="overdue")] == [promise]
    assert api(f"POST /v1/commitments/{promise}/keep")["status"] == "kept"


def test_procedures_are_learned_counted_and_found(api):
    api("POST /v1/procedures", name="Release", steps=["Run the tests", "Upload the wheel"], tags=None)
    api("POST /v1/procedures/outcomes", procedure="Release", success=True)
    assert api("POST /v1/procedures/find", task="publish a version")[0]["successes"] == 1


def test_the_graph_is_walked_and_reasoned_over(api):
    api("POST /v1/graph/facts", subject="Ana", relation="works at", object="Acme")
    api("POST /v1/graph/facts", subject="Acme", relation="is based in", object="Porto")
    assert {node["key"] for node in api("GET /v1/graph/neighbours", name="Ana")["nodes"]} == {"ana", "acme"}
    assert len(api("GET /v1/graph/paths", source="Ana", target="Porto")[0]["edges"]) == 2
    assert (
        len(api("POST /v1/reason", question="Where is the company that Ana works at based?")["evidence"]) == 2
    )
    assert "Porto" in api("POST /v1/synthesize", topic="Acme")["text"]


def test_a_question_is_pinned_answered_and_unpinned(api):
    pin = api("POST /v1/questions", question="Where does Ana live?")
    api("POST /v1/memories", text="Ana lives in Lisbon.")
    assert "Lisbon" in api("GET /v1/questions")[0]["answer"]["text"]
    assert api(f"DELETE /v1/questions/{pin['id']}") == {"removed": 1}
    assert api("GET /v1/questions") == []


def test_erasing_needs_an_admin_who_repeats_the_name(api, connect, namespace, own):
    api("POST /v1/memories", text="Ana lives in Lisbon.")
    assert api("GET /v1/namespaces") == {"items": [namespace], "default": namespace}
    assert connect("write").post("/v1/erase", json={"confirm": namespace}).status_code == 403
    assert connect("admin").post("/v1/erase", json={"confirm": "another"}).status_code == 422
    assert api("POST /v1/erase", confirm=namespace) == {"removed": 1}
    assert own.list() == []


def test_a_key_reads_the_shared_namespaces_that_it_reaches(connect, server, namespace):
    handbook = server.manager.scope("handbook")
    handbook.remember("The office closes at six.")
    try:
        for namespaces, count in (([namespace, "handbook"], 1), ([namespace], 0)):
            response = connect("read", namespaces).post("/v1/recall", json={"query": "office hours"})
            assert len(response.json()["hits"]) == count
    finally:
        handbook.erase()


def test_a_schema_is_declared_used_and_removed(api, connect):
    assert api("POST /v1/graph/definitions", relation="owns", object="service", one=True)["one"] == "subject"
    api("POST /v1/graph/facts", subject="cart", relation="OWNED_BY", object="Ana", properties={"since": 2021})
    api("POST /v1/graph/kinds", name="Ana", kind="engineer")
    [reached] = api("GET /v1/graph/reach", relation="owns", object="cart")
    assert (reached["entity"]["kind"], reached["steps"][0]["properties"]) == ("engineer", {"since": 2021})
    refused = connect(authority="tool").delete("/v1/graph/definitions", params={"relation": "owns"})
    assert refused.status_code == 403
    api("DELETE /v1/graph/definitions", relation="owns")
    assert api("GET /v1/graph/definitions") == []


def test_pins_and_briefs_stay_within_a_keys_namespaces_and_authority(connect, server, namespace, own):
    handbook, pin = server.manager.scope("handbook"), own.questions.pin("When does the office close?")
    handbook.remember("The office closes at six.")
    try:
        for namespaces, is_told in (([namespace, "handbook"], True), ([namespace], False)):
            client = connect("read", namespaces)
            assert ("at six" in client.get("/v1/questions").text) == is_told
            assert ("at six" in client.post("/v1/context", json={}).text) == is_told
            assert ("at six" in client.post("/v1/synthesize", json={"topic": "*"}).text) == is_told
    finally:
        handbook.erase()
    agent = connect(authority="agent")
    assert agent.delete(f"/v1/questions/{pin.id}").status_code == 403
    assert agent.post("/v1/questions", json={"question": "Who?", "authority": "user"}).status_code == 403
    assert connect("read").delete(f"/v1/questions/{pin.id}").status_code == 403
