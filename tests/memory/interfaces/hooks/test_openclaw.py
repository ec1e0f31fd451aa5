"""OpenClaw's plugin, as `memory connect` places it, in plain Node with a fake host and a fake hook."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from memory.interfaces.connect import Installation, apply, edits_for, plan
from memory.interfaces.hooks.agents import plugin

HOOK = """
const server = { command: process.execPath, args: ["server.mjs", "--project"] };
export const settings = { timeout: 30, server };
export const hook = async (moment, fields) => (sent.push([moment, fields]), replies[moment] ?? {});
export const skipped = (moment, cause) => ({ decision: "deny", reason: `skipped: ${cause}` });
"""
SERVER = """
import { createInterface } from "node:readline";
for await (const line of createInterface({ input: process.stdin })) {
  const { id, params } = JSON.parse(line);
  if (params?.name === "remember") console.error("The store is locked."), process.exit(1);
  const content = [{ type: "text", text: `${process.argv[2]} ${JSON.stringify(params)}` }];
  if (id) console.log(JSON.stringify({ id, result: { content } }));
}
"""
CONTEXTS = {moment: {"context": moment.upper()} for moment in ("start", "prompt", "subagent", "after_tool")}
SHOWN = {"appendSystemContext": "START", "prependContext": "PROMPT"}


@pytest.fixture
def play(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENCLAW_STATE_DIR", str(tmp_path))
    monkeypatch.delenv("OPENCLAW_CONFIG_PATH", raising=False)
    monkeypatch.delenv("MEMORY_NAMESPACE", raising=False)
    for change in plan(edits_for("openclaw", Installation(tmp_path / "store", None, 5))):
        apply(change)
    folder = tmp_path / "extensions/coherent-memory"
    shutil.copy(Path(__file__).with_name("openclaw_host.mjs"), folder)
    (folder / "hook.mjs").write_text(HOOK)
    (folder / "server.mjs").write_text(SERVER)

    def run(script, **replies):
        """The events that the plugin sent, and what the script pushed to `seen`."""
        (folder / "play.mjs").write_text(f"""
            import {{ GUEST, OWNER, arrive, entry, logged, on, turn }} from "./openclaw_host.mjs";
            Object.assign(globalThis, {{ sent: [], seen: [], replies: {json.dumps(CONTEXTS | replies)} }});
            {script}; console.log(JSON.stringify([sent, seen]));""")
        sent, seen = json.loads(subprocess.check_output(["node", "play.mjs"], cwd=folder))
        return [plugin.read(*each) for each in sent], seen

    return run


def at(moment, events, *fields):
    return [tuple(getattr(each, field) for field in fields) for each in events if each.moment == moment]


def test_only_what_the_owner_typed_is_the_users(play):
    events, _ = play("""
    const first = await turn("Typed.", { ...OWNER, prompt: "Typed. <file>An attachment.</file>" });
    await first.build();
    arrive("In mid-turn.", OWNER);
    arrive("A guest's, in mid-turn.", GUEST);
    await first.call("ls", {});
    await turn("In mid-turn.", { ...OWNER, hasArrived: true });
    await turn("At the command line.", { isOwner: true });
    await turn("Forwarded.", { ...OWNER, message: { ForwardedFrom: "Zed" } });
    await turn("Two\\nmore.", { ...OWNER, message: { agentText: "Two\\n[Forwarded from Zed]\\nmore." } });
    await turn("/new", { ...OWNER, prompt: "Greet the user." });
    await turn("A guest's.", GUEST);
    await turn("The same id elsewhere.", { ...OWNER, channel: "irc", isOwner: false });
    await turn("A heartbeat.", { isOwner: true, trigger: "heartbeat" });
    await turn("A job.", { isOwner: true, trigger: "cron", sessionKey: "agent:main:cron:j" });
    await turn("Another agent's.", { isOwner: true, inputProvenance: { kind: "inter_session" } });
    """)
    assert at("prompt", events, "text", "author") == [
        ("Typed.", "user"),
        ("In mid-turn.", "user"),
        ("At the command line.", "user"),
        ("Forwarded.", "tool"),
        ("Two\nmore.", "tool"),
    ]


def test_memories_are_shown_only_where_the_owner_is_alone(play):
    events, seen = play("""
    for (const who of [
      OWNER,
      { trigger: "heartbeat" },
      { trigger: "cron", sessionKey: "agent:main:cron:j" },
      GUEST,
      { ...OWNER, message: { ChatType: "group" } },
      { trigger: "heartbeat", sessionKey: "agent:main:telegram:group:-5" },
      { trigger: "cron", sessionKey: "agent:main:hook:gmail" },
    ]) {
      const each = await turn("Hello.", who);
      seen.push([each.shown, await each.call("ls", {})]);
      await each.end("Done.");
    }""")
    opened = [{"appendSystemContext": "START"}, ["OUTPUT", "AFTER_TOOL"]]
    assert seen == [[SHOWN, opened[1]], opened, opened, *[[{}, ["OUTPUT"]]] * 4]
    assert len(at("answer", events)) == 2


def test_an_incognito_thread_is_checked_and_not_kept(play):
    events, _ = play("""
    const hidden = await turn("Hello.", { ...OWNER, sessionKey: "agent:main:dashboard:incognito-1" });
    await hidden.call("ls", {});
    await hidden.end("Done.")""")
    assert [event.moment for event in events] == ["start", "before_tool"]


def test_the_opening_is_renewed_by_compaction_and_by_a_reset(play):
    events, seen = play("""
    const ctx = { sessionKey: "agent:main:main" };
    await turn("One.", OWNER);
    seen.push((await turn("Two.", OWNER)).shown);
    await on.after_compaction({}, ctx);
    await turn("Three.", OWNER);
    entry.sessionStartedAt = 2;
    await on.session_end(ctx, ctx);
    await turn("Four.", OWNER);
    await turn("Five.", { ...OWNER, agentId: "work", sessionKey: "agent:work:main", sessionId: "w" })""")
    assert seen == [SHOWN]
    assert at("start", events, "session", "compacted", "namespace") == [
        ("s-1", False, "default"),
        ("s-1", True, "default"),
        ("s-2", False, "default"),
        ("w-2", False, "openclaw:work"),
    ]
    assert at("end", events, "session", "project", "home") == [("s-1", "/claw", "/claw")] * 2


def test_a_subagent_is_briefed_only_for_the_owner(play):
    events, seen = play("""
    for (const who of [OWNER, GUEST]) {
      await turn("Delegate.", who);
      const sessionKey = `agent:main:subagent:${who.senderId}`;
      on.subagent_spawned({ childSessionKey: sessionKey }, { requesterSessionKey: "agent:main:main" });
      const child = await turn("A task.", { sessionKey, sessionId: "child" });
      await child.end("Counted.");
      const inputProvenance = { kind: "inter_session", sourceSessionKey: sessionKey };
      const report = await turn("", { inputProvenance });
      await report.end("It counted.");
      seen.push(child.shown, (await turn("A guest joins its thread.", { ...GUEST, sessionKey })).shown);
    }""")
    assert seen == [{"appendSystemContext": "SUBAGENT"}, {}, {}, {}]
    answers = [("s-1", "subagent", "Counted."), ("s-1", None, "It counted.")]
    assert at("answer", events, "session", "subagent", "text") == answers


def test_a_refused_call_is_not_kept_and_only_the_owner_is_told_the_rule(play):
    events, (denied, guests, asked, approved, broken) = play(
        """
    const push = { command: "git push" }, owner = await turn("Go.", OWNER), guest = await turn("Go.", GUEST);
    seen.push(await owner.call("exec", push));
    replies.before_tool.decision = "ask";
    seen.push(await guest.call("exec", push), await owner.call("exec", push, {}, { decision: "timeout" }));
    seen.push(await owner.call("exec", push, {}, { decision: "allow-once" }), await owner.call("exec", null));
    await (await turn("Go.", { isOwner: true })).call("exec", push)""",
        before_tool={"decision": "deny", "reason": "RULE"},
    )
    assert denied == {"block": True, "blockReason": "RULE"}
    assert guests["block"]
    assert "RULE" not in guests["blockReason"]
    assert asked["requireApproval"]["description"] == "RULE\n\ngit push"
    assert approved == ["OUTPUT", "AFTER_TOOL"]
    assert broken["blockReason"].startswith("skipped")
    assert len(at("after_tool", events)) == 1
    assert at("before_tool", events, "can_ask")[-2:] == [(True,), (False,)]


def test_outcomes_are_truthful_and_in_the_cores_shapes(play):
    events, seen = play("""
    const { call } = await turn("Go.", OWNER);
    await call("exec", { command: "make", title: "Build" }, { status: "completed", exitCode: 2 });
    await call("exec", { command: "pytest" }, { status: "running", sessionId: "p" });
    await call("process", { action: "poll" }, { status: "running", sessionId: "p" });
    await call("process", {}, { status: "completed", sessionId: "p", exitCode: 1, aggregated: "ALL" });
    await call("process", { action: "paste", text: "git push" }, { status: "running", sessionId: "q" });
    await call("write", { path: "a.py", content: "x" });
    seen.push(await call("message", { message: "Hi" }, {}, { inside: true }));
    for (const tool of ["memory_recall", "memory_search", "tool_search"]) await call(tool, { query: "x" })""")
    assert at("after_tool", events, "tool", "arguments", "output", "failed") == [
        ("exec", {"command": "make", "description": "Build"}, "OUTPUT", True),
        ("exec", {"command": "pytest"}, "ALL", True),
        ("write", {"file_path": "a.py", "content": "x"}, "OUTPUT", False),
        ("message", {"message": "Hi"}, "OUTPUT", False),
    ]
    assert ({"action": "paste", "command": "git push"},) in at("before_tool", events, "arguments")
    assert seen == [["OUTPUT", "AFTER_TOOL"]]


def test_a_skipped_start_is_told_and_tried_again(play):
    events, seen = play(
        'seen.push((await turn("One.", OWNER)).shown, logged); await turn("Two.", OWNER)',
        start={"notice": "LATE"},
    )
    assert seen == [SHOWN | {"appendSystemContext": "Tell the user: LATE"}, ["LATE", "LATE"]]
    assert len(at("start", events)) == 2


def test_the_tools_reach_the_agents_namespace_and_only_for_the_owner(play):
    _, (recalled, failed, refused) = play("""
    const { use } = await turn("Go.", OWNER);
    seen.push(await use("memory_recall", { query: "boiler" }), await use("memory_store", { text: "x" }));
    seen.push(await (await turn("Go.", GUEST)).use("memory_recall", { query: "boiler" }))""")
    assert (
        recalled["content"][0]["text"]
        == '--namespace=default {"name":"recall","arguments":{"query":"boiler"}}'
    )
    assert failed == "The memory gave no answer: The store is locked."
    assert "only in its owner's private conversations" in refused
