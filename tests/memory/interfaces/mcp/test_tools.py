"""The tools, resources and prompt, through the SDK's client."""

import json

import pytest
from mcp import Client

from memory import MemoryManager
from memory.capturing import spool
from memory.capturing.captures import new_capture
from memory.interfaces.mcp import create_server

pytestmark = pytest.mark.anyio
RULE = "Never force-push to main."


async def test_every_tool_and_argument_is_described(client):
    tools = (await client.list_tools()).tools
    for tool in tools:
        assert tool.title and tool.description and tool.output_schema, tool.name
        assert all("description" in each for each in tool.input_schema["properties"].values()), tool.name
    writing = {tool.name for tool in tools if not tool.annotations.read_only_hint}
    assert writing == {"remember", "add_policy", "add_goal", "update_goal", "resolve_conflict", "forget"} | {
        "pin_question",
        "unpin_question",
        *("relate", "set_kind", "define_relation", "undefine_relation"),
    }


async def test_an_agent_pins_a_question_and_cannot_unpin_the_users(call, client, mem):
    mem.remember("Ana lives in Lisbon.")
    users = mem.questions.pin("Who is Bo?")
    own = await call("pin_question", question="Where does Ana live?")
    assert "Lisbon" in own["answer"]["text"]
    assert (await client.call_tool("unpin_question", {"id": users.id})).is_error
    assert await call("unpin_question", id=own["id"]) == {"removed": 1}
    assert [each["id"] for each in (await call("pinned_questions"))["questions"]] == [users.id]


async def test_what_is_remembered_is_found_in_every_way(call, mem):
    old = (await call("remember", text="Ana lives in Lisbon."))["id"]
    new = await call("remember", text="Ana moved to Berlin.")
    assert new["superseded"] == [old]
    assert mem.get(old).authority == "agent"
    assert (await call("recall", query="Where does Ana live?"))["hits"][0]["id"] == new["id"]
    assert (await call("reason", question="Where does Ana live?"))["evidence"][0]["id"] == new["id"]
    assert "Berlin" in (await call("context", query="Ana"))["text"]
    assert [each["status"] for each in (await call("explain", id=old))["versions"]] == [
        "superseded",
        "current",
    ]
    for arguments in ({}, {"entity": "Ana"}):
        assert "berlin" in [entity["key"] for entity in (await call("graph", **arguments))["entities"]]
    assert await call("forget", ids=[old, new["id"]]) == {"removed": 2}


async def test_contradicting_the_user_opens_a_conflict(call, mem):
    said = mem.remember("Ana lives in Lisbon.").id
    heard = (await call("remember", text="Ana moved to Berlin."))["id"]
    [pair] = (await call("conflicts"))["conflicts"]
    assert (pair["older"]["id"], pair["newer"]["id"]) == (said, heard)
    await call("resolve_conflict", keep=heard, retire=said)
    assert (await call("conflicts"))["total"] == 0


async def test_an_agent_adds_a_rule_and_cannot_lift_it(call, client):
    rule = (await call("remember", text=RULE))["id"]
    await call("remember", text=RULE, at="2020-01-01", valid_until="2020-01-02")
    reversal = (await call("remember", text="You may force-push to main now."))["id"]
    for tool, arguments in (
        ("forget", {"ids": [rule]}),
        ("resolve_conflict", {"keep": reversal, "retire": rule}),
    ):
        result = await client.call_tool(tool, arguments)
        assert result.is_error
        assert "only the user" in result.content[0].text
    for action in (
        "git push --force origin main",
        {"tool": "Bash", "args": {"command": "git push -f origin main"}},
    ):
        assert (await call("check_action", action=action))["decision"] == "block"


async def test_an_agent_cannot_lift_a_rule_through_the_turns_that_said_it(call, client, mem):
    said = [f"{RULE} Ana lives in Lisbon.", "Never force-push to main!"]
    turns = [mem.observe({"role": "user", "content": text}, session="s").id for text in said]
    mem.consolidate()
    [rule] = mem.rules()
    others = [memory.id for memory in mem.list() if memory.id not in (rule.id, *turns)]
    for id in (*others, *turns):
        await client.call_tool("forget", {"ids": [id], "purge": True})
    assert (await client.call_tool("update_goal", {"id": rule.id, "status": "abandoned"})).is_error
    assert (await call("check_action", action="git push --force origin main"))["decision"] == "block"


async def test_an_agents_purge_cannot_drop_a_prompt_that_waits_to_be_stored(call, client, store):
    id = (await call("remember", text="The gate is green."))["id"]
    spool.put(store, "default", new_capture("prompt", "s", text=RULE))
    assert (await client.call_tool("forget", {"ids": [id], "purge": True})).is_error
    assert await call("forget", ids=[id]) == {"removed": 1}
    assert len(spool.waiting(store, "prompt")) == 1


async def test_an_agent_cannot_end_a_safety_fact_by_restating_it(call, mem):
    fact = (await call("remember", text="Ana is allergic to peanuts."))["id"]
    await call("remember", text="Ana is allergic to peanuts.", valid_until="2020-01-01")
    await call("remember", text="Ana is no longer allergic to peanuts.")
    assert fact in [rule.id for rule in mem.rules()]


async def test_the_owner_can_let_agents_lift_rules(store):
    with MemoryManager(store, agents_may_lift_rules=True) as mem:
        rule = mem.remember(RULE).id
        async with Client(create_server(mem)) as client:
            assert (await client.call_tool("forget", {"ids": [rule]})).structured_content == {"removed": 1}


async def test_goals_are_added_advanced_and_closed(call):
    top = (await call("add_goal", text="Launch the shop"))["id"]
    step = (await call("add_goal", text="Set up payments", parent=top))["id"]
    assert (await call("update_goal", id=step, progress=0.5))["progress"] == 0.5
    assert (await call("goals"))["next"] == step
    assert (await call("update_goal", id=step, status="completed"))["status"] == "completed"
    assert (await call("update_goal", id=step, status="active"))["status"] == "active"


@pytest.mark.parametrize(
    ("tool", "arguments", "named"),
    [
        ("remember", {"text": " "}, "text"),
        ("remember", {"text": "A fact.", "authority": "user"}, "authority"),
        ("recall", {"query": "Ana", "as_of": "last week"}, "ISO 8601"),
        ("explain", {"id": "nothing"}, "nothing"),
    ],
)
async def test_a_mistake_comes_back_as_text_to_act_on(client, mem, tool, arguments, named):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    assert named in result.content[0].text
    assert mem.list() == []


async def test_the_argument_that_gemini_adds_is_accepted_and_excuses_no_other(call, client, mem):
    await call("remember", text="Ana lives in Lisbon.", wait_for_previous=True)
    refused = await client.call_tool("remember", {"text": "Bo too.", "wait_for_previous": True, "wait": 1})
    assert refused.is_error and "'wait'" in refused.content[0].text
    assert [each.text for each in mem.list()] == ["Ana lives in Lisbon."]


async def test_the_profile_rules_and_handoff_show_what_is_stored(client, mem):
    mem.remember(RULE)
    mem.remember("I prefer tabs.", memory_type="preference")
    for uri, text in (("memory://profile", "I prefer tabs."), ("memory://rules", RULE)):
        [content] = (await client.read_resource(uri)).contents
        assert json.loads(content.text)[0]["text"] == text
    [message] = (await client.get_prompt("handoff", {"topic": "the release"})).messages
    assert RULE in message.content.text


async def test_an_agent_builds_a_graph_of_its_own_and_cannot_change_the_users(call, client, mem):
    mem.graph.define("owns")
    assert (await client.call_tool("undefine_relation", {"relation": "owns"})).is_error
    await call("define_relation", relation="needs", subject="service", inverse=["props up"])
    await call("relate", subject="Redis", relation="props up", object="login", properties={"port": 6379})
    await call("relate", subject="cart", relation="needs", object="login")
    await call("set_kind", name="cart", kind="app")
    reached = (await call("reach", relation="needs", object="Redis"))["reached"]
    assert [each["entity"]["kind"] for each in reached] == ["service", "app"]
    assert (await call("facts", object="Redis"))["facts"][0]["properties"] == {"port": 6379}
    assert [each["authority"] for each in (await call("graph"))["relations"]] == ["user", "agent"]
    assert (await call("undefine_relation", relation="needs"))["relation"] == "needs"
