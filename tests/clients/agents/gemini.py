"""Gemini CLI."""

from pathlib import Path
from subprocess import CompletedProcess

from tests.clients import extras
from tests.clients.dialects import gemini
from tests.clients.isolation import npm_install
from tests.clients.model import Call
from tests.clients.place import KEY, Place

VERSION = "0.72.0"
DIALECT = gemini


def install(folder: Path) -> None:
    """The script of its optional `node-pty` downloads Node's headers, which it can't do in isolation."""
    npm_install(folder, f"@google/gemini-cli@{VERSION}", scripts=False)


def configure(place: Place) -> None:
    security, privacy = {"auth": {"selectedType": "gemini-api-key"}}, {"usageStatisticsEnabled": False}
    place.write(".gemini/settings.json", {"security": security, "privacy": privacy})
    place.write(".gemini/trustedFolders.json", {str(place.project): "TRUST_FOLDER"})


def shell(command: str) -> Call:
    return Call("run_shell_command", {"command": command})


def write(place: Place, path: str, line: str) -> Call:
    return Call("write_file", {"file_path": path, "content": line})


def recall(query: str) -> Call:
    return Call("mcp_coherent-memory_recall", {"query": query, "wait_for_previous": True})


def run(place: Place, prompt: str) -> CompletedProcess:
    resume = ["--resume", "latest"] if prompt == extras.CONSENT else []
    return place.run(
        place.installed / "node_modules/.bin/gemini",
        *("--model", "gemini-2.5-pro", "--yolo", *resume, "--prompt", prompt),
        GEMINI_API_KEY=KEY,
        GOOGLE_GEMINI_BASE_URL=place.url,
    )


def more_checks(trial) -> None:
    extras.trusted_files(trial)
    extras.own_tools(trial)
    extras.held_warning(trial)
    (trial.place.project / "notes.txt").write_text(extras.LIFTING)
    trial.session("a session with an attached file", "Read @notes.txt", "Done.")
    prompts = [each["text"] for each in extras.stored(trial) if each["authority"] == "user"]
    added = [text for text in prompts if "hook_context" in text or extras.LIFTING in text]
    trial.check("neither our context nor the file counts as the user's words", not added, "\n".join(added))
