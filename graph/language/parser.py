"""A spaCy pipeline that threads can share, and that a long-running process can keep."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from graph.language.pipeline import is_default
from graph.language.recogniser import COMPONENT, Recogniser
from graph.language.spacy_loading import load_pipeline

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

MAX_CHARACTERS = 20_000
"""A parse takes memory in proportion to its text, so only this much of one is parsed."""
BATCH = 32
RECENT_TEXTS = 512
RECENT_CHARACTERS = 2_000
"""Parses of longer texts aren't kept."""
MAX_STRINGS = 400_000
"""spaCy keeps every word that it has met. Past this many, the pipeline is loaded afresh."""


class _Pipeline(NamedTuple):
    language: Language
    recogniser: Recogniser | None

    def run(self, texts: Sequence[str]) -> list[Doc]:
        docs = list(self.language.pipe(texts, batch_size=BATCH, disable=[COMPONENT] * bool(self.recogniser)))
        if self.recogniser:
            for start in range(0, len(docs), BATCH):
                self.recogniser.mark(docs[start : start + BATCH])
        return docs


class Parser:
    """Parses texts, and keeps the latest parses so that the steps of one write share them."""

    def __init__(self, folder: Path) -> None:
        from threadpoolctl import ThreadpoolController

        self._native_pools = ThreadpoolController().select(user_api="blas")
        self._folder = folder
        self._lock = threading.Lock()
        self._recent: OrderedDict[str, Doc] = OrderedDict()
        self._pipeline: _Pipeline | None = _load(folder)

    def parse(self, texts: Sequence[str]) -> list[Doc]:
        texts = [text[:MAX_CHARACTERS] for text in texts]
        with self._lock:
            docs = {text: self._recent[text] for text in texts if text in self._recent}
            if missing := [text for text in dict.fromkeys(texts) if text not in docs]:
                pipeline = self._current()
                with self._native_pools.limit(limits=1):  # BLAS's idle threads spin on the embedder's core
                    docs.update(zip(missing, pipeline.run(missing), strict=True))
            self._keep(docs)
        return [docs[text] for text in texts]

    def forget_texts(self) -> None:
        """Drop the kept parses, and the vocabulary too, since it holds the texts' words."""
        with self._lock:
            self._recent.clear()
            self._pipeline = None

    def _keep(self, docs: dict[str, Doc]) -> None:
        for text, doc in docs.items():
            if len(text) <= RECENT_CHARACTERS:
                self._recent[text] = doc
                self._recent.move_to_end(text)
        while len(self._recent) > RECENT_TEXTS:
            self._recent.popitem(last=False)

    def _current(self) -> _Pipeline:
        if self._pipeline is None or len(self._pipeline.language.vocab.strings) > MAX_STRINGS:
            self._recent.clear()
            self._pipeline = _load(self._folder)
        return self._pipeline


def _load(folder: Path) -> _Pipeline:
    language = load_pipeline(folder)
    # Another pipeline may set names of its own, which a sample would not show.
    return _Pipeline(language, Recogniser.of(language) if is_default(folder) else None)
