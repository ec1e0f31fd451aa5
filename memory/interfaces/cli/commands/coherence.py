"""`memory check | rules | conflicts`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memory.interfaces.cli.parsing import (
    ACTION_HELP,
    Arguments,
    Commands,
    action_argument,
    open_manager,
    text_or_stdin,
)
from memory.interfaces.cli.terminal import one_line, print_json, print_rules, say

if TYPE_CHECKING:
    from graph.records import Memory
    from meta.coherence import Verdict

EXIT_CODES = {"allow": 0, "warn": 3, "block": 4}
CONFLICTS_OPEN = 3


def add_commands(commands: Commands) -> None:
    parser = commands.add("check", check, "check an action against remembered rules and goals")
    parser.add_argument("action", help=ACTION_HELP)
    parser.add_argument("--now", metavar="TIME", help="when it would happen, in ISO 8601 (default: now)")
    parser.add_argument("--session", help="the conversation whose earlier calls and turns count")
    parser.epilog = "The action is never run. Exits 0 to allow, 3 to warn and 4 to block."

    commands.add("rules", rules, "show the rules in force, and how each is checked")

    parser = commands.add("conflicts", conflicts, "show memories that contradict each other, or settle them")
    parser.add_argument("--exit-code", action="store_true", help="exit 3 if any conflict is open")
    settling = Commands(parser, required=False)

    parser = settling.add("resolve", resolve, "keep one memory and retire the other")
    parser.add_argument("--keep", metavar="ID", required=True, help="the one that is true")
    parser.add_argument("--retire", metavar="ID", required=True, help="the one that it replaces")

    settling.add("reinstate", reinstate, "make a retired memory current again").add_argument("id")
    for name, run, about in (
        ("dismiss", dismiss, "close a conflict whose two memories are both true"),
        ("reopen", reopen, "undo a dismissal"),
    ):
        settling.add(name, run, about).add_argument("ids", nargs=2, metavar="ID")


def check(arguments: Arguments) -> int:
    action = action_argument(text_or_stdin(arguments.action))
    with open_manager(arguments) as mem:
        verdict = mem.check_coherence(action, now=arguments.now, session=arguments.session)
    if arguments.json:
        print_json(verdict)
    else:
        _print_verdict(verdict)
    return EXIT_CODES[verdict.decision]


def rules(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        in_force, waiting = mem.rules(), mem.repository.waiting()
    print_json(in_force) if arguments.json else print_rules(in_force)
    for each in waiting:
        say(f"In force until `memory trust`: {each.rule_id}  {each}", error=arguments.json)


def conflicts(arguments: Arguments) -> int:
    with open_manager(arguments) as mem:
        pairs = mem.conflicts()
    if arguments.json:
        print_json(pairs)
    else:
        for pair in pairs:
            say(f"{_dated(pair.older)}\n{_dated(pair.newer)}\n  {pair.reason}\n")
        say(
            "To settle one: memory conflicts resolve --keep ID --retire ID" if pairs else "No open conflicts."
        )
    return CONFLICTS_OPEN if pairs and arguments.exit_code else 0


def resolve(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        kept = mem.resolve(keep=arguments.keep, retire=arguments.retire)
        retired = mem.get(arguments.retire)
    if arguments.json:
        return print_json(kept)
    return say(f"Kept     {_dated(kept)}\nRetired  {_dated(retired)}")


def reinstate(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        memory = mem.reinstate(arguments.id)
    if arguments.json:
        return print_json(memory)
    return say(f"Reinstated  {_dated(memory)}")


def dismiss(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        mem.dismiss_conflict(*arguments.ids)
        _print_pair(arguments, "Both stay current.", [mem.get(key) for key in arguments.ids])


def reopen(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        mem.reopen_conflict(*arguments.ids)
        _print_pair(arguments, "The conflict is open.", [mem.get(key) for key in arguments.ids])


def _print_pair(arguments: Arguments, outcome: str, pair: list[Memory]) -> None:
    return print_json(pair) if arguments.json else say("\n".join([*map(_dated, pair), outcome]))


def _print_verdict(verdict: Verdict) -> None:
    say(verdict.decision.upper())
    for violation in verdict.violations:
        say(f"{violation.memory_id}  {one_line(violation.rule)}\n  {one_line(violation.reason)}")
    if verdict.unchecked or not verdict.violations:
        say(verdict.reasoning)
    for reminder in verdict.reminders:
        say(f"Reminder  {reminder.memory_id}  {one_line(reminder.rule)}")


def _dated(memory: Memory) -> str:
    return f"{memory.id}  {memory.at:%Y-%m-%d}  {one_line(memory.text)}"
