"""Which steps a failure is linked to. No store is needed."""

import pytest

from graph.records import Memory
from memory.tiers.messages import DETAILS, turns_of
from memory.work.commands import ShellLine
from memory.work.lessons import troubles_in
from memory.work.plans import Plan
from memory.work.records import clipped
from memory.work.signatures import Output
from memory.work.steps import output_in, steps_in
from tests.memory.work.sessions import NO_YAML, PASSED, edit, fails, messages, run

SYNTAX = "app/config.py:4: SyntaxError: invalid syntax"
CLEAN = run("git status", "nothing to commit")
BROKEN = fails("pytest", NO_YAML)


def lessons(*calls):
    read = (turn for message in messages(calls) for turn in turns_of(message))
    turns = [Memory(text=turn.text, details={DETAILS: turn.details()}) for turn in read]

    def told(steps):
        return [step.line.text or step.paths[0] for step in steps]

    return [
        (told(each.fix), told(each.failed)) for each in troubles_in(steps_in(turns, {})) if each.is_lesson
    ]


@pytest.mark.parametrize(
    ("calls", "fix", "failed"),
    [
        ([BROKEN, run("cat setup.py"), run("uv sync"), run("pytest", PASSED)], "uv sync", []),
        ([BROKEN, edit("a.py"), BROKEN, edit("b.py"), run("pytest -q", PASSED)], "b.py", ["a.py"]),
        ([run("pytest | tail", NO_YAML[12:]), edit("a.py"), run("pytest | tail", PASSED)], "a.py", []),
        ([BROKEN, run("PYTHONPATH=vendor pytest", PASSED)], "PYTHONPATH=vendor pytest", []),
        ([BROKEN, run("uv run pytest", PASSED)], "uv run pytest", []),
        ([BROKEN, fails("pip install yaml", "ERROR: No matching distribution found for yaml"),
          run("pip install pyyaml"), run("pytest", PASSED)], "pip install pyyaml", ["pip install yaml"]),
        ([fails("npm install", "npm error ERESOLVE unable to resolve dependency tree"),
          run("npm install --legacy-peer-deps", "added 212 packages")], "npm install --legacy-peer-deps", []),
        ([fails("python tool.py", "bash: python: command not found"), run("python3 tool.py", "ok")],
         "python3 tool.py", []),
    ],
)  # fmt: skip
def test_a_failure_is_linked_to_what_made_it_go_away(calls, fix, failed):
    assert lessons(*calls) == [([fix], failed)]


@pytest.mark.parametrize(
    "calls",
    [
        [BROKEN, run("pytest", PASSED)],
        [BROKEN, run("pip install pyyaml")],
        [BROKEN, edit("a.py"), run("pytest tests/other/test_menu.py", PASSED)],
        [fails("git push", "The user declined to run this command."), edit("a.py"), run("git push")],
        [run("grep -r Error .", "x.py: raise ValueError('bad')"), edit("x.py"), run("grep -r Error .")],
        [CLEAN, run("npm ci"), CLEAN, edit("a.py"), run("git status", "M a.py")],
        [BROKEN, edit("a.py"), ("Bash", {"command": "pytest", "run_in_background": True}, "Started", False)],
    ],
    ids=["flaky", "not run again", "another test", "refused", "a search's hits", "ordinary", "running"],
)  # fmt: skip
def test_no_lesson_is_made_up(calls):
    assert lessons(*calls) == []


def test_an_error_that_another_only_hid_was_not_fixed():
    found = lessons(
        BROKEN,
        edit("a.py"),
        fails("pytest", SYNTAX),
        edit("b.py"),
        BROKEN,
        edit("c.py"),
        run("pytest", PASSED),
    )
    assert found[0] == (["c.py"], ["a.py", "b.py"])


def test_a_standstill_with_no_error_is_a_lesson_too():
    old, new = run("curl -s localhost:8080/version", "1.0"), run("curl -s localhost:8080/version", "1.1")
    tries = ["docker compose restart api", "docker compose up -d", "docker compose up -d --build"]
    assert lessons(run(tries[0]), old, run(tries[1]), old, run(tries[2]), new) == [(tries[2:], tries[:2])]


def test_a_signature_leaves_out_places_and_times_and_keeps_names():
    error = "/home/kit/ferry/src/a.ts(12,5): error TS2307: Cannot find module 'zod' or its type declarations."
    assert Output("building\n" + error.replace("/home/kit", "/ci/7").replace("12,5", "98,1")).shows(error)
    assert not Output(error.replace("zod", "yup")).shows(error)


@pytest.mark.parametrize(
    "text",
    [
        '{"output": "no such table", "metadata": {"exit_code": 1}}',
        "Wall time: 0.2 seconds\nProcess exited with code 1\nOutput:\nno such table",
        "Exit code 1\nno such table",
    ],
)
def test_an_exit_status_in_the_text_is_read(text):
    assert output_in(text, captured=False) == ("no such table", True)


def test_a_status_that_a_command_only_printed_is_not_its_own():
    assert output_in("last night:\nExit code 1", captured=False)[1] is False


def test_codexs_slow_commands_and_patches_are_followed():
    def slow(process, code, output):
        head = "Chunk ID: 1f\nWall time: 10.0 seconds\nProcess {}\nOriginal token count: 9\nOutput:\n"
        yield "exec_command", {"cmd": "pytest"}, head.format(f"running with session ID {process}"), False
        yield "write_stdin", {"session_id": process}, head.format(f"exited with code {code}") + output, False

    patch = "*** Begin Patch\n*** Update File: {}\n@@\n-a\n+b\n*** End Patch"
    refused = (
        "apply_patch",
        {"input": patch.format("a.py")},
        "apply_patch verification failed: no match",
        False,
    )
    applied = run(f"apply_patch <<'EOF'\n{patch.format('b.py')}\nEOF")
    assert lessons(*slow(7, 1, SYNTAX), refused, applied, *slow(8, 0, PASSED)) == [(["b.py"], [])]


def test_a_quotation_is_never_cut_to_nothing_or_inside_quotes():
    assert clipped("時刻表" * 100).startswith("時刻表" * 70)
    assert ShellLine.of("bash -lc 'pytest | tail' | head").unfiltered == "bash -lc 'pytest | tail'"


def test_a_capture_whose_call_was_not_recorded_is_read_from_its_text():
    text = "Bash command: cd app\npytest\ndescription: Run the tests\nFailed. […] no such\x07 table"
    turn = Memory(text=text, speaker="Bash", details={DETAILS: {"role": "tool", "failed": True}})
    [step] = steps_in([turn], {})
    assert (step.line.text, step.purpose, step.error) == ("cd app\npytest", "Run the tests", "no such table")


def test_a_plan_is_kept_whole_or_item_by_item():
    plan, items = Plan(), [{"step": "Parse", "status": "completed"}, {"step": "Render", "status": "pending"}]
    assert plan.after("update_plan", {"plan": items}, "") == ("Render",)
    assert plan.after("TaskCreate", {"subject": "Ship"}, "Task #7 created") == ("Render", "Ship")
    assert plan.after("TaskUpdate", {"taskId": "7", "status": "completed"}, "") == ("Render",)
    assert plan.after("ExitPlanMode", {"plan": "Do it all."}, "") is None
