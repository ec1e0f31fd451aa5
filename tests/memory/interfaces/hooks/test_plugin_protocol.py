"""The neutral protocol, and the JavaScript that speaks it."""

import json
import subprocess
import sys

import pytest

from graph.errors import InvalidInput
from memory.interfaces.connect import Installation, apply, plan
from memory.interfaces.connect.plugins import javascript_hook
from memory.interfaces.hooks.agents import plugin
from memory.interfaces.hooks.events import Reply


def test_a_plugin_that_does_not_say_is_neither_the_user_nor_able_to_ask():
    event = plugin.read("prompt", {"session": "s", "text": "Hello", "folder": None})
    assert (event.moment, event.text, event.author, event.can_ask) == ("prompt", "Hello", "agent", False)
    assert plugin.read("prompt", {"session": "s", "author": "user", "home": "/h"}).author == "user"


@pytest.mark.parametrize(
    "fields",
    [{"session": None}, {"args": {}}, {"agent": "x"}, {"failed": "no"}, {"author": "me"}, {"folder": 1}],
)
def test_a_wrong_field_is_named(fields):
    with pytest.raises(InvalidInput, match=next(iter(fields))):
        plugin.read("before_tool", {"session": "s"} | fields)


def test_a_reply_has_only_what_is_set():
    assert plugin.write("before_tool", Reply(decision="deny", reason="No")) == {
        "decision": "deny",
        "reason": "No",
    }


def replies(folder, *options, **settings):
    installation = Installation(folder / "a $(store)", None, 5, options)
    for change in plan(javascript_hook(folder, "plugin", installation)):
        apply(change)
    path = folder / "command.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))
    script = """import { hook } from "./hook.mjs";
    const fields = { session: "s", surprise: "x".repeat(200000) };
    console.log(JSON.stringify(await Promise.all([hook("before_tool", fields), hook("end", fields)])));"""
    return json.loads(subprocess.check_output(["node", "--input-type=module", "-e", script], cwd=folder))


def test_javascript_reaches_the_real_command(tmp_path):
    check, end = replies(tmp_path)
    assert "decision" not in check
    assert "unknown field, surprise" in check["notice"]
    assert "the end hook was skipped" in end["notice"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"command": ["/no/such/python"]}, "ENOENT"),
        ({"command": [sys.executable, "-c", "exit('broken')"]}, "broken"),
        ({"command": ["echo"]}, "JSON"),
        ({"command": ["sh", "-c", "exec sleep 600"], "timeout": 0.05}, "no answer"),
    ],
)
def test_deny_holds_when_the_command_fails(tmp_path, settings, cause):
    check, end = replies(tmp_path, "--on-skip", "deny", **settings)
    assert check["decision"] == "deny"
    assert cause in check["reason"]
    assert list(end) == ["notice"]


def test_by_default_the_user_is_told_and_the_call_goes_on(tmp_path):
    check, _ = replies(tmp_path, command=["/no/such/python"])
    assert list(check) == ["notice"]
