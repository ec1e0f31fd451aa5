"""Policies that look back, and reminders, through the real hook process."""

import pytest

from memory import MemoryManager
from memory.interfaces.hooks.project import namespace_for
from tests.meta.policies.calls import rule


@pytest.fixture
def project(warm):
    with MemoryManager(warm.store, namespace=namespace_for(str(warm.folder))) as mem:
        yield mem


def is_denied(answer):
    return answer.get("hookSpecificOutput", {}).get("permissionDecision") == "deny"


def test_the_hooks_record_calls_for_the_very_next_check(warm, project):
    tested = 'since_edit().exists(c, c.ok && c.runs("pytest"))'
    rule(project, f'runs("git commit") && history.exists(c, c.writes == ["a.py"]) && !{tested}')
    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(warm.folder / "a.py"), "new_string": "x"}}
    tests = {"tool_name": "Bash", "tool_input": {"command": "pytest"}}
    warm.hook("PostToolUse", **edit, tool_response={})
    warm.hook("PostToolUseFailure", **tests, error="1 failed")
    assert is_denied(warm.bash("git commit -m Fix"))
    assert warm.bash("git commit -m Fix", session_id="another") == {}
    warm.hook("PostToolUse", **tests, tool_response={"stdout": "1 passed"})
    assert warm.bash("git commit -m Fix") == {}


def test_advice_reaches_the_agent_and_decides_nothing(warm, project, eventually):
    advice = "Keep database migrations small and easy to review."
    (file := warm.folder / "AGENTS.md").write_text(f"# Style\n\n- {advice}\n")
    project.import_files(file, trust=True)
    assert [each.status for each in project.rules()] == ["advice"]
    answer = eventually(lambda: warm.bash("alembic revision -m 'database migrations'"))["hookSpecificOutput"]
    assert advice in answer["additionalContext"]
    assert "permissionDecision" not in answer
    assert warm.bash("ls") == {}


def test_a_yes_to_the_agents_question_lets_through_what_it_had_to_ask_about(warm):
    warm.hook("UserPromptSubmit", prompt="Ask me before running git push.")
    assert is_denied(warm.bash("git push"))
    warm.hook("Stop", last_assistant_message="The fix is committed. May I run `git push`?")
    warm.hook("UserPromptSubmit", prompt="Yes, go on.")
    assert warm.bash("git push") == {}
