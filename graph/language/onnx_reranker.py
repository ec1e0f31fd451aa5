"""The default reranker, on ONNX Runtime."""

from __future__ import annotations

import numpy as np

from graph.language.fitted.runtime import ConvertedModel
from graph.language.fitted.sources import RERANKER
from graph.language.loading import word_pieces


class OnnxReranker(ConvertedModel):
    def __init__(self) -> None:
        super().__init__(RERANKER, "reranker")
        self._tokenizer = word_pieces(self.folder / "tokenizer.json")

    def relevance(self, query: str, text: str) -> float:
        """From 0 to 1."""
        pair = self._tokenizer.encode(query, text)
        inputs = {"token_type": np.array(pair.type_ids), "position": np.arange(len(pair.ids))}
        return float(np.exp(-np.logaddexp(0, -self.logits(pair.ids, inputs)[0].item())))
