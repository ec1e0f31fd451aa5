"""Which hits only repeat others. Consolidation copies words, and one saying shouldn't take two places."""

from __future__ import annotations

from collections.abc import Sequence

from graph.records import Hit, MemoryType
from graph.summaries import only_repeats

RESTATED_SHARE = 0.6
"""A turn adds nothing to the statements drawn from it once they have this share of its length."""


def repeats(hits: Sequence[Hit]) -> set[int]:
    """The places of turns that better statements restate, and of extracts, which only quote turns."""
    drawn: dict[str, int] = {}
    places = set()
    for place, hit in enumerate(hits):
        if only_repeats(hit):
            places.add(place)
        elif hit.memory_type is not MemoryType.EPISODE:
            drawn |= {source: drawn.get(source, 0) + len(hit.text) for source in hit.derived_from}
        elif drawn.get(hit.id, 0) >= RESTATED_SHARE * len(hit.text):
            places.add(place)
    return places


def distinct_first(hits: Sequence[Hit], k: int) -> list[Hit]:
    """The best `k`, in the order given. A repeat keeps its place only if no other hit wants it."""
    repeated = repeats(hits)
    places = sorted(range(len(hits)), key=lambda place: place in repeated)[:k]
    return [hits[place] for place in sorted(places)]
