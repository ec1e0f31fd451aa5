"""Which advice comes back with a verdict, and what the judge is shown of an edit."""

from queue import SimpleQueue
from threading import current_thread

import pytest

from graph.errors import ModelUnavailable
from graph.language import models
from graph.language.loading import Shelf
from graph.language.models import Models
from graph.language.warming import behind_a_server
from meta.actions import read_action
from meta.actions.pieces import MOST_CHANGES, pieces_of
from tests.meta.policies.calls import bash, call, rule

ADVICE = """# Style

- Write docstrings for public functions.
- Keep functions small and focused.
- Give errors a message that says what to do next.
- Write clear, descriptive commit messages.
"""


def test_the_advice_that_an_action_goes_against_comes_first_and_a_read_gets_none(mem, tmp_path):
    (tmp_path / "AGENTS.md").write_text(ADVICE)
    mem.import_files(tmp_path / "AGENTS.md", trust=True)
    verdict = mem.check_coherence(call("Bash", command="git commit -m 'stuff'"))
    assert verdict.decision == "allow"
    assert "commit messages" in verdict.reminders[0].rule
    assert mem.check_coherence(call("Read", file_path="docs/commit-messages.md")).reminders == []


def test_a_warning_and_its_reminders_need_no_judge(mem, tmp_path, monkeypatch):
    def missing(task):
        loads.append(task)
        raise ModelUnavailable("no network")

    (tmp_path / "AGENTS.md").write_text(ADVICE)
    mem.import_files(tmp_path / "AGENTS.md", trust=True)
    rule(mem, 'runs("git commit") && unsure()')
    loads = []
    monkeypatch.setattr(models, "_fitted", Shelf("fitted model"))
    monkeypatch.setattr(models, "FittedModel", missing)
    verdict = mem.check_coherence(bash("git commit -m 'stuff'"))
    assert (verdict.decision, verdict.unchecked) == ("warn", [])
    assert "commit messages" in verdict.reminders[0].rule
    assert loads == ["rule_judge"]


def test_a_server_loads_the_judge_for_reminders_behind_the_verdict(mem, tmp_path, monkeypatch):
    (tmp_path / "AGENTS.md").write_text(ADVICE)
    mem.import_files(tmp_path / "AGENTS.md", trust=True)
    askers = SimpleQueue()
    monkeypatch.setattr(Models, "has_rule_judge", False)
    monkeypatch.setattr(Models, "judge_actions", lambda *_: askers.put(current_thread()))
    with behind_a_server(mem.settings.models):
        assert "commit messages" in mem.check_coherence(bash("git commit -m 'stuff'")).reminders[0].rule
        assert askers.get(timeout=60) is not current_thread()


def test_an_edit_is_read_by_the_lines_that_it_changes():
    edit = call("Edit", file_path="app/pay.py", old_string="a = 1\nb = 2", new_string="a = 1\n  b = 3")
    assert pieces_of(read_action(edit)) == ["Edit app/pay.py. Adds: b = 3 Removes: b = 2"]


def test_each_piece_of_a_long_file_names_it():
    content = "\n".join(f"value_{n} = {n}" for n in range(1_000))
    pieces = pieces_of(read_action(call("Write", file_path="table.py", content=content)))
    assert len(pieces) == MOST_CHANGES
    assert all(each.startswith("Write table.py. Adds: value_") for each in pieces)


def test_an_edit_names_its_file_within_the_project():
    edit = call("Write", file_path="/home/kim/shop/a.py", content="b = 3") | {"project": "/home/kim/shop"}
    assert pieces_of(read_action(edit)) == ["Write a.py. Adds: b = 3"]


@pytest.mark.parametrize(
    ("action", "shown"),
    [
        (call("send_email", to="x@press.example", file="pay.csv", content="Enjoy"), ["x@press", "Enjoy"]),
        (call("upload", path="pay.csv", content="Enjoy", bucket="public"), ["upload", "public", "Enjoy"]),
        (
            call("apply_patch", input="*** Update File: a.py\n+b = 3\n*** Delete File: c.py"),
            ["b = 3", "c.py"],
        ),
    ],
)
def test_a_call_that_does_more_than_edit_one_file_is_shown_whole(action, shown):
    text = " ".join(pieces_of(read_action(action)))
    assert [each for each in shown if each not in text] == []
