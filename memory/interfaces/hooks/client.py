"""`memory hook EVENT`: read an event from standard input, ask the warm server, and print the answer.

This runs before each of an agent's tool calls, so it imports only light modules. It never exits with 2,
which an agent takes as an order to block.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
import time
from collections.abc import Sequence

from graph.errors import Error, InvalidInput
from memory.capturing.captures import Json
from memory.interfaces.hooks import launcher, options
from memory.interfaces.hooks.agents import caller_of, event_named, translation_for
from memory.interfaces.hooks.events import HookEvent, Reply, deciding, signed
from memory.interfaces.hooks.handling import handle
from memory.interfaces.hooks.link import ServerLink
from memory.interfaces.hooks.places import Places

FAILED = 1
CHORES = ("status", "namespace", "stop-server")


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="memory hook", add_help=False)
    parser.add_argument("event")
    parser.add_argument("--store")
    parser.add_argument("--namespace")
    parser.add_argument("--json", action="store_true")
    options.add_options(parser)
    options.add_agent(parser)
    try:
        arguments = parser.parse_args(argv)
    except SystemExit:
        return FAILED
    return run(arguments)


def run(arguments: argparse.Namespace) -> int:
    try:
        if arguments.event in CHORES:
            from memory.interfaces.hooks.chores import do_chore

            do_chore(arguments)
        else:
            _answer(arguments)
    except (Error, OSError) as error:
        print(f"memory: {error}", file=sys.stderr)
        return FAILED
    return 0


def _answer(arguments: argparse.Namespace) -> None:
    agent = translation_for(arguments.agent)
    name = event_named(agent, arguments.event)
    if name is None:
        raise InvalidInput(f"EVENT must be one of {', '.join([*agent.EVENTS, *CHORES])}.")
    caller, reply = arguments.agent, Reply()
    try:
        payload = _read_payload()
        caller = caller_of(arguments.agent, payload)
        is_wanted = caller == arguments.agent and not os.environ.get(launcher.INSIDE_SERVER)
        if is_wanted and (event := agent.read(name, payload)):
            reply = _handled(arguments, event._replace(agent=caller))
    except Exception as error:  # noqa: BLE001 - whatever went wrong, the user must hear it, and `deny` must hold
        cause = str(error).rstrip(".") if isinstance(error, Error) else repr(error)
        if agent.EVENTS[name] != "before_tool":
            reply = Reply(notice=signed(f"the {name} hook was skipped: {cause}."))
        elif options.denies_unchecked(arguments):
            reply = deciding("block", f"this call could not be checked, so it is denied: {cause}.")
        else:
            reply = Reply(notice=signed(f"the check of this tool call was skipped: {cause}."))
    # Cursor may take silence for invalid JSON, and block the call. `{}` decides nothing.
    if (answer := agent.write(name, reply)) or caller == "cursor":
        print(json.dumps(answer))


def _handled(arguments: argparse.Namespace, event: HookEvent) -> Reply:
    default = options.START_DEADLINE if event.moment == "start" else options.DEFAULT_DEADLINE
    deadline = time.monotonic() + options.deadline_of(arguments, default)
    namespace = options.namespace_of(arguments, event.project or event.folder, event.namespace)
    return handle(ServerLink(Places(options.store_of(arguments)), namespace, deadline), event)


def _read_payload() -> Json:
    if sys.stdin.isatty():
        raise InvalidInput("it expects the agent's JSON on standard input")
    try:
        payload = json.loads(sys.stdin.buffer.read().decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise InvalidInput("the hook's input is not a JSON object")
    return payload
