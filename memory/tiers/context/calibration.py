"""The logistic models behind the relevance floor. `training/relevance.py` fits them."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from graph.analysis import Vectors
from graph.language.models import DEFAULT_EMBEDDER, Models
from graph.namespace import Namespace

WEIGHTS = Path(__file__).with_name("calibration.json")

Numbers: TypeAlias = NDArray[np.floating[Any]]
Signals: TypeAlias = Mapping[str, float | Numbers]
Probe = Literal["personal", "past", "bodily", "outing", "diet", "access", "manner", "health"]
"""Read from a vector. A request is about the asker's own affairs; asks what held before; touches food,
medicine or exertion; is about going or staying somewhere. A memory limits what someone may eat or take;
limits where they can go; says how they want to be answered. Either tells of someone's health."""


def has_probes(models: Models) -> bool:
    """A probe is a direction among one embedder's vectors, and means nothing among another's."""
    return models.embedder == DEFAULT_EMBEDDER


def _log_odds(probe: Probe, vectors: Vectors) -> Numbers:
    fitted = _fitted()[probe]
    odds: Numbers = np.vecdot(vectors, fitted["direction"]) + fitted["bias"]
    return odds


def odds_of_request(models: Models, vector: Vectors) -> dict[Probe, float]:
    """With no probes, it is empty."""
    probes: tuple[Probe, ...] = ("personal", "past", "bodily", "outing", "health")
    return {probe: float(_log_odds(probe, vector)) for probe in probes if has_probes(models)}


def found_in(probe: Probe, namespaces: Sequence[Namespace], ids: Collection[str]) -> set[str]:
    """The memories of which a probe holds, by their stored vectors. With no probes, none."""
    found: set[str] = set()
    for namespace in namespaces if has_probes(namespaces[0].models) else ():
        with namespace.read() as view:
            view.require_embedder()
            if own := [id for id in ids if id in view.index]:
                passages = [view.index.vectors(id) for id in own]
                owners = np.repeat(own, list(map(len, passages)))
                found.update(owners[_log_odds(probe, np.concatenate(passages)) > 0].tolist())
    return found


def probability(model: Literal["need", "plain_need", "bearing"], signals: Signals) -> Numbers:
    weights = _fitted()[model]
    odds = sum((weights[name] * value for name, value in signals.items()), weights["bias"])
    chance: Numbers = 1 / (1 + np.exp(-odds))
    return chance


@cache
def _fitted() -> dict[str, dict[str, Numbers]]:
    models = json.loads(WEIGHTS.read_text("utf-8"))
    return {name: {key: np.array(value) for key, value in model.items()} for name, model in models.items()}
