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
from memory.interfaces.hooks.agents import event_named, is_borrowed, translation_for
from memory.interfaces.hooks.events import Reply, deciding, signed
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
        elif not os.environ.get(launcher.INSIDE_SERVER) and (answer := _answer(arguments)):
            print(json.dumps(answer))
    except (Error, OSError) as error:
        print(f"memory: {error}", file=sys.stderr)
        return FAILED
    return 0


def _answer(arguments: argparse.Namespace) -> Json:
    agent = translation_for(arguments.agent)
    name = event_named(agent, arguments.event)
    if name is None:
        raise InvalidInput(f"EVENT must be one of {', '.join([*agent.EVENTS, *CHORES])}.")
    try:
        payload = _read_payload()
        if is_borrowed(arguments.agent, payload) or (event := agent.read(name, payload)) is None:
            return {}
        event = event._replace(agent=arguments.agent)
        deadline = time.monotonic() + options.deadline_of(arguments)
        namespace = options.namespace_of(arguments, event.project or event.folder, event.namespace)
        reply = handle(ServerLink(Places(options.store_of(arguments)), namespace, deadline), event)
    except Exception as error:  # noqa: BLE001 - whatever went wrong, the user must hear it, and `deny` must hold
        cause = str(error).rstrip(".") if isinstance(error, Error) else repr(error)
        if agent.EVENTS[name] != "before_tool":
            reply = Reply(notice=signed(f"the {name} hook was skipped: {cause}."))
        elif options.denies_unchecked(arguments):
            reply = deciding("block", f"this call could not be checked, so it is denied: {cause}.")
        else:
            reply = Reply(notice=signed(f"the check of this tool call was skipped: {cause}."))
    return agent.write(name, reply)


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
