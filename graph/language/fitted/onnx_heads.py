"""Each task's heads in ONNX. A test holds them to those that are fitted, in training/network.py."""

from __future__ import annotations

import math

import numpy as np

from graph.language.fitted.layout import NEW_HEAD_GAIN, POINTER_WIDTH
from graph.language.fitted.onnx_graph import OnnxGraph, Weights


class HeadsGraph(OnnxGraph):
    """It takes the encoder's rows. A method is named for its task, and gives that task's outputs."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self._weights = weights
        self._rows = self.input("rows")

    def tagger(self) -> list[str]:
        hidden = self._hidden()
        queries, keys = (
            self.split_heads(each, 4, POINTER_WIDTH) for each in self._each(hidden, "queries", "keys")
        )
        pointers = self.add("FusedMatMul", queries, keys, transB=1, alpha=1 / math.sqrt(POINTER_WIDTH))
        aptness = self.add("Transpose", self._linear(hidden, "aptness"))
        pointers = self.add("Add", pointers, self.add("Unsqueeze", aptness, np.array([1])))
        count = self.add("Squeeze", self.add("Shape", self._rows, end=1))
        position = self.add("Range", 0.0, self.add("CastLike", count, 0.0), 1.0)
        back = self.add("Sub", self.add("Unsqueeze", position, np.array([1])), position)
        distance = self.add("Mul", self.add("Log", self.add("Max", back, 1.0)), self.add("Sign", position))
        pointers = self.add("Sub", pointers, self.add("Mul", 0.5 + 4 * self._weights["nearness"], distance))
        pointers = self.add("Sub", pointers, self.add("Where", self.add("Less", back, 1.0), 1e4, 0.0))
        return [*self._each(hidden, "places", "labels", "leads"), pointers]

    def judge(self) -> list[str]:
        return self._pooled("Gelu", "relations")

    def rule_tagger(self) -> list[str]:
        hidden = self._hidden()
        kinds, *others = self._each(hidden, "kinds", "roles", "openings")
        return [self._first(kinds), *others]

    def rule_judge(self) -> list[str]:
        return self._pooled("Gelu", "breaks", "does")

    def answerer(self) -> list[str]:
        rows = self.add("Mul", self._rows, NEW_HEAD_GAIN)
        kinds = self.add("ReduceMean", self._linear(rows, "kinds"), axes=[0], keepdims=0)
        ends = [self.add("Transpose", each) for each in self._each(rows, "steps", "answers")]
        return [kinds, *ends, *self._each(rows, "former", "ahead")]

    def entailment(self) -> list[str]:
        return self._pooled("Gelu", "classifier")

    def reranker(self) -> list[str]:
        return self._pooled("Tanh", "classifier")

    def _hidden(self) -> str:
        return self.add("Add", self._rows, self.add("Gelu", self._linear(self._rows, "hidden.0")))

    def _pooled(self, activation: str, *heads: str) -> list[str]:
        opening = self.add("Gather", self._rows, np.array([0]))
        pooled = self.add(activation, self._linear(opening, "pooler.dense"))
        return [self._first(each) for each in self._each(pooled, *heads)]

    def _first(self, rows: str) -> str:
        return self.add("Gather", rows, np.array(0))

    def _each(self, rows: str, *heads: str) -> list[str]:
        return [self._linear(rows, head) for head in heads]

    def _linear(self, rows: str, name: str) -> str:
        return self.add(
            "Gemm", rows, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"], transB=1
        )
