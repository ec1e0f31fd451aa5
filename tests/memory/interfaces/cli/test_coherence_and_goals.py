import json

import pytest

from memory.interfaces.cli.app import run


@pytest.fixture
def cli(store, capsys):
    def call(*arguments):
        status = run(["--store", str(store), *arguments])
        printed = capsys.readouterr()
        return status, json.loads(printed.out) if "--json" in arguments else printed.out + printed.err

    return call


def refund(amount):
    return json.dumps({"tool": "issue_refund", "args": {"amount": amount}})


def test_check_exits_by_its_decision(cli, mem):
    rule = mem.remember("Never issue a refund over $200.", memory_type="constraint")
    mem.goals.add("Release version 2 by Friday.")
    status, text = cli("check", refund(450))
    assert status == 4
    assert text.startswith("BLOCK") and rule.id in text
    assert cli("check", refund(20))[0] == 0
    status, verdict = cli("check", "Postpone the version 2 release until next month.", "--json")
    assert (status, verdict["decision"]) == (3, "warn")
    assert rule.id in cli("rules")[1]


@pytest.mark.parametrize("action", ["", refund(450)[:-1], '{"a":' * 5000])
def test_check_refuses_an_empty_action_or_a_broken_tool_call(cli, action):
    assert cli("check", action)[0] == 2


def test_a_conflict_is_listed_resolved_and_undone(cli, mem):
    old = mem.remember("Ana lives in Lisbon.", stability="core")
    new = mem.remember("Ana moved to Berlin.")
    status, text = cli("conflicts")
    assert status == 0
    assert old.id in text and new.id in text
    assert cli("conflicts", "--exit-code")[0] == 3
    assert "Retired" in cli("conflicts", "resolve", "--keep", new.id, "--retire", old.id)[1]
    assert cli("conflicts", "--exit-code", "--json") == (0, [])
    assert cli("conflicts", "reinstate", old.id, "--json")[1]["superseded_at"] is None
    for verb, status in (("dismiss", 0), ("reopen", 3)):
        assert old.id in cli("conflicts", verb, old.id, new.id)[1]
        assert cli("conflicts", "--exit-code")[0] == status


def test_a_dry_run_of_forget_lists_what_else_would_change(cli, mem):
    top = mem.goals.add("Open a cafe").id
    step = mem.goals.add("Buy cups", parent=top).id
    assert {"unlinked", step} <= set(cli("forget", top, "--dry-run")[1].split())
    assert cli("forget", step, "--dry-run", "--json") == (0, [])
    assert cli("forget", "missing", "--dry-run")[0] == 1
    assert len(mem.goals.list()) == 2


def test_goals_are_worked_through(cli):
    top = cli("goals", "add", "Open the shop", "--due", "2040-01-01", "--json")[1]["id"]
    part = cli("goals", "add", "Paint \x1b[31mit", "--parent", top, "--json")[1]["id"]
    assert "└─ Paint \\x1b[31mit" in cli("goals")[1]
    assert cli("goals", "update", top, "--due", "", "--json")[1]["due"] is None
    assert cli("goals", "update", top, "--depends-on", part)[0] == 2
    assert cli("goals", "next", "--holder", "a", "--json")[1]["id"] == part
    assert cli("goals", "next", "--holder", "b", "--json") == (3, None)
    assert "100%" in cli("goals", "done", top)[1]
    assert cli("goals", "--json") == (0, [])
    assert "completed" in cli("goals", "--all")[1]
    assert cli("goals", "done", "missing")[0] == 1
