"""Working sessions, as the hooks capture them and as a transcript records them."""

import json
from datetime import UTC, datetime, timedelta

from memory.capturing.captures import message_of
from memory.interfaces.hooks.events import HookEvent
from memory.interfaces.hooks.handling import capture_in

NO_YAML = """Exit code 1
Traceback (most recent call last):
  File "/home/kit/ferry/app/config.py", line 3, in <module>
    import yaml
ModuleNotFoundError: No module named 'yaml'"""
PASSED = "14 passed in 0.41s"


def run(command, output="", failed=False):
    return "Bash", {"command": command}, output, failed


def fails(command, output):
    return run(command, output, failed=True)


def edit(path):
    return (
        "Edit",
        {"file_path": path, "old_string": "a", "new_string": "b"},
        "The file has been updated.",
        False,
    )


FIXED = [
    "Make the timetable load from a config file",
    edit("app/config.py"),
    fails("pytest -q", NO_YAML),
    run("pip install --upgrade setuptools", "Successfully installed setuptools-80.1.0"),
    fails("pytest -q", NO_YAML),
    run("pip install pyyaml", "Successfully installed pyyaml-6.0.2"),
    run("pytest -q 2>&1 | tail -3", PASSED),
    [
        "I added a loader for the timetable, and all 14 tests pass. "
        "I went with YAML rather than JSON, since the staff edit the file by hand.\n\n"
        "Still to do:\n- The holiday timetable is not loaded yet."
    ],
]
"""A text is a prompt, a list holds the final answer, and a tuple is a call."""


def capture(mem, turns, session="s1"):
    for turn in turns:
        if isinstance(turn, tuple):
            tool, arguments, output, failed = turn
            event = HookEvent(
                "after_tool", session, tool=tool, arguments=arguments, output=output, failed=failed
            )
        else:
            event = HookEvent("prompt" if isinstance(turn, str) else "answer", session, text="".join(turn))
        mem.observe(message_of(capture_in(event)), session=session)


def messages(turns):
    for number, turn in enumerate(turns):
        if not isinstance(turn, tuple):
            yield {"role": "user" if isinstance(turn, str) else "assistant", "content": "".join(turn)}
            continue
        tool, arguments, output, failed = turn
        call = {"type": "tool_use", "id": f"c{number}", "name": tool, "input": arguments}
        result = {"type": "tool_result", "tool_use_id": f"c{number}", "content": output, "is_error": failed}
        yield {"role": "assistant", "content": [call]}
        yield {"role": "user", "content": [result]}


def transcript(path, turns):
    start = datetime(2026, 3, 2, tzinfo=UTC)
    lines = (
        {
            "type": each["role"],
            "sessionId": "s1",
            "timestamp": str(start + timedelta(seconds=n)),
            "message": each,
        }
        for n, each in enumerate(messages(turns))
    )
    path.write_text("\n".join(map(json.dumps, lines)))
    return path
