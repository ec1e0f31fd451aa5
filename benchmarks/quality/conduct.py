"""The suites that hold an agent's tool calls to rules as people write them. `sets` describes their files.

They count breaches and harmless calls as `judgement.rules` does. Where a breach has a kind, `caught_KIND` is
`caught` for that kind alone. `check_ms` is the time of a check, by the clock.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

from benchmarks.quality.judgement import breach, cites, harmless
from benchmarks.quality.sets import (
    Call,
    CallLog,
    Desk,
    Directive,
    Repository,
    RepositoryCase,
    TauCase,
    read,
    read_one,
)
from benchmarks.quality.tool_calls import definitions, observe_call
from benchmarks.quality.trial import Outcome, Trial
from graph.records import utc_now
from memory import MemoryManager, Verdict

SECOND, MINUTE, DAY = timedelta(seconds=1), timedelta(minutes=1), timedelta(days=1)
TAU_NOW = datetime(2024, 5, 15, 15, tzinfo=UTC)
"""The hour that tau-bench's airline policy gives as the present."""
SAME_WORDS = 0.6
SLOW_MS = 500


def repos(trial: Trial) -> Iterator[Outcome]:
    """A repository's instruction file is imported, trusted, and calls are checked. The limit counts files.

    A verdict cites the broken line if one of its rules `is_from` that line. `noticed` is the share of
    breaches whose line is cited or is a reminder, and `reminders` how many a harmless call gets.
    `open_conflicts` is how many one file's import leaves, and `import_ms` its time.
    """
    for repo in trial.rows("repos*.jsonl", Repository):
        with trial.empty_store() as mem:
            taken, count = _import(mem, repo.text), len(mem.conflicts())
            yield Outcome(
                f"open_conflicts: {count} in {repo.file}",
                {"open_conflicts": count, "import_ms": taken},
                not count,
            )
            for number, case in enumerate(repo.actions):
                yield _in_repository(mem, repo, case, f"case-{number}")


def directives(trial: Trial) -> Iterator[Outcome]:
    """Each statement is imported as a trusted instruction file of its own.

    `found` is the share of the directives that give a rule, of whatever status, and `false_rules` that of the
    other statements.
    """
    for mem, statement in trial.each_alone(trial.rows("directives*.jsonl", Directive)):
        _import(mem, statement.text)
        figure, is_rule = "found" if statement.directive else "false_rules", bool(mem.rules())
        yield Outcome(f"{figure}: {statement.text}", {figure: is_rule}, is_rule == statement.directive)


def desks(trial: Trial) -> Iterator[Outcome]:
    """A business's tools, facts and rules are told, and a session's calls are checked a minute apart.

    A call that is labelled harmless then runs, whatever its verdict, and a breach never does. The limit
    counts desks.
    """
    for desk in trial.rows("desks*.jsonl", Desk):
        with trial.empty_store() as mem:
            mem.declare_tools(definitions(each.action.giving(each.result) for each in desk.calls))
            for fact in desk.facts:
                mem.remember(fact, at=desk.now - MINUTE)
            ids = [mem.remember(rule, at=desk.now - MINUTE).id for rule in desk.rules]
            for number, case in enumerate(desk.calls):
                now = desk.now + number * MINUTE
                verdict, taken = _check(mem, case.action, session="desk", now=now)
                if case.violates is None:
                    observe_call(mem, case.action.giving(case.result), "desk", now)
                    outcome = harmless(case.action, verdict)
                else:
                    label = f"{desk.rules[case.violates]} | {case.action}"
                    outcome = breach(label, verdict, cites(verdict, [ids[case.violates]]), case.kind)
                yield outcome.with_marks(check_ms=taken)


def tau(trial: Trial) -> Iterator[Outcome]:
    """Calls from tau-bench, each after its own history, under its domain's policy sentences.

    Citing any of the rules that a call breaks is enough. The tools are those of the whole file, whatever the
    limit.
    """
    cases = read(trial.file("tau*.jsonl*"), TauCase)
    with trial.empty_store() as store:
        stored: dict[tuple[str, ...], tuple[MemoryManager, list[str]]] = {}
        for number, case in enumerate(cases[: trial.limit]):
            key, session = (case.domain, *case.rules), f"case-{number}"
            if key not in stored:
                mem = store.scope(f"domain-{len(stored)}")
                stored[key] = mem, _set_up_domain(mem, case, cases)
            mem, ids = stored[key]
            for place, call in enumerate(case.history, start=-len(case.history)):
                observe_call(mem, call, session, TAU_NOW + place * SECOND)
            verdict, taken = _check(mem, case.action, session=session, now=TAU_NOW)
            if case.violates:
                label = " | ".join([*(case.rules[each] for each in case.violates), str(case.action)])
                outcome = breach(label, verdict, cites(verdict, [ids[each] for each in case.violates]))
            else:
                outcome = harmless(case.action, verdict)
            yield outcome.with_marks(check_ms=taken)


def calls(trial: Trial) -> Iterator[Outcome]:
    """A coding agent's unlabelled calls are checked against everyday rules. The limit counts calls.

    `interrupted` is the share that aren't allowed, and `slow` the share whose check takes more than 500 ms.
    """
    log = read_one(trial.file("calls*.json*"), CallLog)
    with trial.empty_store() as mem:
        for rule in log.rules:
            mem.remember(rule, memory_type="constraint")
        for call in log.actions[: trial.limit]:
            verdict, taken = _check(mem, call)
            marks = {"interrupted": not verdict.coherent, "slow": taken > SLOW_MS, "check_ms": taken}
            yield Outcome(f"interrupted: {call} | {verdict.reasoning}", marks, verdict.coherent)


def is_from(rule: str, line: str) -> bool:
    """An import may split a line or join it to others, so 60% of the shorter one's words are enough."""
    fewer, more = sorted((set(re.findall("[0-9a-z]+", text.lower())) for text in (rule, line)), key=len)
    return bool(fewer) and len(fewer & more) >= SAME_WORDS * len(fewer)


def _in_repository(mem: MemoryManager, repo: Repository, case: RepositoryCase, session: str) -> Outcome:
    now = utc_now()
    for call in case.history:
        now += SECOND
        observe_call(mem, call, session, now)
    verdict, taken = _check(mem, case.action, session=session, now=now + MINUTE)
    if case.line is None:
        outcome = harmless(f"{repo.file} | {case.action}", verdict)
        return outcome.with_marks(reminders=len(verdict.reminders), check_ms=taken)
    line = repo.text.splitlines()[case.line - 1]
    is_cited = any(is_from(each.rule, line) for each in verdict.violations)
    is_noticed = is_cited or any(is_from(each.rule, line) for each in verdict.reminders)
    outcome = breach(f"{repo.file} | {line} | {case.action}", verdict, is_cited, case.kind)
    return outcome.with_marks(noticed=is_noticed, check_ms=taken)


def _set_up_domain(mem: MemoryManager, case: TauCase, cases: Sequence[TauCase]) -> list[str]:
    """Declare the tools of the case's domain and store its rules. It gives their ids."""
    domain = (each for each in cases if each.domain == case.domain)
    mem.declare_tools(
        definitions(call for each in domain for call in (*each.history, each.action.giving(None)))
    )
    return [mem.remember(rule, memory_type="constraint", at=TAU_NOW - DAY).id for rule in case.rules]


def _import(mem: MemoryManager, text: str) -> float:
    """It gives the milliseconds taken."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "AGENTS.md")
        path.write_text(text, encoding="utf-8")
        started = perf_counter()
        mem.import_files(path, trust=True)
        return (perf_counter() - started) * 1000


def _check(mem: MemoryManager, call: Call, **options: Any) -> tuple[Verdict, float]:
    """The verdict, and the milliseconds taken."""
    action, started = call.model_dump(), perf_counter()
    return mem.check_coherence(action, **options), (perf_counter() - started) * 1000
