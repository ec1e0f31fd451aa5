"""The core commands."""

import json
import subprocess
import sys

import pytest

from memory.interfaces.cli.app import run


@pytest.fixture
def cli(store, capsys):
    def call(*arguments, status=0):
        assert run([*arguments, "--store", str(store)]) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return call


def test_remember_recall_list_and_forget(cli):
    receipt = json.loads(cli("remember", "Ana lives in Lisbon.", "--tag", "home", "--json"))
    assert f"Replaces {receipt['id']}" in cli("remember", "Ana moved to Berlin.")
    (hit,) = json.loads(cli("--json", "recall", "Where does Ana live?"))
    assert "[superseded] Ana lives in Lisbon." in cli("list", "--history", "--tag", "home")
    assert "It replaced" in cli("explain", hit["id"])
    assert cli("forget", hit["id"], "--purge") == "Removed 1 memory.\n"
    assert json.loads(cli("stats", "--json"))["current"] == 0


def test_namespaces_are_separate_and_erase_needs_confirming(cli):
    cli("remember", "The gate is green.", "--namespace", "a")
    assert "Nothing found" in cli("recall", "gate", "--namespace", "b")
    assert "--yes" in cli("erase", "--namespace", "a", status=2)
    assert cli("erase", "--namespace", "a", "--yes") == "Removed 1 memory.\n"


def test_one_imported_rule_is_trusted_and_distrusted(cli, tmp_path):
    (tmp_path / "AGENTS.md").write_text("- Never run `git push --force`.\n")
    cli("import", str(tmp_path / "AGENTS.md"))
    (rule,) = json.loads(cli("list", "--json"))
    cli("check", "git push --force")
    assert "has user authority: Never run" in cli("trust", rule["id"])
    cli("check", "git push --force", status=4)
    assert json.loads(cli("trust", rule["id"], "--undo", "--json"))["authority"] == "tool"
    cli("check", "git push --force")
    assert "unknown" in cli("trust", "unknown", status=1)


def test_stored_text_cannot_drive_the_terminal(cli):
    cli("remember", "A [bold]note[/bold] with \x1b[2J in it.")
    assert "A [bold]note[/bold] with \\x1b[2J in it." in cli("list")


def test_errors_are_messages_with_exit_codes(cli):
    assert "k: must be greater than 0" in cli("recall", "gate", "-k", "0", status=2)
    assert "not in this namespace" in cli("forget", "unknown", status=1)


def test_doctor_finds_a_changed_embedder(cli, monkeypatch):
    cli("remember", "The gate is green.")
    assert "error" not in {finding["level"] for finding in json.loads(cli("doctor", "--json"))}
    monkeypatch.setenv("MEMORY_EMBEDDER", "another/model")
    cli("doctor", status=1)


def test_the_demo_learns_recalls_updates_and_blocks(cli):
    printed = cli("demo")
    learned = printed.partition("2. Recall")[0].partition("The profile now")[2].lower()
    profile, _, retired = learned.partition("replaced")
    assert "glasgow" in profile
    assert "leeds" in retired
    assert all(part in printed for part in ("the answer, as hit 1", "[superseded]", "ALLOW", "BLOCK"))


def test_import_and_help_load_nothing_heavy():
    script = (
        "import sys, memory; from memory.interfaces.cli.app import build_parser;"
        "build_parser().format_help();"
        "print(*{name.partition('.')[0] for name in sys.modules})"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {"numpy", "pydantic", "torch", "spacy", "kuzu", "dspy", "onnxruntime", "rich"}


def test_a_file_that_hides_one_of_our_packages_is_named(tmp_path):
    (tmp_path / "graph.py").write_text("")
    result = subprocess.run(
        [sys.executable, "-c", "import memory"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "graph.py hides the package 'graph'" in result.stderr
