"""What the indexes know about the candidates of one query, laid out for the signals."""

from __future__ import annotations

from functools import reduce
from operator import or_
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graph.analysis import Vectors
from graph.search.arrays import NONE, Mask, Rows, Scores, distinct
from graph.search.keywords import Occurrences, occurrences
from graph.search.parts import Parts
from graph.search.query import Query
from graph.search.reading import ParsedQuery

BACK, AHEAD = 5, 2
"""How many passages before and after a candidate are its context."""
HERE = BACK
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
        self._read_terms()
        self._read_vectors(asked)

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

    def _read_terms(self) -> None:
        terms = self.reading.terms
        around = distinct(self.window)
        numbers, places = occurrences(terms, around).numbers, around.searchsorted(self.window)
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

    def _read_vectors(self, asked: Vectors) -> None:
        before = self.window[HERE - 1]
        own, previous = self.parts.vectors.get(self.rows), self.parts.vectors.get(before)
        centre = self.parts.vectors.centre()
        self.cosine: Scores = own @ self.query.vector

        # The vectors have unit length, so centring them needs only these products, not another copy.
        common = centre @ centre
        own_common, previous_common = own @ centre, previous @ centre
        own_length = np.sqrt(np.maximum(1 - 2 * own_common + common, _SHORTEST))
        previous_length = np.sqrt(np.maximum(1 - 2 * previous_common + common, _SHORTEST))
        previous_length[before == NONE] = np.inf
        similarity = (own @ asked - centre @ asked) / own_length
        self.similarity: Scores = similarity / max(similarity.max(), _WEAKEST_MATCH)
        """The centred cosine with the query, as a part of the best one."""
        self.similarity_before: Scores = (previous @ asked - centre @ asked) / previous_length
        overlap = np.vecdot(own, previous) - own_common - previous_common + common
        self.continuity: Scores = overlap / (own_length * previous_length)
        """The centred cosine with the passage before."""
