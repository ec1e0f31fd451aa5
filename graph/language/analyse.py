"""Everything that the local models derive from a text, in one call."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from graph.analysis import Analysis, Span, Vectors
from graph.errors import ModelUnavailable
from graph.language import background
from graph.language.dates import find_periods
from graph.language.extraction import Prepared, extract, prepare
from graph.language.models import Models
from graph.language.passages import split_passages

if TYPE_CHECKING:
    from spacy.tokens import Doc

BATCH = 128
MAX_DATES = 200


class Utterance(NamedTuple):
    text: str
    speaker: str | None
    """Who "I" is. With none, it is the entity "user"."""
    at: datetime
    """When it was said, which anchors "yesterday"."""


def analyse(
    models: Models, utterances: Sequence[Utterance], progress: Callable[[int, int], None] | None = None
) -> list[Analysis]:
    """The passages, vectors, entities, facts and dates of each utterance.

    `progress` is given the number done and the total. A missing embedder raises `ModelUnavailable`;
    a missing spaCy pipeline gives analyses that are marked `reduced`.
    """
    analyses: list[Analysis] = []
    for start in range(0, len(utterances), BATCH):
        analyses.extend(_analyse_batch(models, utterances[start : start + BATCH]))
        if progress:
            progress(len(analyses), len(utterances))
    return analyses


def _analyse_batch(models: Models, utterances: Sequence[Utterance]) -> Iterator[Analysis]:
    texts = [utterance.text for utterance in utterances]
    passages = [split_passages(text) for text in texts]
    prepared = [prepare(text) for text in texts]
    # Parsing uses one core, and the embedder releases the interpreter's lock, so the two overlap.
    vectors = background.start(
        lambda: _embed(models, texts, passages), in_background=models.can_embed_in_background
    )
    docs = _parse(models, prepared)
    findings = [
        (*extract(text, doc, each.speaker), tuple(find_periods(each.text, each.at)[:MAX_DATES]))
        for each, text, doc in zip(utterances, prepared, docs, strict=True)
    ]
    for spans, rows, found, doc in zip(passages, vectors(), findings, docs, strict=True):
        yield Analysis(tuple(spans), rows, *found, reduced=doc is None)


def _embed(models: Models, texts: list[str], passages: list[list[Span]]) -> list[Vectors]:
    pieces = [text[start:end] for text, spans in zip(texts, passages, strict=True) for start, end in spans]
    boundaries = np.cumsum([len(spans) for spans in passages])[:-1]
    # Copies, so that a text's vectors don't keep its whole batch in memory.
    return [rows.copy() for rows in np.split(models.embed(pieces), boundaries)]


def _parse(models: Models, texts: list[Prepared]) -> Sequence[Doc | None]:
    try:
        return models.parse([text.to_parse for text in texts])
    except ModelUnavailable:  # reported through Analysis.reduced
        return [None] * len(texts)
