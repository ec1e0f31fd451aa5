"""The read path: search, rerank, reinforce."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

from graph.analysis import Embedding
from graph.language.models import Models
from graph.namespace import Namespace
from graph.records import Hit, Memory, Usage, utc_now
from memory.requests import Listing, Recall
from memory.tiers.long_term.repeats import distinct_first, repeats

SPARE_HITS = 10
"""How many more hits are found to take the places of repeats."""
RERANKED_CANDIDATES = 30
RERANK_WEIGHT = 0.3
"""The cross-encoder reads each memory alone, so the graph's evidence keeps the larger share."""


def recall(
    namespaces: Sequence[Namespace],
    request: Recall,
    embedding: Embedding | None = None,
    *,
    graph_signals: bool,
) -> list[Hit]:
    """The best hits among these namespaces. Of equal ones, the first namespace's come first."""
    filters = request.filters()
    k = max(request.k, RERANKED_CANDIDATES) if request.rerank else request.k
    hits = [
        hit
        for namespace in namespaces
        for hit in _distinct(
            partial(
                namespace.search,
                request.query,
                filters=filters,
                graph_signals=graph_signals,
                embedding=embedding,
            ),
            k,
            request.min_score or 0,
        )
    ]
    if len(namespaces) > 1:
        hits.sort(key=lambda hit: -hit.score)
    if request.rerank:
        hits = _reranked(namespaces[0].models, request.query, hits[:k])
    return [hit for hit in hits if hit.score >= (request.min_score or 0)][: request.k]


def reinforce(namespace: Namespace, hits: Sequence[Hit], request: Recall) -> None:
    ids = defaultdict(list)
    for hit in hits:
        ids[hit.namespace].append(hit.id)
    for name, used in ids.items():
        home = namespace if name == namespace.name else replace(namespace, name=name)
        home.reinforce(used, Usage(recalls=1, last_used=request.now or utc_now()))


def listed(namespace: Namespace, request: Listing) -> list[Memory]:
    filters = request.filters(speaker=request.speaker, since=request.since, until=request.until)
    with namespace.read() as view:
        ids = view.index.select(filters)[request.offset :][: request.limit]
        return [memory.detached() for memory in view.many(ids)]


def moments(namespace: Namespace, request: Listing) -> list[datetime]:
    with namespace.read() as view:
        return view.index.moments(request.since, request.until)


def _distinct(search: Callable[[int], list[Hit]], k: int, min_score: float) -> list[Hit]:
    """It searches a second time only when a hit may have to give up its place."""
    hits = search(k)
    if len(hits) < k or not repeats(hits):
        return hits
    wider = search(k + SPARE_HITS)
    return distinct_first([*wider[:k], *(hit for hit in wider[k:] if hit.score >= min_score)], k)


def _reranked(models: Models, query: str, hits: Sequence[Hit]) -> list[Hit]:
    texts = [f"{hit.speaker}: {hit.text}" if hit.speaker else hit.text for hit in hits]
    rescored = []
    for hit, relevance in zip(hits, models.rerank(query, texts), strict=True):
        why = {signal: share * (1 - RERANK_WEIGHT) for signal, share in hit.why.items()}
        why["rerank"] = relevance * RERANK_WEIGHT
        rescored.append(hit.replace(score=hit.score * (1 - RERANK_WEIGHT) + why["rerank"], why=why))
    return sorted(rescored, key=lambda hit: -hit.score)
