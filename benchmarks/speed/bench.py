"""Filling stores, and timing systems side by side."""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from benchmarks.speed.texts import MOST_TEXTS, prepare

Key = TypeVar("Key")

OURS = "coherent"
BLOCK = 10
PATIENCE_SECONDS = 20
"""A slow system is timed on fewer calls."""
VARIABLES = {
    "MEM0_TELEMETRY": "False",
    "ANONYMIZED_TELEMETRY": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "PYTHONDONTWRITEBYTECODE": "",  # an installed package has its bytecode, so a checkout should too
}


class Process:
    """A running `worker`. Calling it sends a command."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process

    def __call__(self, *command: object) -> Any:
        assert self._process.stdin and self._process.stdout
        print(json.dumps(command), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline() or sys.exit(f"A worker failed on {command}."))


@dataclass(frozen=True)
class Bench:
    filled: Path
    """Holds the corpus and the filled stores."""
    scratch: Path
    peer_python: str | None

    def store(self, name: str, size: int, *, copy: bool = True) -> Path:
        """A filled store: a copy, unless it will only be read."""
        store = self.filled / f"{name}-{size}"
        if not store.exists():
            with self.worker(name, self.scratch / store.name) as worker:
                worker("fill", size)
            shutil.move(self.scratch / store.name, store)
        return Path(shutil.copytree(store, self.scratch / store.name)) if copy else store

    @contextmanager
    def worker(self, name: str, store: Path) -> Iterator[Process]:
        python = sys.executable if name == OURS else self.peer_python
        command = [str(python), "-m", "benchmarks.speed.worker", name, str(store), str(self.filled)]
        variables = os.environ | VARIABLES | {"MEM0_DIR": str(self.scratch / f"{store.name}-home")}
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=variables) as process:
            yield Process(process)

    def first_answer(self, name: str, store: Path, *command: object) -> float:
        """The seconds from starting a process to the end of one command."""
        started = time.perf_counter()
        with self.worker(name, store) as worker:
            worker(*command)
            return time.perf_counter() - started


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the folder that holds LoCoMo and LongMemEval")
    parser.add_argument("--keep", type=Path, help="a folder in which filled stores are kept for the next run")


@contextmanager
def bench(
    data: Path, keep: Path | None, peer_python: str | None = None, *, largest: int = MOST_TEXTS
) -> Iterator[Bench]:
    """`largest` is the size of the largest store that will be asked for."""
    with tempfile.TemporaryDirectory() as scratch:
        filled = keep or Path(scratch, "filled")
        filled.mkdir(parents=True, exist_ok=True)
        prepare(data, filled, largest)
        yield Bench(filled, Path(scratch), peer_python)


def in_turn(calls: Mapping[Key, tuple[Process, str]], count: int) -> dict[Key, list[float]]:
    """Milliseconds for each call. The workers take turns, so that the machine's moods fall on all alike."""
    taken: dict[Key, list[float]] = {key: [] for key in calls}
    for worker, command in calls.values():
        worker(command, 0, BLOCK)  # to warm up
    for start in range(BLOCK, count, BLOCK):
        for key, (worker, command) in calls.items():
            if len(taken[key]) < 2 * BLOCK or sum(taken[key]) < PATIENCE_SECONDS * 1000:
                taken[key] += worker(command, start, start + BLOCK)
                time.sleep(0.15)  # for its threads to stop spinning
    return taken
