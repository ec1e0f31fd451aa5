"""What a question gives the search to go on: its words, its meaning and the entities that it names."""

from __future__ import annotations

import calendar
import re
from collections.abc import Collection, Iterable
from math import log
from statistics import median
from typing import NamedTuple

from graph.analysis import Span, Vectors
from graph.records import Hit
from graph.search.query import Query
from graph.search.terms import key_terms, terms
from reasoning.sources import Sources

MOST_WORDS = 40
MEMORIES_A_WORD = 300
LEADERS = 10
ROOT_LETTERS = 5
"""A stemmer keeps "director" apart from "directed". Their first letters agree."""

# Cosines of the default embedder. An unrelated text seldom reaches the first, and a paraphrase the second.
RELATED = 0.3
PARAPHRASE = 0.7

_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)?(?:\+\+|#)?")
_CAPITALISED = re.compile(r"(?<=[^\s.!?:] )[\"'“‘(]?([A-ZÀ-Þ][^\W_]+)")
_CALENDAR = frozenset((*calendar.month_name, *calendar.day_name))


class Keyword(NamedTuple):
    """One keyword of the question."""

    text: str
    terms: frozenset[str]
    share: float
    """Its part of the question, by rarity. The shares of the words that some memory holds add up to 1."""
    gains: dict[str, float]
    """Its share, scaled by how strongly each memory holds it."""


class Clues:
    def __init__(self, sources: Sources, query: Query) -> None:
        self._sources = sources
        self.text, self.vector = query.text, query.vector
        self.matches = {match.id: match for match in sources.search(query)}
        """What plain search finds, best first."""
        scores = [max(match.score, 1e-6) for match in self.matches.values()]
        self._standings = {
            key: log(score / scores[0]) for key, score in zip(self.matches, scores, strict=True)
        }
        self._lowest = min(self._standings.values(), default=0)
        self.entities = sources.entities_in(query.text)[:MOST_WORDS]
        self.words = _weighed_words(sources, query.text)
        self.names = set(_CAPITALISED.findall(query.text)) - _CALENDAR
        """Its words that are capitalised inside a sentence."""

    def standing(self, memory_id: str) -> float:
        """The logarithm of its search score as a share of the best. What search didn't find stands last."""
        return self._standings.get(memory_id, self._lowest)

    def best_passage(self, memory_id: str) -> Span:
        if memory_id in self.matches:
            return self.matches[memory_id].passage
        analysis = self._sources.analysis(memory_id)
        return analysis.passages[int((analysis.vectors @ self.vector).argmax())]

    def hit(self, memory_id: str) -> Hit:
        """A memory as plain search scores it."""
        match = self.matches.get(memory_id)
        score, why = (match.score, match.why) if match else (0.0, {})
        return self._sources.hit(memory_id, score, why, self.best_passage(memory_id))

    def is_part(self, key: str) -> bool:
        """Whether the question names this entity inside a longer name, as "York" in "New York"."""
        return any(key != other and f" {key} " in f" {other} " for other in self.entities)

    def vector_of(self, memory_id: str) -> Vectors:
        """The vector of the passage that search matched, or else of the first, which costs no read."""
        match = self.matches.get(memory_id)
        if match is None or match.passage.start == 0:
            return self._sources.vector(memory_id)
        analysis = self._sources.analysis(memory_id)
        vector: Vectors = analysis.vectors[analysis.passages.index(match.passage)]
        return vector

    def closeness(self, memory_id: str) -> float:
        return float(self.vector_of(memory_id) @ self.vector)

    def held_by(self, text: str) -> frozenset[str]:
        """The question's words that a text holds."""
        held = set(terms(text))
        return frozenset(word.text for word in self.words if word.terms <= held)

    def bearers(self, name: Keyword) -> set[str]:
        """The memories that hold a name, or mention its entity by another."""
        keys = (key for key in self.entities if name.terms <= set(terms(key)))
        return {*name.gains, *(each for key in keys for each in self._sources.mentioning(key).ids)}

    def share_of(self, words: Collection[str]) -> float:
        return sum(word.share for word in self.words if word.text in words)

    def are_in_memory(self) -> bool:
        """Whether any memory bears on the question. Search gives the nearest ones, however far they are."""
        if not self.matches:
            return False
        nearest = max(map(self.closeness, list(self.matches)[:LEADERS]))
        if self._names_only_strangers():
            return nearest >= PARAPHRASE
        most_words = max(sum(each in word.gains for word in self.words) for each in self.matches)
        is_named = any(word.gains for word in self.words if word.text in self.names)
        return is_named or nearest >= RELATED or 2 * most_words >= len(self.words) > 0

    def _names_only_strangers(self) -> bool:
        """What is known of Ana's home says nothing of Zed's, however alike the two sentences are."""
        names = [word for word in self.words if word.text in self.names]
        if not names or any(word.gains for word in names):
            return False
        speakers = " ".join(self._sources.memory(each).speaker or "" for each in self.matches)
        return self.held_by(speakers).isdisjoint(word.text for word in names)


def roots(words: Iterable[str]) -> set[str]:
    return {term[:ROOT_LETTERS] for term in words}


def _weighed_words(sources: Sources, question: str) -> list[Keyword]:
    wanted = set(key_terms(question))
    spellings: dict[frozenset[str], str] = {}
    for text in _WORD.findall(question):
        if len(spellings) < MOST_WORDS and (found := frozenset(terms(text)) & wanted):
            spellings.setdefault(found, re.split("['’]s$", text)[0])
    scores = {found: sources.holding(text, MEMORIES_A_WORD) for found, text in spellings.items()}
    rarities = {found: median(held.values() or [0]) for found, held in scores.items()}
    total = sum(rarities.values()) or 1
    return [
        Keyword(
            text, found, rarities[found] / total, {key: score / total for key, score in scores[found].items()}
        )
        for found, text in spellings.items()
    ]
