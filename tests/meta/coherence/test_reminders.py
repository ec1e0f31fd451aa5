"""Which advice comes back with a verdict, and what the judge is shown of an edit."""

from meta.actions import read_action
from meta.actions.pieces import MOST_CHANGES, pieces_of
from tests.meta.policies.calls import call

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


def test_an_edit_is_read_by_the_lines_that_it_changes():
    edit = call("Edit", file_path="app/pay.py", old_string="a = 1\nb = 2", new_string="a = 1\n  b = 3")
    assert pieces_of(read_action(edit)) == ["Edit app/pay.py. Adds: b = 3 Removes: b = 2"]


def test_each_piece_of_a_long_file_names_it():
    content = "\n".join(f"value_{n} = {n}" for n in range(1_000))
    pieces = pieces_of(read_action(call("Write", file_path="table.py", content=content)))
    assert len(pieces) == MOST_CHANGES
    assert all(each.startswith("Write table.py. Adds: value_") for each in pieces)
