"""`memory demo`."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from graph.errors import InvalidInput
from memory.interfaces.cli.parsing import Arguments, Commands
from memory.interfaces.cli.terminal import print_json, print_table, progress_bar, say

if TYPE_CHECKING:
    from memory.demo.tour import CheckedAction, RecallReport, Update


def add_commands(commands: Commands) -> None:
    parser = commands.add("demo", demo, "see recall, an update and a blocked action, on a scratch store")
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
        with progress_bar("Remembering the conversation") as progress:
            report = tour.recall_conversation(Path(scratch), conversations[0], progress)
        update, checks = tour.update_a_fact(Path(scratch)), tour.check_actions(Path(scratch))
    if arguments.json:
        print_json({"recall": report, "update": update, "checks": checks})
        return
    _show_recall(report, "a LoCoMo conversation" if arguments.locomo else "a made-up conversation")
    _show_update(update)
    _show_checks(checks)
    if not arguments.locomo:
        say("\nTo try a long conversation from a public benchmark: memory demo --locomo locomo10.json")


def _show_recall(report: RecallReport, origin: str) -> None:
    say(f"\n1. Recall: {report.questions} questions on {report.turns} turns of {origin}\n")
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
    say(f"\n   A recall took {report.median_ms:.1f} ms (median), with no key and no server.")


def _show_update(update: Update) -> None:
    say("\n2. The truth stays current\n")
    for version in update.versions:
        say(f"   {version.at:%Y-%m-%d}  {version.text}{'  [superseded]' if version.superseded_at else ''}")
    say(f"\n   {update.question}\n     today: {update.today}\n     as of {update.as_of}: {update.back_then}")


def _show_checks(checks: list[CheckedAction]) -> None:
    say(f'\n3. Actions are checked against the rule "{checks[0].rule}"\n')
    for check in checks:
        say(f"   {check.verdict.decision.upper():5}  {check.action}")
        for violation in check.verdict.violations:
            say(f"          {violation.reason}")
