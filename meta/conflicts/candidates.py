"""The few stored memories that a new one could contradict, found by the indexes alone."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from graph.analysis import Analysis, Vectors
from graph.reading.statements import Rival
from graph.records import CLAIM_TYPES, Memory, MemoryType
from meta.conflicts.assertions import assertions_of

if TYPE_CHECKING:
    from graph.view import View

PER_SOURCE = 10
"""How many ids each index is asked for."""
ENTITIES = 4
"""How many of a text's entities are followed, rarest first."""
MOST = 12
"""How many current memories are compared, and as many past ones."""
LEAST_NEARNESS = 0.05
"""Below this two texts are not about the same thing."""
RARE_ENTITY = 0.2
"""What sharing an entity adds to a cosine, if no other memory mentions it."""
PROVISIONAL = "provisional"
"""In the details of a rule that binds until a language model has read its turn. Nothing is judged by it."""
MOST_RIVALS = 80
"""How many memories a reader that judges for itself is shown."""

_TYPES = CLAIM_TYPES | {MemoryType.GOAL}


def is_compared(memory: Memory) -> bool:
    """A goal that was only mentioned in a chat can be given up in one. `goals` manages the others."""
    is_mentioned = bool(memory.derived_from) and "goal" not in memory.details
    return memory.memory_type in CLAIM_TYPES or (memory.memory_type is MemoryType.GOAL and is_mentioned)


def find_candidates(
    view: View, memory: Memory, analysis: Analysis, also: Collection[str] = ()
) -> list[tuple[Memory, float]]:
    """Candidates with their nearness to the new memory, nearest first. Those of `also` are never left out."""
    index, vector = view.index, analysis.vectors[0]
    ids: dict[str, float] = {}
    # Asked twice, so that a long history of one fact can't crowd out its current value.
    for current_only in (True, False):
        ids.update((id, 0) for id, _ in index.nearest(vector, PER_SOURCE, _TYPES, current_only))
    ids.update((id, 0) for id, _ in index.matching(memory.text, PER_SOURCE, _TYPES))
    counts = {mention.key: index.mention_count(mention.key, _TYPES) for mention in analysis.mentions}
    for key in sorted(counts, key=counts.__getitem__)[:ENTITIES]:
        for id in index.mentioning(key, PER_SOURCE, _TYPES):
            ids[id] = max(ids.get(id, 0), RARE_ENTITY / counts[key] ** 0.5)
    ids.update((id, 2) for id in also if id in index)

    ids.pop(memory.id, None)  # an edit is no rival of its own old wording
    nearness = {id: float(index.vector(id) @ vector) + shared for id, shared in ids.items()}
    near = sorted((id for id in ids if nearness[id] >= LEAST_NEARNESS), key=nearness.__getitem__)
    most = MOST + len(also)
    found = [each for each in view.many(near[-2 * most :]) if _overlaps(each, memory)]
    found.sort(key=lambda each: (-nearness[each.id], each.order))
    current = [each for each in found if not each.superseded_at][:most]
    past = [each for each in found if each.superseded_at][:most]
    return [(each, nearness[each.id]) for each in current + past]


def find_rivals(view: View, texts: Sequence[str], vectors: Sequence[Vectors]) -> list[Rival]:
    """The current statements nearest to any of these texts, oldest first."""
    rankings = [
        [id for id, _ in found]
        for text, vector in zip(texts, vectors, strict=True)
        for found in (
            view.index.nearest(vector, MOST_RIVALS, _TYPES),
            view.index.matching(text, PER_SOURCE, _TYPES),
        )
    ]
    ranked = sorted((place, id) for ranking in rankings for place, id in enumerate(ranking))
    memories = view.many(list(dict.fromkeys(id for _, id in ranked))[:MOST_RIVALS])
    return [
        Rival(memory.id, text, memory.speaker, memory.at)
        for memory in sorted(memories, key=lambda each: (each.at, each.order))
        if is_compared(memory) and PROVISIONAL not in memory.details
        for assertion in assertions_of(view, memory, view.analysis(memory.id))
        for text in assertion.items or (assertion.text,)
    ]


def _overlaps(stored: Memory, new: Memory) -> bool:
    """Whether the two could hold at the same moment."""
    if stored.archived or stored.revision_of or not is_compared(stored) or PROVISIONAL in stored.details:
        return False
    if stored.at <= new.at:
        return stored.held_at(new.at)
    return new.held_at(stored.at)
