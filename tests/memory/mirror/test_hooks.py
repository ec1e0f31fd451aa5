"""Finding each agent's file, and what the hooks' server does with it."""

import json

import pytest

from memory.interfaces.hooks.agents import claude_code
from memory.interfaces.hooks.events import HookEvent, Reply
from memory.interfaces.hooks.link import ServerLink
from memory.interfaces.hooks.mirroring import Mirroring, Notes
from memory.interfaces.hooks.notes import notes_in, with_mirroring
from memory.interfaces.hooks.places import Places
from memory.interfaces.hooks.project import namespace_for
from memory.interfaces.hooks.replay import Replayer


@pytest.mark.parametrize(
    ("settings", "is_found"),
    [({}, True), ({"autoMemoryEnabled": False}, False), ({"autoMemoryDirectory": "~/all"}, False)],
)
def test_claude_codes_file_is_found_unless_it_is_off_or_shared(tmp_path, monkeypatch, settings, is_found):
    monkeypatch.delenv("CLAUDE_CODE_DISABLE_AUTO_MEMORY", raising=False)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", "/my_shop/api.v2")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    (tmp_path / "settings.json").write_text(json.dumps(settings))
    payload = {"cwd": "/my_shop/api.v2", "transcript_path": str(tmp_path / "projects/any/s.jsonl")}
    notes = notes_in(claude_code.read("SessionStart", payload)._replace(agent="claude-code"))
    wanted = str(tmp_path / "projects/-my-shop-api-v2/memory/MEMORY.md")
    assert (notes and notes["path"]) == (wanted if is_found else None)


def test_a_hook_that_is_run_by_hand_leaves_claude_codes_folder_alone(tmp_path, monkeypatch):
    event = HookEvent("start", "s", folder="/api", project="/api", agent="claude-code", home=str(tmp_path))
    monkeypatch.delenv("CLAUDE_CODE_DISABLE_AUTO_MEMORY", raising=False)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    assert notes_in(event)
    assert (
        notes_in(event._replace(project=None)) is notes_in(event._replace(home=str(tmp_path.parent))) is None
    )


def test_a_removal_is_told_once_even_by_a_later_server(space, tmp_path):
    (file := tmp_path / "MEMORY.md").write_text("- The office is in Porto.\n- Logs go to Loki.\n")
    space.mirror(file)
    ids = {each.text.split()[-1]: each.id for each in space.list()}
    space.remember("The office is in Lisbon now.")
    space.forget(ids["Loki."])
    told = []
    for is_end in (True, True, False, False):
        notes = Notes(path=file, agent="openclaw", session="s", is_end=is_end)
        told.append("".join(Mirroring(Replayer(space)).ask(space.namespace, notes).problems))
        space.background.wait()
    assert [bool(each) for each in told] == [False, False, True, False]
    assert f"{ids['Porto.']}  The office is in Porto." in told[2]
    assert "Loki" not in told[2]


@pytest.mark.parametrize(("named", "wanted"), [(None, "default"), ("team", "team")])
def test_a_file_that_all_projects_share_gets_no_projects_memory(tmp_path, store, monkeypatch, named, wanted):
    asked = []
    monkeypatch.setattr(
        ServerLink, "post", lambda link, *_, **__: asked.append(link.namespace) or {"problems": []}
    )
    event = HookEvent(
        "answer", "s", folder=str(tmp_path), agent="hermes", home="/h", home_namespace="default"
    )
    with_mirroring(ServerLink(Places(store), named or namespace_for(str(tmp_path)), 0), event, Reply())
    assert asked == [wanted]


def test_an_assistants_file_is_in_its_home_and_a_subagent_has_none():
    event = HookEvent("start", "s", agent="hermes", home="/h")
    assert notes_in(event)["path"] == "/h/memories/MEMORY.md"
    assert notes_in(event._replace(agent="openclaw"))["path"] == "/h/MEMORY.md"
    assert notes_in(event._replace(subagent="explore")) is notes_in(event._replace(agent="codex")) is None


def test_only_what_the_session_loaded_is_left_out_and_trouble_is_told(space, tmp_path):
    mirroring, file = Mirroring(Replayer(space)), tmp_path / "MEMORY.md"
    start = Notes(path=file, agent="openclaw", session="s", is_start=True)
    later = start.model_copy(update={"is_start": False})

    def problems_before_a_round():
        found = mirroring.ask(space.namespace, later).problems
        space.background.wait()
        return found

    first = space.remember("The office is in Porto.").id
    problems_before_a_round()
    assert mirroring.given(space.namespace, start) == {first}
    space.remember("Builds run on Jenkins.")
    problems_before_a_round()
    assert "Jenkins" in file.read_text()
    assert mirroring.given(space.namespace, later) == {first}
    file.write_bytes(b"\xff")
    assert [len(problems_before_a_round()) for _ in range(3)] == [0, 1, 0]


def test_it_can_be_switched_off(space, tmp_path):
    space.remember("The office is in Porto.")
    space.settings = space.settings.model_copy(update={"mirror_notes": False})
    notes = Notes(path=tmp_path / "MEMORY.md", agent="openclaw", session="s")
    Mirroring(Replayer(space)).ask(space.namespace, notes)
    space.background.wait()
    assert not notes.path.exists()
