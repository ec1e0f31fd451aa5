"""Approximate nearest neighbours for large namespaces: USearch's HNSW graph (Malkov and Yashunin, 2018).

Not Faiss, whose OpenMP runtime crashes beside PyTorch's on macOS.
"""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from graph.analysis import Vectors
from graph.search.arrays import NONE, Mask, Rows, Table, renumbering

# `benchmarks/scale.py` measures how much of the exact answer these find.
_LINKS = 16
_BREADTH_TO_ADD = 96
_BREADTH_TO_SEARCH = 96


class NeighbourGraph:
    """Covers the first `linked` rows. A dropped row's node stays, as a way to the others."""

    def __init__(self, dimensions: int, state: Mapping[str, Any] | None = None) -> None:
        _load_system_runtime()
        from usearch.index import Index

        self._graph = Index(ndim=dimensions, metric="cos", dtype="i8", connectivity=_LINKS)
        self._nodes = Table({"row": np.intp, "wiped": np.bool_})
        if state is not None:
            self._graph.load(memoryview(state["links"]))
            self._nodes.restore(state["nodes"])
        self._graph.expansion_add, self._graph.expansion_search = _BREADTH_TO_ADD, _BREADTH_TO_SEARCH
        self.linked = int(np.count_nonzero(self._nodes["row"] != NONE))

    def extend(self, vectors: Vectors) -> None:
        """Link the next rows. One thread does it, so that the same journal gives the same graph."""
        nodes = self._nodes.extend(len(vectors))
        self._nodes.set(nodes, row=self.linked + np.arange(len(vectors)).squeeze())
        self._graph.add(np.array(nodes), vectors, threads=1)
        self.linked += len(vectors)

    def nearest(self, vector: Vectors, count: int) -> Rows:
        """Up to `count` rows that are probably the closest."""
        rows: Rows = self._nodes["row"][self._graph.search(vector, count, threads=1).keys]
        return rows.compress(rows != NONE)

    def wipe(self, alive: Mask, matrix: Vectors) -> None:
        """Give each dead row's node the vector of a living neighbour, so that it still leads that way."""
        is_alive = np.append(alive, False)
        for node in np.flatnonzero(~is_alive[self._nodes["row"]] & ~self._nodes["wiped"]).tolist():
            near = self.nearest(np.asarray(self._graph.get(node, np.float32)), _BREADTH_TO_SEARCH)
            near = near[alive[near]]
            self._graph.remove(node)  # USearch leaves the vector, until the next node takes its place
            self._graph.add(node, matrix[near[0] if len(near) else alive.argmax()], threads=1)
            self._nodes["wiped"][node] = True

    def keep(self, keep: Mask) -> None:
        self._nodes["row"][:] = renumbering(keep)[self._nodes["row"]]
        self.linked = int(np.count_nonzero(keep[: self.linked]))

    def is_mostly_dropped(self) -> bool:
        return 2 * self.linked < len(self._nodes)

    def dump(self) -> dict[str, Any]:
        return {"links": np.frombuffer(self._graph.save() or b"", np.uint8), "nodes": self._nodes.dump()}


def _load_system_runtime() -> None:
    """USearch exports parts of its own C++ runtime. If those come first, importing ONNX Runtime crashes."""
    if sys.platform == "linux":
        ctypes.CDLL("libstdc++.so.6", mode=ctypes.RTLD_GLOBAL)
