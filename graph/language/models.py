"""The local models behind one cheap value. Each loads once a process, on first use."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.typing import NDArray

from graph.analysis import Embedding, Vectors
from graph.errors import InvalidInput, ModelUnavailable
from graph.forking import unforked
from graph.language import background, onnx_embedder
from graph.language.fitted.layout import RELATIONS, Token, entailment_ids, pair_ids, turn_tokens
from graph.language.fitted.runtime import FittedModel
from graph.language.fitted.sources import LARGE, RERANKER, Task
from graph.language.loading import Shelf, well_formed
from graph.language.onnx_embedder import OnnxEmbedder
from graph.language.onnx_reranker import OnnxReranker
from graph.language.parser import Parser
from graph.language.pipeline import DEFAULT_PIPELINE, ensure_pipeline
from graph.language.torch_models import Entailer, Entailment, Reranker, TorchEmbedder

if TYPE_CHECKING:
    from spacy.tokens import Doc

__all__ = ["DEFAULT_EMBEDDER", "DEFAULT_ENTAILMENT", "DEFAULT_RERANKER", "Entailment", "Models"]

Result = TypeVar("Result")

DEFAULT_EMBEDDER = onnx_embedder.NAME
DEFAULT_ENTAILMENT = LARGE.name
DEFAULT_RERANKER = RERANKER.name

MAX_DEFAULT_THREADS = 4
"""A library shouldn't take a whole large machine unasked."""
MAX_MODEL_CHARACTERS = 40_000
"""More than fits a window of 8,192 tokens. Cutting here saves tokenizing what a model would drop."""

_embedders: Shelf[OnnxEmbedder | TorchEmbedder] = Shelf("embedder")
_parsers: Shelf[Parser] = Shelf("spaCy pipeline")
_fitted: Shelf[FittedModel] = Shelf("fitted model")
_entailers: Shelf[Entailer] = Shelf("entailment model")
_rerankers: Shelf[Reranker] = Shelf("reranker")
_default_reranker: Shelf[OnnxReranker] = Shelf("reranker")


@dataclass(frozen=True, slots=True)
class Models:
    """Which models to use. Every call is thread-safe, and raises `ModelUnavailable` if its model won't load.

    A model is a Hugging Face name or a folder; `spacy_model` is an installed pipeline or a folder.
    """

    embedder: str = DEFAULT_EMBEDDER
    entailment: str = DEFAULT_ENTAILMENT
    reranker: str = DEFAULT_RERANKER
    spacy_model: str | None = None
    threads: int | None = None

    def __post_init__(self) -> None:
        if self.threads is not None and self.threads < 1:
            raise InvalidInput(f"threads must be at least 1, not {self.threads}.")

    @property
    def thread_count(self) -> int:
        """`threads`, else MEMORY_THREADS, else the number of cores up to four."""
        return self.threads or _default_threads()

    @property
    def has_embedder(self) -> bool:
        """Whether it is loaded."""
        return self.embedder in _embedders

    @property
    def has_rule_judge(self) -> bool:
        return "rule_judge" in _fitted

    @property
    def can_embed_in_background(self) -> bool:
        """Not before the embedder has loaded: a download must stay in the thread that Ctrl-C interrupts."""
        return self.has_embedder and self.thread_count > 1

    @unforked()
    def embed(self, texts: Sequence[str]) -> Vectors:
        """A unit row for each document. A text's vector doesn't depend on its batch."""
        return self._embedder().embed([_readable(text) for text in texts], self.thread_count)

    @contextmanager
    def embedding(self, texts: Sequence[str]) -> Iterator[Callable[[], Vectors]]:
        """Begin `embed` on every core but the caller's, and give the function that finishes it."""
        if texts and self.embedder == DEFAULT_EMBEDDER and self.can_embed_in_background:
            with background.share(lambda text: self.embed([text]), texts, self.thread_count - 1) as finish:
                yield lambda: np.concatenate(finish())
        else:
            yield background.start(lambda: self.embed(texts), in_background=self.can_embed_in_background)

    @unforked()
    def embed_query(self, text: str) -> Vectors:
        """One unit vector, made with the model's query prompt if it has one."""
        return self._embedder().embed_query(_readable(text))

    @unforked()
    def embed_words(self, text: str) -> Embedding:
        """The vector of `embed_query` and, from the default embedder, those of the query's words."""
        embedder = self._embedder()
        if isinstance(embedder, OnnxEmbedder):
            return embedder.embed_words(_readable(text))
        return Embedding(self.embed_query(text))

    def start_query(self, text: str) -> Callable[[], Embedding]:
        """Begin `embed_words`, and give the function that waits for it. The wait is a few milliseconds.

        An embedder that is slower, or still has to load, finishes before this returns.
        """
        is_quick = self.embedder == DEFAULT_EMBEDDER and self.can_embed_in_background
        return background.start(lambda: self.embed_words(text), in_background=is_quick)

    @unforked()
    def parse(self, texts: Sequence[str]) -> list[Doc]:
        """A parse of each text's first 20,000 characters. Parses are shared: don't change them."""
        if not texts:
            return []
        name = self.spacy_model or DEFAULT_PIPELINE
        parser = _parsers.get(name, lambda: Parser(ensure_pipeline(name)))
        return parser.parse([_readable(text) for text in texts])

    @unforked()
    def tag(self, ids: Sequence[int]) -> list[NDArray[np.float32]]:
        """The tagger's log-probabilities for these tokens, which `graph.reading.marks` decodes."""
        return _fitted_model("tagger").run(ids)

    def relate(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
        """For each older and newer statement, the probability of each of `RELATIONS`."""
        scores = self._judged("judge", pairs)
        return [dict(zip(RELATIONS, np.exp(each[0]).tolist(), strict=True)) for each in scores]

    @unforked()
    def tag_rule(self, texts: Sequence[str]) -> tuple[list[Token], list[NDArray[np.float32]]]:
        """The tokens of a rule's place and text, and the log-probabilities that the rule tagger gives."""
        tagger = _fitted_model("rule_tagger")
        tokens = turn_tokens([_readable(text) for text in texts])
        return tokens, tagger.run([token.id for token in tokens])

    def judge_actions(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[float, float]]:
        """For each action and rule or act: the probabilities that it breaks the one, and does the other."""
        return [
            (math.exp(breaks[1]), math.exp(does[1])) for breaks, does in self._judged("rule_judge", pairs)
        ]

    @unforked()
    def point(self, tokens: Callable[[], list[Token]]) -> tuple[list[Token], list[NDArray[np.float32]]]:
        """The answerer's log-probabilities. The tokens are made once it has loaded, with its tokenizer."""
        if self.awaits_rule_judge:
            raise ModelUnavailable("the answerer's base model is still being prepared")
        answerer, made = _fitted_model("answerer"), tokens()
        return made, answerer.run([token.id for token in made])

    @staticmethod
    def promise_rule_judge() -> None:
        """Say that another thread will load it, so that work which can do without it need not wait."""
        _fitted.promise("rule_judge")

    @property
    def awaits_rule_judge(self) -> bool:
        return _fitted.is_awaited("rule_judge")

    @unforked()
    def _judged(self, task: Task, pairs: Sequence[tuple[str, str]]) -> list[list[NDArray[np.float32]]]:
        if not pairs:
            return []
        judge = _fitted_model(task)
        return self._each_pair(lambda first, second: judge.run(pair_ids(first, second)), pairs)

    def _each_pair(self, run: Callable[[str, str], Result], pairs: Sequence[tuple[str, str]]) -> list[Result]:
        """The pairs are shared among the threads."""

        def weigh(share: Sequence[tuple[str, str]]) -> list[Result]:
            return [run(_readable(first), _readable(second)) for first, second in share]

        size = -(-len(pairs) // self.thread_count)
        others = [
            background.start(partial(weigh, pairs[start : start + size]), in_background=True)
            for start in range(size, len(pairs), size)
        ]
        return [*weigh(pairs[:size]), *(each for wait in others for each in wait())]

    @unforked()
    def load_tagger(self) -> None:
        """Call before tokenizing for it, so that a failed download is a `ModelUnavailable`."""
        _fitted_model("tagger")

    @unforked()
    def entail(self, pairs: Sequence[tuple[str, str]]) -> list[Entailment]:
        """How each premise bears on its hypothesis."""
        if not pairs:
            return []
        if self.entailment == DEFAULT_ENTAILMENT:
            model = _fitted_model("entailment")
            scores = self._each_pair(lambda first, second: model.run(entailment_ids(first, second)), pairs)
            return [Entailment(*np.exp(each[0]).tolist()) for each in scores]
        threads = self.thread_count
        entailer = _entailers.get(self.entailment, lambda: Entailer(self.entailment, threads))
        return entailer.entail([(_readable(premise), _readable(hypothesis)) for premise, hypothesis in pairs])

    @unforked()
    def rerank(self, query: str, texts: Sequence[str]) -> list[float]:
        """Each text's relevance to the query, from 0 to 1."""
        if not texts:
            return []
        if self.reranker == DEFAULT_RERANKER:
            model = _default_reranker.get(self.reranker, OnnxReranker)
            return self._each_pair(model.relevance, [(query, text) for text in texts])
        threads = self.thread_count
        reranker = _rerankers.get(self.reranker, lambda: Reranker(self.reranker, threads))
        return reranker.rerank(_readable(query), [_readable(text) for text in texts])

    @staticmethod
    @unforked()
    def forget_texts() -> None:
        """Drop all that this process's parsers keep of the texts that they have read. Call after a purge."""
        for parser in _parsers.loaded():
            parser.forget_texts()

    def _embedder(self) -> OnnxEmbedder | TorchEmbedder:
        if self.embedder == DEFAULT_EMBEDDER:
            return _embedders.get(self.embedder, OnnxEmbedder)
        threads = self.thread_count
        return _embedders.get(self.embedder, lambda: TorchEmbedder(self.embedder, threads))


def _fitted_model(task: Task) -> FittedModel:
    return _fitted.get(task, lambda: FittedModel(task))


def _default_threads() -> int:
    if setting := os.environ.get("MEMORY_THREADS", "").strip():
        if not setting.isdecimal() or int(setting) < 1:
            raise InvalidInput(f"MEMORY_THREADS must be a whole number from 1 up, not {setting!r}.")
        return int(setting)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_DEFAULT_THREADS)


def _readable(text: str) -> str:
    return well_formed(text[:MAX_MODEL_CHARACTERS])
