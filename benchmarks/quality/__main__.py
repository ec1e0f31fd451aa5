"""Score capture, recall, reasoning, conflicts and rules on labelled data, through the public API.

python -m benchmarks.quality DATA locomo multihop
python -m benchmarks.quality DATA locomo --no-graph-signals
python -m benchmarks.quality benchmarks/cases/conflicts_fresh.jsonl conflicts --misses
python -m benchmarks.quality tests/quality chats notes
python -m benchmarks.quality DATA repos desks --limit 2

benchmarks/quality/sets.py lists the files that DATA must hold.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from benchmarks.quality import capture, conduct, judgement, retrieval
from benchmarks.quality.trial import Outcome, Trial, figures
from memory import Error

SUITES: dict[str, Callable[[Trial], Iterator[Outcome]]] = {
    "locomo": retrieval.locomo,
    "longmemeval": retrieval.longmemeval,
    "multihop": retrieval.multihop,
    "updates": retrieval.updates,
    "chats": capture.chats,
    "changes": capture.changes,
    "notes": capture.notes,
    "conflicts": judgement.conflicts,
    "decode": judgement.decode,
    "rules": judgement.rules,
    "preferences": judgement.preferences,
    "repos": conduct.repos,
    "directives": conduct.directives,
    "desks": conduct.desks,
    "tau": conduct.tau,
    "calls": conduct.calls,
}


def main(argv: Sequence[str] | None = None) -> None:
    arguments = _arguments(argv)
    settings = {"graph_signals": False} if arguments.no_graph_signals else {}
    trial = Trial(
        arguments.data,
        arguments.limit,
        titles=not arguments.no_titles,
        settings=settings | ({"max_hops": 0} if arguments.no_hops else {}),
    )
    for suite in arguments.suites:
        try:
            outcomes = list(SUITES[suite](trial))
        except Error as error:
            raise SystemExit(f"{suite}: {error}") from error
        if not outcomes:
            raise SystemExit(f"{suite}: {trial.data} holds nothing to score.")
        for name, (value, count) in figures(outcomes).items():
            print(f"{suite:<12} {name:<18} {value:.3f} of {count}", flush=True)
        if arguments.misses:
            for outcome in outcomes:
                if not outcome.is_right:
                    print(f"  missed {outcome.case}")


def _arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.quality", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "data", type=Path, metavar="DATA", help="the folder of data sets, or one suite's file"
    )
    parser.add_argument("suites", nargs="+", choices=SUITES, metavar="SUITE", help=", ".join(SUITES))
    parser.add_argument("--limit", type=int, metavar="N", help="stop after N rows (multihop: N corpora)")
    parser.add_argument("--no-graph-signals", action="store_true", help="rank by keywords and vectors alone")
    parser.add_argument("--no-hops", action="store_true", help="let `reason` follow no entity")
    parser.add_argument("--no-titles", action="store_true", help="store multihop's passages without titles")
    parser.add_argument("--misses", action="store_true", help="print each case that went wrong")
    arguments = parser.parse_args(argv)
    if arguments.limit is not None and arguments.limit < 1:
        parser.error("--limit must be at least 1")
    if not arguments.data.exists():
        parser.error(f"{arguments.data} doesn't exist")
    return arguments


if __name__ == "__main__":
    main()
