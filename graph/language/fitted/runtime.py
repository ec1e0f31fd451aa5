"""Runs the converted networks on ONNX Runtime, so that an ordinary process never imports torch."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graph.language.fitted.layout import REACH, tokenizer
from graph.language.fitted.sources import BASES, Source, Task, damaged, ensure_converted
from graph.language.loading import WINDOW, Shelf
from graph.language.session import Session

_encoders: Shelf[Session] = Shelf("base model")


class ConvertedModel:
    """A task's own heads, on an encoder that it shares with its base's other tasks. It is thread-safe.

    Each input runs alone on one core, so its result doesn't depend on a batch.
    """

    def __init__(self, source: Source, task: str) -> None:
        self.folder = ensure_converted(source)
        self._encoder = _encoders.get(source.name, lambda: Session(self.folder / "encoder.onnx"))
        self._heads = Session(self.folder / f"{task}.onnx")

    def logits(self, ids: Sequence[int], inputs: dict[str, NDArray[Any]]) -> list[NDArray[np.float32]]:
        embedded = _rows(self.folder / "embeddings.f16", ids, self._encoder.row_shapes["embedded"])
        [rows] = self._encoder.run(inputs | {"embedded": embedded}, len(ids))
        return self._heads.run({"rows": rows}, len(ids))


class FittedModel(ConvertedModel):
    """A task on DeBERTa. It gives the encoder its adapter, and the relative positions that a text needs."""

    def __init__(self, task: Task) -> None:
        from safetensors.numpy import load_file

        tokenizer()
        super().__init__(BASES[task], task)
        self._factors = load_file(self.folder / f"{task}.safetensors")
        self._positions = self.folder / f"{task}.positions.f16"
        self._shape = self._encoder.row_shapes["positions"]
        self._reach = WINDOW // 2 if task == "entailment" else REACH  # as published, or as fitted

    def run(self, ids: Sequence[int]) -> list[NDArray[np.float32]]:
        """The log-probabilities of each head."""
        buckets = _buckets(len(ids), self._reach)
        used = int(buckets.max())
        positions = _rows(self._positions, range(self._reach - used, self._reach + used + 1), self._shape)
        scores = self.logits(ids, self._factors | {"positions": positions, "distances": buckets[None] + used})
        return [each - np.logaddexp.reduce(each, axis=-1, keepdims=True) for each in scores]


def _rows(table: Path, numbers: Sequence[int], shape: Sequence[int]) -> NDArray[np.float16]:
    """Not mapped: the system would make each row's neighbours resident too, and soon the whole table."""
    rows = np.empty((len(numbers), *shape), np.float16)
    try:
        with table.open("rb", buffering=0) as file:
            for number, row in zip(numbers, rows, strict=True):
                file.seek(number * row.nbytes)
                if file.readinto(row) < row.nbytes:
                    raise OSError("it is cut short")
    except OSError as error:
        raise damaged(table, error.strerror or str(error)) from error
    return rows


def _buckets(count: int, reach: int) -> NDArray[np.int32]:
    """DeBERTa's distance between each two tokens: exact up to half the reach, and logarithmic beyond."""
    half, farthest, steps = reach // 2, min(4 * reach, WINDOW), np.arange(count)
    far = np.ceil(np.log(steps.clip(half) / half) / np.log((farthest - 1) / half) * (half - 1)) + half
    sizes = np.minimum(steps, far).clip(max=reach).astype(np.int32)
    offsets = steps[:, None] - steps
    buckets: NDArray[np.int32] = np.sign(offsets, dtype=np.int32) * sizes[abs(offsets)]
    return buckets
