"""`memory connect`, in a temporary home folder."""

import json
import shlex
import stat
import subprocess
import sys
import tomllib

import pytest

from graph.errors import InvalidInput
from memory.interfaces.cli.app import run
from memory.interfaces.cli.commands.hooks import CLIENTS
from memory.interfaces.connect import apply, edits_for, plan
from memory.interfaces.connect.installation import MARK, OwnFile
from memory.interfaces.hooks.agents import PLUGINS
from memory.interfaces.hooks.agents.claude_code import EVENTS

THEIRS = {"type": "command", "command": "lint 'it"}
SETTINGS = {"model": "Đà Lạt \ud83d", "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [THEIRS]}]}}
TOML = '# Mine\nmodel = "small"  # cheap\n\n[mcp_servers.docs]\ncommand = "docs"\n\n[tui]\ntheme = "dark"\n'


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("XDG_CONFIG_HOME", "LOCALAPPDATA", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.delenv("COPILOT_HOME", raising=False)
    monkeypatch.delenv("HERMES_HOME", raising=False)
    assert all(path.is_relative_to(tmp_path) for client in CLIENTS for path in edits_for(client, None))
    return tmp_path / "home"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def read(path):
    return (tomllib if path.suffix == ".toml" else json).loads(path.read_text())


def snapshot(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


@pytest.mark.parametrize("client", CLIENTS)
def test_connecting_is_idempotent_and_undone(client, home, store, capsys):
    assert run(["connect", client, "--undo"]) == run(["connect", client, "--dry-run"]) == 0
    assert "coherent-memory" in capsys.readouterr().out
    assert not home.exists()

    assert run(["connect", client, "--store", str(store)]) == 0
    paths = list(edits_for(client, None))
    if client in PLUGINS:
        command = read(next(path for path in paths if path.name == "command.json"))["command"]
        assert command[:7] == [sys.executable, "-P", "-m", "memory", "hook", "--agent", client]
        assert command[7:9] == ["--store", str(store)]
    else:
        servers, *_ = read(paths[0]).values()
        assert servers["coherent-memory"]["command"] == sys.executable
        assert servers["coherent-memory"]["args"][:6] == ["-P", "-m", "memory", "mcp", "--store", str(store)]
    before = snapshot(home)
    assert run(["connect", client, "--store", str(store)]) == 0
    assert snapshot(home) == before

    assert run(["connect", client, "--undo"]) == 0
    assert list(home.iterdir()) == []


def test_undoing_keeps_a_file_that_was_there_empty_and_a_folder_that_a_variable_names(home, monkeypatch):
    path = write(home / ".claude.json", "{}")
    monkeypatch.setenv("CODEX_HOME", str(home / "codex"))
    for client in ("claude-code", "codex"):
        assert run(["connect", client]) == run(["connect", client, "--undo"]) == 0
    assert (read(path), list((home / "codex").iterdir())) == ({}, [])


def place(path, text):
    return [apply(change) for change in plan({path: OwnFile(text)})]


def test_a_file_of_ours_is_placed_replaced_and_removed_with_its_folders(home):
    theirs = write(home / ".agent" / "settings.json", "{}")
    path = home / ".agent" / "plugins" / "ours" / "__init__.py"
    assert place(path, f"# {MARK}\nold = 1\n") == place(path, f"# {MARK}\nnew = 1\n") == [None]
    assert place(path, f"# {MARK}\nnew = 1\n") == []
    write(path.with_name("__pycache__") / "__init__.cpython-311.pyc", "")
    assert place(path, None) == [None]
    assert list(theirs.parent.iterdir()) == [theirs]


def test_a_file_that_is_not_ours_is_neither_overwritten_nor_removed(home):
    path = write(home / "plugins" / "coherent-memory.js", "// my own coherent-memory plugin")
    with pytest.raises(InvalidInput, match="not written by `memory connect`"):
        place(path, f"// {MARK}")
    assert place(path, None) == []
    assert path.read_text() == "// my own coherent-memory plugin"


def test_other_settings_survive_and_the_backup_is_the_original(home):
    path = write(home / ".claude" / "settings.json", json.dumps(SETTINGS))
    path.chmod(0o640)
    run(["connect", "claude-code"])
    assert set(read(path)["hooks"]) == set(EVENTS)
    assert read(path)["hooks"]["PreToolUse"][0] == SETTINGS["hooks"]["PreToolUse"][0]
    assert stat.S_IMODE(path.stat().st_mode) == 0o640

    write(path, json.dumps(read(path) | {"later": 1}))
    run(["connect", "claude-code", "--undo"])
    assert read(path) == SETTINGS | {"later": 1}
    assert path.with_name("settings.json.memory-backup-1").read_text() == json.dumps(SETTINGS)


def test_connecting_again_replaces_our_entries_and_keeps_what_the_user_added_to_them(home):
    run(["connect", "claude-code"])
    settings, servers = read(home / ".claude" / "settings.json"), read(home / ".claude.json")
    settings["hooks"]["PreToolUse"][0]["matcher"] = "Bash"
    servers["mcpServers"]["coherent-memory"]["env"] = {"MEMORY_THREADS": "1"}
    write(home / ".claude" / "settings.json", json.dumps(settings))
    write(home / ".claude.json", json.dumps(servers))

    run(["connect", "claude-code", "--on-skip", "deny", "--deadline", "90", "--namespace", "team"])
    [group] = read(home / ".claude" / "settings.json")["hooks"]["PreToolUse"]
    [hook] = group["hooks"]
    assert hook["command"].endswith("--namespace=team --deadline 90 --on-skip deny")
    assert (group["matcher"], hook["timeout"] > 90) == ("Bash", True)
    server = read(home / ".claude.json")["mcpServers"]["coherent-memory"]
    assert (server["args"][-1], server["env"]) == ("--namespace=team", {"MEMORY_THREADS": "1"})


@pytest.mark.parametrize(
    ("present", "connected"),
    [((), ["own"]), (["own"], ["own"]), (["own", "usual"], ["own", "usual"]), (["usual"], ["usual"])],
)
def test_claude_desktops_msix_build_gets_the_file_that_it_reads(home, monkeypatch, present, connected):
    [usual] = edits_for("claude-desktop", None)
    package = home / "Local" / "Packages" / "Claude_pzs8sxrjxfjjc"
    (package / "Settings").mkdir(parents=True)
    monkeypatch.setenv("LOCALAPPDATA", str(home / "Local"))
    paths = {"own": package / "LocalCache" / "Roaming" / "Claude" / usual.name, "usual": usual}
    for name in present:
        write(paths[name], '{"theme": "dark"}')
    run(["connect", "claude-desktop"])
    assert [name for name, path in paths.items() if path.exists() and "mcpServers" in read(path)] == connected
    run(["connect", "claude-desktop", "--undo"])
    assert [read(path) for path in paths.values() if path.exists()] == [{"theme": "dark"}] * len(present)


def test_undoing_leaves_no_blank_line_at_the_end_of_toml(home):
    path = write(home / ".codex" / "config.toml", 'model = "small"\n')
    assert run(["connect", "codex"]) == run(["connect", "codex", "--undo"]) == 0
    assert path.read_text() == 'model = "small"\n'


def test_toml_keeps_its_comments(home):
    path = write(home / ".codex" / "config.toml", TOML)
    run(["connect", "codex"])
    assert set(read(path)["mcp_servers"]) == {"docs", "coherent-memory"}
    run(["connect", "codex", "--undo"])
    assert path.read_text().split() == TOML.split()


@pytest.mark.parametrize(
    ("client", "name", "text"),
    [
        ("claude-code", ".claude/settings.json", '{"a": 1,}'),
        ("claude-code", ".claude/settings.json", '{"hooks": {"Stop": {}}}'),
        ("claude-code", ".claude/settings.json", '{"a": 1, "a": 2}'),
        ("cursor", ".cursor/mcp.json", '{"mcpServers": []}'),
        ("cursor", ".cursor/mcp.json", "[]"),
        ("gemini", ".gemini/settings.json", "/* mine\n{}"),
        ("codex", ".codex/config.toml", "model = "),
    ],
)
def test_a_file_that_cannot_be_parsed_is_refused_and_no_other_is_touched(home, capsys, client, name, text):
    path = write(home / name, text)
    assert run(["connect", client]) == 2
    assert str(path) in capsys.readouterr().err
    assert snapshot(home) == {path: text.encode()}


def test_a_linked_file_stays_a_link(home):
    target = write(home / "dotfiles" / "mcp.json", "{}")
    (home / ".cursor").mkdir()
    (home / ".cursor" / "mcp.json").symlink_to(target)
    run(["connect", "cursor"])
    assert (home / ".cursor" / "mcp.json").is_symlink()
    assert read(target)["mcpServers"]["coherent-memory"]["args"][-2:] == ["--project", "${workspaceFolder}"]


def test_the_written_command_runs_in_a_shell_with_an_odd_store_and_a_projects_own_memory_py(home, tmp_path):
    store = tmp_path / 'it\'s $HOME; `true` "Đà"'
    write(tmp_path / "memory.py", "raise SystemExit(9)")
    run(["connect", "claude-code", "--store", str(store)])
    command = read(home / ".claude" / "settings.json")["hooks"]["SessionEnd"][0]["hooks"][0]["command"]
    assert shlex.split(command)[-1] == str(store)
    status = command.replace(" SessionEnd ", " status --json ")
    shown = subprocess.run(status, shell=True, cwd=tmp_path, capture_output=True, check=True).stdout
    assert json.loads(shown)["store"] == str(store)
