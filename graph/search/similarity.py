"""How like a text each memory is, by one measure alone. Recall weighs many, in `ranking`."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from graph.analysis import Vectors
from graph.search.arrays import Mask, Rows, Scores, best
from graph.search.catalog import Catalog
from graph.search.keywords import occurrences
from graph.search.parts import Parts
from graph.search.terms import key_terms


def nearest(parts: Parts, vector: Vectors, k: int, allowed: Mask) -> list[tuple[str, float]]:
    return _best_memories(parts.catalog, lambda wanted: parts.vectors.nearest(vector, wanted, allowed), k)


def matching(parts: Parts, text: str, k: int, allowed: Mask) -> list[tuple[str, float]]:
    rows, scores = parts.keywords.bm25(parts.keywords.find(key_terms(text)), allowed)
    return _best_memories(parts.catalog, lambda wanted: (rows[top := best(scores, wanted)], scores[top]), k)


def compare(parts: Parts, text: str, vector: Vectors, ids: Sequence[str]) -> tuple[Scores, Scores]:
    if not ids:
        return np.zeros(0), np.zeros(0)
    keywords, passages = parts.keywords, [parts.catalog.rows(id) for id in ids]
    rows, starts = np.concatenate(passages), np.cumsum([0, *map(len, passages[:-1])])
    terms = [keywords.with_variants(hits) for hits in keywords.find(key_terms(text))]
    rarities = np.array([hits.rarity for hits in terms])
    covered = rarities @ occurrences(terms, rows).presence / (rarities.sum() + 1e-9)
    cosines = np.vecdot(parts.vectors.get(rows), vector)
    return np.maximum.reduceat(cosines, starts), np.maximum.reduceat(covered, starts)


def _best_memories(
    catalog: Catalog, find: Callable[[int], tuple[Rows, Scores]], k: int
) -> list[tuple[str, float]]:
    """Ask for more passages until they come from k memories, or there are no more."""
    wanted = 2 * k
    while True:
        rows, scores = find(wanted)
        ranking = np.lexsort((catalog.table["order"][rows], scores))[::-1]
        memories: dict[str, float] = {}
        for id, score in zip(catalog.ids_of(rows[ranking]), scores[ranking].tolist(), strict=True):
            memories.setdefault(id, score)
        if len(memories) >= k or len(rows) < wanted:
            return list(memories.items())[:k]
        wanted *= 4
