"""The ranking signals. Each gives every candidate a number, mostly from 0 to 1; 0 says nothing.

These add nothing on held-out conversations: matching the query to claims, carrying an entity over
to a pronoun, a small network over the signals, feedback from the best hits, and a push for variety.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from graph.search.arrays import NONE
from graph.search.catalog import DAY, EPOCH_DAY
from graph.search.evidence import AHEAD, BACK, HERE, RankingInputs

Values: TypeAlias = Any
"""An array with a number for each candidate, or one number for all. numpy leaves such sums untyped."""
Signal: TypeAlias = Callable[[RankingInputs], Values]

_FADING = (0.8 ** np.arange(BACK, -1, -1, dtype=np.float32))[:, None]
_AROUND = np.array([0, 0.8, 0.8, 1, 1, 1, 1, 0.8], np.float32)[:, None]
_CHANCE_NEARNESS, _COUNTED = 0.1, 0.85
_OPENING = 1 / (1 + np.arange(BACK + 1)) - 1 / (1 + BACK)
_USUAL_TURN_TERMS = 15
_DAYS_BEFORE, _DAYS_AFTER = 3, 10  # people tell of an event for longer after it than before
_RECENT_DAYS = 90


# The memory's own text


def keywords(e: RankingInputs) -> Values:
    """Its BM25 score, beside the best candidate's."""
    return e.bm25


def coverage(e: RankingInputs) -> Values:
    """The part of the query's terms that it has, rare ones counting most."""
    return e.coverage


def phrase(e: RankingInputs) -> Values:
    """Terms that are neighbours in the query are neighbours in it too."""
    positions = e.own.positions
    first, second = positions[:-1], positions[1:]
    adjacent = (np.abs(first - second) == 1) & (first * second > 0)
    return adjacent.sum(axis=0) / max(len(adjacent), 1)


def meaning(e: RankingInputs) -> Values:
    """Its centred similarity to the query, beside the best candidate's."""
    return e.similarity


def other_words(e: RankingInputs) -> Values:
    """It comes near the meaning of the query's words that it lacks: "Prius" for "car"."""
    return e.word_shares @ (e.nearness[:, HERE] * (1 - e.presence[e.words, HERE]))


def focus(e: RankingInputs) -> Values:
    """It comes near the query's first word, which mostly says what is wanted: "Which *sport* ...?"."""
    return e.nearness[0, HERE] if len(e.words) else 0


def question(e: RankingInputs) -> Values:
    """It asks rather than tells."""
    return e.trait("asking")


def gives_time(e: RankingInputs) -> Values:
    """The query asks when, and it holds a date."""
    return e.trait("events")[:, 0, 0] > 0 if e.reading.asks_time else 0


# The conversation around it


def topic(e: RankingInputs) -> Values:
    """The turns that led up to it have terms of the query that it lacks."""
    return e.shares @ (e.presence[:, : HERE + 1] * _FADING).max(axis=1) - e.coverage


def neighbours(e: RankingInputs) -> Values:
    """The turns on either side have terms of the query that it lacks."""
    return e.shares @ e.presence[:, HERE - AHEAD :].max(axis=1) - e.coverage


def topic_meaning(e: RankingInputs) -> Values:
    """For each word of the query, it or a turn around it comes near that word's meaning.

    Most of its own nearness is left out, since the signals of its own text have counted that.
    """
    counted = _COUNTED * np.maximum(e.nearness[:, HERE] - _CHANCE_NEARNESS, 0)
    return e.word_shares @ ((e.nearness * _AROUND).max(axis=1) - counted)


def follow_up(e: RankingInputs) -> Values:
    """It answers a question, so it stays on the topic of the turns before."""
    return topic(e) * (e.trait("asking", -1) > 0)


def reply_meaning(e: RankingInputs) -> Values:
    """It answers a question that means what the query does."""
    return e.similarity_before * (e.trait("asking", -1) > 0)


def reply_keywords(e: RankingInputs) -> Values:
    """It answers a question that has the query's terms."""
    return e.shares @ e.asked_before


def already_said(e: RankingInputs) -> Values:
    """The turn before stated the query's terms, so this one is likely a comment on it."""
    return e.shares @ (e.presence[:, HERE - 1] * ~e.asked_before) * e.is_turn


def echo(e: RankingInputs) -> Values:
    """It means much the same as the turn before, so it likely brings no news."""
    return e.continuity * e.is_turn


def opening(e: RankingInputs) -> Values:
    """It comes early in its session, where people give their news."""
    return _OPENING.take(e.passages_before) * e.is_turn


def substance(e: RankingInputs) -> Values:
    """It is a turn that says more, or less, than most."""
    length = np.minimum(e.parts.keywords.table["length"][e.rows] / _USUAL_TURN_TERMS, 2)
    return np.log(length) * e.is_turn


def no_name(e: RankingInputs) -> Values:
    """The query asks who, where or which, and it is a turn that names nothing."""
    return ~e.trait("has_name") & e.is_turn if e.reading.asks_name else 0


def session_keywords(e: RankingInputs) -> Values:
    """Another turn of its session matches the query's terms better."""
    return e.session_lead(e.bm25)


def session_meaning(e: RankingInputs) -> Values:
    """Another turn of its session is closer in meaning."""
    return e.session_lead(e.similarity)


def standalone(e: RankingInputs) -> Values:
    """It is no turn, yet competes with turns. This makes up for the neighbours that it can't have."""
    return ~e.is_turn if not e.are_all_turns and e.is_turn.any() else 0


# Who, what and when


def speaker(e: RankingInputs) -> Values:
    """It was said by the person asked about or, if it is no turn, it names them."""
    reading = e.reading
    if not reading.speakers:
        return 0
    if reading.is_personal:
        return e.spoken_by([*reading.speakers, NONE])
    names = [position for position, codes in reading.names.items() if codes == reading.speakers]
    spoken = e.spoken_by(reading.speakers)
    return spoken if e.are_all_turns else spoken | (e.own.numbers[names].any(axis=0) & ~e.is_turn)


def own_words(e: RankingInputs) -> Values:
    """It has the query's terms in sentences where the speaker tells of themselves."""
    return e.shares @ e.own.of_speaker if e.query.graph_signals else 0


def own_claim(e: RankingInputs) -> Values:
    """The person asked about said it, and is the subject of one of its claims."""
    return e.spoken_by(e.reading.speakers) & e.trait("own_claim") if e.reading.speakers else 0


def entities(e: RankingInputs) -> Values:
    """It mentions the entities that the query names, rare ones counting most."""
    if not e.reading.entities:
        return 0
    heads = e.field("head")
    rarities = np.array([e.parts.keywords.rarity(len(rows)) for rows in e.reading.entities])
    mentioned = [rows[rows[:-1].searchsorted(heads)] == heads for rows in e.reading.entities]
    return rarities @ np.array(mentioned) / rarities.sum()


def said_then(e: RankingInputs) -> Values:
    """It was said in or near a period that the query names."""
    if not e.reading.periods:
        return 0
    day, (first, last) = e.field("at") // DAY + EPOCH_DAY, _asked_days(e)
    distance = np.maximum((first - day) / _DAYS_BEFORE, (day - last) / _DAYS_AFTER)
    return np.exp(-distance.min(axis=0).clip(0))


def happened_then(e: RankingInputs) -> Values:
    """It tells of something that happened in a period that the query names."""
    if not e.reading.periods:
        return 0
    (start, end), (first, last) = e.trait("events").T, _asked_days(e)[..., None]
    shared = (np.minimum(end, last) - np.maximum(start, first) + 1).clip(0)
    return np.cbrt((shared / np.maximum(end - start + 1, 1)).max(axis=(0, 1)))


def _asked_days(e: RankingInputs) -> NDArray[Any]:
    """The first days and the last days of the query's periods, each as a column."""
    return np.array([[day.toordinal() for day in period] for period in e.reading.periods]).T[..., None]


# Priors


def recency(e: RankingInputs) -> Values:
    """How lately it was said, beside the newest candidate."""
    said = e.field("last_said")
    return 1 / (1 + (said.max() - said) / (_RECENT_DAYS * DAY))


def importance(e: RankingInputs) -> Values:
    return e.field("importance") - 0.5


def confidence(e: RankingInputs) -> Values:
    return e.field("confidence") - 1


def strength(e: RankingInputs) -> Values:
    """How often it was recalled and found useful, from -1 to 1."""
    return e.trait("strength")


def learned(e: RankingInputs) -> Values:
    """A lesson or the like, with the query's terms. The turns around a fix talk of it more, and know less.

    It is only meant to pass those, so a statement that has as much of the query is lifted with it.
    """
    catalog = e.parts.catalog
    if not len(rows := catalog.learned()) or not (is_learned := np.isin(e.field("head"), rows)).any():
        return 0
    is_match = catalog.are_statements(e.rows) & (e.coverage >= e.coverage[is_learned].max())
    return (is_learned | is_match) * (0.25 + 0.75 * np.sqrt(e.coverage))


def outdated(e: RankingInputs) -> Values:
    """What it claims was later superseded. That is no fault when the query is about the past."""
    return 0 if e.query.filters.as_of else e.field("outdated")
