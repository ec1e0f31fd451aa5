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
from memory.capturing import spool
from memory.capturing.captures import Json
from memory.interfaces.hooks import claude_code, launcher, options
from memory.interfaces.hooks.link import ServerLink
from memory.interfaces.hooks.places import Places

FAILED = 1
CAPTURE_SECONDS = 0.5
"""The spool is as good as the server for a capture, so the agent isn't kept waiting for one."""
CHORES = ("status", "namespace", "stop-server")


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="memory hook", add_help=False)
    parser.add_argument("event")
    parser.add_argument("--store")
    parser.add_argument("--namespace")
    parser.add_argument("--json", action="store_true")
    options.add_options(parser)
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
    event = claude_code.event_named(arguments.event)
    if event is None:
        raise InvalidInput(f"EVENT must be one of {', '.join(claude_code.EVENTS + CHORES)}.")
    try:
        payload = _read_payload()
        deadline = time.monotonic() + options.deadline_of(arguments)
        namespace = options.namespace_of(arguments, payload.get("cwd"))
        link = ServerLink(Places(options.store_of(arguments)), namespace, deadline)
        return _check(link, payload) if event == "PreToolUse" else _recall_and_capture(link, event, payload)
    except Exception as error:  # noqa: BLE001 - whatever went wrong, the user must hear it, and `deny` must hold
        cause = str(error).rstrip(".") if isinstance(error, Error) else repr(error)
        if event != "PreToolUse":
            return claude_code.telling_user(f"the {event} hook was skipped: {cause}.")
        if options.denies_unchecked(arguments):
            return claude_code.deciding("block", f"this call could not be checked, so it is denied: {cause}.")
        return claude_code.telling_user(f"the check of this tool call was skipped: {cause}.")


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


def _check(link: ServerLink, payload: Json) -> Json:
    request = claude_code.action_in(payload)
    if request is None:
        return {}
    verdict = link.post("check", request | {"patience": (link.deadline - time.monotonic()) / 2})
    if verdict["behind"] and verdict["decision"] == "allow":
        raise Error(
            "it breaks no stored rule, but the latest prompt or call is not yet stored, and may bear on it"
        )
    return claude_code.deciding(verdict["decision"], verdict["reasoning"], verdict.get("reminders", ()))


def _recall_and_capture(link: ServerLink, event: str, payload: Json) -> Json:
    """Recall comes first, or a prompt would be its own best match."""
    question, capture = claude_code.question_in(event, payload), claude_code.capture_in(event, payload)
    answer: Json = {}
    try:
        if question:
            answer = claude_code.giving_context(event, link.post("context", question)["text"])
    except Error as error:
        answer = claude_code.telling_user(f"recall was skipped: {str(error).rstrip('.')}.")
    try:
        if capture:
            _deliver(link, capture)
    except Error as error:
        answer |= claude_code.telling_user(f"this was not remembered: {error}")
    return answer


def _deliver(link: ServerLink, capture: Json) -> None:
    link.deadline = min(link.deadline, time.monotonic() + CAPTURE_SECONDS)
    try:
        link.post("captures", capture, wait_for_start=False)
    except Error:
        spool.put(link.places.store, link.namespace, capture)
