"""The second stage of a search: weigh the signals, put the current truth first, and score the best."""

from __future__ import annotations

import numpy as np

from graph.analysis import Span
from graph.search.arrays import Mask, Rows, Scores
from graph.search.candidates import gather, sources_of
from graph.search.evidence import HERE, RankingInputs
from graph.search.parts import Parts
from graph.search.query import Match, Query
from graph.search.reading import read
from graph.search.spreading import STEPS, sources, spread
from graph.search.weights import SPREAD, WEIGHTS

_NAMES = [signal.__name__ for signal in WEIGHTS] + [*STEPS, "succession"]
_WEIGHTS = np.array(list(WEIGHTS.values()))[:, None]
_SPREAD = np.array([SPREAD[name] for name in STEPS])[:, None]
_AS_NEAR = 0.6
_SAME_MATTER = 0.3
_JUST_AHEAD = 0.01
_NOTHING = 1e-6
_HALVING = 4.0
"""A hit this many points behind the best has half its score."""
_KEYWORD_TRUST = 0.6
_CONTRAST = 1.5  # unrelated texts still have a cosine of about 0.2; this brings them nearer to 0


def rank(parts: Parts, query: Query) -> list[Match]:
    shown = parts.catalog.visible(query.filters)
    if query.k < 1 or not shown.any():
        return []
    evidence = examine(parts, query, shown)
    points = _WEIGHTS * measure(evidence)
    points = np.concatenate((points, _SPREAD * spread(points.sum(axis=0), sources(evidence))))
    own_totals = points.sum(axis=0)
    totals = _newer_first(parts, evidence.rows, own_totals, evidence.cosine)
    chosen = _best_of_each_memory(evidence, totals, shown)
    top = totals[chosen[0]]
    scores = _relevance(evidence, own_totals, top) * 2 ** ((totals[chosen] - top) / _HALVING)
    earned = np.concatenate((points[:, chosen], [(totals - own_totals)[chosen]])).T

    table, rows = parts.catalog.table, evidence.rows[chosen]
    passages = map(Span, table["start"][rows].tolist(), table["end"][rows].tolist())
    found = zip(rows.tolist(), scores.tolist(), passages, _shares(scores, earned), strict=True)
    matches = [Match(parts.catalog.ids[row], score, passage, why) for row, score, passage, why in found]
    return [match for match in matches if match.score >= (query.min_score or 0)]


def examine(parts: Parts, query: Query, shown: Mask) -> RankingInputs:
    """Find the candidates and what is known of them. Something must be shown."""
    reading = read(parts, query)
    offered = sources_of(parts, query, reading, shown)
    vector = query.vector
    parts.vectors.check(vector)
    asked = reading.without_names(vector) - parts.vectors.centre()
    return RankingInputs(parts, query, reading, gather(parts, query, offered, asked), asked)


def measure(evidence: RankingInputs) -> Scores:
    """Each signal's value, in the order of the weights, for each candidate."""
    values = np.empty((len(WEIGHTS), len(evidence.rows)))
    for line, signal in zip(values, WEIGHTS, strict=True):
        line[:] = signal(evidence)
    return values


def _newer_first(parts: Parts, rows: Rows, totals: Scores, cosines: Scores) -> Scores:
    """Lift each memory just above those that it superseded, and the older ones that it contradicts.

    So "Ana moved to Berlin" answers "Where does Ana live?" through the words of "Ana lives in Lisbon".
    A memory that is still current gives way only to one that bears on the query, or plainly on itself.
    """
    catalog = parts.catalog
    if not catalog.rivals:
        return totals
    totals = totals.copy()
    heads = catalog.table["head"][rows]
    passages: dict[int, list[int]] = {}
    for place, head in enumerate(heads.tolist()):
        passages.setdefault(head, []).append(place)
    for head in sorted((head for head in passages if catalog.rivals_of(head)), key=catalog.standing):
        for rival in catalog.rivals_of(head):
            if catalog.standing(rival) > catalog.standing(head):
                place = max(passages[rival], key=totals.__getitem__)
                is_relevant = cosines[place] >= _AS_NEAR * cosines[passages[head]].max()
                if catalog.table["replaced"][head] or is_relevant or _are_of_one_matter(parts, head, rival):
                    totals[place] = max(totals[place], totals[passages[head]].max() + _JUST_AHEAD)
    return totals


def _are_of_one_matter(parts: Parts, first: int, second: int) -> bool:
    one, other = parts.vectors.get(np.array([first, second]))
    kinds = parts.catalog.table["type"]
    return bool(kinds[first] == kinds[second] and one @ other >= _SAME_MATTER)


def _best_of_each_memory(evidence: RankingInputs, totals: Scores, shown: Mask) -> list[int]:
    """The places of the k best memories' best passages. The newer wins a tie."""
    ranking = np.lexsort((-evidence.field("order"), -evidence.field("at"), -totals.round(5)))
    ranking = ranking[shown[evidence.rows[ranking]]]
    chosen: dict[int, int] = {}
    for head, place in zip(evidence.field("head")[ranking].tolist(), ranking.tolist(), strict=True):
        chosen.setdefault(head, place)
        if len(chosen) == evidence.query.k:
            break
    return list(chosen.values())


def _relevance(evidence: RankingInputs, totals: Scores, top: float) -> float:
    """How well the store answers the query at all, from 0 to 1. It is the best hit's score.

    Points only compare the candidates of one query. The plain cosine, and the part of the query's
    terms that a passage has, mean the same for every query.
    """
    covered = evidence.rarities @ evidence.presence[:, HERE] / (evidence.rarities.sum() + 1e-9)
    fit = 1 - (1 - np.maximum(evidence.cosine, 0)) * (1 - _KEYWORD_TRUST * covered)
    return min(float((fit**_CONTRAST * np.exp2(np.abs(totals - top) / -_HALVING)).max()), 1)


def _shares(scores: Scores, earned: Scores) -> list[dict[str, float]]:
    """Divide each score among its signals, largest first. Penalties are negative, and all add up to it."""
    explained = []
    for score, points, order in zip(
        scores.tolist(), earned.tolist(), (-earned).argsort().tolist(), strict=True
    ):
        gained = sum([each for each in points if each > _NOTHING])
        unit = score / (gained or 1)
        gain_unit = unit * (2 - sum(points) / (gained or 1))
        telling = [signal for signal in order if gained and abs(points[signal]) > _NOTHING]
        explained.append({_NAMES[n]: points[n] * (gain_unit if points[n] > 0 else unit) for n in telling})
    return explained
