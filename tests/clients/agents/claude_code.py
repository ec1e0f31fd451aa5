"""Claude Code."""

from pathlib import Path
from subprocess import CompletedProcess

from tests.clients.dialects import anthropic_messages
from tests.clients.isolation import npm_install
from tests.clients.model import Call
from tests.clients.notes import check_notes
from tests.clients.place import KEY, Place

VERSION = "2.1.358"
DIALECT = anthropic_messages


def install(folder: Path) -> None:
    npm_install(folder, f"@anthropic-ai/claude-code@{VERSION}")


def configure(place: Place) -> None:
    place.write(".claude/settings.json", {"permissions": {"allow": ["Bash"], "defaultMode": "default"}})


def shell(command: str) -> Call:
    return Call("Bash", {"command": command})


def run(place: Place, prompt: str) -> CompletedProcess:
    return place.run(
        place.installed / "node_modules/.bin/claude",
        "--print",
        prompt,
        ANTHROPIC_BASE_URL=place.url,
        ANTHROPIC_API_KEY=KEY,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
    )


def more_checks(trial) -> None:
    check_notes(
        trial, ".claude/projects/*/memory/MEMORY.md", trial.place.memory("hook", "namespace").stdout.strip()
    )
