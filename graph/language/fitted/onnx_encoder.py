"""DeBERTa's and BERT's layers in ONNX. Adapters are inputs, so that tasks share one copy of the weights."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import Any

import numpy as np

from graph.language.fitted.onnx_graph import OnnxGraph, Weights


class EncoderGraph(OnnxGraph):
    """`adapted` names the linear layers that take the inputs NAME.down and NAME.up."""

    def __init__(
        self, weights: Weights, config: dict[str, Any], adapted: Collection[str], *, is_coarse: bool
    ) -> None:
        super().__init__()
        self._weights = weights
        self._quantized = self.by_channel if is_coarse else self.in_blocks
        self._epsilon, self._layers = config["layer_norm_eps"], config["num_hidden_layers"]
        self._heads, self._width = config["num_attention_heads"], config["hidden_size"]
        self._size = self._width // self._heads
        self._is_relative = config.get("relative_attention", False)
        # The runtime works out a node's latest operand first. So these, made first, are widened only when
        # they are due. Otherwise all would be widened at the start of a run, and held together.
        names = (f"{name}.{part}" for name in sorted(adapted) for part in ("down", "up"))
        self._factors = {name: self.widened(self.input(name, np.float16)) for name in names}
        self._positions = self._position_tables() if self._is_relative else []

    def encode(self) -> str:
        """A row for each token. runtime.py makes the inputs."""
        rows, places = self.widened(self.input("embedded", np.float16, [None, self._width])), ""
        if self._is_relative:
            places = self.add("Tile", self.input("distances", np.int32), np.array([self._heads, 1, 1]))
        else:
            for kind in ("token_type", "position"):
                table = self._weights[f"embeddings.{kind}_embeddings.weight"]
                rows = self.add("Add", rows, self.add("Gather", table, self.input(kind, np.int64)))
        rows = self._normed(rows, "embeddings")
        for number in range(self._layers):
            layer = f"encoder.layer.{number}"
            rows = self._joined(rows, self._attended(rows, number, places), f"{layer}.attention.output")
            wide = self.add("Gelu", self._linear(rows, f"{layer}.intermediate.dense"))
            rows = self._joined(rows, wide, f"{layer}.output")
        return rows

    def _position_tables(self) -> list[str]:
        count = 2 * self._layers
        positions = self.input("positions", np.float16, [None, count, self._width])
        tables = (self.add("Gather", positions, np.array(table), axis=1) for table in range(count))
        return [self._split(self.widened(table)) for table in tables]

    def _attended(self, rows: str, number: int, places: str) -> str:
        suffix = "_proj" if self._is_relative else ""
        queries, keys, values = (
            self._split(self._linear(rows, f"encoder.layer.{number}.attention.self.{part}{suffix}"))
            for part in ("query", "key", "value")
        )
        scale = 1 / math.sqrt(self._size * (3 if self._is_relative else 1))

        def scored(left: str, right: str) -> str:
            return self.add("FusedMatMul", left, right, transB=1, alpha=scale)

        def by_distance(content: str, table: int) -> str:
            return self.add("GatherElements", scored(content, self._positions[table]), places, axis=2)

        scores = scored(queries, keys)
        if self._is_relative:
            of_keys = self.add("Transpose", by_distance(keys, 2 * number + 1), perm=[0, 2, 1])
            scores = self.add("Add", self.add("Add", of_keys, by_distance(queries, 2 * number)), scores)
        mixed = self.add("MatMul", self.add("Softmax", scores), values)
        return self.add("Reshape", self.add("Transpose", mixed, perm=[1, 0, 2]), np.array([-1, self._width]))

    def _split(self, rows: str) -> str:
        return self.split_heads(rows, self._heads, self._size)

    def _joined(self, rows: str, branch: str, name: str) -> str:
        return self._normed(self.add("Add", self._linear(branch, f"{name}.dense"), rows), name)

    def _normed(self, rows: str, name: str) -> str:
        gain, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self.add("LayerNormalization", rows, gain, bias, epsilon=self._epsilon)

    def _linear(self, rows: str, name: str) -> str:
        result = self._quantized(rows, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])
        if f"{name}.up" not in self._factors:
            return result
        low = self.add("MatMul", rows, self._factors[f"{name}.down"])
        return self.add("Gemm", low, self._factors[f"{name}.up"], result)
