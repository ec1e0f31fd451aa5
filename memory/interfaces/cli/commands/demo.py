"""`memory demo`."""

from __future__ import annotations

import tempfile
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from graph.errors import InvalidInput
from memory.interfaces.cli.parsing import Arguments, Commands
from memory.interfaces.cli.terminal import print_json, print_table, progress_bar, say

if TYPE_CHECKING:
    from memory.demo.chat import ChatReport
    from memory.demo.tour import CheckedAction, RecallReport, Update


def add_commands(commands: Commands) -> None:
    parser = commands.add("demo", demo, "see a chat become a profile, then recall and a blocked action")
    parser.add_argument(
        "--locomo", type=Path, metavar="FILE", help="use the first conversation of the LoCoMo data set"
    )


def demo(arguments: Arguments) -> None:
    from memory.demo import tour
    from memory.demo.locomo import read_locomo
    from memory.demo.sample import sample_conversation

    conversations = read_locomo(arguments.locomo) if arguments.locomo else [sample_conversation()]
    if not conversations or not conversations[0].questions:
        raise InvalidInput(f"{arguments.locomo} holds no conversation with questions.")
    with tempfile.TemporaryDirectory(prefix="memory-demo-") as scratch:
        with progress_bar("Observing a chat") as progress:
            chat = tour.learn_from_a_chat(Path(scratch), progress)
        with progress_bar("Remembering the conversation") as progress:
            report = tour.recall_conversation(Path(scratch), conversations[0], progress)
        update, checks = tour.update_a_fact(Path(scratch)), tour.check_actions(Path(scratch))
    if arguments.json:
        print_json({"chat": chat, "recall": report, "update": update, "checks": checks})
        return
    _show_chat(chat)
    _show_recall(report, "a LoCoMo conversation" if arguments.locomo else "a made-up conversation")
    _show_update(update)
    _show_checks(checks)
    if not arguments.locomo:
        say("\nTo try a long conversation from a public benchmark: memory demo --locomo locomo10.json")


def _show_chat(report: ChatReport) -> None:
    say(f"\n1. A profile from a chat: {len(report.turns)} made-up turns go through `observe`")
    for day, turns in groupby(report.turns, lambda turn: turn.at.date()):
        say(f"\n   {day}")
        for turn in turns:
            say(f"     {turn.role:>9}: {turn.text}")
    _show_list("The profile now", [f"{each.memory_type.value:10}  {each.text}" for each in report.profile])
    _show_list(
        "Replaced",
        [f"{each.old.text}  ->  {each.new.text if each.new else '(forgotten)'}" for each in report.replaced],
    )
    _show_list("Forgotten", report.forgotten)


def _show_list(title: str, lines: list[str]) -> None:
    say(f"\n   {title}")
    for line in lines or ["(nothing)"]:
        say(f"     {line}")


def _show_recall(report: RecallReport, origin: str) -> None:
    say(f"\n2. Recall: {report.questions} questions on {report.turns} turns of {origin}\n")
    for example in report.examples:
        hit = example.hit
        signals = sorted(hit.why, key=lambda name: -hit.why[name])[:3]
        say(f"   {example.question}")
        say(f"     {hit.speaker}, {hit.at:%d %b %Y}: {hit.text}")
        outcome = (
            f"the answer, as hit {example.place}"
            if example.place
            else "the first hit, which is not the answer"
        )
        say(f"     {outcome}; found by {', '.join(signals)}\n")
    print_table(
        ("ranking", "first hit right", "evidence in the top 5"),
        [
            (name, f"{share:.0%}", f"{report.evidence_found[name]:.0%}")
            for name, share in report.first_right.items()
        ],
    )
    say("\n   The first ranking follows the graph from a turn to its neighbours and its session, and weighs")
    say("   who spoke and when. This is no measure of the links between entities.")
    say(f"   A recall took {report.median_ms:.1f} ms (median), with no key and no server.")


def _show_update(update: Update) -> None:
    say("\n3. The truth stays current\n")
    for version in update.versions:
        say(f"   {version.at:%Y-%m-%d}  {version.text}{'  [superseded]' if version.superseded_at else ''}")
    say(f"\n   {update.question}\n     today: {update.today}\n     as of {update.as_of}: {update.back_then}")


def _show_checks(checks: list[CheckedAction]) -> None:
    say(f'\n4. Actions are checked against the rule "{checks[0].rule}"\n')
    for check in checks:
        say(f"   {check.verdict.decision.upper():5}  {check.action}")
        for violation in check.verdict.violations:
            say(f"          {violation.reason}")
