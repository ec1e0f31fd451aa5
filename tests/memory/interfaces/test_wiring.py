"""What `memory doctor` says of the connected agents, in a temporary home folder."""

import json
import os
import re
import shlex
import sys

import pytest

from memory.interfaces.cli.app import run
from memory.interfaces.cli.commands.hooks import CLIENTS
from memory.interfaces.connect import edits_for
from memory.interfaces.connect.installation import MARK
from memory.interfaces.connect.wiring import examine_wiring


@pytest.fixture
def agents_home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if re.search("_(HOME|DIR|PATH|CONFIG)$|APPDATA", name)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    assert all(path.is_relative_to(tmp_path) for client in CLIENTS for path in edits_for(client, None))
    return tmp_path / "home"


@pytest.fixture
def settings(agents_home, store):
    run(["connect", "claude-code", "--store", str(store), "--namespace=my team", "--on-skip", "deny"])
    return agents_home / ".claude" / "settings.json"


def findings(store):
    return [(each.level, each.detail) for each in examine_wiring(CLIENTS, store)]


def change(path, edit):
    document = json.loads(path.read_text())
    edit(document)
    path.write_text(json.dumps(document))


def follow(advice):
    assert run(shlex.split(re.search(r"run `memory (.*)`", advice)[1])) == 0


@pytest.mark.parametrize("client", CLIENTS)
def test_every_client_is_checked_for_its_store_and_its_python(agents_home, tmp_path, monkeypatch, client):
    store = tmp_path / 'it\'s $HOME "Đà"'
    assert findings(store) == []
    with monkeypatch.context() as moved:
        moved.setattr(sys, "executable", str(tmp_path / "gone" / "python"))
        run(["connect", client, "--store", str(store), "--namespace", "team"])
    [(level, detail)] = findings(tmp_path / "other")
    assert (level, str(store) in detail) == ("warning", True)

    level, detail = findings(store)[0]
    assert (level, "which is gone" in detail) == ("error", True)
    follow(detail)
    assert not any("To fix it" in detail or level == "error" for level, detail in findings(store))

    run(["connect", client, "--undo"])
    assert findings(store) == []


def test_a_fresh_connection_is_ok_and_a_users_own_entries_are_left_alone(settings, agents_home, store):
    theirs = {"command": "/gone/python", "args": ["-P", "-m", "memory", "mcp", "--store", str(store)]}
    change(agents_home / ".claude.json", lambda document: document["mcpServers"].update(second=theirs))
    change(settings, lambda document: document["hooks"]["Stop"][0].update(matcher="*"))
    [(level, detail)] = findings(store)
    assert (level, "PreToolUse" in detail, "MCP server" in detail) == ("ok", True, True)


def test_events_that_an_older_connect_left_out_are_named_and_the_fix_keeps_the_options(settings, store):
    connected = json.loads(settings.read_text())
    change(settings, lambda document: [document["hooks"].pop(event) for event in ("SubagentStart", "Stop")])
    [(level, detail)] = findings(store)
    assert (level, "It lacks SubagentStart, Stop." in detail) == ("warning", True)
    follow(detail)
    assert json.loads(settings.read_text()) == connected


def test_another_python_that_exists_is_a_warning(settings, store, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    [(level, detail)] = findings(store)
    assert (level, "another Python" in detail) == ("warning", True)


def test_hooks_that_are_switched_off_are_reported(settings, store, tmp_path):
    change(settings, lambda document: document.update(disableAllHooks=True))
    [(level, detail)] = findings(store)
    assert (level, "disableAllHooks" in detail, str(settings) in detail) == ("warning", True, True)
    (tmp_path / ".claude").mkdir()
    (tmp_path / ".claude" / "settings.local.json").write_text('{"disableAllHooks": false}')
    assert [level for level, _ in findings(store)] == ["ok"]


def test_a_broken_file_is_an_error_only_for_the_store_that_it_connects(settings, store, tmp_path):
    settings.write_text(settings.read_text() + ",")
    [(level, detail)] = findings(store)
    assert (level, str(settings) in detail, "line" in detail) == ("error", True, True)
    assert [level for level, _ in findings(tmp_path / "other")] == ["warning"]


@pytest.mark.parametrize("content", [b"{,", b"\xff\xfe{", b"[]"])
def test_the_broken_files_of_clients_that_are_not_connected_are_no_finding(agents_home, store, content):
    for path in (path for client in CLIENTS for path in edits_for(client, None)):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    assert findings(store) == []


def test_a_plugin_from_another_version_is_reported(agents_home, store):
    run(["connect", "opencode", "--store", str(store)])
    script = next(path for path in edits_for("opencode", None) if path.suffix.endswith("js"))
    script.write_text(f"// {MARK}\n")
    [(level, detail)] = findings(store)
    assert (level, str(script) in detail) == ("warning", True)


def test_doctor_shows_the_wiring_and_fails_on_an_error(settings, store, capsys):
    settings.write_text("{")
    capsys.readouterr()
    assert run(["doctor", "--json", "--store", str(store)]) == 1
    errors = [each["part"] for each in json.loads(capsys.readouterr().out) if each["level"] == "error"]
    assert errors == ["claude-code"]
