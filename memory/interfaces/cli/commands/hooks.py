"""`memory hook | connect`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from graph.errors import InvalidInput
from memory.interfaces.cli.parsing import Arguments, Commands
from memory.interfaces.cli.terminal import print_json, say
from memory.interfaces.hooks import client, options
from memory.interfaces.hooks.agents.claude_code import EVENTS

if TYPE_CHECKING:
    from memory.interfaces.connect import Installation

CLIENTS = (
    "claude-code",
    "cursor",
    "codex",
    "gemini",
    "copilot",
    "openclaw",
    "claude-desktop",
    "opencode",
    "hermes",
)


def add_commands(commands: Commands) -> None:
    parser = commands.add("hook", client.run, "answer a coding agent's hook, whose JSON is on standard input")
    parser.add_argument("event", metavar="EVENT", help=f"{', '.join(EVENTS)}; or {', '.join(client.CHORES)}")
    options.add_options(parser)
    options.add_agent(parser)

    parser = commands.add("connect", connect, "add this memory to a coding agent's configuration")
    parser.add_argument("client", choices=CLIENTS)
    parser.add_argument("--dry-run", action="store_true", help="show the changes, and make none")
    parser.add_argument("--undo", action="store_true", help="remove what connect added, and nothing else")
    options.add_options(parser)


def connect(arguments: Arguments) -> None:
    from memory.interfaces.connect import apply, edits_for, left_to_do, plan
    from memory.interfaces.connect.agents import note_on

    changes = plan(edits_for(arguments.client, None if arguments.undo else _installation(arguments)))
    results = []
    for change in changes:
        backup = None if arguments.dry_run else apply(change)
        results.append({"path": change.path, "backup": backup, "diff": change.diff()})
        if not arguments.json:
            note = f" Its backup is {backup}." if backup else ""
            done = "Removed" if change.after is None else "Wrote"
            say(change.diff() if arguments.dry_run else f"{done} {change.path}.{note}")
    steps = [] if arguments.undo or arguments.dry_run else left_to_do(arguments.client)
    if arguments.json:
        report = {"client": arguments.client, "dry_run": arguments.dry_run, "changes": results}
        print_json(report | {"left_to_do": steps})
        return
    if not changes:
        say(f"{arguments.client} is {'not' if arguments.undo else 'already'} connected.")
    else:
        say(
            "Nothing was changed."
            if arguments.dry_run
            else f"Restart {arguments.client} for it to take effect."
        )
    if changes and not arguments.undo and (effect := note_on(arguments.client)):
        say(effect)
    for step in steps:
        say(step)


def _installation(arguments: Arguments) -> Installation:
    from memory.interfaces.connect import Installation

    given = {"--deadline": arguments.deadline, "--on-skip": arguments.on_skip}
    words = tuple(word for option, value in given.items() if value for word in (option, value))
    if words and arguments.client == "claude-desktop":
        raise InvalidInput(f"{words[0]} is for hooks, and claude-desktop has none.")
    store, namespace = options.store_of(arguments), options.named_namespace(arguments)
    return Installation(store, namespace, options.deadline_of(arguments), words)
