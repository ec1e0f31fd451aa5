"""Read a query against the store: its terms, and the speakers, entities and dates that it names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import islice
from math import sqrt

import numpy as np

from graph.analysis import Period, Vectors
from graph.language.dates import find_periods
from graph.language.names import name_candidates
from graph.search.arrays import Rows
from graph.search.keywords import TermHits
from graph.search.parts import Parts
from graph.search.query import Query
from graph.search.terms import key_terms
from graph.search.traits import personal
from graph.search.words import ASKS_NAME, ASKS_TIME, ROLES, STOP_WORDS, USER

_ASKS_TIME = re.compile(ASKS_TIME, re.IGNORECASE)
_ASKS_NAME = re.compile(ASKS_NAME, re.IGNORECASE)
_DAYS_IN_YEAR = 365
_LONGEST_QUERY = 8_000
_MOST_ENTITIES = _MOST_PERIODS = 8
_NAME_SAMPLE = range(16, 64)
"""How many passages with a name show what that name does to a vector: at least, and at most."""


@dataclass(frozen=True, slots=True, eq=False)
class ParsedQuery:
    terms: list[TermHits]
    asks_time: bool
    asks_name: bool
    speakers: list[int] = field(default_factory=list)
    """Whom it asks about: the first speaker that it names, or the user if it says "I"."""
    is_personal: bool = False
    names: dict[int, list[int]] = field(default_factory=dict)
    """For each term that is a speaker's name, by position: the speakers of that name."""
    entities: list[Rows] = field(default_factory=list)
    """For each entity that it names, the memories that mention it."""
    periods: list[Period] = field(default_factory=list)
    name_directions: list[Vectors] = field(default_factory=list)
    """What each speaker's name adds to the vector of a text."""

    def without_names(self, vector: Vectors) -> Vectors:
        """A name dominates a sentence's vector, yet people seldom say their own. Project it out."""
        for direction in self.name_directions:
            vector = vector - direction * float(vector @ direction / (direction @ direction + 1e-6))
            vector /= sqrt(vector @ vector) + 1e-6
        return vector


def read(parts: Parts, query: Query) -> ParsedQuery:
    text = query.text[:_LONGEST_QUERY]
    terms = [parts.keywords.with_variants(hits) for hits in parts.keywords.find(key_terms(text))]
    asks_time, asks_name = bool(_ASKS_TIME.search(text)), bool(_ASKS_NAME.search(text))
    if not query.graph_signals:
        return ParsedQuery(terms, asks_time, asks_name)

    periods = find_periods(text, query.filters.as_of or query.filters.now)[:_MOST_PERIODS]
    terms = _without_years(terms, periods)
    keys = name_candidates(text)
    entities = dict(islice(named_entities(parts, keys), _MOST_ENTITIES))
    speakers = _named_speakers(parts, keys, text)
    names = _name_terms(terms, speakers)
    directions = _name_directions(parts, [terms[position] for position in names])
    for position, codes in names.items():
        terms[position] = _as_common_as_its_speakers(parts, terms[position], codes)
    for key in entities:
        terms = _with_aliases(parts, terms, key)
    is_personal = not speakers and personal(text) > 0
    return ParsedQuery(
        terms,
        asks_time,
        asks_name,
        speakers=parts.catalog.speakers_called(USER) if is_personal else next(iter(speakers.values()), []),
        is_personal=is_personal,
        names=names,
        entities=[rows for key, rows in entities.items() if key not in speakers],
        periods=periods,
        name_directions=directions,
    )


def named_entities(parts: Parts, keys: list[str]) -> Iterator[tuple[str, Rows]]:
    """Those of the keys that some memory mentions, each with the rows that do."""
    for key in filter(parts.entities.__contains__, keys):
        if len(rows := parts.entities.mentioning(key, parts.catalog.table["alive"])):
            yield key, rows


def _without_years(terms: list[TermHits], periods: list[Period]) -> list[TermHits]:
    """The year of "March 2025" would match any month. A year alone stays, as it may be part of a name."""
    years = {str(first.year) for first, last in periods if (last - first).days < _DAYS_IN_YEAR - 1}
    return [hits for hits in terms if hits.term not in years]


def _named_speakers(parts: Parts, keys: list[str], text: str) -> dict[str, list[int]]:
    """The speakers that a query names, in its order. "Will" is a name only with its capital."""
    named = {
        key: codes
        for key in keys
        if (codes := parts.catalog.speakers_called(key))
        and (key not in STOP_WORDS or key.title() in text[1:])
    }
    return dict(sorted(named.items(), key=lambda item: text.casefold().find(item[0])))


def _name_terms(terms: list[TermHits], speakers: dict[str, list[int]]) -> dict[int, list[int]]:
    names = {term: codes for key, codes in speakers.items() if key not in ROLES for term in key_terms(key)}
    return {position: names[hits.term] for position, hits in enumerate(terms) if hits.term in names}


def _as_common_as_its_speakers(parts: Parts, name: TermHits, codes: list[int]) -> TermHits:
    """A speaker's name counts as a word of everything that they said."""
    said = sum(map(parts.catalog.passages_by, codes))
    return replace(name, rarity=parts.keywords.rarity(len(name.rows) + said))


def _name_directions(parts: Parts, names: list[TermHits]) -> list[Vectors]:
    common = [name.rows for name in names if len(name.rows) >= _NAME_SAMPLE.start]
    samples = [rows[:: len(rows) // _NAME_SAMPLE.stop + 1] for rows in common]
    return [parts.vectors.get(sample).mean(axis=0) - parts.vectors.centre() for sample in samples]


def _with_aliases(parts: Parts, terms: list[TermHits], key: str) -> list[TermHits]:
    """A passage that uses another name of an entity counts as using the query's."""
    for alias in parts.entities.names(key, parts.catalog.table["alive"])[1:_MOST_ENTITIES]:
        if words := parts.keywords.find(key_terms(alias)):
            rows, own = reduce(np.intersect1d, (hits.rows for hits in words)), key_terms(key)
            terms = [hits.widened(rows) if hits.term in own else hits for hits in terms]
    return terms
