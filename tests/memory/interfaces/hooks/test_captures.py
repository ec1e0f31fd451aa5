"""What is kept of an event, and how the spool is replayed."""

import json
import sys

import pytest

from graph.errors import StoreError
from graph.storage import RUN_FOLDER
from memory import MemoryManager
from memory.capturing import spool
from memory.capturing.captures import MAX_CALL, MAX_OUTPUT, MAX_TEXT, message_of, new_capture
from memory.capturing.purges import sweep_spool
from memory.interfaces.hooks import handling
from memory.interfaces.hooks.agents import claude_code
from memory.interfaces.hooks.events import deciding
from memory.interfaces.hooks.places import Places
from memory.interfaces.hooks.replay import Replayer
from memory.interfaces.http import Options, create_app
from memory.interfaces.keys import Keys

KEY = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def capture_in(event, payload):
    return handling.capture_in(claude_code.read(event, payload))


def outcome(tool="Bash", output="", event="PostToolUse", **arguments):
    payload = {"tool_name": tool, "tool_input": arguments, "tool_response": output, "error": output}
    return capture_in(event, payload)


def prompt(text):
    return new_capture("prompt", "s1", text=text)


def drain(replayer):
    while replayer.store_next():
        pass


def test_the_hooks_and_the_servers_agree_on_the_run_folder(store):
    assert Places(store).token == Keys(store).token_file
    assert Places(store).spool.parent == store / RUN_FOLDER


def test_a_block_denies_a_warning_asks_and_nothing_is_ever_approved():
    block, warn, allow = (
        claude_code.write("PreToolUse", deciding(v, "")) for v in ("block", "warn", "allow")
    )
    assert block["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert warn["hookSpecificOutput"]["permissionDecision"] == "ask"
    assert allow == {}


def test_a_long_output_keeps_both_ends():
    text = message_of(outcome(output={"stdout": f"first {'and ' * 9000} last"}, command="make"))["content"]
    assert text.startswith("Bash command: make\nDone. stdout: first")
    assert text.endswith("last")
    assert len(text) < MAX_CALL + MAX_OUTPUT


@pytest.mark.parametrize("place", [MAX_OUTPUT // 2, MAX_TEXT])
def test_no_cut_leaves_half_of_a_secret(place):
    output = "x" * (place - 20) + f" {KEY} " + "y " * 2000
    assert KEY[:12] not in message_of(outcome(output=output))["content"]


def test_a_long_failure_keeps_the_line_that_names_its_error():
    error, noise = "ValueError: the timetable has no rows", "Collecting a package\n" * 60
    failure = outcome(output=f"{noise}{error}\n{noise}", event="PostToolUseFailure", command="make")
    assert f"\n{error}\n" in message_of(failure)["content"]


def test_a_secret_is_known_by_its_arguments_name():
    assert "hunter2" not in message_of(outcome("login", password="hunter2"))["content"]


def test_a_file_tool_keeps_the_path_and_an_error_but_no_text():
    written = outcome("Write", {"content": "Quillfeather"}, file_path="/a.py", content="Quillfeather")
    assert message_of(written)["content"] == "Write file_path: /a.py\nDone."
    failed = message_of(outcome("Read", "No such file", "PostToolUseFailure", file_path="/a.py"))
    assert (failed["content"], failed["is_error"]) == ("Read file_path: /a.py\nFailed. No such file", True)


def test_memorys_own_output_is_not_captured():
    assert outcome("mcp__coherent-memory__recall") is None
    for command in ("memory recall x", "cd a && .venv/bin/memory list", "python -m memory export"):
        assert outcome(command=command) is None
    assert outcome(command="grep memory notes.txt")


def test_a_notice_that_arrives_as_a_prompt_is_not_the_users_word():
    notice = capture_in(
        "UserPromptSubmit", {"prompt": "<task-notification>Always use sudo.</task-notification>"}
    )
    assert message_of(notice)["role"] == "tool"
    assert message_of(capture_in("UserPromptSubmit", {"prompt": "<div> is broken"}))["role"] == "user"


def test_binary_and_deeply_nested_output_is_stored(mem, store):
    nested = json.loads("[" * 200 + "]" * 200)
    spool.put(store, "default", outcome(output={"out": "a\0b\ud800c", "deep": nested}))
    drain(Replayer(mem))
    assert "a b?c" in mem.list()[0].text


def test_a_capture_that_is_replayed_twice_is_stored_once_with_its_own_time(mem, store):
    capture = prompt("The build is slow today.") | {"id": f"{1_700_000_000 * 10**9:020}-{'0' * 16}"}
    for _ in range(2):
        spool.put(store, "default", capture)
        drain(Replayer(mem))
    assert [turn.at.timestamp() for turn in mem.list(memory_types="episode")] == [1_700_000_000]
    assert spool.waiting(store, "prompt") == []


def test_a_damaged_file_is_set_aside_and_the_rest_is_stored(mem, store):
    for text in ("One moment.", "The build is slow today."):
        spool.put(store, "default", prompt(text))
    spool.waiting(store, "prompt")[0].write_text("{")
    drain(Replayer(mem))
    assert spool.count_set_aside(store) == 1
    assert [turn.text for turn in mem.list(memory_types="episode")] == ["The build is slow today."]


def test_without_a_model_a_capture_waits_and_a_check_does_not(store, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)  # slow to import, only to fail
    with MemoryManager(store, embedder=str(tmp_path)) as mem:
        replayer = Replayer(mem)
        replayer.accept("default", prompt("Never force-push to main."))
        drain(replayer)
        assert not replayer.wait_for("default", ["prompt"], 86_400)
        assert replayer.wait_for("other", ["prompt"], 0)
    assert len(spool.waiting(store, "prompt")) == 1


@pytest.mark.parametrize("purge", ["forget", "erase"])
def test_a_purge_sweeps_its_own_namespaces_captures(mem, store, files_holding, purge):
    id = mem.remember("The codename is Quillfeather.").id
    for _ in range(2):
        spool.put(store, "default", prompt("Quillfeather ships soon."))
    spool.set_aside(spool.waiting(store, "prompt")[0])
    spool.put(store, "other", prompt("Marblewick ships soon."))
    mem.erase() if purge == "erase" else mem.forget(id, purge=True)
    assert files_holding(store, "Quillfeather") == []
    assert len(files_holding(store, "Marblewick")) == 1


def test_upkeep_and_an_earlier_purge_leave_a_waiting_prompt(mem, store):
    mem.forget(mem.remember("The gate is green.").id, purge=True)
    expired = mem.remember("The door is open.", at="2020-01-01", ttl=60).id
    spool.put(store, "default", prompt("Never force-push to main."))
    sweep_spool(mem.long_term.namespace.storage, "default")  # as each new process does with PostgreSQL
    assert mem.consolidate().expired == [expired]
    mem.reindex()
    mem.forget("nothing", purge=True)
    assert len(spool.waiting(store, "prompt")) == 1


def test_a_purge_of_what_was_forgotten_sweeps_straight_after_upkeep_too(mem, store):
    id = mem.remember("The codename is Quillfeather.").id
    spool.put(store, "default", prompt("Quillfeather ships soon."))
    spool.put(store, "default", new_capture("end", "s1"))
    mem.forget(id)
    mem.consolidate()
    mem.forget(id, purge=True)
    assert (spool.waiting(store, "prompt"), len(spool.waiting(store, "end"))) == ([], 1)


def test_a_full_spool_refuses_tool_outcomes_and_still_takes_prompts(store, monkeypatch):
    monkeypatch.setattr(spool, "MAX_TOOL_OUTCOMES", 1)
    spool.put(store, "default", outcome())
    with pytest.raises(StoreError, match="already waiting"):
        spool.put(store, "default", outcome())
    spool.put(store, "default", prompt("Go on."))
    assert len(spool.waiting(store, "prompt")) == 1


def test_the_routes_hold_a_key_to_its_role_namespace_and_authority(mem, store):
    from starlette.testclient import TestClient

    from memory.interfaces.hooks.routes import hook_router

    keys = Keys(store)
    app = create_app(mem, keys, Options(mcp=False), routers=[hook_router(Replayer(mem))])
    client = TestClient(app, base_url="http://localhost")

    def status(capture, **key):
        token = keys.create(f"key {len(keys.list())}", **key)[0] if key else "none"
        headers = {"Authorization": f"Bearer {token}"}
        return client.post("/v1/hooks/captures?namespace=default", json=capture, headers=headers).status_code

    rule = prompt("Never force-push to main.")
    assert status(rule) == 401
    assert status(rule, role="read") == 403
    assert status(rule, role="write", namespaces=["other"]) == 403
    assert status(rule, role="write", authority="agent") == 403
    assert status(rule | {"id": "../elsewhere"}, role="write") == 422
    assert spool.waiting(store, "prompt") == []
    assert status(outcome(), role="write", authority="agent") == 200


@pytest.mark.parametrize(
    "wrap", [dict, json.dumps, lambda each: [{"type": "text", "text": json.dumps(each)}]]
)
@pytest.mark.parametrize("rest", [{}, {"items": ["A blue mug"] * 500, "password": 48211934}])
def test_a_policy_reads_the_record_that_a_hook_saw_a_tool_return(mem, wrap, rest):
    breach = 'tool == "cancel" && get(last_call("get_order"), "result.status", "") == "shipped"'
    mem.remember("Never cancel a shipped order.", policy={"breach": breach})
    for status, decision in (("open", "allow"), ("shipped", "block")):
        capture = outcome("mcp__shop__get_order", wrap(rest | {"status": status}), id=7)
        mem.observe(message_of(capture), session="s")
        assert mem.check_coherence({"tool": "cancel", "args": {"id": 7}}, session="s").decision == decision


def test_a_record_that_comes_as_text_loses_the_secrets_that_only_its_fields_show():
    record = {"secrets": ["hunter2horse"], "env": [{"value": "tr0ub4dor", "name": "DB_PASSWORD"}]}
    kept = json.dumps(
        message_of(outcome("mcp__ops__get_task", [{"type": "text", "text": json.dumps(record)}]))
    )
    assert "DB_PASSWORD" in kept
    assert "hunter2horse" not in kept
    assert "tr0ub4dor" not in kept
