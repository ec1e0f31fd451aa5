"""Keyword search: BM25 over stemmed terms (Robertson and Zaragoza, 2009)."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from math import log
from typing import Any, NamedTuple

import numpy as np

from graph.search.arrays import Mask, Postings, Rows, Scores, Table, firsts, renumbering
from graph.search.terms import MINOR, sentences

_SATURATION = 0.9
_LENGTH_EFFECT = 0.4
_MOST_TERMS = 48
_ENOUGH_POSTINGS = 20_000
"""Candidates come from the rarest terms, until this many rows have been read."""

VARIANT = 0.7
"""What a variant ("config" for "configuration") counts for, beside the term itself."""
_SHORTEST_ROOT = 4
_SHARED_ROOT = 5
_MOST_VARIANTS = 6

# A posting's number holds the term's first position, three flags, and its count.
_COUNT, _OF_SPEAKER, _STATED, _IS_VARIANT, _POSITION = 0x1F, 0x20, 0x40, 0x80, 8


@dataclass(frozen=True, slots=True, eq=False)
class TermHits:
    """Where one term of a query occurs."""

    term: str
    rarity: float
    """Its inverse document frequency."""
    rows: Rows
    """In rising order."""
    numbers: Rows

    def widened(self, rows: Rows, numbers: Rows | None = None) -> TermHits:
        """With more rows that count as holding the term."""
        if numbers is None:
            numbers = np.full(len(rows), _STATED | 1)
        every = np.concatenate((self.rows, rows))
        order = every.argsort(kind="stable")
        kept = order[firsts(every[order])]
        return TermHits(self.term, self.rarity, every[kept], np.concatenate((self.numbers, numbers))[kept])


class Occurrences(NamedTuple):
    """How each term of a query (first axis) occurs in each of some rows (second axis)."""

    numbers: Rows

    @property
    def presence(self) -> Scores:
        return _PRESENCE.take(self.numbers & 0xFF)

    @property
    def only_asked(self) -> Mask:
        """The term occurs in a question, and in no statement."""
        asked: Mask = (self.numbers > 0) & (self.numbers & _STATED == 0)
        return asked

    @property
    def of_speaker(self) -> Mask:
        """The term occurs in a sentence about whoever said it."""
        own: Mask = self.numbers & _OF_SPEAKER > 0
        return own

    @property
    def positions(self) -> Rows:
        return self.numbers >> _POSITION


_PRESENCE = np.array([0] + [VARIANT if low & _IS_VARIANT else 1 for low in range(1, 256)], np.float32)


class KeywordIndex:
    def __init__(self) -> None:
        self.table = Table({"length": np.int32, "alive": np.bool_})
        self._postings = Postings()
        self._families: dict[str, list[str]] = {}
        self._passages = self._total_length = 0

    def add(self, passage: str) -> float:
        """Index the next row. Gives the share of its terms that stand in questions."""
        numbers: dict[str, int] = {}
        length = asked = 0
        for found, is_question, is_about_speaker in sentences(passage):
            start, flag = length, _STATED * (not is_question) | _OF_SPEAKER * is_about_speaker
            for term in found:
                length += term[0] != MINOR
                number = numbers.get(term, length << _POSITION)
                numbers[term] = number + (number & _COUNT < _COUNT) | flag
            asked += (length - start) * is_question
        self._enrol(term for term in numbers if term not in self._postings)
        rows = self.table.extend(1)
        self.table.set(rows, length=length + 1, alive=True)
        self._postings.add(rows.start, numbers)
        self._passages += 1
        self._total_length += length + 1
        return asked / max(length, 1)

    def remove(self, rows: range) -> None:
        self.table.set(rows, alive=False)
        self._passages -= len(rows)
        self._total_length -= int(self.table["length"][rows.start : rows.stop].sum())

    def wipe(self, rows: Rows) -> None:
        for term in self._postings.wipe(rows):
            family = self._families.get(root := term[:_SHORTEST_ROOT], [])
            if term in family:
                family.remove(term)
            if not family:
                self._families.pop(root, None)

    def rarity(self, passages: int) -> float:
        """The inverse document frequency of something that so many passages have."""
        return log(1 + (max(self._passages - passages, 0) + 0.5) / (passages + 0.5))

    def find(self, wanted: Iterable[str]) -> list[TermHits]:
        """The hits of each term. Of a very long query, only those of the rarest terms that occur."""
        found = [self._hits(term) for term in wanted]
        if len(found) <= _MOST_TERMS:
            return found
        rarest = set(sorted(found, key=lambda hits: (not len(hits.rows), -hits.rarity))[:_MOST_TERMS])
        return [hits for hits in found if hits in rarest]

    def with_variants(self, hits: TermHits) -> TermHits:
        """Adds the words that start as the term does, which the stemmer left apart."""
        term = hits.term
        kin = [word for word in self._families.get(term[:_SHORTEST_ROOT], ()) if _are_variants(term, word)]
        if not kin or len(hits.rows) > _ENOUGH_POSTINGS:
            return hits
        variants = [found for found in self.find(sorted(kin)) if len(found.rows)][:_MOST_VARIANTS]
        if not variants:
            return hits
        rows = np.concatenate([found.rows for found in variants])
        hits = hits.widened(rows, np.concatenate([found.numbers for found in variants]) | _IS_VARIANT)
        return replace(hits, rarity=min(hits.rarity, self.rarity(len(hits.rows)) / VARIANT))

    def strengths(self, numbers: Rows, rows: Rows) -> Scores:
        """BM25's term frequency: about 1 for one occurrence in a passage of average length."""
        lengths = self.table["length"][rows] * (_LENGTH_EFFECT * self._passages / self._total_length)
        counts = (numbers & _COUNT) * _PRESENCE[numbers & 0xFF]
        strengths: Scores = (
            counts * (_SATURATION + 1) / (counts + _SATURATION * (1 - _LENGTH_EFFECT + lengths))
        )
        return strengths

    def bm25(self, found: list[TermHits], allowed: Mask) -> tuple[Rows, Scores]:
        """The allowed rows that hold the terms, and their scores. The commonest terms may be left out."""
        rows, numbers, rarities, read = [], [], [], 0
        for hits in sorted(found, key=lambda hits: len(hits.rows)):
            shown = allowed[hits.rows]
            count = np.count_nonzero(shown)
            if read and read + count > _ENOUGH_POSTINGS:
                break
            read += int(count)
            rows.append(hits.rows[shown])
            numbers.append(hits.numbers[shown])
            rarities.append(hits.rarity)
        if not read:
            return np.zeros(0, np.intp), np.zeros(0)
        every = np.concatenate(rows)
        gains = self.strengths(np.concatenate(numbers), every) * np.repeat(rarities, list(map(len, rows)))
        order = every.argsort(kind="stable")  # quick, since each term's rows are in order already
        every = every[order]
        starts = np.flatnonzero(firsts(every))
        return every[starts], np.add.reduceat(gains[order], starts)

    def keep(self, keep: Mask) -> None:
        self._postings.renumber(renumbering(keep))
        self.table.keep(keep)
        self._derive_totals()

    def dump(self) -> dict[str, Any]:
        return {"table": self.table.dump(), "postings": self._postings.dump()}

    def restore(self, state: Mapping[str, Any]) -> None:
        self.table.restore(state["table"])
        self._postings.restore(state["postings"])
        self._derive_totals()

    def _derive_totals(self) -> None:
        lengths = self.table["length"][self.table["alive"]]
        self._passages, self._total_length = len(lengths), int(lengths.sum())
        self._families = {}
        self._enrol(self._postings)

    def _enrol(self, terms: Iterable[str]) -> None:
        for term in terms:
            if len(term) >= _SHORTEST_ROOT and term.isalpha():
                self._families.setdefault(term[:_SHORTEST_ROOT], []).append(term)

    def _hits(self, term: str) -> TermHits:
        rows, numbers = self._postings.get(term)
        if self._passages < len(self.table):
            alive = self.table["alive"][rows]
            rows, numbers = rows[alive], numbers[alive]
        return TermHits(term, self.rarity(len(rows)), rows, numbers)


def occurrences(found: list[TermHits], rows: Rows) -> Occurrences:
    numbers = np.zeros((len(found), len(rows)), np.intp)
    for line, hits in zip(numbers, found, strict=True):
        if len(hits.rows):
            places = hits.rows[:-1].searchsorted(rows)
            np.multiply(hits.numbers[places], hits.rows[places] == rows, out=line)
    return Occurrences(numbers)


def _are_variants(term: str, word: str) -> bool:
    related = word.startswith(term[:_SHARED_ROOT]) or term.startswith(word)
    return related and word != term and term.isalpha()
