"""Telling a person's given name from a place's, by a line that was fitted through the embedder's vectors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from graph.analysis import Vectors
from graph.language.models import DEFAULT_EMBEDDER, Models

WEIGHTS = Path(__file__).with_name("given_names.npy")
SURE = 0.3
"""On a scale from -1 for a place to 1 for a person. Chosen with `python -m training.given_names`."""


def given_names(models: Models, words: Sequence[str]) -> set[str]:
    """Those of the words that are surely a person's name. Raises `ModelUnavailable`."""
    scores = features(models, words) @ _weights() if words else ()
    return {word for word, score in zip(words, scores, strict=True) if score >= SURE}


def features(models: Models, words: Sequence[str]) -> Vectors:
    return np.pad(
        replace(models, embedder=DEFAULT_EMBEDDER).embed(words), [(0, 0), (0, 1)], constant_values=1
    )


@cache
def _weights() -> Vectors:
    weights: Vectors = np.load(WEIGHTS)
    return weights
