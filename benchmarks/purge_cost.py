"""Purging one memory and recalling, in stores of three sizes, and what that leaves for later calls.

python -m benchmarks.purge_cost DATA

A process's first purge also deletes the graph's files, so it is timed apart, each time in a fresh copy.
"""

from __future__ import annotations

import argparse
import os
import shutil
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from benchmarks.speed.bench import OURS, Bench, Process, add_arguments, bench

WARM_UP = 40
LATER_PURGES = 20


def measure(lab: Bench, size: int, *, with_cypher: bool) -> Iterator[tuple[str, float]]:
    """The milliseconds of each step."""
    store = lab.store(OURS, size)
    os.sync()  # or the purge's own sync would wait for the copy's
    with lab.worker(OURS, store) as worker:
        yield "opening, before any purge", _timed(worker, "open")
        yield "recall, before any purge", median(worker("recall", 0, WARM_UP))
        yield "write, before any purge", median(worker("write", 0, 5))
        yield "**first purge and recall**", worker("purge", WARM_UP, WARM_UP + 1)[0]
        yield "**later purge and recall**", median(worker("purge", WARM_UP + 1, WARM_UP + LATER_PURGES))
        yield "later recalls", median(worker("recall", 2 * WARM_UP, 3 * WARM_UP))
        yield "next write", worker("write", 5, 6)[0]
        yield "next `stats`", worker("query_stats")
        yield "closing", _timed(worker, "close")
    with lab.worker(OURS, store) as worker:
        yield "next opening", _timed(worker, "open")
        if with_cypher:
            yield "next Cypher query", worker("query_cypher")
    shutil.rmtree(store)


def _timed(worker: Process, command: str) -> float:
    started = time.perf_counter()
    worker(command)
    return (time.perf_counter() - started) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_arguments(parser)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000, 100_000])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--no-cypher", action="store_true", help="leave out the one step that is slow")
    arguments = parser.parse_args()
    taken: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    with bench(arguments.data, arguments.keep, largest=max(arguments.sizes)) as lab:
        for number in range(arguments.rounds):
            for size in arguments.sizes:
                for step, took in measure(lab, size, with_cypher=not (number or arguments.no_cypher)):
                    taken[step][size].append(took)
    print("| Median ms |", " | ".join(f"{size:,}" for size in arguments.sizes), "| Growth |")
    print("| --- " * (len(arguments.sizes) + 2) + "|")
    for step, by_size in taken.items():
        usual = [median(each) for each in by_size.values()]
        growth = ", ".join(f"{larger / smaller:.1f}" for smaller, larger in pairwise(usual))
        print(f"| {step} |", " | ".join(f"{each:,.1f}" for each in usual), f"| {growth} |")


if __name__ == "__main__":
    main()
