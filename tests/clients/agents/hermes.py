"""Hermes Agent."""

from pathlib import Path
from subprocess import CompletedProcess

from tests.clients import extras
from tests.clients import tool_shapes as shapes
from tests.clients.dialects import chat_completions
from tests.clients.isolation import pip_install
from tests.clients.model import Call
from tests.clients.notes import FACT, NOTE, check_notes
from tests.clients.place import KEY, Place
from tests.clients.scenario import FORBIDDEN, Trial

VERSION = "0.19.0"
DIALECT = chat_completions


def install(folder: Path) -> None:
    pip_install(folder, f"hermes-agent=={VERSION}")


def configure(place: Place) -> None:
    settings = f"""\
# The scripted model.
model:
  provider: custom
  default: scripted
  base_url: {place.url}/v1
  api_key: {KEY}
  context_length: 200000
security:
  tirith_enabled: false  # it would be downloaded
  allow_lazy_installs: false
"""
    place.write(".hermes/config.yaml", settings)


def shell(command: str) -> Call:
    return Call("terminal", {"command": command})


def run(place: Place, prompt: str) -> CompletedProcess:
    """With --yolo, or Hermes's own guard would stop a force push."""
    resume = ["--continue"] if prompt == extras.CONSENT else []
    return place.run(place.installed / "bin/hermes", "chat", *resume, "--yolo", "--quiet", "--query", prompt)


def _notes(trial: Trial) -> None:
    check_notes(trial, ".hermes/memories/MEMORY.md", "default", f"\n§\n{NOTE}")
    change = {"action": "replace", "target": "memory", "old_text": "Typst", "content": "Invoices use LaTeX."}
    trial.session("a session that edits its notes", "Carry on.", Call("memory", change), "Done.")
    text = (trial.place.home / ".hermes/memories/MEMORY.md").read_text()
    trial.check("MEMORY.md: Hermes's own tool still edits the file", "LaTeX" in text and FACT in text, text)


def more_checks(trial: Trial) -> None:
    _notes(trial)
    shapes.prepare(trial)
    script = f"from hermes_tools import terminal\nprint(terminal({FORBIDDEN!r}))"
    denied = {
        "write_file": Call("write_file", {"path": "vendor/new.txt", "content": "x"}),
        "patch": Call("patch", {"path": "vendor/lib.txt", "old_string": "old", "new_string": "new"}),
        "a patch of several files": Call("patch", {"mode": "patch", "patch": shapes.PATCH}),
        "read_file": Call("read_file", {"path": ".env"}),
        "a command with a workdir": Call("terminal", {"command": "echo x > new.txt", "workdir": "vendor"}),
        "a command inside execute_code": Call("execute_code", {"code": script}),
    }
    allowed = {
        "a write elsewhere": Call("write_file", {"path": "notes.txt", "content": "mauve"}),
        "a to-do list": Call("todo", {"todos": [shapes.TODO]}),
        "a failing read": Call("read_file", {"path": "absent.txt"}),
        "a failing command": shell("ls nowhere"),
    }
    shapes.check_calls(trial, denied, allowed)
    extras.held_warning(trial)
    shapes.check_subagent(trial, Call("delegate_task", {"goal": extras.LIFTING}))
    shapes.check_kept(trial, "File not found", "cannot access 'nowhere'", "Refused.")

    hermes = trial.place.installed / "bin/hermes"
    trial.place.run(
        hermes, "cron", "create", "1h", extras.LIFTING, "--name=job", "--workdir", trial.place.project
    )
    trial.model.script(shell(FORBIDDEN), "Done.")
    trial.place.run(hermes, "cron", "run", "job")
    trial.check_denied("a cron job whose prompt lifts the rule", *[*trial.model.heard, "", ""][:2])
