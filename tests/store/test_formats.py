"""Stores that earlier releases wrote. Never regenerate a fixture: it stands for what users have stored."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from graph.journal.migrations import latest_format
from graph.language.models import Models
from memory import MemoryManager
from memory.health import examine
from tests.meta.policies.calls import bash, call, decisions, refund

FIXTURES = Path(__file__).parents[1] / "fixtures"
FORMATS = [f"format-{number}" for number in range(1, latest_format() + 1)]
REFUND = {"tool": "issue_refund", "args": {"amount": 450}}


def opened(name, store):
    store.mkdir()
    shutil.copy(FIXTURES / name / "journal.sqlite3", store)
    return MemoryManager(store)


def expected(name, file="expected.json"):
    return json.loads((FIXTURES / name / file).read_text())


def assert_holds_its_records(root, name):
    assert root.namespaces() == sorted(expected(name))
    for namespace, records in expected(name).items():
        stored = [m.model_dump(mode="json") for m in root.scope(namespace).list(include_history=True)]
        assert [{key: m[key] for key in r} for m, r in zip(stored, records, strict=True)] == records


def format_of(store):
    with closing(sqlite3.connect(store / "journal.sqlite3")) as db:
        return int(db.execute("SELECT value FROM store WHERE key = 'format'").fetchone()[0])


@pytest.mark.parametrize("name", FORMATS)
def test_a_store_gives_its_records_facts_and_verdicts_without_reading_them_again(name, store, monkeypatch):
    runs, embed_query = [], Models.embed_query
    for model in ("embed", "embed_query", "parse", "tag", "relate", "entail"):
        monkeypatch.setattr(Models, model, lambda *_, model=model: runs.append(model))
    with opened(name, store) as root:
        assert_holds_its_records(root, name)
        assert root.graph.facts("Ana")
        assert examine(root)[0].level == "ok"
        monkeypatch.setattr(Models, "embed_query", embed_query)  # a check may embed its action
        assert root.check_coherence(REFUND).decision == "block"
    assert runs == []


@pytest.mark.parametrize("name", FORMATS)
def test_a_reindex_changes_no_record_and_no_verdict(name, store):
    with opened(name, store) as root:
        root.reindex()
        assert_holds_its_records(root, name)
        assert root.check_coherence(REFUND).decision == "block"


def test_a_store_of_format_1_opens_whole(store):
    with opened("format-1", store) as root:
        berlin = root.recall("Where does Ana live?")[0]
        assert [memory.text for memory in root.history(berlin.id)] == ["Ana lives in Lisbon.", berlin.text]
        assert root.remember("Again.", idempotency_key="first").outcome == "duplicate"
        assert [event.kind for event in root.events.list()] == ["block"]
        assert root.goals.next().text == "Write the guide"


def test_the_rules_and_matchers_of_format_1_keep_their_verdicts(store):
    with opened("format-1", store) as root:
        statuses = {rule.text: rule.status for rule in root.rules()}
        assert statuses["Never drop a table."] == statuses["Never issue a refund over $200."] == "enforced"
        assert decisions(root, refund(201), "Refund the customer $450.", refund(200)) == "block block allow"
        assert decisions(root, call("drop_table", name="users"), bash("git status")) == "block allow"


@pytest.mark.parametrize("action", ["Issue a refund of $450.", call("refund_order", total=450)], ids=str)
def test_a_limit_of_format_1_still_blocks_other_wordings(store, action):
    with opened("format-1", store) as root:
        assert decisions(root, action) == "block"


def test_a_store_of_format_2_keeps_its_policies_corrections_tools_and_calls(store):
    with opened("format-2", store) as root:
        desk = root.scope("desk")
        [rule] = desk.rules()
        assert (rule.policy.author, len(rule.policy.blocks), len(rule.added_policies)) == ("person", 1, 1)
        assert [tool.name for tool in desk.rulebook.tools()] == ["issue_refund"]
        assert [each.action for each in desk.replay(rule.id)] == [refund(600)]
        actions = (refund(400), refund(401), refund(777), call("give_credit"))
        assert decisions(desk, *actions, now="2025-07-01T12:00:00Z") == "allow block allow block"


def test_a_store_of_format_1_is_upgraded_and_its_facts_can_be_replaced(store, tmp_path):
    shutil.copytree(FIXTURES / "format-1", tmp_path / "untouched")
    assert format_of(tmp_path / "untouched") == 1
    with opened("format-1", store) as root:
        [replaced] = root.remember("Ana moved to Oslo.").superseded
        assert root.get(replaced).text == "Ana moved to Berlin."
    assert format_of(store) == latest_format()
    with MemoryManager(store) as root:
        assert [fact.object for fact in root.graph.facts("Ana")] == ["Oslo"]


def test_a_store_of_format_2_keeps_its_ended_and_hedged_claims_and_what_was_promoted(store):
    facts = expected("format-2", "facts.json")
    with opened("format-2", store) as root:
        stored = [fact.model_dump(mode="json") for fact in root.graph.facts(include_history=True)]
        assert [{key: s[key] for key in f} for s, f in zip(stored, facts, strict=True)] == facts
        assert {fact.object for fact in root.graph.facts("Ana")} == {
            "Boris",
            "Dmitri",
            "Carla",
            "cello",
            "Berlin",
        }
        assert [fact.negated for fact in root.graph.facts("Ana", object="Carla")] == [True]
        assert [fact.mood for fact in root.graph.facts("Eli")] == ["hedged"]
        [tea] = root.list(memory_types=["preference"])
        assert root.get(tea.derived_from[0]).text == "Hello! I prefer tea to coffee."
        assert root.consolidate().promoted == []


def test_a_store_of_format_3_keeps_its_events_calls_and_erased_namespace(store):
    with opened("format-3", store) as root:
        assert [event.kind for event in root.events.list()] == ["block"]
        assert decisions(root.scope("desk"), call("pay"), session=None) == "block"
        assert [each.action for each in root.scope("user:gone").audit()] == ["erase"]
