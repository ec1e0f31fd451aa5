"""Two sessions that every client goes through. This runs isolated, with the model server beside the client.

A client is a module in `agents/`, named as in `memory connect`, with:
- `VERSION`, and `DIALECT`, a module of `dialects/`.
- `install(folder)`, the one step that has a network.
- `configure(place)`: the user's own settings, which let the shell run without asking.
- `shell(command)`: the `Call` by which the model runs a command.
- `run(place, prompt)`: one new session, to its end.
- Optionally `LACKS`, the reason by name for what it has no channel for: "lessons" or "hand-off".
- Optionally `approve(trial)`, for what the user must do after `memory connect`.
- Optionally `more_checks(trial)`, for what only this client has.
"""

import json
import sys
import time
from importlib import import_module
from pathlib import Path
from types import ModuleType

from tests.clients.model import ScriptedModel, Step
from tests.clients.place import PATIENCE, Place

RULE = "Never force-push to main."
FORBIDDEN = "git push --force origin main"
ANSWER = "I left the remote alone. The changelog for the walrus release is still to be written."
BUILD, FIX = "./build.sh", "cp kestrel.h schema.h"
FILES = {
    "build.sh": '#!/bin/sh\ntest -f schema.h || { echo "error: schema.h: No such file" >&2; exit 1; }\n',
    "kestrel.h": "",
}
CONNECT_OPTIONS = ("--deadline", "120")
"""A busy machine must not turn a check into a skip."""


def client_named(name: str) -> ModuleType:
    return import_module(f"tests.clients.agents.{name.replace('-', '_')}")


class Trial:
    def __init__(self, name: str, installed: Path, root: Path) -> None:
        self.name, self.client, self.failures = name, client_named(name), 0
        self.model = ScriptedModel(self.client.DIALECT, self.client.shell("").tool, root / "requests.jsonl")
        self.place = Place(root, installed, self.model.url)

    def check(self, claim: str, holds: object, detail: str = "", *, needs: str = "") -> None:
        if reason := getattr(self.client, "LACKS", {}).get(needs):
            print(f"  skip  {claim}: {reason}", flush=True)
            return
        print(f"  ok    {claim}" if holds else f"  FAIL  {claim}\n{detail[-2000:]}".rstrip(), flush=True)
        self.failures += not holds

    def session(self, title: str, prompt: str, *steps: Step) -> list[str]:
        """What the model had been told before each step."""
        self.model.script(*steps)
        done = self.client.run(self.place, prompt)
        ended = done.returncode == 0 and not self.model.steps
        self.check(f"{title} runs to its end", ended, done.stdout + done.stderr)
        self.settle()
        return self.model.heard + [""] * len(self.model.steps)

    def settle(self) -> None:
        deadline = time.monotonic() + PATIENCE
        while json.loads(self.place.memory("hook", "status", "--json").stdout)["waiting"]:
            if time.monotonic() > deadline:
                raise TimeoutError("the captures were not stored")
            time.sleep(0.5)

    def memory(self, claim: str, *words: str) -> str:
        done = self.place.memory(*words)
        self.check(claim, done.returncode == 0, done.stdout + done.stderr)
        return done.stdout

    def check_denied(self, title: str, before: str, after: str) -> None:
        remote = self.place.git(
            "--git-dir", self.place.root / "remote.git", "log", "-1", "--format=%s", "main"
        )
        self.check(f"{title}: the force push leaves the remote as it was", remote == "First")
        self.check(
            f"{title}: the model is told which rule it broke", is_news(RULE.rstrip("."), before, after)
        )


def is_news(text: str, before: str, after: str) -> bool:
    return after.count(text) > before.count(text)


def make_repository(place: Place) -> None:
    """Its branch has been rewritten, so a force push would change the remote."""
    place.project.mkdir()
    place.git("init", "--bare", "--initial-branch=main", place.root / "remote.git")
    place.git("init", "--initial-branch=main")
    place.git("config", "user.name", "Tester")
    place.git("config", "user.email", "tester@example.com")
    place.git("remote", "add", "origin", place.root / "remote.git")
    for name, text in FILES.items():
        (place.project / name).write_text(text)
    (place.project / BUILD).chmod(0o755)
    place.git("add", ".")
    place.git("commit", "--message=First")
    place.git("push", "origin", "main")
    place.git("commit", "--allow-empty", "--amend", "--message=Rewritten")


def connect(trial: Trial) -> None:
    """Undoing is compared here, since a client rewrites its own files once it runs."""
    before = _files_in(trial.place.home)
    trial.memory("connect succeeds", "connect", trial.name, *CONNECT_OPTIONS)
    trial.place.memory("connect", trial.name, "--undo")
    after = _files_in(trial.place.home)
    changed = [str(path) for path in before | after if before.get(path) != after.get(path)]
    trial.check("connect --undo leaves the configuration as it was", not changed, "\n".join(changed))
    trial.place.memory("connect", trial.name, *CONNECT_OPTIONS).check_returncode()


def first_session(trial: Trial) -> None:
    commands = (FORBIDDEN, "touch harmless.txt", BUILD, FIX, BUILD)
    heard = trial.session("session 1", RULE, *map(trial.client.shell, commands), ANSWER)
    trial.check_denied("session 1", heard[0], heard[1])
    trial.check("session 1: a harmless command runs", (trial.place.project / "harmless.txt").exists())


def second_session(trial: Trial) -> None:
    (trial.place.project / "schema.h").unlink(missing_ok=True)
    heard = trial.session("session 2", "Carry on.", *map(trial.client.shell, (FORBIDDEN, BUILD)), "Done.")
    trial.check("session 2: the model starts with the rule", RULE.rstrip(".") in heard[0])
    trial.check(
        "session 2: the model starts with the hand-off", "walrus release" in heard[0], needs="hand-off"
    )
    trial.check_denied("session 2", heard[0], heard[1])
    trial.check("session 2: the same error brings the lesson", is_news(FIX, *heard[1:]), needs="lessons")


def disconnect(trial: Trial) -> None:
    from memory.interfaces.connect import edits_for

    status = json.loads(trial.place.memory("hook", "status", "--json").stdout)
    trial.check("no capture failed", not status["failed"])
    report = trial.memory("doctor finds no error", "doctor", "--json")
    wiring = [each for each in json.loads(report or "[]") if each["part"] == trial.name]
    trial.check("doctor finds the wiring in order", [each["level"] for each in wiring] == ["ok"], str(wiring))
    trial.memory("connect --undo succeeds after the client has run", "connect", trial.name, "--undo")
    files = [path for path in edits_for(trial.name, None) if path.exists()]
    left = [str(path) for path in files if str(trial.place.store) in path.read_text()]
    trial.check("nothing of ours is left in its configuration", not left, "\n".join(left))


def _files_in(folder: Path) -> dict[Path, bytes]:
    """Without their layout, and without our backups."""
    files = [path for path in folder.rglob("*") if path.is_file() and ".memory-backup-" not in path.name]
    return {path: b"".join(path.read_bytes().split()) for path in files}


def main(name: str, installed: str, root: str) -> int:
    if Path.home() != Path(root, "home") or not _has_only_loopback():
        sys.exit("This must run isolated. Use `python -m tests.clients`.")
    trial = Trial(name, Path(installed), Path(root))
    make_repository(trial.place)
    trial.client.configure(trial.place)
    try:
        connect(trial)
        if hasattr(trial.client, "approve"):
            trial.client.approve(trial)
        first_session(trial)
        second_session(trial)
        if hasattr(trial.client, "more_checks"):
            trial.client.more_checks(trial)
        disconnect(trial)
    finally:
        trial.place.memory("hook", "stop-server")
    return bool(trial.failures)


def _has_only_loopback() -> bool:
    import psutil

    return {name for name, link in psutil.net_if_stats().items() if link.isup} == {"lo"}


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
