"""What `memory connect` does for Codex, Gemini CLI and Cursor alone."""

import json
import shlex

import pytest

from memory.interfaces.cli.app import run
from memory.interfaces.connect import left_to_do

HOOK = {"type": "command", "command": "/bin/python -P -m memory hook PreToolUse --agent codex", "timeout": 30}
DIGEST = "sha256:1d852207fa56bb750aaf736f6566005c48ba4f6b34d0ab019bbb375ff1175836"
"""As Codex gives it for that hook."""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name in (".codex", ".gemini", ".cursor"):
        (tmp_path / name).mkdir()
    return tmp_path


def test_connect_leaves_the_trust_in_codexs_hooks_to_the_user_and_says_so(home, capsys):
    for _ in range(2):
        assert run(["connect", "codex"]) == 0
        assert "until you trust its hooks" in capsys.readouterr().out
    assert "trusted_hash" not in (home / ".codex/config.toml").read_text()


@pytest.mark.parametrize(
    ("change", "more", "advice"),
    [
        ({}, "", ""),
        ({"timeout": 31}, "", "trust"),
        ({}, "enabled = false", "trust"),
        ({}, "[features]\nhooks = false", "are off"),
    ],
)
def test_codexs_trust_holds_for_a_hook_as_it_was(home, change, more, advice):
    hooks = home / ".codex/hooks.json"
    hooks.write_text(json.dumps({"hooks": {"PreToolUse": [{"hooks": [HOOK | change]}]}}))
    state = f'[hooks.state."{hooks}:pre_tool_use:0:0"]\ntrusted_hash = "{DIGEST}"\n'
    (home / ".codex/config.toml").write_text(state + more)
    assert [advice in step for step in left_to_do("codex")] == ([True] if advice else [])


def test_gemini_gets_milliseconds_and_no_variable_to_expand_and_keeps_its_switches(home, capsys):
    path, store = home / ".gemini/settings.json", str(home / "$HOME's store")
    settings = {"hooks": {"enabled": True, "disabled": ["lint"]}, "hooksConfig": {"enabled": False}}
    path.write_text(json.dumps(settings))
    assert run(["connect", "gemini", "--store", store]) == 0
    said = capsys.readouterr().out
    assert "hooks are off" in said and "expands the $" in said
    [hook] = json.loads(path.read_text())["hooks"]["BeforeTool"][0]["hooks"]
    assert hook["timeout"] == 30_000
    assert store in shlex.split(hook["command"]) and "$HOME" not in hook["command"]
    run(["connect", "gemini", "--undo"])
    assert json.loads(path.read_text()) == settings


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_geminis_comments_stay_and_undoing_gives_back_the_very_text(home, newline):
    path, lint = home / ".gemini/settings.json", '{"hooks": [/* slow */ {"command": "lint"}]}'
    text = f'// mine\n{{\n  "hooks": {{\n    "BeforeTool": [\n      {lint} // keep\n    ]\n  }}\n}}\n'
    path.write_bytes(before := text.replace("\n", newline).encode())
    for deadline in ("5", "9"):
        assert run(["connect", "gemini", "--deadline", deadline]) == 0
    bare = path.read_text().replace("// mine", "").replace("// keep", "").replace("/* slow */", "")
    theirs, ours = json.loads(bare)["hooks"]["BeforeTool"]
    assert (theirs["hooks"], ours["hooks"][0]["timeout"]) == ([{"command": "lint"}], 34_000)
    run(["connect", "gemini", "--undo"])
    assert path.read_bytes() == before


def test_a_json_file_keeps_its_line_ends(home):
    path = home / ".cursor/mcp.json"
    path.write_bytes(before := b'{\r\n  "theme": "dark"\r\n}\r\n')
    assert run(["connect", "cursor"]) == run(["connect", "cursor", "--undo"]) == 0
    assert path.read_bytes() == before


def test_cursors_hooks_go_beside_the_users_with_no_groups(home):
    path, theirs = home / ".cursor/hooks.json", {"command": "./audit.sh", "matcher": "Shell"}
    before = {"version": 1, "hooks": {"preToolUse": [theirs], "stop": []}}
    path.write_text(json.dumps(before))
    for deadline in ("5", "9"):
        run(["connect", "cursor", "--deadline", deadline])
    first, ours = json.loads(path.read_text())["hooks"]["preToolUse"]
    assert first == theirs and "hook preToolUse --agent cursor" in ours["command"] and ours["timeout"] == 34
    run(["connect", "cursor", "--undo"])
    assert json.loads(path.read_text()) == before
