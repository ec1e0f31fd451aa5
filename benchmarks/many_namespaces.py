"""Memory and open files while thousands of small namespaces are used in turn.

python -m benchmarks.many_namespaces --count 5000

The first round writes two turns to each. The second recalls from each, and asks every tenth one's graph.
"""

from __future__ import annotations

import argparse
import tempfile
import time

import psutil

from memory import MemoryManager

REPORTS = 5


def write(mem: MemoryManager, number: int) -> None:
    texts = [f"My order number is {number}.", "Please deliver it to the side door."]
    mem.remember_many([{"text": text, "memory_type": "episode", "session": "chat"} for text in texts])


def read(mem: MemoryManager, number: int) -> None:
    if mem.recall("What is my order number?")[0].text != f"My order number is {number}.":
        raise SystemExit(f"Namespace {number} gave a wrong answer.")
    if number % 10 == 0 and mem.stats().sessions != 1:
        raise SystemExit(f"Namespace {number} has a wrong graph.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--count", type=int, default=5000)
    count, process = parser.parse_args().count, psutil.Process()
    with tempfile.TemporaryDirectory() as folder, MemoryManager(folder, cache=False) as root:
        for visit in (write, read):
            started = time.perf_counter()
            for number in range(1, count + 1):
                visit(root.scope(f"user:{number}"), number)
                if number % max(count // REPORTS, 1) == 0:
                    print(
                        f"{visit.__name__} {number:,}: {process.memory_info().rss / 1e6:.0f} MB, "
                        f"{process.num_fds()} open files, {process.num_threads()} threads, "
                        f"{1000 * (time.perf_counter() - started) / number:.1f} ms a visit",
                        flush=True,
                    )


if __name__ == "__main__":
    main()
