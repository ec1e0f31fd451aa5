"""The passages' vectors, and nearest-neighbour search over them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from graph.analysis import Vectors
from graph.errors import EmbedderMismatch
from graph.search.arrays import Mask, Rows, Scores, best
from graph.search.neighbours import NeighbourGraph

EXACT_UP_TO = 8_000
"""A search among more rows than this goes through the neighbour graph."""
_LINKED_TOGETHER = 64
"""New rows join the neighbour graph in batches. Until then every search scores them."""
_GRAPH_COST = 20
"""Each row that the graph finds costs about as much as scoring this many."""
_SHORTLIST_SHARE = 1_000
"""A larger graph needs a wider search to be as exact: one row in this many."""
_CENTRE_SHRINKAGE = 50


class VectorIndex:
    """One vector a row."""

    def __init__(self) -> None:
        self._matrix: Vectors = np.zeros((0, 0), np.float32)
        self._sum = np.zeros(0)
        self._size = self._living = 0
        self._graph: NeighbourGraph | None = None

    def check(self, vectors: Vectors) -> None:
        """Refuse vectors that cannot be compared with the stored ones."""
        given, stored = vectors.shape[-1], self._matrix.shape[1]
        if self._size and given != stored:
            raise EmbedderMismatch(
                f"The stored vectors have {stored} dimensions and this embedder gives {given}. "
                "Run `memory reindex`."
            )

    def add(self, vectors: Vectors) -> None:
        if not self._size:
            self._matrix, self._sum = np.zeros((0, vectors.shape[1]), np.float32), np.zeros(vectors.shape[1])
        size = self._size + len(vectors)
        if size > len(self._matrix):
            # In place, since a copy would double the peak. No view of the matrix outlives a call.
            self._matrix.resize((size + size // 8, vectors.shape[1]), refcheck=False)
        self._matrix[self._size : size] = vectors
        self._size = size
        self._sum += vectors.sum(axis=0, dtype=np.float64)
        self._living += len(vectors)
        self._link()

    def remove(self, rows: range) -> None:
        self._sum -= self._matrix[rows.start : rows.stop].sum(axis=0, dtype=np.float64)
        self._living -= len(rows)

    def wipe(self, rows: Rows, alive: Mask) -> None:
        self._matrix[rows] = 1  # not 0, which has no direction for the neighbour graph to go by
        if self._graph is not None:
            self._graph.wipe(alive, self._matrix)

    def get(self, rows: Rows) -> Vectors:
        return self._matrix.take(rows, axis=0)

    def centre(self) -> Vectors:
        """What the vectors have in common: their mean, drawn towards zero while they are few."""
        return (self._sum / (self._living + _CENTRE_SHRINKAGE)).astype(np.float32)

    def nearest(self, vector: Vectors, count: int, allowed: Mask) -> tuple[Rows, Scores]:
        """The closest allowed rows and their cosines, in no order."""
        self.check(vector)
        vector = vector.astype(np.float32, copy=False)
        rows = self._shortlist(vector, count, allowed)
        if not len(rows):
            return rows, np.zeros(0, np.float32)
        # Not `@`, for which BLAS wakes threads that then spin.
        if 4 * len(rows) < self._size:  # copying a row out costs about as much as scoring four in place
            cosines = np.vecdot(self.get(rows), vector)
        else:
            cosines = np.vecdot(self._matrix[: self._size], vector)[rows]
        top = best(cosines, count)
        return rows[top], cosines[top]

    def keep(self, keep: Mask) -> None:
        self._take(self._matrix[: self._size][keep])
        if self._graph is not None:
            self._graph.keep(keep)
            if self._graph.is_mostly_dropped():
                self._graph = None
        self._link()

    def dump(self) -> dict[str, Any]:
        """It holds a view of the matrix, so write it out before the next `add`."""
        return {"matrix": self._matrix[: self._size]} | ({"graph": self._graph.dump()} if self._graph else {})

    def restore(self, state: Mapping[str, Any]) -> None:
        self._take(state["matrix"])
        self._graph = NeighbourGraph(self._matrix.shape[1], state["graph"]) if "graph" in state else None

    def _take(self, matrix: Vectors) -> None:
        self._matrix = matrix
        self._size = self._living = len(matrix)
        self._sum = np.zeros(matrix.shape[1])
        for start in range(0, len(matrix), 1024):  # four times as fast as one sum in double precision
            self._sum += matrix[start : start + 1024].sum(axis=0)

    def _link(self) -> None:
        if self._graph is None and self._size > EXACT_UP_TO:
            self._graph = NeighbourGraph(self._matrix.shape[1])
        if self._graph is not None and self._size - self._graph.linked >= _LINKED_TOGETHER:
            self._graph.extend(self._matrix[self._graph.linked : self._size])

    def _shortlist(self, vector: Vectors, count: int, allowed: Mask) -> Rows:
        """The allowed rows that may be among the closest: all of them, unless the graph is quicker."""
        total = int(np.count_nonzero(allowed))
        if self._graph is not None and total > EXACT_UP_TO:
            wanted = max(2 * count * self._size // total, self._size // _SHORTLIST_SHARE)
            while wanted * _GRAPH_COST < total:
                rows = self._graph.nearest(vector, wanted)
                if len(rows := rows[allowed[rows]]) >= count:
                    linked = self._graph.linked
                    return np.concatenate((rows, linked + np.flatnonzero(allowed[linked:])))
                wanted *= 4
        return np.flatnonzero(allowed)
