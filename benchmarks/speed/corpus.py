"""The memories and queries that every system gets. Peers import this too, so it needs only numpy."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from graph.analysis import Vectors

EXTRACTIONS = "extractions.json"
PAGE = 2000
TIMED_WRITES = 200
"""The last turns are kept out of the filling, to be written by the clock."""


class Filler(NamedTuple):
    number: int
    turn: int
    """The real turn that it is a copy of."""
    text: str
    vector: Vectors


class Corpus(NamedTuple):
    turns: list[dict[str, Any]]
    questions: list[str]
    vectors: Vectors
    folder: Path = Path()

    @classmethod
    def load(cls, folder: Path) -> Corpus:
        texts = json.loads((folder / "corpus.json").read_text())
        return cls(texts["turns"], texts["questions"], np.load(folder / "vectors.npy"), folder)

    def save(self, folder: Path) -> None:
        (folder / "corpus.json").write_text(json.dumps({"turns": self.turns, "questions": self.questions}))
        np.save(folder / "vectors.npy", self.vectors)

    @property
    def unseen(self) -> list[dict[str, Any]]:
        return self.turns[-2 * TIMED_WRITES :]

    def filling(self, size: int) -> Iterator[list[Filler]]:
        """Real turns, then numbered copies of them, each with its vector moved towards another turn's."""
        real, rng = len(self.turns) - len(self.unseen), np.random.default_rng(0)
        for start in range(0, size, PAGE):
            numbers = np.arange(start, min(start + PAGE, size))
            pull = 0.7 * (numbers >= real)[:, None] * self.vectors[rng.integers(real, size=len(numbers))]
            vectors = (self.vectors[numbers % real] + pull).astype(np.float32)
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
            yield [
                Filler(n, n % real, f"{self.turns[n % real]['text']} ({n})", vector)
                for n, vector in zip(numbers.tolist(), vectors, strict=True)
            ]
