"""What a question asks about and its evidence doesn't speak of. Related memories need not hold an answer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from graph.language.models import Models
from graph.search.terms import terms
from reasoning.answer import Hop
from reasoning.clues import Clues, Keyword, roots
from reasoning.sources import Sources

MEANT = 0.22
"""The default embedder's cosine from which a passage speaks of a word, as one on a kayak does of "boat"."""
ENOUGH = 0.5
"""The share of a question's words, names aside, that evidence must meet to be offered as an answer."""
MOST_READ = 20
"""How many pieces of evidence are looked at, the likeliest."""
FRAMING = frozenset(terms("name called kind type sort tell know remember please ever currently now"))
"""Words that frame a question, and that its answer seldom repeats. Written from general knowledge."""


class Gaps(NamedTuple):
    words: list[str]
    """The question's words that the evidence meets neither in spelling nor in meaning."""
    leave_no_answer: bool


def find_gaps(models: Models, sources: Sources, clues: Clues, ids: list[str], hops: Sequence[Hop]) -> Gaps:
    """Only linked memories count together, and a name starts the links: Bo's dog says nothing of Ana's."""
    held = {each: _roots_of(sources, each) for each in ids[:MOST_READ]}
    names = [word for word in clues.words if word.text in clues.names]
    asked = [word for word in clues.words if word not in names and not word.terms <= FRAMING]

    bearers = {name.text: _holding(name, held) | (clues.bearers(name) & held.keys()) for name in names}
    meeting = {word.text: _holding(word, held) | _meaning(word, held, models, clues) for word in asked}
    named = set[str]().union(*bearers.values())
    groups = [_reached(start, hops) for start in ([named] if named else [{each} for each in held])]
    unmet = min(({word for word in meeting if meeting[word].isdisjoint(group)} for group in groups), key=len)
    missing = unmet | {name for name in bearers if not bearers[name]}
    return Gaps(
        [word.text for word in clues.words if word.text in missing],
        leave_no_answer=len(asked) - len(unmet) < ENOUGH * len(asked),
    )


def _roots_of(sources: Sources, memory_id: str) -> set[str]:
    """A memory speaks of what it replaced: "moved to Berlin" says where Ana lives."""
    texts = (f"{memory.speaker or ''} {memory.text}" for memory in sources.versions(memory_id))
    return roots(term for text in texts for term in terms(text))


def _holding(word: Keyword, held: dict[str, set[str]]) -> set[str]:
    return {memory_id for memory_id in held if roots(word.terms) <= held[memory_id]}


def _meaning(word: Keyword, held: dict[str, set[str]], models: Models, clues: Clues) -> set[str]:
    vector = models.embed_query(word.text)
    return {memory_id for memory_id in held if clues.vector_of(memory_id) @ vector >= MEANT}


def _reached(start: set[str], hops: Sequence[Hop]) -> set[str]:
    reached = set(start)
    while further := {hop.target for hop in hops if hop.source in reached} - reached:
        reached |= further
    return reached
