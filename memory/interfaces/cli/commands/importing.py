"""`memory import`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from typing import TYPE_CHECKING

from graph.errors import InvalidInput
from memory.interfaces.cli.parsing import Arguments, Commands, open_manager
from memory.interfaces.cli.terminal import print_json, print_rules, print_table, progress_bar, say

if TYPE_CHECKING:
    from memory.importers import ImportReport

BAD_RECORDS = 2
PREVIEW_ROWS = 20
STATUSES = ("enforced", "judged", "advice")


def add_commands(commands: Commands) -> None:
    parser = commands.add(
        "import", import_files, "bring in notes, tables, chat logs and other stores' memories"
    )
    parser.add_argument(
        "paths", nargs="+", metavar="PATH", help="a file, a folder, a zip, or - for standard input"
    )
    parser.add_argument(
        "--format",
        help="text, markdown, csv, json, chat, chatgpt, claude-code, codex, slack, telegram, whatsapp, "
        "mcp-memory, mem0, pdf or export (default: detected)",
    )
    parser.add_argument(
        "--trust", action="store_true", help="take it as your own words, and put its rules into force"
    )
    parser.add_argument(
        "--me",
        action="append",
        metavar="NAME",
        help="your name or id in a chat between people; may be repeated",
    )
    parser.add_argument("--dry-run", action="store_true", help="show what would be stored, and store nothing")
    parser.add_argument("--encoding", help="such as cp1252 (default: detected)")
    parser.add_argument("--date-order", choices=("dmy", "mdy"), help="how to read 01/02/2024")
    parser.add_argument("--text-column", metavar="NAME", help="the column or field that holds the text")
    parser.add_argument("--tag", dest="tags", action="append", metavar="TAG", help="a tag; may be repeated")


def import_files(arguments: Arguments) -> int:
    from memory.importers import ImportOptions, import_paths, import_stream

    if "-" in arguments.paths and len(arguments.paths) > 1:
        raise InvalidInput("Import standard input (-) by itself, with no other path.")
    options = {name: getattr(arguments, name) for name in ImportOptions.model_fields}
    bar = progress_bar("Bytes") if sys.stderr.isatty() else nullcontext()
    try:
        with open_manager(arguments) as mem, bar as progress:
            if arguments.paths == ["-"]:
                report = import_stream(
                    mem.long_term, sys.stdin.buffer, "standard input", progress=progress, **options
                )
            else:
                report = import_paths(mem.long_term, arguments.paths, progress=progress, **options)
    except KeyboardInterrupt:
        say("Stopped. Run the same command to go on: nothing is stored twice.", error=True)
        raise
    if arguments.json:
        print_json(report)
    else:
        _show(report)
    for line in (*report.warnings, *map(str, report.problems)):
        say(line, error=True)
    return 0 if report.ok else BAD_RECORDS


def _show(report: ImportReport) -> None:
    if report.preview:
        fields = ("memory_type", "at", "speaker", "text")
        rows = ([record.get(name) for name in fields] for record in report.preview[:PREVIEW_ROWS])
        print_table(("type", "said", "speaker", "text"), rows)
        say()
    if report.rules:
        print_rules(sorted(report.rules, key=lambda rule: STATUSES.index(rule.status))[:PREVIEW_ROWS])
        more = len(report.rules) > PREVIEW_ROWS and not report.dry_run
        say("For the rest: memory rules\n" if more else "")
    for line in _summary(report):
        say(line)


def _summary(report: ImportReport) -> Iterator[str]:
    count, kinds = len(report.files), ", ".join(dict.fromkeys(report.files.values()))
    yield f"Read {count} {'file' if count == 1 else 'files'}{f' ({kinds})' if kinds else ''}."
    verb = "Would store" if report.dry_run else "Stored"
    yield f"{verb}: {report.stored}. Already there: {report.already_there}. Failed: {report.failed}."
    rules = "Rules that would be" if report.dry_run else "Rules"
    counts = {
        "Drawn from the user's turns": report.promoted,
        "Learned from the work": report.learned,
        "Secrets redacted": report.redactions,
        f"{rules} enforced": report.rules_enforced,
        f"{rules} judged by a model": report.rules_judged,
        f"{rules} kept as advice, which stops nothing": report.rules_advice,
    } | {f"Skipped, {what}": number for what, number in report.skipped.items()}
    yield from (f"{label}: {number}." for label, number in counts.items() if number)
    if report.rules_not_enforced:
        yield f"Rules, goals and identities stored but not enforced: {report.rules_not_enforced}."
        yield "To put them into force, import again with --trust."
