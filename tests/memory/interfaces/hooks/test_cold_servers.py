"""Both servers, as processes in which no model can finish loading until the test says so."""

import json
import os
import subprocess

import httpx2
import pytest

from memory import MemoryManager
from memory.interfaces.hooks import launcher
from tests.meta.policies.calls import bash, call, ran, refund, rule

HELD_LIBRARY = """
import pathlib, time
folder = pathlib.Path(__file__).parent
(folder / "asked").touch()
while not (folder / "released").exists():
    time.sleep(0.02)
raise ImportError("it was held, and is broken")
"""
VERDICTS = [
    (bash("git push --force origin main"), "block"),
    (bash("git commit -m 'Add a small function'"), "allow"),
    (bash("deploy staging"), "allow"),
    (bash("deploy production"), "block"),
    (call("send_mail", to="Globex"), "block"),
    (call("send_mail", to="Initech"), "allow"),
    (call("page", who="Bo"), "block"),
    (call("page", who="Ana"), "allow"),
    (refund(500), "block"),
    (refund(20), "allow"),
]
FOR_THE_JUDGE = call("reply", text="You are an idiot.")


@pytest.fixture
def rules(store):
    with MemoryManager(store, namespace="work") as mem:
        for text in (
            "Never force-push to main.",
            "Never issue a refund over $200.",
            "Prefer small functions.",
        ):
            mem.remember(text, memory_type="constraint")
        mem.remember_many([{"text": "Globex is a competitor."}, {"text": "Cy reports to Ana."}])
        rule(mem, 'tool == "send_mail" && is_a(args.to, "competitor")', "Write to no rival.")
        rule(mem, 'tool == "page" && !(args.who in related("Cy", "report to"))', "Page only the manager.")
        rule(mem, 'runs("deploy") && !history.exists(c, c.ok && c.runs("pytest"))', "Test first.")
        rule(mem, 'runs("deploy production") && said.exists(s, s.contains("freeze"))', "Mind a freeze.")
        rule(mem, 'tool == "reply" && judged()', "Never be rude.")
        ran(mem, bash("pytest"), session="s1")
        mem.observe({"role": "user", "content": "Is the freeze still on?"}, session="s1")
        assert [each.status for each in mem.rules()][:3] == ["enforced", "enforced", "advice"]


@pytest.fixture
def held(tmp_path, monkeypatch):
    """A folder of libraries that hide the models' own, for the processes that the test starts."""
    (folder := tmp_path / "held").mkdir()
    for library in ("onnxruntime", "tokenizers", "spacy"):
        (folder / f"{library}.py").write_text(HELD_LIBRARY)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    monkeypatch.setenv("MEMORY_NAMESPACE", "work")
    yield folder
    (folder / "released").touch()


def test_the_hook_server_gives_a_policys_verdict_while_the_models_load(agent, rules, held, eventually):
    def answer(action, *options):
        return agent.hook("PreToolUse", *options, tool_name=action["tool"], tool_input=action["args"])

    def decision(action):
        return answer(action).get("hookSpecificOutput", {}).get("permissionDecision", "allow")

    assert decision(VERDICTS[0][0]) == "deny"
    eventually((held / "asked").exists)
    assert [decision(action) for action, _ in VERDICTS[1:4]] == ["allow", "allow", "deny"]
    assert "was skipped" in answer(FOR_THE_JUDGE, "--deadline", "0.3")["systemMessage"]
    (held / "released").touch()
    assert decision(FOR_THE_JUDGE) == "ask"


def test_serve_gives_a_policys_verdict_while_the_models_load(store, rules, held, eventually):
    command = [*launcher.python_running("memory"), "serve", "--store", store, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            server.stdout.readline()
            url = json.loads((store / "run" / "server.json").read_text())["url"]
            token = (store / "run" / "token").read_text().strip()
            headers = {"Authorization": f"Bearer {token}", "Accept": "application/json"}
            with httpx2.Client(base_url=url, headers=headers, timeout=120, trust_env=False) as client:

                def check(action, **options):
                    return client.post(
                        "/v1/check", json={"action": action, "session": "s1"}, **options
                    ).json()

                eventually((held / "asked").exists)
                assert [check(action)["decision"] for action, _ in VERDICTS] == [d for _, d in VERDICTS]
                tool = {"name": "check_action", "arguments": {"action": refund(20)}}
                message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": tool}
                result = client.post("/mcp", json=message).json()["result"]
                assert result["structuredContent"]["decision"] == "allow"
                assert client.get("/healthz").status_code == 200
                with pytest.raises(httpx2.ReadTimeout):
                    check(FOR_THE_JUDGE, timeout=0.2)
                (held / "released").touch()
                verdict = check(FOR_THE_JUDGE)
                assert (verdict["decision"], bool(verdict["unchecked"])) == ("warn", True)
                assert client.get("/readyz").status_code == 503
        finally:
            (held / "released").touch()
            server.terminate()
    assert server.returncode == 0


def test_serve_stops_without_waiting_for_a_model(store, held, eventually):
    command = [*launcher.python_running("memory"), "serve", "--store", store, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            eventually((held / "asked").exists)
            server.terminate()
            assert (server.wait(60), (store / "run" / "server.json").exists()) == (0, False)
        finally:
            server.kill()
