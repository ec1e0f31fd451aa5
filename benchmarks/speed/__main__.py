"""Times whole calls, embedding included and cache off, on stores filled with real chats.

python -m venv PEERS && PEERS/bin/pip install chromadb wavemind mem0ai onnxruntime "tokenizers<1"
python -m benchmarks.speed DATA --sizes 1000 100000 --peer-python PEERS/bin/python --chart docs/speed.svg
"""

from __future__ import annotations

import argparse
import shutil
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import mean, median, quantiles

from benchmarks.speed.bench import (
    OURS,
    PATIENCE_SECONDS,
    Bench,
    Process,
    add_arguments,
    bench,
    in_turn,
)
from benchmarks.speed.chart import P50, P95, WRITE, Figures, draw
from benchmarks.speed.corpus import TIMED_WRITES
from benchmarks.speed.systems import SYSTEMS
from benchmarks.speed.texts import QUERIES
from graph.storage import GRAPHS_FOLDER

Stores = dict[tuple[str, int], Path]

EMBEDDER = ("embedder alone", 0)
OPENINGS = 3
BULK = 1500
RATE, BULK_RATE = "writes a second", "remember_many a second, edges included"
LARGEST = {"wavemind": 20_000, "mem0": 20_000}
"""mem0's local Qdrant is meant for no more, and WaveMind takes minutes to open a large store."""


def time_openings(lab: Bench, stores: Stores, figures: Figures) -> None:
    seconds: dict[tuple[str, int], list[float]] = defaultdict(list)
    for _ in range(OPENINGS):
        seconds[EMBEDDER].append(lab.first_answer(OURS, lab.scratch, "embed", 0, 1))
        for key, store in stores.items():
            if sum(seconds[key]) < PATIENCE_SECONDS:
                seconds[key].append(lab.first_answer(key[0], store, "open"))
    for key, taken in seconds.items():
        figures[key]["new process to first answer, s"] = median(taken)


def time_calls(lab: Bench, stores: Stores, figures: Figures) -> None:
    with ExitStack() as stack:
        workers = {key: stack.enter_context(lab.worker(key[0], store)) for key, store in stores.items()}
        for worker in workers.values():
            worker("open")
        recalls = {key: (worker, "recall") for key, worker in workers.items()}
        recalls[EMBEDDER] = stack.enter_context(lab.worker(OURS, lab.scratch)), "embed"
        for key, taken in in_turn(recalls, QUERIES).items():
            figures[key] |= {P50: median(taken), P95: quantiles(taken, n=20)[-1], "recalls timed": len(taken)}
        for key, taken in in_turn(
            {key: (each, "write") for key, each in workers.items()}, TIMED_WRITES
        ).items():
            figures[key] |= {WRITE: median(taken), RATE: 1000 / mean(taken)}
        for key, worker in workers.items():
            if key[0] == OURS:
                figures[key][BULK_RATE] = time_bulk(worker)
            figures[key]["peak MB"] = worker("peak_megabytes")


def time_bulk(worker: Process) -> float:
    """Writes a second. Only Cypher has the engine write the edges that were put off."""
    worker("query_cypher")
    taken = worker("write_many", TIMED_WRITES, TIMED_WRITES + BULK) + worker("query_cypher")
    return float(1000 * BULK / taken)


def compare(figures: Figures, size: int) -> dict[str, float]:
    ours, ratios = figures[OURS, size], {}
    if ("chroma", size) in figures:
        ratios["recall p50 over Chroma's"] = ours[P50] / figures["chroma", size][P50]
    if rates := [each[RATE] for (name, _), each in figures.items() if name != OURS and RATE in each]:
        ratios["remember_many over the fastest peer's writes"] = ours[BULK_RATE] / max(rates)
    return ratios


def time_rebuilds(lab: Bench, stores: Stores, figures: Figures) -> None:
    for key, store in stores.items():
        if key[0] == OURS:
            shutil.rmtree(store / GRAPHS_FOLDER, ignore_errors=True)
            started = time.perf_counter()
            with lab.worker(OURS, store) as worker:
                worker("open")
                figures[key]["rebuild to first answer, s"] = time.perf_counter() - started
                figures[key]["rebuild's edges, s"] = worker("query_cypher") / 1000
                figures[key]["rebuild's peak MB"] = worker("peak_megabytes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_arguments(parser)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000])
    parser.add_argument("--peer-python", help="the Python that has the peers; without it, they are left out")
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--chart", type=Path, help="where to draw the times; it needs matplotlib")
    arguments = parser.parse_args()
    names = [name for name in arguments.systems if name == OURS or arguments.peer_python]
    figures: Figures = defaultdict(dict)
    with bench(arguments.data, arguments.keep, arguments.peer_python, largest=max(arguments.sizes)) as lab:
        stores = {
            (name, size): lab.store(name, size)
            for size in arguments.sizes
            for name in names
            if size <= LARGEST.get(name, size)
        }
        for stage in (time_openings, time_calls, time_rebuilds):
            stage(lab, stores, figures)
    for size in arguments.sizes if OURS in names else ():
        figures[OURS, size] |= compare(figures, size)
    for (name, size), measured in figures.items():
        print(f"{name} at {size:,}" if size else name)
        print(*(f"  {measure}: {value:.4g}" for measure, value in measured.items()), sep="\n")
    if arguments.chart:
        draw({key: figures[key] for key in stores}, arguments.chart)


if __name__ == "__main__":
    main()
