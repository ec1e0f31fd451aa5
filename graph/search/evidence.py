"""What the indexes know about the candidates of one query, laid out for the signals."""

from __future__ import annotations

from functools import reduce
from math import sqrt
from operator import or_
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graph.analysis import Vectors
from graph.search.arrays import NONE, Mask, Rows, Scores, best, distinct
from graph.search.keywords import Occurrences, occurrences
from graph.search.parts import Parts
from graph.search.query import Query
from graph.search.reading import ParsedQuery
from graph.search.terms import terms as terms_of

BACK, AHEAD = 5, 2
"""How many passages before and after a candidate are its context."""
HERE = BACK
_MOST_WORDS = 8
_STAND_IN = 0.5  # a whole query comes about twice as near to a passage as one of its words does
_NEAREST = 0.35  # a very short passage comes far nearer to a word than the weights were fitted for
_WEAKEST_MATCH = 0.2
_SHORTEST = 0.1  # squared; centring a store of near duplicates would otherwise magnify noise


class RankingInputs:
    """The last axis of every array runs over the candidates."""

    def __init__(self, parts: Parts, query: Query, reading: ParsedQuery, rows: Rows, asked: Vectors) -> None:
        """`asked` is the query's vector, less what all the memories share and less the speakers' names."""
        self.parts, self.query, self.reading, self.rows = parts, query, reading, rows
        self.window = self._window()
        """The rows around each candidate, which is at HERE. NONE where the conversation ends."""
        self.passages_before: Rows = np.add.reduce(self.window[:HERE] != NONE)
        self.is_turn: Mask = parts.catalog.are_turns(rows) & query.graph_signals
        self.are_all_turns = np.count_nonzero(self.is_turn) == len(rows)
        self._sessions = np.where(self.is_turn, self.field("session"), NONE)
        self._speakers = self.field("speaker")
        around = distinct(self.window)
        places = around.searchsorted(self.window)
        self._read_terms(around, places)
        self._read_vectors(around, places, asked)

    def field(self, name: str) -> NDArray[Any]:
        return self.parts.catalog.table[name][self.rows]

    def trait(self, name: str, step: int = 0) -> NDArray[Any]:
        """A trait of each candidate, or of the passage so many steps from it."""
        rows = self.window[HERE + step]
        values: NDArray[Any] = self.parts.traits[name][rows]
        return values * (rows != NONE) if step else values

    def spoken_by(self, codes: list[int]) -> Mask:
        found: Mask = reduce(or_, [self._speakers == code for code in codes])
        return found

    def session_lead(self, values: Scores) -> Scores:
        """How far the best turn of each turn's session is ahead of it."""
        highest = np.empty(len(self.parts.catalog.sessions) + 1, values.dtype)
        highest[self._sessions] = values
        np.maximum.at(highest, self._sessions, values)
        lead: Scores = (highest[self._sessions] - values) * self.is_turn
        return lead

    def _window(self) -> Rows:
        window = np.full((BACK + 1 + AHEAD, len(self.rows)), NONE)
        window[HERE] = self.rows
        if self.query.graph_signals:
            for link, side in (("before", window[HERE::-1]), ("after", window[HERE:])):
                links = self.parts.catalog.table[link]
                for distance in range(1, len(side)):
                    side[distance] = links[side[distance - 1]]
                side[np.logical_or.accumulate(side == NONE)] = NONE  # from NONE, links led to the last row
        return window

    def _read_terms(self, around: Rows, places: Rows) -> None:
        terms = self.reading.terms
        numbers = occurrences(terms, around).numbers
        self.own = Occurrences(numbers[:, places[HERE]])
        self.asked_before = Occurrences(numbers[:, places[HERE - 1]]).only_asked
        """By term and candidate: the passage before has the term in a question alone."""
        self.presence = Occurrences(numbers).presence.take(places, axis=1)
        """By term, place in the window, and candidate."""
        strengths = self.parts.keywords.strengths(self.own.numbers, self.rows)
        for position, codes in self.reading.names.items():
            spoken = self.spoken_by(codes)
            self.presence[position, HERE, spoken] = strengths[position, spoken] = 1

        self.rarities = np.array([hits.rarity for hits in terms], np.float32)
        occurring = self.rarities * self.presence[:, HERE].any(axis=1)
        self.shares: Scores = occurring / (np.sqrt(occurring.sum() * self.rarities.sum()) + 1e-9)
        """Each term's part in the query. They add up to less than 1 when no candidate has some terms."""
        self.coverage: Scores = self.shares @ self.presence[:, HERE]
        bm25 = self.shares @ strengths
        self.bm25: Scores = bm25 / (bm25.max() + 1e-9)

        words = np.array([n for n in range(len(terms)) if n not in self.reading.names], np.intp)
        self.words: Rows = np.sort(words[best(self.rarities[words], _MOST_WORDS)])
        """The positions of the terms that are matched by meaning too: the rarest, but no speaker's name."""
        self.word_shares: Scores = self.rarities[self.words] / (self.rarities[self.words].sum() + 1e-9)

    def _read_vectors(self, around: Rows, places: Rows, asked: Vectors) -> None:
        vectors, centre = self.parts.vectors.get(around), self.parts.vectors.centre()
        probes = np.array([centre, self.query.vector, asked, *self._word_vectors(asked)], np.float32)
        products = np.vecdot(vectors[:, None], probes).T  # not `@`, for which BLAS wakes threads that spin
        own, previous = places[HERE], places[HERE - 1]
        self.cosine: Scores = products[1, own]

        # The vectors have unit length, so centring them needs only these products, not another copy.
        common = centre @ centre
        lengths = np.sqrt(np.maximum(1 - 2 * products[0] + common, _SHORTEST))
        lengths[around == NONE] = np.inf
        centred = (products[2:] - np.vecdot(probes[2:], centre)[:, None]) / lengths
        similarity = centred[0, own]
        self.similarity: Scores = similarity / max(similarity.max(), _WEAKEST_MATCH)
        """The centred cosine with the query, as a part of the best one."""
        self.similarity_before: Scores = centred[0, previous]
        self.nearness: Scores = np.minimum(centred[1:], _NEAREST).take(places, axis=1)
        """By word, place in the window, and candidate: the centred cosine with that word of the query."""
        overlap = np.vecdot(vectors[own], vectors[previous]) - products[0, own] - products[0, previous]
        self.continuity: Scores = (overlap + common) / (lengths[own] * lengths[previous])
        """The centred cosine with the passage before."""

    def _word_vectors(self, asked: Vectors) -> list[Vectors]:
        """Where the embedder gave no vector for a word, a shortened one of the whole query stands in."""
        tokens = {term: rows for word, rows in self.query.embedded.words[::-1] for term in terms_of(word)}
        wanted = (self.reading.terms[position].term for position in self.words)
        return [_unit(tokens[t].sum(axis=0)) if t in tokens else _STAND_IN * _unit(asked) for t in wanted]


def _unit(vector: Vectors) -> Vectors:
    return vector / (sqrt(vector @ vector) + 1e-9)
