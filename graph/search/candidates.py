"""The first stage of a search: a few hundred passages that are worth scoring."""

from __future__ import annotations

from datetime import date
from typing import NamedTuple

import numpy as np

from graph.analysis import Vectors
from graph.search.arrays import NONE, Mask, Rows, Scores, best, distinct
from graph.search.catalog import DAY, EPOCH_DAY, Catalog
from graph.search.parts import Parts
from graph.search.query import Query
from graph.search.reading import ParsedQuery

_SEEDS = 32
"""How many passages each index offers, beyond the number of hits wanted."""
_SIDE_SEEDS = 12
_DAYS_TO_TELL = 10


class Source(NamedTuple):
    """Some of the passages, and how many of them each index offers."""

    allowed: Mask
    count_each: int
    worded: Rows
    """Those that hold terms of the query."""
    scores: Scores
    best_worded: Rows


class CandidateSources(NamedTuple):
    """Where candidates come from. Choosing them needs the query's words, and not yet its vector."""

    shown: Source
    dated: Source | None
    replaced: Source | None
    lessons: Source | None
    """They would be crowded out by the many turns that they were drawn from."""


def sources_of(parts: Parts, query: Query, reading: ParsedQuery, shown: Mask) -> CandidateSources:
    def source(allowed: Mask, count: int) -> Source:
        worded, scores = parts.keywords.bm25(reading.terms, allowed)
        return Source(allowed, count, worded, scores, worded[best(scores, count)])

    dated = replaced = lessons = None
    if reading.periods:
        dated = source(shown & _said_around(parts, *reading.periods[0]), _SIDE_SEEDS)
    if parts.catalog.rivals and query.graph_signals and not query.filters.as_of:
        replaced = source(parts.catalog.table["replaced"] & parts.catalog.table["alive"], _SIDE_SEEDS)
    if len(learned := parts.catalog.learned()):
        lessons = source(shown & np.isin(parts.catalog.table["head"], learned), _SIDE_SEEDS)
    return CandidateSources(source(shown, _SEEDS + query.k), dated, replaced, lessons)


def gather(parts: Parts, query: Query, sources: CandidateSources, vector: Vectors) -> Rows:
    """The candidate rows, in rising order. Some may be superseded ones that are not shown."""
    catalog, table = parts.catalog, parts.catalog.table
    rows = _seeds(parts, sources.shown, vector, query.k)
    if sources.dated:
        rows = np.concatenate((rows, _seeds(parts, sources.dated, vector)))
    if query.graph_signals:
        after = table["after"][rows]
        rows = np.concatenate((rows, table["before"][rows], after, table["after"][after[after != NONE]]))
        rows = rows[(rows != NONE) & sources.shown.allowed[rows]]
    for side in filter(None, (sources.replaced, sources.lessons)):
        rows = np.concatenate((rows, _seeds(parts, side, vector)))
    return distinct(_with_rivals(catalog, rows) if catalog.rivals else rows)


def _seeds(parts: Parts, source: Source, vector: Vectors, memories: int = 1) -> Rows:
    """The best passages by meaning and by keyword, from at least so many memories if there are any."""
    wanted, worded = source.count_each, source.best_worded
    while True:
        near, _ = parts.vectors.nearest(vector, wanted, source.allowed)
        rows = np.concatenate((near, worded))
        if len(near) < wanted or len(set(parts.catalog.table["head"][rows].tolist())) >= memories:
            return rows
        wanted *= 2
        worded = source.worded[best(source.scores, wanted)]


def _said_around(parts: Parts, first: date, last: date) -> Mask:
    at = parts.catalog.table["at"]
    start, end = first.toordinal() - EPOCH_DAY, last.toordinal() - EPOCH_DAY + _DAYS_TO_TELL
    around: Mask = (at >= start * DAY) & (at < end * DAY)
    return around


def _with_rivals(catalog: Catalog, rows: Rows) -> Rows:
    """With all that contradicts or superseded them, however indirectly."""
    found = rows.tolist()
    seen = set(found)
    for row in found:
        for rival in catalog.rivals_of(row):
            if rival not in seen:
                seen.add(rival)
                found.append(rival)
    return np.array(found, np.intp)
