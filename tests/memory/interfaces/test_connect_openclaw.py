"""`memory connect openclaw`, and the edits of JSON5 that it needs."""

import json

import json5
import pytest

from graph.errors import InvalidInput
from memory.interfaces.connect import Installation, apply, edits_for, plan
from memory.interfaces.connect.wiring import examine_wiring

ENTRY = {"enabled": True, "hooks": {"allowConversationAccess": True}}
WRITTEN_BY_HAND = """// Mine. {
{
  gateway: { port: 0x4965, url: 'http://localhost/*', }, /* "plugins": { */
  plugins: {
    allow: [
      'telegram', // the only channel
    ],
    slots: { memory: "none" }, // for now
    entries: {
      telegram: { enabled: true }
    },
  },
}
"""


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENCLAW_HOME", str(tmp_path))
    monkeypatch.delenv("OPENCLAW_STATE_DIR", raising=False)
    monkeypatch.delenv("OPENCLAW_CONFIG_PATH", raising=False)
    (tmp_path / ".openclaw").mkdir()
    return tmp_path / ".openclaw/openclaw.json"


@pytest.fixture
def connect(config, tmp_path):
    def run(undo=False):
        changes = plan(edits_for("openclaw", None if undo else Installation(tmp_path / "store", None, 5)))
        for change in changes:
            apply(change)
        return changes

    return run


@pytest.mark.parametrize(
    "text",
    [
        WRITTEN_BY_HAND,
        WRITTEN_BY_HAND.replace("\n", "\r\n"),
        "{ // first\n  plugins: {slots: {contextEngine: 'é'}}}",
        '{"gateway":{"port":1}}',
        '{\n\t"plugins": {\n\t\t"slots": {\n\t\t\t"memory": "memory-core"\n\t\t}\n\t}\n}\n',
    ],
)
def test_undo_gives_back_the_same_bytes(config, connect, text):
    config.write_bytes(text.encode())
    connect()
    plugins = json5.loads(config.read_text())["plugins"]
    assert plugins["slots"]["memory"] == "coherent-memory"
    assert ENTRY.items() <= plugins["entries"]["coherent-memory"].items()
    assert not connect()
    connect(undo=True)
    assert config.read_bytes() == text.encode()
    assert not (config.parent / "extensions").exists()


def test_comments_stay_and_an_allowlist_gains_the_plugin(config, connect):
    config.write_text("\ufeff" + WRITTEN_BY_HAND)
    connect()
    text = config.read_text()
    assert all(each in text for each in ("// Mine.", "// the only channel", "// for now", "0x4965"))
    assert json5.loads(text)["plugins"]["allow"] == ["coherent-memory", "telegram"]


def test_strict_json_stays_strict_and_a_new_file_goes_again(config, connect):
    connect()
    slots, entries = {"memory": "coherent-memory"}, {"coherent-memory": ENTRY}
    assert json.loads(config.read_text()) == {"plugins": {"slots": slots, "entries": entries}}
    connect(undo=True)
    assert not config.exists()


def test_undo_keeps_what_the_user_has_changed_since(config, connect):
    config.write_text(
        "{plugins: {allow: ['coherent-memory'], slots: {memory: 'other'}, entries: {a: {},\n"
        "'coherent-memory': { // why\n config: {slotBeforeConnect: 'none'}}}}}"
    )
    connect(undo=True)
    kept = {"allow": ["coherent-memory"], "slots": {"memory": "other"}, "entries": {"a": {}}}
    assert json5.loads(config.read_text()) == {"plugins": kept}
    assert "// why" in config.read_text()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{plugins: {slots: {memory: 'memory-lancedb'}}}", "holds memory-lancedb"),
        ("{plugins: {enabled: false}}", "plugins.enabled"),
        ("{plugins: {deny: ['coherent-memory']}}", "plugins.deny"),
        ("{plugins: {$include: './plugins.json5'}}", "include"),
        ("{plugins: []}", "must be an object"),
        ("{a: 1, a: 2}", "Duplicate"),
        ("{a: ", "openclaw.json can't be edited"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(config, connect, text, cause):
    config.write_text(text)
    with pytest.raises(InvalidInput, match=cause):
        connect()
    assert list(config.parent.iterdir()) == [config]
    assert config.read_text() == text


def test_the_plugin_goes_where_openclaw_looks(connect, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENCLAW_CONFIG_PATH", str(tmp_path / "etc/claw.conf"))
    assert tmp_path / "etc/extensions/coherent-memory/index.mjs" in [each.path for each in connect()]
    monkeypatch.setenv("OPENCLAW_STATE_DIR", str(tmp_path / "state"))
    assert tmp_path / "state/extensions/coherent-memory/index.mjs" in [each.path for each in connect()]


def test_doctor_reads_json5_and_says_when_no_sender_is_the_owner(config, connect, tmp_path):
    def findings():
        return [(each.level, each.detail) for each in examine_wiring(["openclaw"], tmp_path / "store")]

    config.write_text("// Mine.\n{channels: {telegram: {}}}")
    assert findings() == []
    connect()
    ((level, detail),) = findings()
    assert level == "warning"
    assert "commands.ownerAllowFrom" in detail
    config.write_text(
        config.read_text().replace("channels:", "commands: {ownerAllowFrom: ['x:1']}, channels:")
    )
    assert [level for level, _ in findings()] == ["ok"]
