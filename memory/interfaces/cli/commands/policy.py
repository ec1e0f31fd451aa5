"""`memory policy show | set | correct | replay | compile | test | export | import`."""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from graph.errors import InvalidInput
from memory.interfaces.cli.commands.portability import require_new, write_whole
from memory.interfaces.cli.parsing import (
    ACTION_HELP,
    Arguments,
    Commands,
    action_argument,
    add_policy_options,
    open_manager,
    policy_argument,
    text_or_stdin,
)
from memory.interfaces.cli.terminal import one_line, print_json, print_rules, print_table, say

if TYPE_CHECKING:
    from memory.manager import MemoryManager
    from memory.portability.policy_file import PolicyTest
    from meta.coherence import Rule


def add_commands(commands: Commands) -> None:
    policy = Commands(commands.add("policy", None, "show, change and test how rules are checked"))

    parser = policy.add("show", show, "show the policy, examples and corrections of one rule, or of all")
    parser.add_argument("id", nargs="?", metavar="ID")

    parser = policy.add("set", set_policy, "give a rule a policy of your own, or watch it")
    parser.add_argument("id", metavar="ID")
    add_policy_options(parser)
    parser.add_argument("--clear", action="store_true", help="remove your policy or matcher, and agents'")
    parser.add_argument(
        "--watch", action=argparse.BooleanOptionalAction, help="only record what it would have stopped"
    )

    parser = policy.add("correct", correct, "settle whether one action breaks a rule")
    parser.add_argument("id", metavar="ID")
    parser.add_argument("action", help=ACTION_HELP)
    verdict = parser.add_mutually_exclusive_group(required=True)
    verdict.add_argument("--breaks", action="store_true", help="it breaks the rule")
    verdict.add_argument("--fine", action="store_true", help="it keeps the rule")

    parser = policy.add("replay", replay, "show which of the recorded calls a rule would have stopped")
    parser.add_argument("id", metavar="ID")
    parser.add_argument("--limit", type=int, default=1000, help="how many of the latest (default: 1000)")
    parser.add_argument("--all", action="store_true", help="also show the calls that it allows")

    parser = policy.add("compile", compile_rules, "compile rules afresh, with MEMORY_LM if it is set")
    parser.add_argument("ids", nargs="*", metavar="ID", help="default: all")

    parser = policy.add("test", test, "run the examples of a policy file, or of the stored rules")
    parser.add_argument("file", nargs="?", type=Path, help="with a file, no store or model is needed")
    parser.epilog = "Exits 1 if an example fails, and 2 if the file can't be read."

    parser = policy.add("export", export, "write the rules in force as YAML")
    parser.add_argument("file", nargs="?", type=Path, help="where to write (default: standard output)")
    parser.add_argument("--force", action="store_true", help="replace the file if it exists")

    parser = policy.add("import", import_file, "put a policy file's rules into force, all or none")
    parser.add_argument("file", type=Path)


def show(arguments: Arguments) -> None:
    from memory.portability.plain_yaml import dumped
    from memory.portability.policy_file import FileRule

    with open_manager(arguments) as mem:
        rules = mem.rules() if arguments.id is None else _in_force(mem, [arguments.id])
        entries = [FileRule.from_memory(mem.get(rule.id)) for rule in rules]
    if arguments.json:
        return print_json(rules if arguments.id is None else rules[0])
    for rule, entry in zip(rules, entries, strict=True):
        writer = {"generated": entry.writer} if entry.writer else {}
        say(dumped({"id": rule.id, "status": rule.status} | entry.written() | writer))
    return None if rules else print_rules(rules)


def set_policy(arguments: Arguments) -> None:
    policy = policy_argument(arguments)
    if policy and arguments.clear:
        raise InvalidInput("Give --breach or --clear, and not both.")
    fields = {"policy": None, "matcher": None} if arguments.clear else {"policy": policy} if policy else {}
    if not fields and arguments.watch is None:
        raise InvalidInput("Give --breach, --clear, --watch or --no-watch.")
    from meta.coherence import rule_of

    with open_manager(arguments) as mem:
        rule = rule_of(mem.update(arguments.id, watch=arguments.watch, **fields))
    return print_json(rule) if arguments.json else print_rules([rule])


def correct(arguments: Arguments) -> None:
    action = action_argument(text_or_stdin(arguments.action))
    with open_manager(arguments) as mem:
        rule = mem.correct(action, arguments.id, breaks=arguments.breaks)
    if arguments.json:
        return print_json(rule)
    return say(f"From now on that action {'breaks' if arguments.breaks else 'keeps'}: {one_line(rule.text)}")


def replay(arguments: Arguments) -> None:
    from meta.policies.policy import PolicyExample

    with open_manager(arguments) as mem:
        calls = mem.replay(arguments.id, limit=arguments.limit)
    if arguments.json:
        return print_json(calls)
    rows = [
        (f"{call.at:%Y-%m-%d %H:%M}", call.session, call.decision, PolicyExample(action=call.action))
        for call in calls
        if arguments.all or call.decision != "allow"
    ]
    if rows:
        print_table(("at (UTC)", "session", "verdict", "call"), rows)
    counts = Counter(call.decision for call in calls)
    return say(f"Recorded calls: {len(calls)}. Would block: {counts['block']}. Would warn: {counts['warn']}.")


def compile_rules(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        _in_force(mem, arguments.ids)
        warnings = mem.compile_rules(arguments.ids or None)
        rules = _in_force(mem, arguments.ids) or mem.rules()
    if arguments.json:
        print_json({"rules": rules, "warnings": warnings})
    else:
        print_rules(rules)
    for warning in warnings:
        say(warning, error=True)


def test(arguments: Arguments) -> int:
    from memory.portability.policy_file import PolicyFile

    if arguments.file:
        result = PolicyFile.read(arguments.file).test()
    else:
        with open_manager(arguments) as mem:
            namespace = mem.long_term.namespace
            result = PolicyFile.from_namespace(namespace).test([namespace, *mem.long_term.shared])
    if arguments.json:
        print_json(result)
    else:
        _print_failures(result)
        say(
            f"Rules: {result.rules} ({result.untested} with no example). "
            f"Examples: {result.examples}. Failures: {len(result.failures)}."
        )
    return bool(result.failures)


def export(arguments: Arguments) -> None:
    from memory.portability.policy_file import PolicyFile

    path: Path | None = arguments.file
    require_new(path, force=arguments.force)
    with open_manager(arguments) as mem:
        file = PolicyFile.from_namespace(mem.long_term.namespace)
    content = file.as_yaml().encode()
    if path is None:
        sys.stdout.buffer.write(content)
    else:
        write_whole(path, [content])
        if arguments.json:
            print_json({"path": path, "rules": len(file.rules)})
        else:
            say(f"Exported to {path}. Rules: {len(file.rules)}.")
    if (result := file.test()).failures:
        _print_failures(result, error=True)
        say("These fail away from the store. Give each example the `facts` that it relies on.", error=True)


def import_file(arguments: Arguments) -> None:
    from memory.portability.policy_file import PolicyFile
    from memory.portability.policy_import import import_policies

    file = PolicyFile.read(arguments.file)
    with open_manager(arguments) as mem:
        report = import_policies(mem.long_term, file)
    if arguments.json:
        print_json(report)
    else:
        lines = [
            *(
                (each.outcome + f" {', '.join(each.changed)}".rstrip(), each.rule)
                for each in report.rules
                if each.outcome != "unchanged"
            ),
            *(("replaced", rule) for rule in report.replaced),
            *(("not in the file, and kept", rule) for rule in report.not_in_file),
        ]
        if lines:
            rows = [
                (rule.id, what, "" if what == "replaced" else rule.status, rule.text) for what, rule in lines
            ]
            print_table(("id", "outcome", "status", "rule"), rows)
        counts = Counter[str](each.outcome for each in report.rules)
        say(" ".join(f"{name.title()}: {counts[name]}." for name in ("added", "changed", "unchanged")))
    for warning in report.warnings:
        say(warning, error=True)


def _in_force(mem: MemoryManager, ids: list[str]) -> list[Rule]:
    rules = {rule.id: rule for rule in mem.rules()}
    for id in ids:
        if mem.get(id).id not in rules:
            raise InvalidInput(f"Memory {id} is not a rule in force. `memory rules` lists those that are.")
    return [rules[id] for id in dict.fromkeys(ids)]


def _print_failures(result: PolicyTest, *, error: bool = False) -> None:
    for failure in result.failures:
        say(f"FAILED  {one_line(failure.rule)}\n  {one_line(failure.fault)}", error=error)
