"""The hook process when its server is stopped, hung or broken, and when its input is bad."""

import fcntl
import json
import os
import socket
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from memory.capturing import spool
from memory.interfaces.hooks import launcher
from memory.locations import make_private

SOON = ("--deadline", "0.2")


@pytest.fixture
def stopped(agent):
    """No server answers, and none can start, since the lock is held."""
    make_private(agent.places.server)
    agent.places.token.write_text("mem_test")
    with agent.places.lock.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield agent


@pytest.fixture
def hung(stopped):
    """A socket that takes connections, and never answers."""
    with socket.socket(socket.AF_UNIX) as listener:
        with launcher.address_of(stopped.places.socket) as address:
            listener.bind(address)
        listener.listen()
        yield stopped


@pytest.mark.parametrize("server", ["stopped", "hung"])
def test_the_prompt_hook_lets_the_agent_go_on_and_spools_no_secret(request, server, files_holding):
    agent = request.getfixturevalue(server)
    answer = agent.hook("UserPromptSubmit", *SOON, prompt="Log in to Quillfeather with --password hunter2")
    assert list(answer) == ["systemMessage"]
    assert "recall was skipped" in answer["systemMessage"]
    [kept] = files_holding(agent.store, "Quillfeather")
    assert spool.waiting(agent.store, "prompt") == [kept]
    assert stat.S_IMODE(kept.stat().st_mode) == 0o600
    assert files_holding(agent.store, "hunter2") == []


def test_a_late_check_is_skipped_aloud_or_denied(hung):
    answer = hung.bash("ls", *SOON)
    assert list(answer) == ["systemMessage"]
    assert "skipped" in answer["systemMessage"]
    by_option = hung.bash("ls", *SOON, "--on-skip", "deny")
    assert by_option["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert hung.bash("ls", *SOON, env={"MEMORY_HOOK_ON_SKIP": "deny"}) == by_option


@pytest.mark.parametrize("is_outdated", [True, False])
def test_a_server_that_refuses_a_request_is_dismissed_only_if_it_is_outdated(stopped, is_outdated):
    places = stopped.places
    places.lock.write_text("7")
    places.protocol.write_text(f"{launcher.PROTOCOL - is_outdated} 7")
    with socket.socket(socket.AF_UNIX) as listener, ThreadPoolExecutor() as threads:
        with launcher.address_of(places.socket) as address:
            listener.bind(address)
        listener.listen()
        listener.settimeout(60)
        answer = threads.submit(stopped.bash, "ls", "--deadline", "1")
        with listener.accept()[0] as connection:
            connection.recv(65536)
            connection.sendall(b'HTTP/1.0 422 No\r\n\r\n{"detail": "where: unknown"}')
        assert ("is starting" if is_outdated else "answered 422") in answer.result()["systemMessage"]
    assert places.socket.exists() is not is_outdated


@pytest.mark.parametrize("stdin", [b"", b"[]", b"\xff{", b"{}", b"[" * 100_000], ids=range(5))
def test_bad_input_is_a_check_that_was_not_made(agent, stdin):
    status, out, _ = agent.run("pre-tool-use", "--on-skip", "deny", stdin=stdin)
    assert (status, json.loads(out)["hookSpecificOutput"]["permissionDecision"]) == (0, "deny")
    assert not agent.store.exists()


def test_a_bad_deadline_is_named(agent):
    assert "deadline: must be" in agent.bash("ls", "--deadline", "nan")["systemMessage"]


@pytest.mark.parametrize("words", [["NoSuchEvent"], [], ["PreToolUse", "--wrong"]])
def test_a_bad_command_never_exits_with_the_code_that_blocks(agent, words):
    status, out, err = agent.run(*words)
    assert (status, out) == (1, "")
    assert err


def test_a_hook_inside_the_server_does_nothing(agent):
    assert agent.hook("UserPromptSubmit", prompt="Hello", env={launcher.INSIDE_SERVER: "1"}) == {}
    assert not agent.store.exists()


def test_a_server_that_cannot_start_is_reported_with_its_log(agent):
    message = agent.bash("ls", env={"MEMORY_TIMEZONE": "Nowhere"})["systemMessage"]
    assert str(agent.places.log) in message
    assert "timezone" in agent.places.log.read_text()


def test_a_dead_servers_process_id_is_not_believed(agent):
    make_private(agent.places.server)
    agent.places.lock.write_text(str(os.getpid()))
    assert json.loads(agent.run("stop-server", "--json")[1]) == {"stopped": False}


def test_hooks_at_once_start_one_server_which_leaves_when_idle(agent, eventually, tmp_path):
    """No model can be loaded, which is quick, and which each server would log once."""
    models = dict.fromkeys(("MEMORY_EMBEDDER", "MEMORY_ENTAILMENT"), str(tmp_path))
    (tmp_path / "missing").mkdir()
    (tmp_path / "missing" / "spacy.py").write_text("raise ImportError")
    (tmp_path / "missing" / "sentence_transformers.py").write_text("raise ImportError")
    variables = models | {"MEMORY_HOOK_IDLE": "3", "PYTHONPATH": str(tmp_path / "missing")}
    hooks = [agent.spawn("PreToolUse", **variables) for _ in range(4)]
    payload = agent.payload("PreToolUse", tool_name="Bash", tool_input={"command": "ls"})
    with ThreadPoolExecutor(len(hooks)) as threads:
        assert list(threads.map(lambda hook: hook.communicate(payload), hooks)) == [(b"", b"")] * 4
    eventually(lambda: launcher.server_id(agent.places) is None)
    assert agent.places.log.read_text().count("Could not load the embed") == 1


def test_a_check_imports_nothing_heavy(hung):
    payload = hung.payload("PreToolUse", tool_name="Bash", tool_input={"command": "ls"})
    err = hung.run("PreToolUse", *SOON, stdin=payload, PYTHONPROFILEIMPORTTIME="1")[2]
    imported = {line.rpartition("|")[2].strip() for line in err.splitlines()}
    assert "memory.interfaces.hooks.link" in imported
    assert not imported & {"pydantic", "numpy", "http.client", "subprocess", "asyncio", "dataclasses"}
