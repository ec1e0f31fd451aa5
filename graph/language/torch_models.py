"""The models that sentence-transformers runs: any embedder, entailment model or reranker but the default."""

from __future__ import annotations

import os
import re
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from graph.analysis import Vectors
from graph.language.loading import announce, disable_hub_telemetry, has_weights

BATCH = 16
E5_NAME = re.compile(r"(?:^|[-_])e5-(?:small|base|large)(?!.*instruct)", re.IGNORECASE)
E5_PROMPTS = ("query: ", "passage: ")
"""The E5 models were trained with these prefixes, but their configuration doesn't list them."""


class Entailment(NamedTuple):
    """How a premise bears on a hypothesis. The three add up to 1."""

    entails: float
    neutral: float
    contradicts: float


LABEL_STEMS = ("entail", "neutral", "contradict")

_is_forked = False
"""OpenMP would wait for ever for the parent's threads, so a child of a process with torch runs it on one."""


def _note_fork() -> None:
    global _is_forked
    _is_forked = "torch" in sys.modules


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)


def _load(class_name: str, name: str, threads: int) -> Any:
    """Build a sentence-transformers model, with no network call when it is on this machine."""
    disable_hub_telemetry()
    import sentence_transformers
    import torch
    from transformers.utils import logging

    torch.set_num_threads(1 if _is_forked else threads)
    folder = Path(name).expanduser()

    def build(*, offline: bool) -> Any:
        return getattr(sentence_transformers, class_name)(
            str(folder) if folder.is_dir() else name,
            local_files_only=offline,
            model_kwargs={"dtype": torch.float32},  # some are saved as float16, which is slow on a CPU
        )

    if not has_weights(name):
        announce(f"Downloading {name} ...")
        return build(offline=False)
    bars_were_on = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        return build(offline=True)
    except (OSError, ValueError):  # an interrupted download left the weights without the rest
        return build(offline=False)
    finally:
        if bars_were_on:
            logging.enable_progress_bar()


class _TorchModel:
    def __init__(self, class_name: str, name: str, threads: int) -> None:
        self._model = _load(class_name, name, threads)
        self._lock = threading.Lock()  # a fast tokenizer changes its own settings on each call
        markers = getattr(self._model.tokenizer, "all_special_tokens", ())
        self._markers = [marker for marker in markers if len(marker) > 1]

    @contextmanager
    def _running(self) -> Iterator[None]:
        if _is_forked:
            sys.modules["torch"].set_num_threads(1)
        with self._lock:
            yield

    def _plain(self, text: str) -> str:
        """Break up the tokenizer's markers, so that a text can't pose as two."""
        for marker in self._markers:
            text = text.replace(marker, f"{marker[0]} {marker[1:]}")
        return text


class TorchEmbedder(_TorchModel):
    """Any sentence-transformers embedder, with its query and document prompts."""

    def __init__(self, name: str, threads: int) -> None:
        super().__init__("SentenceTransformer", name, threads)
        prompts = self._model.prompts
        fallback = E5_PROMPTS if E5_NAME.search(Path(name).name) else (None, None)
        self._query_prompt = prompts.get("query") or fallback[0]
        self._document_prompt = prompts.get("document") or prompts.get("passage") or fallback[1]

    def embed(self, texts: Sequence[str], threads: int) -> Vectors:
        # An empty batch still has the model's width.
        return self._encode(texts or [""], self._document_prompt)[: len(texts)]

    def embed_query(self, text: str) -> Vectors:
        return self._encode([text], self._query_prompt).reshape(-1)

    def _encode(self, texts: Sequence[str], prompt: str | None) -> Vectors:
        with self._running():
            rows = self._model.encode(
                [self._plain(text) for text in texts],
                prompt=prompt,
                batch_size=BATCH,
                normalize_embeddings=True,
                show_progress_bar=False,
            )
        return np.asarray(rows, dtype=np.float32)


class _PairModel(_TorchModel):
    def __init__(self, name: str, threads: int) -> None:
        super().__init__("CrossEncoder", name, threads)

    def _logits(self, pairs: Sequence[tuple[str, str]]) -> Vectors:
        from torch.nn import Identity

        with self._running():
            logits = self._model.predict(
                [(self._plain(first), self._plain(second)) for first, second in pairs],
                batch_size=BATCH,
                activation_fn=Identity(),
                show_progress_bar=False,
            )
        return np.asarray(logits, dtype=np.float32).reshape(len(pairs), -1)


class Entailer(_PairModel):
    """A three-way natural language inference model."""

    def __init__(self, name: str, threads: int) -> None:
        super().__init__(name, threads)
        self._columns = label_columns(self._model.model.config.id2label)

    def entail(self, pairs: Sequence[tuple[str, str]]) -> list[Entailment]:
        logits = self._logits(pairs)[:, self._columns]
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return [Entailment(*row) for row in (odds / odds.sum(axis=1, keepdims=True)).tolist()]


class Reranker(_PairModel):
    """A cross-encoder that scores a text's relevance to a query."""

    def rerank(self, query: str, texts: Sequence[str]) -> list[float]:
        logits = self._logits([(query, text) for text in texts])[:, -1].astype(np.float64)
        return [float(score) for score in np.exp(-np.logaddexp(0, -logits))]


def label_columns(labels: dict[int, str]) -> list[int]:
    """Where a model puts entailment, neutral and contradiction. Models differ in their order."""
    columns = [
        int(column)
        for stem in LABEL_STEMS
        for column, label in labels.items()
        if label.lower().startswith(stem)
    ]
    if len(columns) != len(LABEL_STEMS):
        raise ValueError(f"its labels are {list(labels.values())}, not entailment, neutral and contradiction")
    return columns
