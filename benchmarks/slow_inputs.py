"""Looks for inputs on which one of our parsers takes more than linear time.

python -m benchmarks.slow_inputs --tries 100

Each try repeats a short random piece of a sample in place, to two lengths. It exits with 1 on a slow one.
"""

from __future__ import annotations

import argparse
import io
import random
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.quality.sets import Rulebook, read
from graph.language.dates import find_periods
from graph.records import utc_now
from memory import InvalidInput, MemoryManager
from memory.importers import import_stream
from meta.actions import read_action
from meta.policies import syntax
from meta.policies.local import write_policy
from meta.policies.reading import MAX_CHARACTERS

ROOT = Path(__file__).parents[1]
WORST_GROWTH = 10
"""Linear work grows fourfold between the two lengths, and quadratic work sixteenfold."""
NOTICEABLE_SECONDS = 0.25
DATES = ["We met on Friday, 3 March 2021, two weeks ago, not 2020-01-05 or 5/6/2019 to last summer."]
COMMANDS = [
    """cd "my app" && sudo -u ci env A=1 git commit -am 'fix: x' | tee -a ../logs/*.txt; echo $(date) `id`""",
    "for f in src/{a,b}.py; do sed -i 's/x/y/' $f; done; bash -c 'cat <<EOF > out.md\nhello\nEOF'",
]
EXPRESSIONS = [
    'tool == "refund" && args.n + sum(calls("refund", "24h").filter(c, c.ok).map(c, c.args.n)) > 1.5e3',
    """cel.bind(x, {"a": [size(text), 2]}, x["a"][0] > 1 ? r'\\d' in said : '''b''' == "\\"") // why""",
    '(runs("git push") || (changes("src/*.py") && !history.exists(c, c.writes.all(p, p != ""))))',
]
CLAUSES = [
    "cmd=`git push --force <remote>`;unless=--dry-run;good=`git push --force-with-lease`",
    "need=`make test`;first=run the tests;act=commit",
    "path=src/generated/*.py;hidden=.env;uncommitted=dist/",
    "code=`console.log(`;in=src/;msg=Signed-off-by",
    "act=issue a refund;max=$1,000.50;period=a day;per=customer;approval=a manager",
    "act=text passengers;only_at=between 8am and 8pm;never_at=Fridays after 3pm",
    "act=share the roadmap;only=staff;field=recipient;if=competitors;asked=I ask",
]
"""Each is what the tagger might mark in one rule, as `role=words`."""


class Subject(NamedTuple):
    parse: Callable[[str], object]
    samples: list[str]
    longest: int = 40_000
    """A parser that is never handed more than some length is tried up to that."""


def read_command(text: str) -> object:
    return read_action({"tool": "Bash", "args": {"command": text}})


def read_expression(text: str) -> object:
    return [syntax.rewritten(each) for each in syntax.alternatives(syntax.parsed(text))]


def write_clause(text: str) -> object:
    clause: dict[str, list[str]] = {}
    for role, _, words in (part.partition("=") for part in text.split(";")):
        if words:
            clause.setdefault(role, []).append(words)
    return write_policy([clause], text, bind=lambda _: [])


def parsers(mem: MemoryManager) -> dict[str, Subject]:
    """Each parser, and the samples that it starts from."""

    def read_file(name: str, text: str) -> object:
        return import_stream(mem.long_term, io.BytesIO(text.encode()), name, dry_run=True)

    books = read(ROOT / "benchmarks/cases/rules_fresh.jsonl", Rulebook)
    actions = [case.action for book in books for case in book.actions]
    found = {
        "actions": Subject(read_action, [action for action in actions if isinstance(action, str)]),
        "commands": Subject(read_command, COMMANDS),
        "expressions": Subject(read_expression, EXPRESSIONS, syntax.MAX_CHARACTERS),
        "policies": Subject(write_clause, CLAUSES, MAX_CHARACTERS),
        "dates": Subject(partial(find_periods, anchor=utc_now()), DATES),
    }
    for path in sorted((ROOT / "tests/memory/importers/files").iterdir()):
        found[path.name] = Subject(partial(read_file, path.name), [path.read_text(encoding="utf-8")])
    return found


def seconds(parse: Callable[[str], object], text: str) -> float:
    started = time.process_time()
    with suppress(InvalidInput):
        parse(text)
    return time.process_time() - started


def attempt(subject: Subject, rng: random.Random) -> tuple[float, float, str]:
    """The seconds for the long input, how many times the short one's that is, and the piece."""
    sample = rng.choice(subject.samples)
    start = rng.randrange(len(sample))
    piece = sample[start : start + rng.choice([1, 1, 2, 3, 5, 12])]
    times = (subject.longest - len(sample)) // len(piece)
    short, long = (sample[:start] + piece * each + sample[start:] for each in (times // 4, times))
    before, after = seconds(subject.parse, short), seconds(subject.parse, long)
    return after, after / (before + 1e-6), piece


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tries", type=int, default=100)
    tries, failed = parser.parse_args().tries, False
    with tempfile.TemporaryDirectory() as folder, MemoryManager(folder) as mem:
        for name, subject in parsers(mem).items():
            rng = random.Random(name)
            seconds(subject.parse, subject.samples[0])  # its imports
            results = [attempt(subject, rng) for _ in range(tries)]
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
