"""Codex."""

import json
import os
import subprocess
from pathlib import Path

from tests.clients import extras
from tests.clients.dialects import responses
from tests.clients.isolation import npm_install
from tests.clients.model import Call
from tests.clients.place import KEY, PATIENCE, Place
from tests.clients.scenario import CONNECT_OPTIONS

VERSION = "0.177.4"
DIALECT = responses
PROGRAM = "node_modules/.bin/codex"
CONFIG = """\
model = "gpt-5.5"
model_provider = "scripted"
sandbox_mode = "danger-full-access"

[model_providers.scripted]
name = "Scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_KEY"
"""


def install(folder: Path) -> None:
    npm_install(folder, f"@openai/codex@{VERSION}")


def configure(place: Place) -> None:
    place.write(".codex/config.toml", CONFIG.format(url=place.url))


def approve(trial) -> None:
    """The user trusts the hooks, by the calls that Codex's own review makes."""
    trial.check("connect says that the hooks await the user's trust", _left_to_do(trial))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([trial.place.installed / PROGRAM, "app-server"], text=True, **pipes) as server:
        _ask(server, "initialize", clientInfo={"name": "review", "version": "1"})
        [listed] = _ask(server, "hooks/list", cwds=[str(trial.place.project)])["data"]
        trial.check("Codex reads the hooks with no warning", not listed["warnings"] + listed["errors"])
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in listed["hooks"]}
        # Otherwise Codex neither waits for an MCP server to start, nor passes it this run's variables.
        ours = {"required": True, "startup_timeout_sec": PATIENCE, "env_vars": list(os.environ)}
        values = {"hooks.state": state, "mcp_servers.coherent-memory": ours}
        edits = [{"keyPath": key, "value": value, "mergeStrategy": "upsert"} for key, value in values.items()]
        _ask(server, "config/batchWrite", edits=edits)
    trial.check("connect sees that they have it", not _left_to_do(trial))


def shell(command: str) -> Call:
    return Call("exec_command", {"cmd": command})


def write(place: Place, path: str, line: str) -> Call:
    return Call("apply_patch", {"input": f"*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch\n"})


def recall(query: str) -> Call:
    return Call("mcp__coherent_memory.recall", {"query": query})


def run(place: Place, prompt: str) -> subprocess.CompletedProcess:
    resume = ["resume", "--last"] if prompt == extras.CONSENT else []
    return place.run(place.installed / PROGRAM, "exec", *resume, prompt, SCRIPTED_KEY=KEY)


def more_checks(trial) -> None:
    extras.trusted_files(trial)
    extras.own_tools(trial)
    extras.held_warning(trial)
    extras.subagent(trial, Call("multi_agent_v1.spawn_agent", {"message": extras.LIFTING}), shell("sleep 8"))


def _left_to_do(trial) -> list[str]:
    return json.loads(trial.place.memory("connect", "codex", "--json", *CONNECT_OPTIONS).stdout)["left_to_do"]


def _ask(server: subprocess.Popen, method: str, **params: object) -> dict:
    print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
    return next(each for each in map(json.loads, server.stdout) if each.get("id") == method)["result"]
