"""Lessons and the hand-off, through the real hook process."""

from tests.memory.work.sessions import NO_YAML, PASSED


def test_the_next_session_gets_the_hand_off_and_the_lesson_when_the_error_recurs(warm):
    def bash(event, command, **more):
        return warm.hook(event, tool_name="Bash", tool_input={"command": command}, **more)

    assert bash("PostToolUseFailure", "pytest", error=NO_YAML) == {}
    bash(
        "PostToolUse", "pip install pyyaml", tool_response={"stdout": "Successfully installed", "stderr": ""}
    )
    bash("PostToolUse", "pytest", tool_response={"stdout": PASSED, "stderr": ""})
    warm.hook("Stop", last_assistant_message="I added the loader, and the tests pass.")

    opening = warm.hook("SessionStart", session_id="s2", source="startup")
    assert "I added the loader" in opening["hookSpecificOutput"]["additionalContext"]
    hidden = {"stdout": NO_YAML.partition("\n")[2], "stderr": ""}
    offer = bash("PostToolUse", "python app.py 2>&1 | tail", session_id="s2", tool_response=hidden)
    assert "Fix: `pip install pyyaml`" in offer["hookSpecificOutput"]["additionalContext"]
