import json
import os
import subprocess
import sys

import pytest

from memory.interfaces.cli.app import run

RULE = "Never issue a refund over $200."
BREACH = 'tool == "issue_refund" && args.amount > 200'
FILE = f"""\
rules:
  - text: {RULE}
    breach: |
      {BREACH}
    blocks:
      - {{tool: issue_refund, args: {{amount: 450}}}}
    allows:
      - {{tool: issue_refund, args: {{amount: 20}}}}
"""


@pytest.fixture
def cli(store, capsys):
    def call(*arguments, status=0):
        found = run(["--store", str(store), *map(str, arguments)])
        printed = capsys.readouterr()
        assert found == status, printed
        return json.loads(printed.out) if "--json" in arguments else printed.out + printed.err

    return call


@pytest.fixture
def rule(cli):
    return cli("remember", RULE, "--breach", BREACH, "--blocks", refund(450), "--json")["id"]


def refund(amount):
    return json.dumps({"tool": "issue_refund", "args": {"amount": amount}})


def test_a_rule_shows_its_status_and_a_call_that_it_stops(cli, rule):
    for printed in (cli("rules"), cli("remember", RULE, "--breach", BREACH, "--blocks", refund(450))):
        assert "enforced" in printed and "issue_refund(amount=450)" in printed
    assert f"breach: |-\n  {BREACH}\n" in cli("policy", "show", rule)
    assert cli("policy", "show", rule, "--json")["policy"]["author"] == "person"
    assert cli("policy", "compile", rule, "--json")["rules"][0]["policy"]["breach"] == BREACH
    assert "Examples: 1. Failures: 0." in cli("policy", "test")


def test_a_rule_is_changed_watched_and_corrected(cli, rule):
    cli("policy", "set", rule, "--breach", BREACH.replace("200", "500"))
    cli("check", refund(450))
    assert "(watched)" in cli("policy", "set", rule, "--watch")
    cli("check", refund(600))
    cli("policy", "set", rule, "--no-watch")
    cli("check", refund(600), status=4)
    cli("policy", "correct", rule, refund(600), "--fine")
    cli("check", refund(600))
    cli("policy", "correct", rule, refund(5), "--breaks")
    cli("check", refund(5), status=4)
    cli("policy", "set", rule, "--clear")
    assert "generated: local" in cli("policy", "show", rule)


@pytest.mark.parametrize(
    "options",
    [[], ["--breach", "tool =="], ["--blocks", "ls"], ["--breach", "true", "--clear"], ["--breach", ""]],
)
def test_a_bad_change_leaves_the_rule_as_it_was(cli, rule, options):
    before = cli("policy", "export")
    cli("policy", "set", rule, *options, status=2)
    assert cli("policy", "export") == before


def test_only_a_rule_has_a_policy(cli, mem):
    fact = mem.remember("Ana lives in Lisbon.")
    for command in ("show", "compile", "replay"):
        assert "not a rule" in cli("policy", command, fact.id, status=2)
        cli("policy", command, "missing", status=1)


def test_replay_and_check_read_the_recorded_calls(cli, mem):
    @mem.guard(session="chat")
    def issue_refund(amount):
        return "done"

    issue_refund(20)
    issue_refund(450)
    again = 'tool == "issue_refund" && size(calls("issue_refund")) > 0'
    rule = mem.remember("One refund a conversation.", policy={"breach": again})
    printed = cli("policy", "replay", rule.id)
    assert "amount=450" in printed and "amount=20" not in printed and "Would block: 1." in printed
    assert "amount=20" in cli("policy", "replay", rule.id, "--all")
    cli("check", refund(1), "--session", "chat", status=4)
    cli("check", refund(1), "--session", "another")


def test_advice_is_never_called_enforced_and_comes_back_as_a_reminder(cli, tmp_path):
    page = tmp_path / "AGENTS.md"
    page.write_text("# Rules\n\n- Write clear and descriptive commit messages.\n")
    printed = cli("import", page, "--trust")
    assert "kept as advice, which stops nothing: 1." in printed and "Rules enforced" not in printed
    assert "Reminder" in cli("check", "git commit -m 'a commit message'")


def test_a_file_goes_in_and_out(cli, tmp_path):
    source, copy = tmp_path / "a.yaml", tmp_path / "b.yaml"
    source.write_text(FILE)
    assert "Added: 1." in cli("policy", "import", source)
    cli("check", refund(450), status=4)
    cli("policy", "export", copy)
    assert "--force" in cli("policy", "export", copy, status=2)
    assert copy.read_text() == cli("policy", "export")
    assert "Unchanged: 1." in cli("policy", "import", copy)


def test_export_warns_of_an_example_that_needs_the_store(cli, mem):
    mem.remember("Acme is a competitor.")
    call = {"tool": "share", "args": {"to": "Acme"}}
    policy = {"breach": 'tool == "share" && is_a(args.to, "competitor")', "blocks": [call]}
    mem.remember("Never share the roadmap with competitors.", policy=policy)
    cli("policy", "test")
    assert "`facts`" in cli("policy", "export")


@pytest.mark.parametrize(("limit", "status"), [("> 200", 0), ("> 500", 1)])
def test_a_file_is_tested_with_no_store_and_no_model(tmp_path, limit, status):
    file, home = tmp_path / "policies.yaml", tmp_path / "home"
    file.write_text(FILE.replace("> 200", limit))
    places = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE", "MEMORY_STORE"), str(home))
    done = subprocess.run(
        [sys.executable, "-m", "memory", "policy", "test", file],
        env=os.environ | places | {"HF_HUB_OFFLINE": "1"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr, home.exists()) == (status, "", False)
    assert (f"{RULE}\n  blocks.0: it allows issue_refund(amount=450)" in done.stdout) == bool(status)


def test_doctor_says_what_each_model_is_for(cli):
    details = {each["part"]: each["detail"] for each in cli("doctor", "--json")}
    assert "judged rules" in details["rule_judge"] and "goals only" in details["entailment"]
