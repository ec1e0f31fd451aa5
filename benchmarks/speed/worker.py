"""One system in a process of its own. It reads a command from each line, and answers with a line of JSON."""

from __future__ import annotations

import json
import os
import random
import resource
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from benchmarks.speed.corpus import Corpus
from benchmarks.speed.systems import SYSTEMS, Encoder


class Worker:
    def __init__(self, name: str, store: Path, corpus: Corpus) -> None:
        self._corpus, self._encoder = corpus, None
        self._open = lambda: SYSTEMS[name](store)
        self._system: Any = None

    def fill(self, size: int) -> None:
        self._system = self._open()
        for page in self._corpus.filling(size):
            self._system.fill(page)

    def open(self) -> None:
        self._system = self._open()
        if not self._system.search(self._corpus.questions[0]):
            raise SystemExit("The system finds nothing.")

    def embed(self, start: int, stop: int) -> list[float]:
        self._encoder = self._encoder or Encoder()
        return _milliseconds(self._encoder.encode_vector, self._corpus.questions[start:stop])

    def recall(self, start: int, stop: int) -> list[float]:
        return _milliseconds(self._system.search, self._corpus.questions[start:stop])

    def write(self, start: int, stop: int) -> list[float]:
        return _milliseconds(self._system.add, self._corpus.unseen[start:stop])

    def write_many(self, start: int, stop: int) -> float:
        return _milliseconds(self._system.mem.remember_many, [self._corpus.unseen[start:stop]])[0]

    def query_stats(self) -> float:
        return _milliseconds(lambda mem: mem.stats(), [self._system.mem])[0]

    def query_cypher(self) -> float:
        return _milliseconds(self._system.mem.graph.query, ["MATCH (m:Memory) RETURN count(*)"])[0]

    def purge(self, start: int, stop: int) -> list[float]:
        """Each is the purge of a random memory, with the recall that follows it."""
        mem, questions = self._system.mem, self._corpus.questions[start:stop]
        with mem.long_term.namespace.read() as view:
            ids = random.Random(start).sample(view.index.of_type(["episode"]), len(questions))
        return _milliseconds(
            lambda question: (mem.forget(ids.pop(), purge=True), self._system.search(question)), questions
        )

    def agreement(self) -> dict[str, float]:
        return dict(self._system.agreement(self._corpus.questions))

    def peak_megabytes(self) -> float:
        # On Linux, rusage would start from the parent's peak.
        if (status := Path("/proc/self/status")).exists():
            return int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6

    def close(self) -> None:
        if self._system:
            self._system.close()


def _milliseconds(call: Callable[[Any], object], arguments: Iterable[Any]) -> list[float]:
    taken = []
    for argument in arguments:
        started = time.perf_counter()
        call(argument)
        taken.append((time.perf_counter() - started) * 1000)
    return taken


def main(name: str, store: str, folder: str) -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # a peer may print
    worker = Worker(name, Path(store), Corpus.load(Path(folder)))
    for line in sys.stdin:
        command, *arguments = json.loads(line)
        print(json.dumps(getattr(worker, command)(*arguments)), file=answers, flush=True)
    worker.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
