"""Runs the real `memory hook` process, and stops every server that it starts."""

import json
import os
import subprocess
import time

import pytest

from memory.interfaces.hooks import launcher
from memory.interfaces.hooks.places import Places

PATIENCE = 300
"""Seconds. Nothing here is timed: a loaded machine may take this long to load the models."""


class Agent:
    """Plays Claude Code's part for one store and one project folder."""

    def __init__(self, store, folder):
        self.store, self.folder, self.places = store, folder, Places(store)

    def spawn(self, *words, **variables):
        environment = {name: value for name, value in os.environ.items() if name != "CLAUDE_PROJECT_DIR"}
        environment |= {"MEMORY_STORE": str(self.store), "MEMORY_HOOK_DEADLINE": str(PATIENCE)} | variables
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [*launcher.python_running("memory"), "hook", *words]
        return subprocess.Popen(command, env=environment, cwd=self.folder, **pipes)

    def run(self, *words, stdin=b"", **variables):
        with self.spawn(*words, **variables) as process:
            out, err = process.communicate(stdin, timeout=2 * PATIENCE)
        return process.returncode, out.decode(), err.decode()

    def payload(self, event, **fields):
        common = {"session_id": "s1", "cwd": str(self.folder), "hook_event_name": event}
        return json.dumps(common | fields).encode()

    def hook(self, event, *options, env=None, **fields):
        status, out, err = self.run(event, *options, stdin=self.payload(event, **fields), **env or {})
        assert (status, err) == (0, "")
        return json.loads(out) if out else {}

    def bash(self, command, *options, **more):
        return self.hook("PreToolUse", *options, tool_name="Bash", tool_input={"command": command}, **more)


@pytest.fixture
def agent(store, tmp_path):
    made = Agent(store, tmp_path)
    yield made
    launcher.stop(made.places, PATIENCE)


@pytest.fixture(scope="session")
def warm_store(tmp_path_factory):
    """One server for all tests. The store's path is too long to be a socket's address."""
    store = tmp_path_factory.mktemp("hooks") / ("deep " * 20) / "store"
    yield store
    launcher.stop(Places(store), PATIENCE)


@pytest.fixture
def warm(warm_store, tmp_path):
    """An agent in a project of its own."""
    return Agent(warm_store, tmp_path)


@pytest.fixture
def eventually():
    def wait(condition):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert time.monotonic() < deadline, "It never happened."
            time.sleep(0.05)
        return result

    return wait
