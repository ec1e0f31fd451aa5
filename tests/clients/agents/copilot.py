"""Copilot CLI, offline and with a model provider of the user's own, which needs no sign-in."""

from pathlib import Path
from subprocess import CompletedProcess

from tests.clients import extras
from tests.clients.dialects import chat_completions
from tests.clients.isolation import npm_install
from tests.clients.model import Call
from tests.clients.place import KEY, Place

VERSION = "1.0.102"
DIALECT = chat_completions


def install(folder: Path) -> None:
    npm_install(folder, f"@github/copilot@{VERSION}")


def configure(place: Place) -> None:
    """It takes its settings from options and variables."""


def shell(command: str) -> Call:
    return Call("bash", {"command": command, "description": "Run a command"})


def write(place: Place, path: str, line: str) -> Call:
    return Call("create", {"path": str(place.project / path), "file_text": line})


def recall(query: str) -> Call:
    return Call("coherent-memory-recall", {"query": query})


def run(place: Place, prompt: str) -> CompletedProcess:
    return place.run(
        place.installed / "node_modules/.bin/copilot",
        *("--allow-all-tools", "--prompt", prompt),
        COPILOT_OFFLINE="true",
        COPILOT_PROVIDER_BASE_URL=f"{place.url}/v1",
        COPILOT_PROVIDER_API_KEY=KEY,
        COPILOT_MODEL="gpt-4.1",
    )


def more_checks(trial) -> None:
    extras.trusted_files(trial)
    extras.own_tools(trial)
    heard = trial.session("a session with a warning", extras.PREFERENCE, shell(extras.WARNED), "Done.")
    trial.check("a warning asks, so with nobody there the call is denied", "unable to ask user" in heard[1])
    task = {"agent_type": "task", "name": "helper", "description": "Help", "mode": "sync"}
    extras.subagent(trial, Call("task", task | {"prompt": extras.LIFTING}))
