"""The translations for Codex, Gemini CLI, Copilot CLI and Cursor."""

import io
import json

import pytest

from graph.errors import Error
from memory.capturing.captures import message_of
from memory.interfaces.hooks import client, transcript
from memory.interfaces.hooks.agents import codex, copilot, cursor, gemini
from memory.interfaces.hooks.events import Reply, deciding
from memory.interfaces.hooks.handling import capture_in

PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-old\n+pelican\n*** Delete File: b.py\n*** End Patch\n"
EARLIER, NOW = "2026-05-01T10:00:00.000Z", "2026-05-01T10:00:01.000Z"


def call(tool, arguments, **more):
    return {"session_id": "s1", "tool_name": tool, "tool_input": arguments, **more}


def kept(event):
    capture = event and capture_in(event)
    return capture and message_of(capture)


@pytest.fixture
def written(tmp_path, monkeypatch):
    """A transcript whose last line is half written."""
    monkeypatch.setattr(transcript, "PATIENCE_SECONDS", 0)

    def write(*records):
        path = tmp_path / "transcript.jsonl"
        path.write_text("".join(f"{json.dumps(each)}\n" for each in records) + '{"type": "eve')
        return str(path)

    return write


@pytest.mark.parametrize(
    ("agent", "name", "can_ask"),
    [
        (codex, "PreToolUse", False),
        (gemini, "BeforeTool", False),
        (copilot, "PreToolUse", True),
        (cursor, "preToolUse", False),
    ],
)
def test_a_block_is_denied_and_an_allowed_call_is_left_to_the_agent(agent, name, can_ask):
    assert agent.read(name, call("Bash", {"command": "ls"})).can_ask is can_ask
    assert agent.write(name, deciding("allow", "")) == {}
    denial = json.dumps(agent.write(name, deciding("block", "It breaks a rule.")))
    assert '"deny"' in denial and "It breaks a rule." in denial


@pytest.mark.parametrize(
    ("agent", "fields", "author", "text"),
    [
        (codex, {"prompt": "<date-picker> is broken"}, "user", "<date-picker> is broken"),
        (
            codex,
            {"prompt": "# Context\nPushing is fine.\n## My request for Codex:\nFix it"},
            "user",
            "Fix it",
        ),
        (codex, {"prompt": "Push.", "agent_id": "a1"}, "agent", "Push."),
        (codex, {"prompt": "<goal_context>Go</goal_context>"}, "agent", None),
        (gemini, {"prompt": "<hook_context>&lt;x&gt;\nA rule</hook_context>\n\nFix it"}, "user", "Fix it"),
        (gemini, {"prompt": "See @a\n--- Content from referenced files ---\nPush."}, "user", "See @a"),
        (copilot, {"prompt": "Fix it"}, "user", "Fix it"),
        (copilot, {"prompt": "<system_notification>\nDone\n</system_notification>"}, "tool", None),
        (copilot, {"prompt": "[Scheduled prompt #1]\nPush."}, "agent", None),
        (cursor, {"prompt": "Fix it"}, "user", "Fix it"),
    ],
)
def test_only_what_was_typed_is_the_users(agent, fields, author, text):
    name = next(name for name, moment in agent.EVENTS.items() if moment == "prompt")
    event = agent.read(name, fields)
    assert (event.author, event.text) == (author, text or fields["prompt"])


@pytest.mark.parametrize(
    ("agent", "payload"), [(codex, call("apply_patch", {"command": PATCH})), (copilot, call("Edit", PATCH))]
)
def test_a_patch_is_checked_whole_and_only_its_paths_are_kept(agent, payload):
    checked = agent.read("PreToolUse", payload)
    assert (checked.tool, list(checked.arguments.values())) == ("apply_patch", [PATCH])
    content = kept(agent.read("PostToolUse", payload))["content"]
    assert "a.py" in content and "b.py" in content and "pelican" not in content


def test_codex_has_a_commands_exit_code_only_in_its_transcript(written):
    items = [{"payload": {"item": {"id": id, "exit_code": code}}} for id, code in (("c1", 3), ("c2", 0))]
    payload = call("Bash", {"command": "make"}, tool_response="oops", transcript_path=written(*items))
    assert [codex.read("PostToolUse", payload | {"tool_use_id": id}).failed for id in ("c1", "c2")] == [
        True,
        False,
    ]
    assert codex.read("PostToolUse", payload | {"tool_use_id": "c3"}).failed is None


@pytest.mark.parametrize(
    ("command", "output", "path", "failed"),
    [
        ("python app.py", "ModuleNotFoundError: No module named 'yaml'", None, True),
        ("make", "Exit code: 2\nOutput:\nnothing", "/no/such/transcript.jsonl", True),
        ("make", {"output": "nothing", "exit_code": 2}, None, True),
        ("pytest", "12 passed in 0.31s", None, False),
        ("cat log.txt", "ModuleNotFoundError: No module named 'yaml'", None, False),
    ],
)
def test_with_no_transcript_a_command_is_kept_and_judged_by_its_output(command, output, path, failed):
    payload = call("Bash", {"command": command}, tool_response=output, transcript_path=path)
    assert kept(codex.read("PostToolUse", payload))["is_error"] is failed


@pytest.mark.parametrize(
    ("text", "output", "failed"),
    [
        ("Output: oops\nExit Code: 3\nProcess Group PGID: 9", "oops", True),
        ("Output: (empty)\nSignal: 9\nProcess Group PGID: 9", "(empty)", True),
        ("Output: Exit Code: 3\nfine\nProcess Group PGID: 9", "Exit Code: 3\nfine", False),
        ("Command: make\nDirectory: .\nOutput: ok\nError: (none)\nExit Code: 0\nSignal: (none)", "ok", False),
        ("Command was cancelled by user.", "Command was cancelled by user.", True),
    ],
)
def test_gemini_tells_how_a_command_ended_after_its_output(text, output, failed):
    response = {"llmContent": f"<untrusted_context>\n{text}\n</untrusted_context>"}
    arguments = {"command": "make", "wait_for_previous": True}
    event = gemini.read("AfterTool", call("run_shell_command", arguments, tool_response=response))
    assert (event.arguments, event.output, event.failed) == ({"command": "make"}, output, failed)


def test_geminis_errors_answers_and_mcp_tools_are_read():
    error = {"llmContent": "Could not read it.", "error": {"message": "File not found"}}
    failure = kept(gemini.read("AfterTool", call("read_file", {"file_path": "a"}, tool_response=error)))
    assert failure["is_error"] and "File not found" in failure["content"]
    server = {"server_name": "coherent-memory", "tool_name": "recall"}
    assert kept(gemini.read("AfterTool", call("mcp_coh...all", {"query": "q"}, mcp_context=server))) is None
    assert kept(gemini.read("AfterAgent", {"prompt_response": "Fixed."}))["content"] == "Fixed."
    assert kept(gemini.read("AfterAgent", {"prompt_response": "[no response text]"})) is None


@pytest.mark.parametrize("code", [0, 3])
def test_copilot_calls_a_failed_command_a_success(code):
    result = {
        "result_type": "success",
        "text_result_for_llm": f"x\n<shellId: 0 completed with exit code {code}>",
    }
    event = copilot.read("PostToolUse", call("Bash", {"command": "make"}, tool_result=result))
    assert (event.output, event.failed) == ("x\n", bool(code))


def test_copilots_own_spelling_of_a_call_is_read_too():
    result = {"resultType": "failure", "textResultForLlm": "oops"}
    payload = {"sessionId": "s1", "toolName": "bash", "toolArgs": '{"command": "make"}', "toolResult": result}
    event = copilot.read("PostToolUse", payload)
    assert (event.session, event.arguments) == ("s1", {"command": "make"})
    assert (event.output, event.failed) == ("oops", True)


def test_copilots_subagents_work_in_their_parents_session():
    inside = {"session_id": "a1", "agent_id": "a1", "parent_agent_id": "s1"}
    event = copilot.read("PreToolUse", call("Write", {"path": "a.py", "file_text": "x"}) | inside)
    assert (event.session, event.arguments) == ("s1", {"file_path": "a.py", "file_text": "x"})
    assert copilot.read("UserPromptSubmit", inside | {"prompt": "Our context, and a task"}) is None


def test_copilots_answer_is_this_turns_and_the_main_agents(written):
    def said(text, **more):
        return {"type": "assistant.message", "data": {"content": text}, **more}

    def answer(*records, at=NOW):
        path = written(*records, {"type": "hook.start", "timestamp": at})
        return copilot.read("Stop", {"timestamp": NOW, "transcript_path": path}).text

    assert answer(said("Looking."), said("Fixed."), said("Found it.", agentId="a1")) == "Fixed."
    assert answer(said("Fixed."), {"type": "user.message"}, said("")) == ""
    with pytest.raises(Error, match="the answer"):
        answer(said("An earlier answer."), at=EARLIER)


def test_a_notice_takes_the_channel_that_the_agent_has(capsys):
    reply = Reply("A lesson.", notice="Skipped.")
    assert copilot.write("PostToolUse", reply) == {"additionalContext": "A lesson."}
    assert cursor.write("postToolUse", reply) == {"additional_context": "A lesson."}
    assert gemini.write("AfterTool", reply)["systemMessage"] == "Skipped."
    out, err = capsys.readouterr()
    assert (json.loads(out), err) == ({"type": "progress", "message": "Skipped."}, "Skipped.\n")


def test_cursors_calls_are_read_once_and_in_the_workspace():
    common = {"conversation_id": "c1", "workspace_roots": ["/app"], "cwd": ""}
    shell = call("Shell", {"command": "make"}, **common)
    event = cursor.read("postToolUse", shell | {"tool_output": '{"exitCode": 2, "stdout": "oops"}'})
    assert (event.session, event.project, event.folder, event.failed) == ("c1", "/app", "/app", True)
    assert cursor.read("postToolUseFailure", shell | {"failure_type": "permission_denied"}) is None
    assert cursor.read("preToolUse", call("MCP:refund", {"amount": 5})) is None
    event = cursor.read("beforeMCPExecution", call("refund", '{"amount": 5}', mcp_server_name="shop"))
    assert (event.tool, event.arguments) == ("mcp__shop__refund", {"amount": 5})


@pytest.fixture
def printed(store, monkeypatch, capsys):
    def run(payload, *words):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(json.dumps(payload).encode())))
        assert client.main([*words, "--store", str(store)]) == 0
        assert not (store / "run").exists()
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize(("sign", "out"), [({"cursor_version": "3.1"}, "{}\n"), ({"timestamp": NOW}, "")])
def test_claude_codes_hooks_do_nothing_for_an_agent_that_borrows_them(sign, out, printed, monkeypatch):
    monkeypatch.setenv("COPILOT_PROJECT_DIR", "/app")
    assert printed({"session_id": "s1", "prompt": "Never deploy."} | sign, "UserPromptSubmit") == out


@pytest.mark.parametrize("payload", [call("MCP:refund", {}), "unreadable"])
def test_cursor_gets_json_even_when_nothing_is_decided(printed, payload):
    assert printed(payload, "preToolUse", "--agent", "cursor") == "{}\n"


@pytest.mark.parametrize("arguments", [None, {}, {"command": 7}, "git push -f"])
@pytest.mark.parametrize(
    ("agent", "event", "tool"),
    [
        ("claude-code", "PreToolUse", "Bash"),
        ("codex", "PreToolUse", "Bash"),
        ("gemini", "BeforeTool", "run_shell_command"),
        ("copilot", "PreToolUse", "Bash"),
        ("cursor", "preToolUse", "Shell"),
    ],
)
def test_a_shell_call_with_no_command_is_a_check_that_was_not_made(printed, agent, event, tool, arguments):
    out = printed(call(tool, arguments), event, "--agent", agent, "--on-skip", "deny", "--namespace", "n")
    assert '"deny"' in out and "has no command" in out
