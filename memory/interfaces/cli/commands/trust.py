"""`memory trust`: a repository's own files, or one memory."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING

from memory.interfaces.cli.parsing import Arguments, Commands, open_manager
from memory.interfaces.cli.terminal import one_line, print_json, progress_bar, say
from memory.interfaces.hooks.options import namespace_of

if TYPE_CHECKING:
    from memory.repository import PlacedRule, TrustReport
    from meta.coherence import Rule

SOME_UNREAD = 1
LONGEST_SHOWN = 200
_TITLES = {
    "enforced": "Enforced: a policy checks each call",
    "judged": "Judged: a model weighs the calls that are near in meaning",
    "advice": "Advice: it stops nothing, and comes back as a reminder",
}


def add_commands(commands: Commands) -> None:
    parser = commands.add("trust", trust, "put this repository's instruction files into force, or one memory")
    parser.add_argument(
        "id", nargs="?", help="a memory from a tool, a file or an agent, to get your authority"
    )
    parser.add_argument("--undo", action="store_true", help="withdraw the trust")
    parser.epilog = "With no id, the namespace is by default the project's: see `memory hook namespace`."


def trust(arguments: Arguments) -> int | None:
    if arguments.id is not None:
        _trust_memory(arguments)
        return None
    arguments.namespace = namespace_of(arguments, ".")
    with open_manager(arguments) as mem:
        if arguments.undo:
            report = mem.repository.withdraw()
        else:
            with progress_bar("Reading") if sys.stderr.isatty() else nullcontext() as progress:
                report = mem.repository.trust(progress=progress)
    if arguments.json:
        print_json(report)
    elif arguments.undo:
        _print_changes(report)
        say(f"{report.folder} is no longer trusted in the namespace {report.namespace}.")
    else:
        _print_report(report)
    for problem in report.problems:
        say(f"memory: {problem}", error=True)
    return SOME_UNREAD if report.problems else None


def _trust_memory(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        memory = mem.trust(arguments.id, not arguments.undo)
    if arguments.json:
        return print_json(memory)
    return say(f"{memory.id} has {memory.authority} authority: {memory.text}")


def _print_report(report: TrustReport) -> None:
    width = max((len(_place(rule)) for rule in report.rules), default=0)
    counts, is_first = [], all(rule.is_new for rule in report.rules)
    for status, title in _TITLES.items():
        rules = [rule for rule in report.rules if rule.status == status]
        _print_list(
            title, [f"{_place(rule):{width}}  {_shown(rule)}{_marks(rule, is_first)}" for rule in rules]
        )
        counts.append(f"{len(rules)} {status}")
    _print_changes(report)
    _print_list("Not trusted", [f"{file}: {cause}" for file, cause in report.skipped.items()])
    _print_list("Warnings", report.warnings)
    say(f"Trusted {report.folder} in the namespace {report.namespace}.")
    if report.files:
        say(f"Files: {len(report.files)}. Rules: {', '.join(counts)}. Other lines: {report.facts}.")
    elif not report.problems:
        say("It has no AGENTS.md, CLAUDE.md or policies.yaml in force yet.")
    say("New rules in its files will apply by themselves. To remove or weaken one, run `memory trust` again.")


def _print_changes(report: TrustReport) -> None:
    for title, rules in (
        ("No longer in force", report.removed),
        ("Replaced by a line of the files", report.lifted),
        ("Back in force", report.restored),
    ):
        _print_list(title, [f"{rule.id}  {_shown(rule)}" for rule in rules])


def _print_list(title: str, lines: Sequence[str]) -> None:
    if lines:
        say("\n  ".join([title, *map(str.strip, lines)]) + "\n")


def _place(rule: PlacedRule) -> str:
    return f"{rule.file}:{rule.line}" if rule.line else rule.file


def _shown(rule: Rule) -> str:
    text = one_line(rule.text)
    return text if len(text) <= LONGEST_SHOWN else text[: LONGEST_SHOWN - 1] + "…"


def _marks(rule: PlacedRule, is_first: bool) -> str:
    only_warns = rule.status == "enforced" and rule.memory_type == "preference"
    marks = [rule.within and f"in {rule.within}", only_warns and "asks first", rule.watched and "watched"]
    marks.append(rule.is_new and not is_first and "new")
    return f" ({', '.join(each for each in marks if isinstance(each, str))})" if any(marks) else ""
