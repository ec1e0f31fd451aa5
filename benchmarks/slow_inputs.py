"""Looks for inputs on which one of our parsers takes more than linear time.

python -m benchmarks.slow_inputs --tries 100

Each try repeats a short random piece of a sample in place, to two lengths. It exits with 1 on a slow one.
"""

from __future__ import annotations

import argparse
import io
import json
import random
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from meta.rules.action import read_action
from meta.rules.compiler import compile_rule

from graph.language.dates import find_periods
from graph.records import utc_now
from memory import InvalidInput, MemoryManager
from memory.importers import import_stream

ROOT = Path(__file__).parents[1]
LONG = 40_000
SHORT = LONG // 4
WORST_GROWTH = 10
"""Linear work grows fourfold between the two lengths, and quadratic work sixteenfold."""
NOTICEABLE_SECONDS = 0.25
DATES = ["We met on Friday, 3 March 2021, two weeks ago, not 2020-01-05 or 5/6/2019 to last summer."]

Parser = Callable[[str], object]


def parsers(mem: MemoryManager) -> dict[str, tuple[Parser, list[str]]]:
    """Each parser, and the samples that it starts from."""

    def read_file(name: str, text: str) -> object:
        return import_stream(mem.long_term, io.BytesIO(text.encode()), name, dry_run=True)

    lines = (ROOT / "benchmarks/cases/rules_dev.jsonl").read_text(encoding="utf-8").splitlines()
    profiles = list(map(json.loads, lines))
    actions = [case["action"] for profile in profiles for case in profile["actions"]]
    found: dict[str, tuple[Parser, list[str]]] = {
        "rules": (compile_rule, [rule["text"] for profile in profiles for rule in profile["rules"]]),
        "actions": (read_action, [action for action in actions if isinstance(action, str)]),
        "dates": (partial(find_periods, anchor=utc_now()), DATES),
    }
    for path in sorted((ROOT / "tests/memory/importers/files").iterdir()):
        found[path.name] = partial(read_file, path.name), [path.read_text(encoding="utf-8")]
    return found


def seconds(parse: Parser, text: str) -> float:
    started = time.process_time()
    with suppress(InvalidInput):
        parse(text)
    return time.process_time() - started


def attempt(parse: Parser, sample: str, rng: random.Random) -> tuple[float, float, str]:
    """The seconds for the long input, how many times the short one's that is, and the piece."""
    start = rng.randrange(len(sample))
    piece = sample[start : start + rng.choice([1, 1, 2, 3, 5, 12])]
    short, long = (sample[:start] + piece * (size // len(piece)) + sample[start:] for size in (SHORT, LONG))
    before, after = seconds(parse, short), seconds(parse, long)
    return after, after / (before + 1e-6), piece


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tries", type=int, default=100)
    tries, failed = parser.parse_args().tries, False
    with tempfile.TemporaryDirectory() as folder, MemoryManager(folder) as mem:
        for name, (parse, samples) in parsers(mem).items():
            rng = random.Random(name)
            seconds(parse, samples[0])  # its imports
            results = [attempt(parse, rng.choice(samples), rng) for _ in range(tries)]
            slow = [each for each in results if each[0] > NOTICEABLE_SECONDS and each[1] > WORST_GROWTH]
            taken, growth, piece = max(slow or results)
            print(
                f"{name}: {len(slow)} too slow; worst {taken:.2f} s, {growth:.1f}-fold, on {piece!r}",
                flush=True,
            )
            failed |= bool(slow)
    return failed


if __name__ == "__main__":
    sys.exit(main())
