"""`memory mirror`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memory.interfaces.cli.parsing import Arguments, Commands, open_manager
from memory.interfaces.cli.terminal import print_json, say

if TYPE_CHECKING:
    from memory.mirror.rounds import Mirrored


def add_commands(commands: Commands) -> None:
    parser = commands.add("mirror", mirror, "bring an agent's MEMORY.md and this namespace into step")
    parser.add_argument("file", nargs="?", metavar="FILE", help="default: each that was mirrored before")
    parser.add_argument(
        "--agent",
        choices=("claude-code", "openclaw", "hermes"),
        help="whose format and limits it has (default: by its place; any Markdown file is as OpenClaw's)",
    )
    parser.add_argument("--withdraw", action="store_true", help="take our lines out of the file")


def mirror(arguments: Arguments) -> int:
    with open_manager(arguments) as mem:
        reports = mem.mirror(arguments.file, agent=arguments.agent, withdraw=arguments.withdraw)
    if arguments.json:
        print_json(reports)
    else:
        told = "\n".join(_told(each, mem.namespace) for each in reports)
        say(told or "This namespace has mirrored no file yet. Name one.")
    return int(any(each.problems for each in reports))


def _told(report: Mirrored, namespace: str) -> str:
    from memory.mirror.removals import listed

    lines = [
        str(report.path),
        f"Store: {report.remembered} remembered, {report.updated} updated, {report.retired} retired",
        f"File: {report.shown} of our lines, {report.removed} notes removed, {report.restored} put back",
        *listed(report.outdated, namespace),
        *[f"{report.kept} deleted lines stay in the store: `memory forget` removes them"] * bool(report.kept),
        *report.problems,
    ]
    return "\n  ".join(lines)
