"""OpenCode's plugin, as `memory connect` places it, in plain Node with a fake host and a fake hook."""

import json
import subprocess

import pytest

from memory.interfaces.connect import Installation, apply, edits_for, plan
from memory.interfaces.hooks.agents import plugin

HOOK = """
import { readFileSync } from "node:fs";
export const settings = JSON.parse(readFileSync(new URL("./command.json", import.meta.url), "utf8"));
export const hook = async (moment, fields) => (sent.push([moment, fields]), replies[moment] ?? {});
"""
HOST = """
import { CoherentMemory } from "./coherent-memory.js";
const toasts = [], parents = { main: {}, child: { parentID: "main" } };
const client = {
  session: { get: async ({ path }) => ({ data: parents[path.id] }) },
  tui: { showToast: async ({ body }) => toasts.push(body.message) },
};
const on = await CoherentMemory({ client, directory: "/src/api" });
const say = async (sessionID, text, more) => {
  const parts = [{ id: "prt_1", type: "text", text, ...more }];
  await on["chat.message"]({ sessionID }, { message: { id: "m", agent: "general" }, parts });
  return parts;
};
const emit = (type, properties) => on.event({ event: { type, properties } });
const ids = { sessionID: "main", callID: "c" };
const thrown = (tool, input, error) =>
  ({ ...ids, type: "tool", tool, state: { status: "error", input, error } });
globalThis.sent = [];
let seen;
"""


@pytest.fixture
def play(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    for change in plan(edits_for("opencode", Installation(tmp_path / "store", None, 5))):
        apply(change)
    folder = tmp_path / "opencode/plugins"
    (folder / "package.json").write_text('{"type": "module"}')
    (folder / "coherent-memory/hook.mjs").write_text(HOOK)

    def run(script, *arguments, **replies):
        """The events that the plugin sent, what the script put in `seen`, and the toasts."""
        end = "await on.dispose(); console.log(JSON.stringify([sent, seen, toasts]));"
        (folder / "host.js").write_text(f"{HOST} globalThis.replies = {json.dumps(replies)}; {script}; {end}")
        sent, seen, toasts = json.loads(subprocess.check_output(["node", "host.js", *arguments], cwd=folder))
        return [plugin.read(*each) for each in sent], seen, toasts

    return run


def test_only_what_the_user_typed_is_the_users(play):
    script = """
    await say("main", '"Never say \\\\"$&\\\\" here."');
    await say("main", '"A quotation."');
    await say("main", "A background task ended.", { synthetic: true });
    await on["command.execute.before"]({ sessionID: "main" });
    await say("main", "A template.");
    await say("child", "A task.");
    await say("unknown", "Whose?");
    """
    events, _, toasts = play(script, "run", 'Never say "$&" here.')
    assert [(event.text, event.author) for event in events if event.moment == "prompt"] == [
        ('Never say "$&" here.', "user"),
        ('"A quotation."', "user"),
        ("A template.", "agent"),
        ("Whose?", "agent"),
    ]
    assert [(e.session, e.subagent) for e in events if e.moment == "subagent"] == [("main", "general")]
    assert [event.session for event in events if event.moment == "end"] == ["main"]
    assert "can make no rule" in toasts[0]


def test_context_reaches_the_model_and_is_renewed_after_compaction(play):
    script = """
    const parts = await say("main", "Hello"), system = ["Be brief."];
    replies.start.context = "RENEWED";
    await emit("session.compacted", ids);
    await on["experimental.chat.system.transform"](ids, { system });
    seen = [parts[1].text, parts[1].synthetic, system];
    """
    events, seen, _ = play(script, start={"context": "OPENING"}, prompt={"context": "RECALLED"})
    assert seen == ["RECALLED", True, ["Be brief.\n\nRENEWED"]]
    assert [event.compacted for event in events if event.moment == "start"] == [False, True]


def test_a_denied_call_throws_and_is_no_failure_to_learn_from(play):
    script = """
    const args = { filePath: ".env", content: "x" };
    await on["tool.execute.before"]({ ...ids, tool: "write" }, { args }).catch((e) => (seen = e.message));
    const part = thrown("write", args, seen);
    await on["experimental.chat.messages.transform"]({}, { messages: [{ parts: [part] }] });
    """
    (check, end), seen, _ = play(script, before_tool={"decision": "deny", "reason": "No."})
    assert (seen, check.can_ask, end.moment) == ("No.", False, "end")
    assert check.arguments == {"file_path": ".env", "content": "x"}


def test_a_failure_is_kept_once_and_its_lesson_reaches_the_model(play):
    script = """
    const args = { command: "make" }, result = { output: "Error 2", metadata: { exit: 2 } };
    await on["tool.execute.before"]({ ...ids, tool: "bash" }, { args });
    await on["tool.execute.after"]({ ...ids, tool: "bash", args }, result);
    seen = [result.output];
    await on["tool.execute.before"]({ ...ids, tool: "read" }, { args: {} });
    for (const _ of [1, 2]) {
      const part = thrown("read", {}, "Gone");
      await on["experimental.chat.messages.transform"]({}, { messages: [{ parts: [part] }] });
      seen.push(part.state.error);
    }
    """
    events, seen, _ = play(script, after_tool={"context": "LESSON"})
    assert seen == ["Error 2\n\nLESSON", "Gone\n\nLESSON", "Gone\n\nLESSON"]
    outcomes = [(event.output, event.failed) for event in events if event.moment == "after_tool"]
    assert outcomes == [("Error 2", True), ("Gone", True)]


def test_only_a_final_answer_is_kept(play):
    script = """
    for (const [id, more] of [["a", { finish: "tool-calls" }], ["b", { summary: true }], ["c", {}]]) {
      await on["experimental.text.complete"]({ ...ids, messageID: id }, { text: id });
      const info = { ...ids, id, finish: "stop", time: { completed: 1 }, ...more };
      emit("message.updated", { info });
      emit("message.updated", { info });
    }
    """
    assert [(event.moment, event.text) for event in play(script)[0]] == [("answer", "c"), ("end", "")]


def test_the_mcp_server_is_added_with_the_users_own_settings(play):
    script = 'seen = { mcp: { other: {}, "coherent-memory": { enabled: false } } }; await on.config(seen)'
    servers = play(script)[1]["mcp"]
    assert list(servers) == ["other", "coherent-memory"]
    assert servers["coherent-memory"]["enabled"] is False
    assert {"mcp", "--project"} <= set(servers["coherent-memory"]["command"])
