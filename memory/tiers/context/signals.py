"""What the embedder and the index can tell, at little cost, of whether a request calls for some hits."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import log

import numpy as np

from graph.analysis import Vectors
from graph.language.models import Models
from graph.language.names import entity_key, name_candidates
from graph.namespace import Namespace
from graph.records import Hit, MemoryType
from graph.search.traits import has_name, personal
from graph.search.words import ROLES
from memory.tiers.context.calibration import Numbers, Signals, has_probes

WEIGHED_HITS = 20
"""Only these decide whether anything is recalled, so that the budget doesn't."""
_LARGEST_FITTED = 1000
_STRANGERS = (
    "The ferry leaves from the north pier.",
    "She kept the receipts in a shoebox.",
    "Our team finished the audit early.",
    "I never got the hang of knitting.",
    "The cache is cleared on every restart.",
    "Granite weathers more slowly than limestone.",
    "He was elected to the council twice.",
    "We painted the hallway yellow.",
)
"""Sentences about nothing in particular. Their cosine with a request is this embedder's zero."""


@dataclass(frozen=True, slots=True, eq=False)
class Comparison:
    """A request beside its hits, of which there is at least one. Each array runs over the hits."""

    text: str
    hits: Sequence[Hit]
    likeness: Numbers
    """The cosine, from 0 for a stranger to 1."""
    coverage: Numbers
    shares_entity: Numbers
    by_named_speaker: Numbers
    stored: int

    def of_request(self) -> dict[str, float]:
        likeness, coverage = self.likeness[:WEIGHED_HITS], self.coverage[:WEIGHED_HITS]
        shares_entity = bool(self.shares_entity[:WEIGHED_HITS].any())
        names_speaker = bool(self.by_named_speaker[:WEIGHED_HITS].any())
        return {
            "likeness": float(likeness.max()),
            "few_best": float(np.sort(likeness)[-3:].mean()),
            "coverage": float(coverage.max()),
            "both": float((likeness * coverage).max()),
            "entity": shares_entity,
            "speaker": names_speaker,
            "strange_name": has_name(self.text) and not (shares_entity or names_speaker),
            "first_person": personal(self.text) > 0,
            "stored": log(min(self.stored, _LARGEST_FITTED)),
        }

    def of_hits(self) -> Signals:
        scores = np.array([hit.score for hit in self.hits]) + 1e-3
        return {
            "likeness": self.likeness,
            "behind": self.likeness[:WEIGHED_HITS].max() - self.likeness,
            "coverage": self.coverage,
            "entity": self.shares_entity,
            "speaker": self.by_named_speaker,
            "score": np.log(scores / scores.max()),
            "rank": np.log1p(np.arange(len(scores))),
            "turn": np.array([hit.memory_type is MemoryType.EPISODE for hit in self.hits], float),
            "asks": np.array([hit.text.rstrip().endswith("?") for hit in self.hits], float),
        }


def compare(namespaces: Sequence[Namespace], text: str, vector: Vectors, hits: Sequence[Hit]) -> Comparison:
    cosines, coverage, shares_entity = np.zeros((3, len(hits)))
    names, stored = set(name_candidates(text)), len(hits)
    for namespace in namespaces:
        with namespace.read() as view:
            index = view.index
            # Another thread may have forgotten a hit since the search.
            places = [n for n, hit in enumerate(hits) if hit.namespace == namespace.name and hit.id in index]
            ids = [hits[place].id for place in places]
            cosines[places], coverage[places] = index.compare(text, vector, ids)
            named = {name for key in index.entities_in(text) for name in index.names(key)}
            shares_entity[places] = [not named.isdisjoint(index.entities_of(id)) for id in ids]
            stored = max(stored, len(index))
    zero = _zero(namespaces[0].models, vector)
    speakers = {each: _is_named(each, names) for each in {hit.speaker for hit in hits}}
    spoken = np.array([speakers[hit.speaker] for hit in hits], float)
    return Comparison(text, hits, (cosines - zero) / (1 - zero), coverage, shares_entity, spoken, stored)


def _is_named(speaker: str | None, names: set[str]) -> bool:
    key = entity_key(speaker or "")
    return key not in ROLES and not names.isdisjoint((key, key.partition(" ")[0]))


def _zero(models: Models, vector: Vectors) -> float:
    """Other embedders put unrelated texts nearer than the fitted one does, so they use the nearest."""
    cosines = _strangers(models) @ vector
    return float(cosines.mean() if has_probes(models) else cosines.max())


@cache
def _strangers(models: Models) -> Vectors:
    return models.embed(_STRANGERS)
