"""Recall in a very large namespace, beside a small one, and how much the approximate index misses.

python -m benchmarks.scale DATA --size 100000

Past 100,000 the texts are numbered copies. A million take an hour, about 10 GB of memory and 15 GB of disk.
"""

from __future__ import annotations

import argparse
import time
from contextlib import ExitStack
from statistics import median, quantiles

from benchmarks.speed.bench import OURS, add_arguments, bench, in_turn
from benchmarks.speed.texts import QUERIES

SMALL = 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_arguments(parser)
    parser.add_argument("--size", type=int, default=100_000)
    arguments = parser.parse_args()
    with bench(arguments.data, arguments.keep) as lab, ExitStack() as stack:
        stores = {size: lab.store(OURS, size, copy=False) for size in (SMALL, arguments.size)}
        workers = {size: stack.enter_context(lab.worker(OURS, store)) for size, store in stores.items()}
        for size, worker in workers.items():
            started = time.perf_counter()
            worker("open")
            print(f"{size:,}: opened in {time.perf_counter() - started:.1f} s")
        for size, taken in in_turn(
            {size: (each, "recall") for size, each in workers.items()}, QUERIES
        ).items():
            print(
                f"{size:,}: recall p50 {median(taken):.1f} ms, p95 {quantiles(taken, n=20)[-1]:.1f} ms, "
                f"peak {workers[size]('peak_megabytes'):.0f} MB"
            )
        for measure, share in workers[arguments.size]("agreement").items():
            print(f"share of the exact ten {measure}: {share:.3f}")


if __name__ == "__main__":
    main()
