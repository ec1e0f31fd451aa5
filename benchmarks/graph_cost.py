"""The first graph query after a write, for each kind of query, beside a recall in the same store.

python -m benchmarks.graph_cost DATA --size 100000

The writes take turns: an episode, a fact that supersedes another, a `relate` and a `forget`.
The entities asked about are among the 200 most mentioned. The hub is the most mentioned of all.
"""

from __future__ import annotations

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from itertools import cycle
from statistics import median
from typing import Any

from benchmarks.speed.bench import OURS, add_arguments, bench
from benchmarks.speed.corpus import Corpus
from benchmarks.speed.systems import K
from memory import MemoryManager

CYPHER = "MATCH (m:Memory {id: $id})-[:MENTIONS]->(e:Entity) RETURN e.name"


def measure(mem: MemoryManager, corpus: Corpus, rounds: int) -> dict[str, list[float]]:
    hub, *others = (each.name for each in mem.graph.entities(limit=200))
    names, turns, questions = cycle(others[::7]), cycle(corpus.unseen), cycle(corpus.questions)
    cities, numbers = cycle(["Lisbon", "Berlin", "Oslo"]), iter(range(1 << 30))
    facts = [mem.remember("Ilse Varga lives in Madrid.").id]
    spare = [each.id for each in mem.list(limit=1000)[1:]]
    writes: dict[str, Callable[[], object]] = {
        "an episode": lambda: mem.remember(**next(turns)),
        "a fact": lambda: facts.append(mem.remember(f"Ilse Varga moved to {next(cities)}.").id),
        "a relate": lambda: mem.graph.relate(f"service {next(numbers)}", "depends on", "Redis"),
        "a forget": lambda: mem.forget(spare.pop()),
    }
    queries: dict[str, Callable[[], object]] = {
        "stats": mem.stats,
        "explain": lambda: mem.explain(facts[-1]),
        "history": lambda: mem.history(facts[-1]),
        "conflicts": mem.conflicts,
        "forget": lambda: mem.forget(spare.pop()),
        "entity": lambda: mem.graph.entity(next(names)),
        "entities": mem.graph.entities,
        "entities, by a word": lambda: mem.graph.entities(next(names)),
        "timeline": lambda: mem.graph.timeline(next(names)),
        "facts": lambda: mem.graph.facts(next(names)),
        "facts of the hub": lambda: mem.graph.facts(hub),
        "facts, by relation": lambda: mem.graph.facts(next(names), "uses"),
        "neighbours": lambda: mem.graph.neighbours(next(names)),
        "neighbours of the hub": lambda: mem.graph.neighbours(hub),
        "paths": lambda: mem.graph.paths(next(names), next(names)),
        "reach": lambda: mem.graph.reach("depends on", object="Redis"),
        "Cypher": lambda: mem.graph.query(CYPHER, {"id": facts[-1]}),
    }
    taken: dict[str, list[float]] = defaultdict(list)

    def timed(name: str, call: Callable[[], Any]) -> None:
        started = time.perf_counter()
        call()
        taken[name].append((time.perf_counter() - started) * 1000)

    for _ in corpus.questions:  # one after another, as in the speed benchmark, where they are quickest
        timed("recall", lambda: mem.recall(next(questions), K))
    writes["a relate"]()
    for name, query in queries.items():
        for _, (kind, write) in zip(range(rounds), cycle(writes.items()), strict=False):
            timed(f"writing {kind}", write)
            timed(name, query)
    return taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_arguments(parser)
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=8, help="how often each query is timed")
    arguments = parser.parse_args()
    with (
        bench(arguments.data, arguments.keep, largest=arguments.size) as lab,
        MemoryManager(lab.store(OURS, arguments.size), cache=False) as mem,
    ):
        taken = measure(mem, Corpus.load(lab.filled), arguments.rounds)
    print("| Call | Median ms | Recalls | Slowest ms |\n| --- | --- | --- | --- |")
    for name, times in sorted(taken.items(), key=lambda each: each[0].startswith("writing")):
        usual = median(times)
        print(f"| {name} | {usual:.1f} | {usual / median(taken['recall']):.1f} | {max(times):.0f} |")


if __name__ == "__main__":
    main()
