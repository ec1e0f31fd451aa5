"""The default embedder, on ONNX Runtime. It starts in under a second because it never imports torch."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from graph.analysis import Embedding, Vectors
from graph.language.loading import hub_file, word_pieces
from graph.language.session import Session

NAME = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
WEIGHTS = "onnx/model_quantized.onnx"
TOKENIZER = "tokenizer.json"
DIMENSIONS = 384
PASSAGE_TOKENS = 256
"""About a full passage of prose."""
BULK = 8
"""Fewer texts than this aren't worth starting threads for."""


class OnnxEmbedder:
    """MiniLM with int8 weights and mean pooling.

    The model scales its activations over a whole batch, so a batched text's vector would depend on its
    neighbours. Each text therefore runs alone on one core, and bulk work is spread over threads.
    """

    def __init__(self) -> None:
        self._tokenizer = word_pieces(hub_file(NAME, TOKENIZER, REVISION))
        self._session = Session(hub_file(NAME, WEIGHTS, REVISION), PASSAGE_TOKENS)

    def embed(self, texts: Sequence[str], threads: int) -> Vectors:
        if threads == 1 or len(texts) < BULK:
            rows = [self.embed_query(text) for text in texts]
        else:
            with ThreadPoolExecutor(threads, thread_name_prefix="embed") as pool:
                rows = list(pool.map(self.embed_query, texts))
        return np.array(rows, dtype=np.float32).reshape(len(texts), DIMENSIONS)

    def embed_query(self, text: str) -> Vectors:
        return _pooled(self._token_vectors(self._tokenizer.encode(text).ids))

    def embed_words(self, text: str) -> Embedding:
        """One run of the model gives both the text's vector and each word's."""
        encoding = self._tokenizer.encode(text)
        tokens = self._token_vectors(encoding.ids)
        spans: dict[int, tuple[int, int]] = {}
        for place, word in enumerate(encoding.word_ids):
            if word is not None:
                spans[word] = spans.get(word, (place,))[0], place
        at = encoding.offsets
        words = ((text[at[a][0] : at[b][1]], tokens[a : b + 1]) for a, b in spans.values())
        return Embedding(_pooled(tokens), tuple(words))

    def _token_vectors(self, tokens: list[int]) -> Vectors:
        ids = np.array([tokens], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vectors: Vectors = self._session.run(inputs, len(tokens))[0][0]
        return vectors


def _pooled(tokens: Vectors) -> Vectors:
    vector: Vectors = tokens.mean(axis=0)
    vector /= np.linalg.norm(vector)
    return vector
