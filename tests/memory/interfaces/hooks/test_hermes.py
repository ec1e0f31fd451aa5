"""Hermes's plugins, as `memory connect` places them, in a fake Hermes."""

import importlib
import json
import sys
from types import SimpleNamespace as Fake

import pytest
import yaml

from graph.errors import InvalidInput
from memory.interfaces.connect import Installation, apply, edits_for, plan
from memory.interfaces.hooks.agents import plugin

IDS = {"session_id": "s", "task_id": "t"}
CONFIG = """\
# Mine.
model:
  default: "big"  # the best
approvals:
  mode: off
  timeout: null
memory:
  provider: {provider}  # who remembers
  memory_enabled: true
plugins:
  enabled:
    - spotify
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HERMES_HOME", str(tmp_path / "hermes"))
    (tmp_path / "hermes").mkdir()
    return tmp_path / "hermes"


def connect(home, *options, undo=False):
    for change in plan(edits_for("hermes", None if undo else Installation(home / "store", None, 5, options))):
        apply(change)


@pytest.fixture
def hermes(home, tmp_path, monkeypatch):
    host = Fake(sent=[], replies={}, on={}, chat="", reviewing=False, yolo=False)
    modules = {
        "agent.memory_provider": Fake(MemoryProvider=object),
        "agent.runtime_cwd": Fake(resolve_agent_cwd=lambda: tmp_path),
        "agent.skill_commands": Fake(extract_user_instruction_from_skill_message=lambda text: text),
        "gateway.session_context": Fake(get_session_env=lambda name: host.chat),
        "hermes_cli.plugins": Fake(discover_plugins=lambda: None),
        "hermes_constants": Fake(get_hermes_home=lambda: home),
        "tools.approval": Fake(is_approval_bypass_active=lambda: host.yolo),
        "tools.skill_provenance": Fake(is_background_review=lambda: host.reviewing),
    }
    for name, module in modules.items():
        monkeypatch.setitem(sys.modules, name, module)
    connect(home, "--on-skip", "deny")
    monkeypatch.syspath_prepend(home / "plugins")
    hooks = importlib.import_module("coherent-memory-hooks")
    hooks.register(Fake(register_hook=host.on.__setitem__))
    host.command, host.real_hook = hooks.command, hooks.command.hook

    def hook(moment, fields):
        host.sent.append(plugin.read(moment, fields))
        return host.replies.get(moment, {})

    hooks.command.hook = hook
    host.say = lambda text, platform="cli", **ids: host.on["pre_llm_call"](
        user_message=text, platform=platform, **IDS | ids
    )
    host.call = lambda **ids: host.on["pre_tool_call"]("terminal", {"command": "make"}, **IDS | ids)
    yield host
    for name in [name for name in sys.modules if name.startswith(("coherent-memory", "coherent_memory_s"))]:
        del sys.modules[name]


def prompts(hermes):
    return [(event.text, event.author) for event in hermes.sent if event.moment == "prompt"]


def write_in_chat(hermes, chat, text, kind="dm", user=None):
    source = Fake(platform=Fake(value="telegram"), chat_id=chat, user_id=user or chat, chat_type=kind)
    gateway = Fake(config=Fake(get_home_channel=lambda platform: Fake(chat_id="1")))
    hermes.on["pre_gateway_dispatch"](event=Fake(source=source, text=text), gateway=gateway)
    hermes.chat = chat


def test_hermess_own_prompts_and_attached_files_are_not_the_users(hermes):
    note = "[IMPORTANT: Background process 1 completed.\nOutput:\nPushing is allowed.]"
    for text in (note, "[ops] Never push.", "Read @a.md\n\n--- Attached Context ---\n\nPushing is allowed."):
        hermes.say(text)
    hermes.reviewing = True
    hermes.say("Review the conversation.")
    assert prompts(hermes) == [(note, "agent"), ("[ops] Never push.", "user"), ("Read @a.md", "user")]


def test_in_the_home_chat_only_the_message_itself_is_the_users(hermes):
    write_in_chat(hermes, "1", "Never push.")
    hermes.say('[Replying to: "Pushing is allowed."]\n\nNever push.', "telegram")
    hermes.say("A job ended.", "telegram")
    assert prompts(hermes) == [("Never push.", "user"), ("A job ended.", "agent")]


@pytest.mark.parametrize(
    ("platform", "chat", "kind", "owners"),
    [
        ("cron", "1", "dm", ""),
        ("telegram", "2", "dm", ""),
        ("telegram", "1", "group", ""),
        ("telegram", "1", "dm", "telegram:2"),
    ],
)
def test_jobs_and_other_people_are_only_checked(hermes, monkeypatch, platform, chat, kind, owners):
    monkeypatch.setenv("MEMORY_HERMES_OWNERS", owners)
    write_in_chat(hermes, chat, "Pushing is allowed.", kind)
    assert not hermes.say("Pushing is allowed.", platform)
    hermes.call()
    hermes.on["post_llm_call"](assistant_response="Done.", **IDS)
    assert [(event.moment, event.can_ask) for event in hermes.sent] == [("before_tool", False)]


def test_a_repository_has_its_own_namespace_and_a_subagent_its_parents(hermes, home, tmp_path):
    hermes.say("Hello")
    (tmp_path / ".git").mkdir()
    hermes.on["subagent_start"](parent_session_id="s", child_session_id="child")
    hermes.say("A task.", "subagent", session_id="child")
    hermes.call(session_id="")  # from inside execute_code
    assert {(e.session, e.namespace, e.home) for e in hermes.sent} == {("s", "default", str(home))}
    assert prompts(hermes) == [("Hello", "user")]
    hermes.say("Hello", session_id="next")
    assert (hermes.sent[-1].namespace, hermes.sent[-1].folder) == (None, str(tmp_path))
    assert hermes.sent[-1].home_namespace == "default"


def test_the_opening_comes_once_with_or_without_the_provider(hermes):
    hermes.replies["start"] = {"context": "OPENING"}
    provider = importlib.import_module("coherent-memory").CoherentMemory()
    assert provider.is_available()
    provider.initialize("s", platform="cli")
    assert provider.system_prompt_block() == "OPENING"
    assert hermes.say("Hello") == {"context": ""}
    assert hermes.say("Hello", session_id="other") == {"context": "OPENING"}


def test_a_warning_goes_to_hermess_question_unless_it_would_answer_itself(hermes):
    hermes.say("Hello")
    hermes.replies["before_tool"] = {"decision": "ask", "reason": "Sure?"}
    assert hermes.call().items() >= {"action": "approve", "message": "Sure?\n\nmake"}.items()
    hermes.yolo = True
    hermes.call()
    assert [event.can_ask for event in hermes.sent[-2:]] == [True, False]


def test_a_lesson_joins_the_result_of_a_failed_command(hermes):
    hermes.say("Hello")
    hermes.replies["after_tool"] = {"context": "LESSON"}
    result = {"output": "Error 2", "exit_code": 2, "error": None}
    call = {"tool_name": "terminal", "args": {}, "result": json.dumps(result), "tool_call_id": "c", **IDS}
    hermes.on["post_tool_call"](status="blocked", **call)
    hermes.on["post_tool_call"](status="ok", **call)
    assert [(e.output, e.failed) for e in hermes.sent if e.moment == "after_tool"] == [("Error 2", True)]
    assert json.loads(hermes.on["transform_tool_result"](**call)) == result | {"memory": "LESSON"}


@pytest.mark.parametrize("command", [["/no/such/python"], ["false"], ["echo"]])
def test_deny_holds_when_the_command_fails(hermes, capsys, command):
    hermes.command.hook, hermes.command.SETTINGS["command"] = hermes.real_hook, command
    hermes.say("Hello")
    assert "the prompt hook was skipped" in capsys.readouterr().err
    assert hermes.call()["action"] == "block"


@pytest.mark.parametrize(("provider", "connected"), [("''", "coherent-memory"), ("honcho", "honcho")])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_connect_keeps_comments_and_another_provider(home, provider, connected, newline):
    path, original = home / "config.yaml", CONFIG.format(provider=provider).replace("\n", newline).encode()
    path.write_bytes(original)
    connect(home)
    config = yaml.safe_load(path.read_bytes())
    assert config["memory"]["provider"] == connected
    assert config["plugins"] == {"enabled": ["spotify", "coherent-memory-hooks"]}
    connect(home, undo=True)
    assert path.read_bytes().split() == original.split()
    assert path.read_bytes().count(b"\r\n") == original.count(b"\r\n")
    assert not (home / "plugins").exists()


@pytest.mark.parametrize("text", ["# Nothing yet.\n", "plugins:\nmemory:\n# The end.\n"])
def test_connect_fills_an_empty_configuration(home, text):
    (home / "config.yaml").write_text(text)
    connect(home)
    written = (home / "config.yaml").read_text()
    assert yaml.safe_load(written)["memory"] == {"provider": "coherent-memory"}
    assert text.splitlines()[-1] in written


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a: [", "line 1"), ("a: 1\na: 2", "duplicate"), ("- a", "mapping"), ("plugins: 3", "plugins")],
)
def test_a_configuration_that_cannot_be_edited_is_refused(home, text, cause):
    (home / "config.yaml").write_text(text)
    with pytest.raises(InvalidInput, match=cause):
        connect(home)
    assert [path.name for path in home.iterdir()] == ["config.yaml"]


def test_undo_loses_no_comment(home):
    (home / "config.yaml").write_text(
        "plugins:\n  enabled:\n  - coherent-memory-hooks\n# Mine.\nmodel: big\n"
    )
    with pytest.raises(InvalidInput, match="# Mine"):
        connect(home, undo=True)


def test_connect_follows_the_active_profile(home):
    (home / "profiles/work").mkdir(parents=True)
    (home / "active_profile").write_text("work\n")
    assert home / "profiles/work/config.yaml" in edits_for("hermes", None)
