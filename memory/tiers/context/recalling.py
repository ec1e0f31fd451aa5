"""What a context recalls for a message: nothing, unless the message is likely to call for it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from datetime import datetime
from itertools import chain, zip_longest
from typing import TYPE_CHECKING, NamedTuple

from graph.records import Hit, Memory, MemoryType
from graph.summaries import only_repeats
from graph.validation import MAX_QUERY_CHARACTERS
from memory.requests import Recall
from memory.tiers.context import calibration
from memory.tiers.context.floor import clearing, need, straying
from memory.tiers.context.links import with_links
from memory.tiers.context.signals import compare
from memory.tiers.importance import CHATTER
from memory.tiers.messages import role_of
from memory.work.learning import logged

if TYPE_CHECKING:
    from memory.tiers.long_term import LongTermMemory

BODILY_ODDS = -1.0
"""Below even, since a missing allergy costs more than a needless one."""
LONG_MESSAGE, END = 600, 200
"""In characters. A long message's request is at one of its ends, and is drowned by what was pasted."""
MOST_READ = 4000
TOPIC_TURNS = 3
"""A reply such as "yes, the first" is about food if one of this many latest turns was."""


class Recalled(NamedTuple):
    ranked: list[Hit]
    """Every hit, best first, whatever the floor."""
    shown: list[Hit]
    is_personal: bool = False
    """The message calls for memories, and is about the user's own affairs."""
    is_bodily: bool = False
    """An allergy or a condition could bear on the message."""
    is_outing: bool = False
    """A need for access could."""


def recall(long_term: LongTermMemory, message: str, k: int, now: datetime, seen: Sequence[str]) -> Recalled:
    """`seen` holds the recent turns' ids, in order. That a message resembles them is no reason to recall."""
    floor = long_term.settings.relevance_floor
    if not floor:
        hits = long_term.search(Recall.of(query=message[-MAX_QUERY_CHARACTERS:], k=k, now=now))
        return Recalled(hits, list(filter(_says_something, hits)))
    parts = [_recall_part(long_term, part, message, k, now, seen) for part in _parts(message)]
    own, latest = [long_term.namespace], seen[-TOPIC_TURNS:]
    return Recalled(
        _merged([part.ranked for part in parts]),
        _merged([part.shown for part in parts]),
        any(part.is_personal for part in parts),
        any(part.is_bodily for part in parts) or bool(calibration.found_in("bodily", own, latest)),
        any(part.is_outing for part in parts) or bool(calibration.found_in("outing", own, latest)),
    )


def news(hits: Sequence[Hit], message: str, seen: Collection[str] = ()) -> list[Hit]:
    """Without the message itself, which is usually observed first, and what was drawn from it."""
    echoes = {hit.id for hit in hits if hit.memory_type is MemoryType.EPISODE and hit.text in message}
    return [
        hit
        for hit in hits
        if hit.id not in seen and hit.id not in echoes and _says_something(hit)
        if not (hit.derived_from and echoes.issuperset(hit.derived_from))
    ]


def _recall_part(
    long_term: LongTermMemory, text: str, message: str, k: int, now: datetime, seen: Collection[str]
) -> Recalled:
    namespaces, floor = [long_term.namespace, *long_term.shared], long_term.settings.relevance_floor
    request = Recall.of(query=text, k=k + len(seen), now=now)
    embedding = long_term.namespace.models.embed_words(text)
    ranked, vector = long_term.search(request, embedding), embedding.vector
    odds = calibration.odds_of_request(long_term.namespace.models, vector)
    is_bodily, is_outing = odds.get("bodily", 0) > BODILY_ODDS, odds.get("outing", 0) > 0
    quiet = Recalled(ranked, [], is_bodily=is_bodily, is_outing=is_outing)
    if not (hits := news(ranked, message, seen)):
        return quiet
    comparison = compare(namespaces, text, vector, hits)
    if stray := straying(comparison, logged(namespaces, hits), floor):
        if not (hits := [hit for hit in hits if hit.id not in stray]):
            return quiet
        comparison = compare(namespaces, text, vector, hits)
    if need(comparison, odds.get("personal")) < floor:
        return quiet
    guarded = [] if odds.get("health", 0) > 0 else [hit.id for hit in hits]
    kept = clearing(comparison, calibration.found_in("health", namespaces, guarded), floor)
    shown = with_links(namespaces, kept, text, vector, now, asks_past=odds.get("past", 0) > 0)
    return quiet._replace(shown=shown, is_personal=odds.get("personal", 0) >= 0)


def _parts(message: str) -> list[str]:
    if len(message) <= LONG_MESSAGE:
        return [message]
    opening, closing = message[:END].partition("\n")[0], message[-END:].rpartition("\n")[2]
    return [closing, opening, message[:MOST_READ]]


def _merged(rankings: Sequence[Sequence[Hit]]) -> list[Hit]:
    """Each ranking's best, then each one's second, and so on."""
    merged: dict[str, Hit] = {}
    for hit in filter(None, chain.from_iterable(zip_longest(*rankings))):
        merged.setdefault(hit.id, hit)
    return list(merged.values())


def _says_something(memory: Memory) -> bool:
    """A bare "thanks" ranks on its neighbours' words, and an extract only quotes turns."""
    return not (only_repeats(memory) or (role_of(memory) is not None and memory.importance <= CHATTER))
