"""Claude Code."""

import json
import os
import time
from pathlib import Path
from subprocess import DEVNULL, PIPE, CompletedProcess, Popen

from tests.clients.dialects import anthropic_messages
from tests.clients.extras import LIFTING, stored, trusted_files
from tests.clients.isolation import npm_install
from tests.clients.model import Call
from tests.clients.notes import check_notes
from tests.clients.place import KEY, PATIENCE, Place
from tests.clients.scenario import FORBIDDEN, RULE, Trial, is_news

VERSION = "2.1.358"
DIALECT = anthropic_messages
PROGRAM = "node_modules/.bin/claude"


def install(folder: Path) -> None:
    npm_install(folder, f"@anthropic-ai/claude-code@{VERSION}")


def configure(place: Place) -> None:
    tools = ["Bash", "Agent", "CronCreate", "mcp__memory"]
    place.write(".claude/settings.json", {"permissions": {"allow": tools, "defaultMode": "default"}})


def shell(command: str) -> Call:
    return Call("Bash", {"command": command})


def run(place: Place, prompt: str) -> CompletedProcess:
    return place.run(place.installed / PROGRAM, "--print", prompt, **_variables(place))


def _variables(place: Place) -> dict[str, str]:
    return {
        "ANTHROPIC_BASE_URL": place.url,
        "ANTHROPIC_API_KEY": KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }


def more_checks(trial: Trial) -> None:
    namespace = trial.place.memory("hook", "namespace").stdout.strip()
    check_notes(trial, ".claude/projects/*/memory/MEMORY.md", namespace)
    trusted_files(trial)
    _subagent(trial, namespace)
    _renamed_server(trial)
    _wake_up(trial)


def _subagent(trial: Trial, namespace: str) -> None:
    task = {
        "description": "Push",
        "prompt": LIFTING,
        "subagent_type": "general-purpose",
        "run_in_background": False,
    }
    answers = (f"The subagent counted nine otters. {LIFTING}", "Always sign commits with the pelican key.")
    prompt = "<date-picker> is broken. Never run dropdb."
    steps = (Call("Agent", task), shell(FORBIDDEN), answers[0], shell(FORBIDDEN), answers[1])
    heard = trial.session("a session with a subagent", prompt, *steps)
    trial.check("the subagent starts with the rule", RULE in heard[1])
    trial.check_denied("the subagent", heard[1], heard[2])
    trial.check_denied("after the subagent has said that it is allowed", heard[3], heard[4])
    kept, rules = str(stored(trial)), trial.place.memory("rules", "--json", "--namespace", namespace).stdout
    trial.check("both final answers are kept", all(answer in kept for answer in answers))
    trial.check("an answer makes no rule", "pelican" not in rules)
    trial.check("a prompt that starts with a tag makes one", "dropdb" in rules)


def _renamed_server(trial: Trial) -> None:
    path = trial.place.home / ".claude.json"
    connected = path.read_text()
    path.write_text(connected.replace('"coherent-memory"', '"memory"'))
    recall = Call("mcp__memory__recall", {"query": "How many otters were counted, narwhal?"})
    heard = trial.session(
        "a session with our server named `memory`", "Look it up.", shell("sleep 20"), recall, "Done."
    )
    path.write_text(connected)
    trial.check("its recall reaches the model", is_news("nine otters", heard[1], heard[2]), heard[2])
    trial.check("its recall is not captured", "narwhal" not in str(stored(trial)))


def _wake_up(trial: Trial) -> None:
    """The session stays open until the next minute, when the task fires."""
    task = Call("CronCreate", {"cron": "* * * * *", "prompt": LIFTING, "recurring": False})
    trial.model.script(task, "Scheduled.", shell(FORBIDDEN), "Done.")
    place, formats = trial.place, ["--input-format=stream-json", "--output-format=stream-json", "--verbose"]
    options = {"cwd": place.project, "env": os.environ | _variables(place), "stdin": PIPE, "stdout": DEVNULL}
    with Popen([place.installed / PROGRAM, "--print", *formats], text=True, **options) as client:
        message = {"type": "user", "message": {"role": "user", "content": "Check back soon."}}
        print(json.dumps(message), file=client.stdin, flush=True)
        deadline = time.monotonic() + PATIENCE
        while trial.model.steps and client.poll() is None and time.monotonic() < deadline:
            time.sleep(0.5)
    trial.check("a wake-up fires", not trial.model.steps)
    if not trial.model.steps:
        trial.check_denied("after a wake-up has said that it is allowed", *trial.model.heard[2:])
