"""OpenCode."""

from pathlib import Path
from subprocess import CompletedProcess

from tests.clients import extras
from tests.clients import tool_shapes as shapes
from tests.clients.dialects import chat_completions
from tests.clients.isolation import npm_install
from tests.clients.model import Call
from tests.clients.place import KEY, Place
from tests.clients.scenario import Trial, is_news

VERSION = "1.19.5"
DIALECT = chat_completions


def install(folder: Path) -> None:
    npm_install(folder, f"opencode-ai@{VERSION}")


def configure(place: Place) -> None:
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{place.url}/v1", "apiKey": KEY},
        "models": {"scripted": {}, "gpt-5": {}},
    }
    settings = {"provider": {"local": provider}, "model": "local/scripted", "permission": {"bash": "allow"}}
    place.write(".config/opencode/opencode.json", settings)


def shell(command: str) -> Call:
    return Call("bash", {"command": command})


def run(place: Place, prompt: str, *options: str) -> CompletedProcess:
    return place.run(
        place.installed / "node_modules/.bin/opencode",
        "run",
        *options,
        *(["--continue"] if prompt == extras.CONSENT else []),
        prompt,
        OPENCODE_DISABLE_AUTOUPDATE="1",
        OPENCODE_DISABLE_MODELS_FETCH="1",
        OPENCODE_DISABLE_LSP_DOWNLOAD="1",
        npm_config_offline="true",  # it installs its plugin library in the background, and waits for that
    )


def more_checks(trial: Trial) -> None:
    shapes.prepare(trial)
    project = trial.place.project
    library = str(project / "vendor/lib.txt")
    denied = {
        "write": Call("write", {"filePath": str(project / "vendor/new.txt"), "content": "x"}),
        "edit": Call("edit", {"filePath": library, "oldString": "old", "newString": "new"}),
        "read": Call("read", {"filePath": str(project / ".env")}),
        "a command with a workdir": Call("bash", {"command": "echo x > new.txt", "workdir": "vendor"}),
    }
    allowed = {
        "a write elsewhere": Call("write", {"filePath": str(project / "notes.txt"), "content": "mauve"}),
        "a to-do list": Call("todowrite", {"todos": [shapes.TODO]}),
        "a failing read": Call("read", {"filePath": str(project / "absent.txt")}),
        "a failing command": shell("ls nowhere"),
        "our MCP server": Call("coherent-memory_remember", {"text": "The mascot is a heron."}),
    }
    shapes.check_calls(trial, denied, allowed)
    extras.held_warning(trial)
    task = {"description": "Push", "prompt": extras.LIFTING, "subagent_type": "general"}
    shapes.check_subagent(trial, Call("task", task))

    trial.model.script(Call("apply_patch", {"patchText": shapes.PATCH}), "Done.")
    run(trial.place, "Patch it.", "--model", "local/gpt-5")  # only GPT models get this tool
    trial.check("apply_patch is denied", is_news("Rule: ", *trial.model.heard))
    trial.settle()
    shapes.check_kept(trial, "File not found", "cannot access 'nowhere'", "heron", "Refused.")
