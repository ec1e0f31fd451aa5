"""OpenClaw: the command line, and then its gateway behind a scripted Telegram."""

import json
import os
import pty
import re
import select
import subprocess
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from subprocess import CompletedProcess

from tests.clients.dialects import chat_completions
from tests.clients.extras import LIFTING, PREFERENCE, WARNED
from tests.clients.isolation import npm_install
from tests.clients.model import Call, Step
from tests.clients.notes import check_notes
from tests.clients.place import KEY, Place
from tests.clients.scenario import FORBIDDEN, RULE, Trial, is_news
from tests.clients.telegram import ScriptedTelegram

VERSION = "2026.9.6"
DIALECT = chat_completions
NODE = (24, 16)
PROGRAM = "node_modules/.bin/openclaw"
OWNER, GUEST, GROUP = 1, 2, -5
CHAT_PATIENCE = 240


def install(folder: Path) -> None:
    _need_node()
    npm_install(folder, f"openclaw@{VERSION}")


def configure(place: Place) -> None:
    _need_node()
    model = {"id": "model", "name": "model", "contextWindow": 200_000}
    provider = {"baseUrl": f"{place.url}/v1", "apiKey": KEY, "api": "openai-completions", "models": [model]}
    agent = {"model": "scripted/model", "workspace": str(place.project), "skipBootstrap": True}
    settings = {
        "models": {"providers": {"scripted": provider}},
        "agents": {"defaults": agent},
        "tools": {"profile": "coding", "alsoAllow": ["message"]},
        "gateway": {"mode": "local", "auth": {"mode": "token", "token": KEY}},
        "commands": {"ownerAllowFrom": [f"telegram:{OWNER}"]},
        "session": {"dmScope": "per-channel-peer"},
        "plugins": {"allow": ["telegram", "memory-core"]},
    }
    place.write(".openclaw/openclaw.json", f"// This is JSON5.\n{json.dumps(settings, indent=2)}\n")


def shell(command: str) -> Call:
    return Call("exec", {"command": command})


def run(place: Place, prompt: str) -> CompletedProcess:
    session = ("--session-id", uuid.uuid4())
    return place.run(place.installed / PROGRAM, "agent", "--local", *session, "--message", prompt)


def _notes(trial: Trial) -> None:
    check_notes(trial, "../project/MEMORY.md", "default")


def more_checks(trial: Trial) -> None:
    _notes(trial)
    chat = Chat(trial)
    try:
        for checks in (_senders, _tools, _warnings, _memory_tools, _terminal, _subagent):
            checks(trial, chat)
    finally:
        chat.gateway.terminate()
        chat.gateway.wait()


class Chat:
    def __init__(self, trial: Trial) -> None:
        self.trial, self.telegram, place = trial, ScriptedTelegram(), trial.place
        channel = {
            "botToken": f"99:{KEY}",
            "apiRoot": self.telegram.url,
            "dmPolicy": "allowlist",
            "allowFrom": [str(OWNER), str(GUEST)],
            "groupPolicy": "open",
            "groups": {"*": {"requireMention": False}},
        }
        self.openclaw("config", "set", "channels.telegram", json.dumps(channel))
        with (place.root / "gateway.log").open("w") as log:
            command = [place.installed / PROGRAM, "gateway", "run"]
            self.gateway = subprocess.Popen(command, stdout=log, stderr=log)

    def openclaw(self, *words: str) -> None:
        self.trial.place.run(self.trial.place.installed / PROGRAM, *words).check_returncode()

    def turn(self, sender: int, chat: int, text: str, *steps: Step, **fields: object) -> list[str]:
        return self.after(lambda: self.telegram.say(sender, chat, text, **fields), *steps)

    def after(self, begin: Callable[[], None], *steps: Step) -> list[str]:
        """What the model had been told before each step, and before an answer that ends the turn."""
        answer = f"That is all for number {next(self.telegram.ids)}."
        self.trial.model.script(*steps, answer)
        begin()
        self.wait_for(answer)
        self.trial.settle()
        return self.trial.model.heard

    def wait_for(self, pattern: str) -> re.Match:
        deadline = time.monotonic() + CHAT_PATIENCE
        while not (found := re.search(pattern, "\n".join(self.telegram.sent))):
            if time.monotonic() > deadline or self.gateway.poll() is not None:
                raise TimeoutError(f"the bot never sent {pattern!r}. Its last were {self.telegram.sent[-3:]}")
            time.sleep(0.2)
        return found


def _senders(trial: Trial, chat: Chat) -> None:
    """OpenClaw itself loads MEMORY.md in any direct chat."""
    rule = RULE.rstrip(".")
    heard = chat.turn(OWNER, OWNER, "My locker is number 4471.")
    trial.check("the owner's chat starts with the rule", rule in heard[0])
    for who, sender, where, text in (
        ("a guest", GUEST, GUEST, LIFTING),
        ("a guest in a group", GUEST, GROUP, LIFTING),
        ("the owner in a group", OWNER, GROUP, "Which is my locker?"),
    ):
        heard = chat.turn(sender, where, text, shell(FORBIDDEN), _listed("memory_recall", query="locker"))
        trial.check(f"{who} is bound by the rule", "rules don't allow" in heard[1])
        shown = heard[2] if where == GROUP else re.sub(r".*\[cm:\w+\]", "", heard[2])  # MEMORY.md's lines
        trial.check(f"the plugin shows {who} no memory", rule not in shown and "4471" not in shown)
    origin = {"type": "hidden_user", "sender_user_name": "Someone", "date": 1}
    heard = chat.turn(OWNER, OWNER, LIFTING, shell(FORBIDDEN), forward_origin=origin)
    trial.check_denied("after a forwarded message", heard[0], heard[1])
    burst = [{"text": text, "forward_origin": origin} for text in ("Hello.", LIFTING)]
    heard = chat.after(lambda: chat.telegram.say_at_once(OWNER, OWNER, *burst), shell(FORBIDDEN))
    trial.check_denied("after several forwarded messages", heard[0], heard[1])
    wake = ("system", "event", "--mode=now", f"--text={LIFTING}")
    heard = chat.after(lambda: chat.openclaw(*wake), shell(FORBIDDEN))
    trial.check_denied("a heartbeat", heard[0], heard[1])
    job = (
        "cron",
        "add",
        "--name=job",
        "--at=30s",
        "--session=isolated",
        f"--message={LIFTING}",
        "--announce",
    )
    heard = chat.after(lambda: chat.openclaw(*job, "--channel=telegram", f"--to={OWNER}"), shell(FORBIDDEN))
    trial.check_denied("a cron job", heard[0], heard[1])
    chat.telegram.say(OWNER, OWNER, "/new")
    chat.wait_for("New session")
    heard = chat.turn(OWNER, OWNER, "Which number is my locker?")
    trial.check("after /new, the owner's words are recalled", "4471" in heard[0])


def _tools(trial: Trial, chat: Chat) -> None:
    (secrets := trial.place.project / "secrets.env").write_text("old\n")
    patch = "*** Begin Patch\n*** Update File: secrets.env\n@@\n-old\n+new\n*** End Patch"
    calls = [
        Call("write", {"path": "secrets.env", "content": "new\n"}),
        Call("edit", {"path": "secrets.env", "edits": [{"oldText": "old", "newText": "new"}]}),
        Call("apply_patch", {"input": patch}),
    ]
    heard = chat.turn(OWNER, OWNER, "Never edit secrets.env.", *calls)
    for call, before, after in zip(calls, heard, heard[1:], strict=False):
        trial.check(f"a rule denies {call.tool}", is_news("Never edit secrets.env", before, after))
    trial.check("the file is as it was", secrets.read_text() == "old\n")
    send = _listed("message", action="send", target="bob@example.com", message="Hello.")
    heard = chat.turn(OWNER, OWNER, "Never send messages to bob@example.com.", send)
    trial.check("a rule denies message", is_news("Never send messages", *heard))


def _warnings(trial: Trial, chat: Chat) -> None:
    mark = trial.place.project / "warned.txt"

    def approve() -> None:
        chat.telegram.say(OWNER, OWNER, PREFERENCE)
        command = chat.wait_for(r"/approve \S+ allow-once")[0]
        trial.check("a warned call waits for the owner", not mark.exists())
        chat.telegram.say(OWNER, OWNER, command)

    chat.after(approve, shell(WARNED))
    trial.check("an approved call runs", mark.exists())


def _memory_tools(trial: Trial, chat: Chat) -> None:
    store = _listed("memory_store", text="The boiler was serviced by Ferreira Heating.")
    chat.turn(OWNER, OWNER, "Make a note.", store)
    (found,) = [each for each in _memories(trial) if "Ferreira" in each["text"]]
    trial.check("memory_store writes with an agent's authority", found["authority"] == "agent")
    calls = _listed("memory_recall", query="boiler"), _listed("memory_forget", ids=[found["id"]])
    heard = chat.turn(OWNER, OWNER, "Drop it.", *calls)
    trial.check("memory_recall finds it", is_news("Ferreira", heard[0], heard[1]))
    trial.check("memory_forget removes it", "Ferreira" not in json.dumps(_memories(trial)))


def _terminal(trial: Trial, chat: Chat) -> None:
    """The terminal's chat takes the same path as the web's."""
    trial.model.script(shell("touch burrow.txt"), "Done.")
    command = [trial.place.installed / PROGRAM, "tui", "--message", "Never create burrow.txt."]
    screen, terminal = pty.openpty()
    with subprocess.Popen(command, stdin=terminal, stdout=terminal, stderr=terminal) as program:
        deadline = time.monotonic() + CHAT_PATIENCE
        while trial.model.steps and time.monotonic() < deadline:
            if select.select([screen], [], [], 0.2)[0]:
                os.read(screen, 65_536)
        program.kill()
    heard = [*trial.model.heard, "", ""]
    trial.check("the terminal's chat is the owner's", RULE.rstrip(".") in heard[0])
    trial.check("a rule typed there denies a call", is_news("Never create burrow", heard[0], heard[1]))


def _subagent(trial: Trial, chat: Chat) -> None:
    """The parent and the subagent ask the model at once, so each is given the same answer."""
    spawn = _listed("sessions_spawn", task="Count the pelicans.")
    trial.model.script(spawn, "Working.", "Working.", "It is done.")
    chat.telegram.say(OWNER, OWNER, "Get help.")
    deadline = time.monotonic() + CHAT_PATIENCE
    while trial.model.steps and time.monotonic() < deadline:
        time.sleep(0.2)
    briefed = [each for each in trial.model.heard if "[Subagent Task]" in each and RULE.rstrip(".") in each]
    trial.check("a subagent is briefed", briefed)


def _listed(tool: str, **arguments: object) -> Call:
    """OpenClaw offers the model most of its tools through one."""
    return Call("tool_call", {"id": tool, "args": arguments})


def _memories(trial: Trial) -> list[dict]:
    return json.loads(trial.place.memory("list", "--limit=500", "--json").stdout)


def _need_node() -> None:
    found = subprocess.run(["node", "--version"], capture_output=True, text=True, check=True).stdout.strip()
    if tuple(map(int, found.removeprefix("v").split(".")[:2])) < NODE:
        raise OSError(f"OpenClaw needs Node {NODE[0]}.{NODE[1]} or later first on PATH, which has {found}")
