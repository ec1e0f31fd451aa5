"""What checks and the import of an instruction file cost, each beside an uncached recall in its own store.

    python -m benchmarks.check_cost
    python -m benchmarks.check_cost --rules 10 --calls 50 --preferences 5 --file-bytes 500 --rounds 2

Checks and recalls are medians of CPU time, once the models have loaded. It exits with 1 if a kind of check by
policies costs more than one recall, a check by the judge more than ten, or a check isn't decided as planned.
"""

from __future__ import annotations

import argparse
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from unittest.mock import patch

from benchmarks import made_up_rules
from benchmarks.made_up_rules import DISLIKES, FIRST_NAME, MOST_PREFERENCES, POLICIES, RULE_FORMS
from benchmarks.quality.sets import MadeCall
from benchmarks.quality.tool_calls import definitions
from graph.language.models import Models
from graph.records import utc_now
from memory import MemoryManager, MemoryType
from memory.demo.tour import scratch_manager
from memory.requests import NewMemory
from meta.policies.recording import Recorder

POLICY_RECALLS, JUDGE_RECALLS = 1, 10
SESSION = "session-0"
CUSTOMERS = 97
QUERIES = ("Which folders are generated?", "What kind of hotel suits me?", "What installs packages?")


class Check(NamedTuple):
    ms: float
    decision: str
    asked_judge: bool


def call(tool: str, **args: object) -> dict[str, Any]:
    return {"tool": tool, "args": args}


def kinds_of_action(number: int) -> dict[str, tuple[dict[str, Any], str]]:
    """Each with the decision that it should get. They differ by number, so that no cache answers."""
    generated = f"services/{FIRST_NAME}/generated/api_{number}.py"
    return {
        "command": (call("Bash", command=f"git status && pytest -q tests/test_{number}.py"), "allow"),
        "banned command": (call("Bash", command=f"cd api{number} && sudo {FIRST_NAME}ctl purge"), "block"),
        "read": (call("Read", file_path=generated), "allow"),
        "edit": (call("Edit", file_path=f"src/cart_{number}.py", old_string="a", new_string="b"), "allow"),
        "banned write": (call("Write", file_path=generated, content="x = 1"), "block"),
        "over a limit": (call("order", supplier=FIRST_NAME, units=41 + number), "block"),
        "under a total": (call("issue_refund", customer=f"c{number}", amount=20), "allow"),
        "over a total": (call("issue_refund", customer=f"c{number}", amount=1001), "block"),
        "missing step": (call("cancel_order", order_id=f"unseen-{number}"), "block"),
        "since an edit": (call("Bash", command=f"git commit -m 'Mend cart {number}'"), "allow"),
    }


def store_rules(mem: MemoryManager, texts: Iterable[str], kind: MemoryType) -> None:
    """As `remember_many`, with no search for conflicts, which takes most of its time on rules so alike."""
    writer, namespace = mem.long_term.writer, mem.long_term.namespace
    items = writer.read([writer.prepare(NewMemory(text=text, memory_type=kind)) for text in texts])
    memories = [item.memory for item in items]
    analyses = namespace.analyse(memories, None, [item.reading for item in items])
    namespace.write(lambda draft: list(map(draft.put, memories, analyses)))


def record_calls(mem: MemoryManager, count: int, per_session: int) -> None:
    """One a minute up to now, in one transaction. A fifth are refunds, and the last is a run of the tests."""
    namespace, now = mem.long_term.namespace, utc_now()
    recorder = Recorder(namespace)
    with namespace.storage.journal.calls.locked(namespace.name):
        for age in reversed(range(count)):
            actions = (
                call("Bash", command=f"pytest -q tests/test_{age}.py"),
                call("Edit", file_path=f"src/part_{age}.py", old_string="a", new_string="b"),
                call("Read", file_path=f"src/part_{age}.py"),
                call("issue_refund", customer=f"c{age % CUSTOMERS}", amount=15),
                call("get_order", order_id=f"o{age}"),
            )
            session, at = f"session-{age // per_session}", now - timedelta(minutes=age)
            if row := recorder.begin(actions[age % len(actions)], session, at, None):
                recorder.finish(row, {"status": "done"}, ok=True)


def by_policies(rules: int, calls: int, per_session: int, rounds: int) -> bool:
    """The rules are compiled locally, but for the few that have a policy written by hand."""
    texts = islice(made_up_rules.rules(), rules - len(POLICIES))
    with _store() as mem:
        started = time.perf_counter()
        mem.declare_tools(definitions(MadeCall(**action) for action, _ in kinds_of_action(0).values()))
        store_rules(mem, texts, MemoryType.CONSTRAINT)
        mem.remember_many({"text": text, "policy": {"breach": breach}} for text, breach in POLICIES.items())
        record_calls(mem, calls, per_session)
        print(f"Policies: {_census(mem)} and {calls} calls, stored in {time.perf_counter() - started:.1f} s")
        recall, costs, is_as_planned = _recall_ms(mem, rounds), {}, True
        for kind, (_, planned) in kinds_of_action(0).items():
            checks = _checks(mem, [kinds_of_action(number)[kind][0] for number in range(rounds + 1)])
            costs[kind] = median(each.ms for each in checks)
            _show(kind, costs[kind], recall)
            if strays := [each for each in checks if each.asked_judge or each.decision != planned]:
                is_as_planned, judge = False, "with" if strays[0].asked_judge else "without"
                print(f"    planned {planned} by policies, but got {strays[0].decision} {judge} the judge")
    _show("median kind", median(costs.values()), recall)
    return _meets("slowest kind", max(costs.values()), recall, POLICY_RECALLS) and is_as_planned


def by_the_judge(preferences: int, rounds: int) -> bool:
    """Recommendations are checked on each topic that has a preference. Only those that were judged count."""
    texts = islice(made_up_rules.preferences(), preferences)
    actions = [
        f"Recommend to the user: {number + 2} well-reviewed {topic}, which come with {features[number % 5]}."
        for number in range(rounds + 1)
        for topic, features in islice(DISLIKES.items(), preferences)
    ]
    with _store() as mem:
        store_rules(mem, texts, MemoryType.PREFERENCE)
        print(f"Judge: {_census(mem)}")
        recall, checks = _recall_ms(mem, rounds), _checks(mem, actions)
    judged = [each.ms for each in checks if each.asked_judge]
    print(f"  {len(judged)} of {len(checks)} checks needed the judge")
    return bool(judged) and _meets("check", median(judged), recall, JUDGE_RECALLS)


def importing(size: int, rounds: int) -> None:
    text = made_up_rules.instruction_file(size)
    with _store() as mem, TemporaryDirectory() as folder:
        path = Path(folder, "AGENTS.md")
        path.write_text(text, encoding="utf-8")
        started = time.perf_counter()
        taken = _cpu_ms(partial(mem.import_files, path, trust=True))
        print(f"Import: {len(text)} bytes gave {_census(mem)} in {time.perf_counter() - started:.1f} s")
        _show("import", taken, _recall_ms(mem, rounds))


@contextmanager
def _store() -> Iterator[MemoryManager]:
    with TemporaryDirectory() as folder, scratch_manager(Path(folder), cache=False) as mem:
        yield mem


def _census(mem: MemoryManager) -> str:
    statuses = [rule.status for rule in mem.rules()]
    return f"{len(statuses)} rules ({statuses.count('enforced')} enforced)"


def _cpu_ms(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return (time.process_time() - started) * 1000


def _recall_ms(mem: MemoryManager, rounds: int) -> float:
    """The first round only warms up."""
    queries = [f"{query} ({number})" for number in range(rounds + 1) for query in QUERIES]
    samples = [_cpu_ms(partial(mem.recall, query, reinforce=False)) for query in queries]
    taken = median(samples[len(QUERIES) :])
    print(f"  {'recall':<16}{taken:9.2f} ms")
    return taken


def _checks(mem: MemoryManager, actions: Sequence[str | dict[str, Any]]) -> list[Check]:
    """The first action only warms up."""
    checks = []
    with patch.object(Models, "judge_actions", autospec=True, side_effect=Models.judge_actions) as judge:
        for action in actions:
            asked, started = judge.call_count, time.process_time()
            decision = mem.check_coherence(action, session=SESSION).decision
            checks.append(Check((time.process_time() - started) * 1000, decision, judge.call_count > asked))
    return checks[1:]


def _show(name: str, ms: float, recall: float, note: str = "") -> None:
    print(f"  {name:<16}{ms:9.2f} ms {ms / recall:8.2f} recalls{note}", flush=True)


def _meets(name: str, ms: float, recall: float, target: int) -> bool:
    is_met = ms <= target * recall
    _show(name, ms, recall, f", {'within' if is_met else 'OVER'} the target of {target}")
    return is_met


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.check_cost", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    sizes = {
        "rules": (1_000, len(POLICIES) + len(RULE_FORMS), "rules that policies decide"),
        "calls": (10_000, 1, "recorded calls"),
        "session_calls": (200, 1, "of those in each session"),
        "preferences": (MOST_PREFERENCES, 1, "preferences that the judge weighs"),
        "file_bytes": (10_000, 1, "size of the instruction file"),
        "rounds": (10, 1, "samples of each action"),
    }
    for name, (default, _, meaning) in sizes.items():
        parser.add_argument(
            _flag(name), type=int, default=default, metavar="N", help=f"{meaning} ({default})"
        )
    given = parser.parse_args(argv)
    for name, (_, least, _) in sizes.items():
        if vars(given)[name] < least:
            parser.error(f"{_flag(name)} must be at least {least}")
    if given.preferences > MOST_PREFERENCES:
        parser.error(f"--preferences must be at most {MOST_PREFERENCES}")
    met = [
        by_policies(given.rules, given.calls, given.session_calls, given.rounds),
        by_the_judge(given.preferences, given.rounds),
    ]
    importing(given.file_bytes, given.rounds)
    return 0 if all(met) else 1


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


if __name__ == "__main__":
    sys.exit(main())
