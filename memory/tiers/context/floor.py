"""The relevance floor: whether a request calls for memories, and which hits. Pure: it reads no store."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from graph.records import Hit
from memory.tiers.context.calibration import probability
from memory.tiers.context.signals import Comparison

# A hit's bars are shares of the floor, so that one setting moves them all.
CHANCE_SHARE = 0.02
"""A hit's chance of holding the very thing needed. It is low, as that is often far down the list."""
LIKENESS_SHARE, HEALTH_LIKENESS_SHARE = 0.33, 0.6
BEST_WORK_SHARE, WORK_SHARE = 0.9, 0.55
"""The likeness that a working session's best turn needs, and then each of its others."""
FAR_BEHIND = 0.3
"""A statement with no word of the request needs some likeness to it, once another has this much more."""
_A_WORD = 0.1


def need(comparison: Comparison, personal_odds: float | None) -> float:
    """The probability that the request calls for memories, had that been as likely as not."""
    if personal_odds is None:
        return float(probability("plain_need", comparison.of_request()))
    return float(probability("need", comparison.of_request() | {"personal": personal_odds}))


def straying(comparison: Comparison, of_work: Collection[str], floor: float) -> set[str]:
    """Logs and code hold so many words that some match any request. So these must be near it in meaning."""
    likeness = {
        hit.id: each
        for hit, each in zip(comparison.hits, comparison.likeness, strict=True)
        if hit.id in of_work
    }
    is_near = max(likeness.values(), default=0) >= floor * BEST_WORK_SHARE
    return {key for key, each in likeness.items() if not is_near or each < floor * WORK_SHARE}


def clearing(comparison: Comparison, health: Collection[str], floor: float) -> list[Hit]:
    """The hits that clear the floor, best first. `health` holds the ids that face the bar for health."""
    hits, signals = comparison.hits, comparison.of_hits()
    chances = probability("bearing", signals)
    # A turn may matter only as the reply to another, so it needs no likeness of its own.
    is_outdone = np.logical_and(np.logical_not(signals["turn"]), np.greater(signals["behind"], FAR_BEHIND))
    bars = np.where(is_outdone, floor * LIKENESS_SHARE, -np.inf)
    bars[[hit.id in health for hit in hits]] = floor * HEALTH_LIKENESS_SHARE
    is_near = (comparison.likeness >= bars) | (comparison.coverage >= _A_WORD)
    clears = is_near & (chances >= floor * CHANCE_SHARE)
    # The search's own order knows of neighbours and dates, which the chances don't.
    order = np.argsort(-chances / np.arange(1, len(hits) + 1), kind="stable")
    return [hits[place] for place in order[clears[order]]]
