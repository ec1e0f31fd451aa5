"""The memories and queries that every system gets. Peers import this too, so it needs only numpy."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

TIMED = "timed.json"
FILLERS = "fillers.jsonl"
VECTORS = "vectors.npy"
PAGE = 2000
TIMED_WRITES = 200


class Filler(NamedTuple):
    number: int
    turn: dict[str, Any]
    extraction: str
    vector: NDArray[np.float32]

    @property
    def text(self) -> str:
        return str(self.turn["text"])


class Corpus(NamedTuple):
    questions: list[str]
    unseen: list[dict[str, Any]]
    """Turns that are kept out of the filling, to be written by the clock."""
    folder: Path

    @classmethod
    def load(cls, folder: Path) -> Corpus:
        return cls(**json.loads((folder / TIMED).read_text()), folder=folder)

    def filling(self, size: int) -> Iterator[list[Filler]]:
        fillers = islice(self._fillers(), size)
        while page := list(islice(fillers, PAGE)):
            yield page

    def _fillers(self) -> Iterator[Filler]:
        """Real texts. Once they run out: numbered copies, each with its vector moved towards another's."""
        vectors, rng = np.load(self.folder / VECTORS), np.random.default_rng(0)
        number = 0
        while True:
            with (self.folder / FILLERS).open() as lines:
                for line, vector in zip(lines, vectors, strict=True):
                    turn, extraction = json.loads(line)
                    if copy := number // len(vectors):
                        turn |= {"text": f"{turn['text']} ({copy})", "session": f"{turn['session']}-{copy}"}
                        vector = vector + 0.7 * rng.choice(vectors)
                    yield Filler(number, turn, extraction, vector / np.linalg.norm(vector))
                    number += 1
