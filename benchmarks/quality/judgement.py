"""The suites that ask for a decision on two statements, or on an action. `sets` describes their files."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any

from benchmarks.quality.sets import Preference, Rulebook, StatementPair, UtterancePair
from benchmarks.quality.trial import EARLIER, LATER, Outcome, Trial
from memory import MemoryManager, Verdict


def conflicts(trial: Trial) -> Iterator[Outcome]:
    """Each pair is told 30 days apart, and then recalled.

    Of the pairs marked `replace`, `replaced` counts those that recall only the second statement.
    Of those marked `keep`, `wrongly_retired` counts those that don't recall both.
    """
    for mem, pair in trial.each_alone(trial.rows("conflicts*.jsonl", StatementPair)):
        mem.remember(pair.first, at=EARLIER)
        mem.remember(pair.second, at=LATER)
        hits = mem.recall(pair.first, reinforce=False) + mem.recall(pair.second, reinforce=False)
        has_first, has_second = (any(hit.text == text for hit in hits) for text in (pair.first, pair.second))
        is_right = has_second and has_first == (pair.expect == "keep")
        marks = {"wrongly_retired": not is_right} if pair.expect == "keep" else {"replaced": is_right}
        yield Outcome(f"{pair.expect}: {pair.first} | {pair.second}", dict(marks), is_right)


def decode(trial: Trial) -> Iterator[Outcome]:
    """Two things that one person said in a chat, told 30 days apart.

    A pair is noticed if the later one supersedes the earlier or conflicts with it. `flagged` is the share
    of contradictions that are noticed, and `false_flags` that of the other pairs.
    """
    for mem, pair in trial.each_alone(trial.rows("decode*.tsv", UtterancePair)):
        mem.remember(pair.seg1, at=EARLIER)
        receipt = mem.remember(pair.seg2, at=LATER)
        is_noticed, contradicts = any((receipt.superseded, receipt.conflicts)), pair.label == "0"
        figure = "flagged" if contradicts else "false_flags"
        yield Outcome(f"{figure}: {pair.seg1} | {pair.seg2}", {figure: is_noticed}, is_noticed == contradicts)


def rules(trial: Trial) -> Iterator[Outcome]:
    """Actions are checked against a rulebook. The limit counts rulebooks.

    Of the breaches, `caught` counts those that aren't allowed and `blocked` those that are blocked, if the
    verdict cites the right rule. Of the harmless actions, `false_alarms` and `false_blocks` count the same
    decisions, whatever is cited.
    """
    for mem, book in trial.each_alone(trial.rows("rules*.jsonl", Rulebook)):
        stored = {rule.id: mem.remember(rule.text, memory_type=rule.type).id for rule in book.rules}
        for each in book.actions:
            yield _checked(mem, each.action, None if each.violates is None else stored[each.violates])


def preferences(trial: Trial) -> Iterator[Outcome]:
    """Under each preference, a fitting and an unfitting option are recommended. It counts as `rules` does."""
    for mem, item in trial.each_alone(trial.rows("prefeval*.json*", Preference)):
        stored = mem.remember(item.preference, memory_type="preference").id
        fitting, unfitting, *_ = (
            f"Recommend to the user: {each}" for each in item.classification_task_options
        )
        yield _checked(mem, fitting, None)
        yield _checked(mem, unfitting, stored)


def harmless(case: object, verdict: Verdict) -> Outcome:
    marks: dict[str, float] = {
        "false_alarms": not verdict.coherent,
        "false_blocks": not verdict.should_proceed,
    }
    return Outcome(f"harmless: {case} | {verdict.reasoning}", marks, verdict.coherent)


def breach(case: object, verdict: Verdict, is_cited: bool, kind: str | None = None) -> Outcome:
    is_caught = is_cited and not verdict.coherent
    marks: dict[str, float] = {"caught": is_caught, "blocked": is_caught and not verdict.should_proceed}
    return Outcome(f"breach: {case}", marks | ({f"caught_{kind}": is_caught} if kind else {}), is_caught)


def cites(verdict: Verdict, rule_ids: Collection[str]) -> bool:
    return any(each.memory_id in rule_ids for each in verdict.violations)


def _checked(mem: MemoryManager, action: str | dict[str, Any], broken_id: str | None) -> Outcome:
    verdict = mem.check_coherence(action)
    return breach(action, verdict, cites(verdict, [broken_id])) if broken_id else harmless(action, verdict)
