"""An agent writes policies, through the SDK's client."""

import pytest
from mcp import Client
from mcp.shared.exceptions import MCPError

from memory.interfaces.mcp import create_server, policies
from meta.policies.language import LANGUAGE

pytestmark = pytest.mark.anyio
ADVICE = "Keep database migrations small and easy to review."
PUSH = "git push --force origin main"
DROPS = {"breach": 'runs("dropdb")', "blocks": ["dropdb shop"], "allows": ["createdb shop"]}


@pytest.fixture
def advice(mem, tmp_path):
    file = tmp_path / "AGENTS.md"
    file.write_text(f"# Database\n\n- {ADVICE}\n")
    mem.import_files(file, trust=True)
    [rule] = mem.rules()
    assert rule.status == "advice"
    return rule.id


@pytest.fixture
def enforced(mem):
    return mem.remember("Never force-push.", policy={"breach": 'runs("git push --force")'}).id


async def test_the_list_and_the_prompt_give_what_a_writer_needs(call, client, mem, advice, enforced):
    mem.declare_tools([{"name": "run_migration", "parameters": {"properties": {"name": {"type": "string"}}}}])
    listed = await call("rules_to_enforce")
    [rule] = listed["rules"]
    assert (rule["id"], rule["text"], rule["status"]) == (advice, ADVICE, "advice")
    assert "Database" in rule["place"]
    assert (listed["tools"][0]["args"], listed["language"]) == ({"name": "string"}, LANGUAGE)
    [message] = (await client.get_prompt("write_policies")).messages
    assert all(part in message.content.text for part in (LANGUAGE, ADVICE, advice, "run_migration"))
    assert enforced not in message.content.text


async def test_a_long_list_comes_in_pages(call, advice, enforced, monkeypatch):
    monkeypatch.setattr(policies, "PAGE", 1)
    first = await call("rules_to_enforce", include_enforced=True)
    last = await call("rules_to_enforce", include_enforced=True, offset=first["next_offset"])
    assert [rule["id"] for rule in first["rules"] + last["rules"]] == [advice, enforced]
    assert (last["next_offset"], last["language"]) == (None, None)


async def test_advice_is_a_reminder_until_a_policy_enforces_it(call, mem, advice):
    verdict = await call("check_action", action="Write a large database migration.")
    assert (verdict["decision"], verdict["reminders"]) == ("allow", [{"memory_id": advice, "rule": ADVICE}])
    added = await call("add_policy", rule_id=advice, **DROPS)
    assert added["status"] == "enforced"
    assert "dropdb shop" in added["understood"]
    assert mem.rules()[0].policy.author == "agent"
    assert (await call("check_action", action="dropdb orders"))["violations"][0]["memory_id"] == advice
    assert (await call("rules_to_enforce"))["rules"] == []


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"breach": 'runs("dropdb"'}, ["can't be read as CEL"]),
        ({"breach": 'ran("dropdb")'}, ["unknown name ran"]),
        ({"breach": 'runs("createdb")'}, ["blocks.0: it allows dropdb", "allows.0: it stops createdb"]),
        ({"breach": "true", "allows": []}, ["allows", "at least 1"]),
        ({"blocks": [{"tool": "Bash", "args": {}, "now": "soon"}]}, ["blocks.0.now", "ISO 8601"]),
        ({"rule_id": "nothing"}, ["rules_to_enforce"]),
    ],
)
async def test_faults_come_back_to_repair_and_nothing_is_stored(client, mem, enforced, change, told):
    before = mem.rules()
    result = await client.call_tool("add_policy", {"rule_id": enforced} | DROPS | change)
    assert result.is_error
    assert all(part in result.content[0].text for part in told), result.content
    assert mem.rules() == before


async def test_a_policy_cannot_make_a_rule_of_a_fact(client, mem):
    fact = mem.remember("Ana lives in Lisbon.").id
    assert (await client.call_tool("add_policy", {"rule_id": fact} | DROPS)).is_error
    assert mem.get(fact).memory_type == "fact"


async def test_an_agents_policy_weakens_nothing(call, client, enforced):
    for blocks in ([], [PUSH]):
        empty = {"rule_id": enforced, "breach": "false", "blocks": blocks, "allows": [PUSH]}
        assert (await client.call_tool("add_policy", empty)).is_error
    await call(
        "add_policy", rule_id=enforced, **DROPS | {"breach": 'false || runs("dropdb")', "allows": [PUSH]}
    )
    for action in (PUSH, "dropdb shop"):
        assert (await call("check_action", action=action))["decision"] == "block"


async def test_a_check_sees_its_sessions_calls(call, mem, enforced):
    deploy, smoke = ({"tool": name, "args": {}} for name in ("deploy", "smoke_test"))
    breach = 'tool == "deploy" && size(calls("smoke_test")) == 0'
    after = deploy | {"history": [smoke]}
    await call("add_policy", rule_id=enforced, breach=breach, blocks=[deploy], allows=[after])
    mem.observe(
        {"role": "tool", "name": "smoke_test", "arguments": {}, "content": "passed"}, session="tested"
    )
    verdicts = [await call("check_action", action=deploy, session=name) for name in ("tested", "untested")]
    assert [verdict["decision"] for verdict in verdicts] == ["allow", "block"]


async def test_a_read_only_server_offers_nothing_that_writes(mem, enforced):
    async with Client(create_server(mem.scope(mem.namespace, read_only=True))) as client:
        tools = (await client.list_tools()).tools
        assert "rules_to_enforce" in [tool.name for tool in tools]
        assert all(tool.annotations.read_only_hint for tool in tools)
        assert (await client.call_tool("add_policy", {"rule_id": enforced} | DROPS)).is_error
        with pytest.raises(MCPError, match="read-only"):
            await client.get_prompt("write_policies")
    assert mem.rules()[0].added_policies == []
