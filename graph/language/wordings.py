"""How a relation is worded: its form by grammar, and its meaning by a small fitted map of the embedder."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from graph.analysis import Vectors
from graph.language.models import DEFAULT_EMBEDDER, Models
from graph.search.terms import MINOR, terms
from graph.search.words import IRREGULAR

WEIGHTS = Path(__file__).with_name("wordings.npz")
# Chosen on held-out wordings, with `python -m training.wordings`.
ALIKE = 0.7
SURE = 0.3
"""How far from zero a direction must be."""

_COPULA_AND_ARTICLES = frozenset({"be", "is", "are", "am", "was", "were", "been", "being", "the", "a", "an"})
_HAVE = frozenset({"has", "had", "having"})
_OWN_PARTICIPLE = frozenset({"run", "set", "read", "put", "hit", "cut", "hurt", "let", "shut", "split"})


class Form(NamedTuple):
    """A wording in the active voice: "is owned by" is "own", turned round."""

    stems: tuple[str, ...]
    is_turned: bool
    phrase: str


class Meaning(NamedTuple):
    vector: Vectors
    direction: float
    """From -1 to 1. It is positive if the object is the end that is usually single, as in "reports to"."""

    def is_turned_from(self, other: Meaning) -> bool:
        return self.direction * other.direction < 0

    def likeness(self, other: Meaning) -> float:
        """Their cosine, or 0 where they differ or it is unclear which way either runs."""
        cosine = float(self.vector @ other.vector)
        return cosine if cosine >= ALIKE and min(abs(self.direction), abs(other.direction)) >= SURE else 0.0


_known: LRUCache[str, Meaning] = LRUCache(20_000)
_lock = threading.Lock()


@lru_cache(maxsize=20_000)
def form_of(relation: str) -> Form:
    words = relation.replace("_", " ").casefold().split()
    telling = ["have" if word in _HAVE else word for word in words if word not in _COPULA_AND_ARTICLES]
    is_passive = telling[1:][-1:] == ["by"] and (words[0] != telling[0] or any(map(_is_participle, telling)))
    if is_passive:
        telling.pop()
    elif len(telling) < 2 and len(words) > len(telling) and all(t[0] == MINOR for t in terms(relation)):
        telling = ["be", *telling]  # "is in" has no other verb
    phrase = " ".join(telling)
    return Form(tuple(term.removeprefix(MINOR) for term in terms(phrase)), is_passive, phrase)


def meanings(models: Models, relations: Sequence[str]) -> list[Meaning]:
    """It runs the default embedder, whichever one the store uses. Raises `ModelUnavailable`."""
    forms = [form_of(relation) for relation in relations]
    with _lock:
        found = {form.phrase: _known[form.phrase] for form in forms if form.phrase in _known}
    if new := sorted({form.phrase for form in forms} - found.keys()):
        found |= zip(new, mapped(embedded(models, new), _weights()), strict=True)
        with _lock:
            _known.update(found)
    plain = [found[form.phrase] for form in forms]
    return [
        each._replace(direction=-each.direction) if form.is_turned else each
        for each, form in zip(plain, forms, strict=True)
    ]


def has_one_subject(models: Models, relation: str) -> bool:
    """Whether the subject is the end that is usually single: a thing has one owner, who owns many."""
    return not form_of(relation).is_turned and meanings(models, [relation])[0].direction <= -SURE


def embedded(models: Models, phrases: Sequence[str]) -> Vectors:
    return replace(models, embedder=DEFAULT_EMBEDDER).embed([f"X {phrase} Y" for phrase in phrases])


def mapped(vectors: Vectors, weights: dict[str, Vectors]) -> list[Meaning]:
    inputs = (vectors - weights["centre"]) * weights["scale"]
    hidden = np.maximum(inputs @ weights["hidden"] + weights["bias"], 0)
    outputs = np.hstack([inputs, hidden]) @ weights["output"]
    return [Meaning(row[1:] / np.linalg.norm(row[1:]), float(np.tanh(row[0] / 2))) for row in outputs]


def forget_wordings() -> None:
    """Drop the wordings that this process has cached, after a purge."""
    form_of.cache_clear()
    with _lock:
        _known.clear()


def _is_participle(word: str) -> bool:
    return word.endswith(("ed", "en")) or word in IRREGULAR or word in _OWN_PARTICIPLE


@cache
def _weights() -> dict[str, Vectors]:
    with np.load(WEIGHTS) as stored:
        return {name: values.astype(np.float32) for name, values in stored.items()}
