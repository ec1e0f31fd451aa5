"""Signals that need the first points: a turn gains from how well the turns near it scored."""

from __future__ import annotations

import numpy as np

from graph.search.arrays import NONE, Rows, Scores
from graph.search.evidence import HERE, RankingInputs

STEPS = {
    "thread": -2,  # its speaker's previous turn, which it goes on from
    "reaction": 1,  # the reply, which often says more plainly what it was about
}
_SOFTNESS = 2.0


def sources(e: RankingInputs) -> Rows:
    """By step and candidate: the place of the candidate that is so many turns away, or NONE."""
    wanted = e.window[[HERE + step for step in STEPS.values()]]
    places = e.rows[:-1].searchsorted(wanted)
    return np.where((e.rows[places] == wanted) & e.is_turn, places, NONE)


def spread(totals: Scores, places: Rows) -> Scores:
    """How well each of those scored, from 0 to 1 for the best candidate."""
    values: Scores = np.exp((totals - totals.max()) / _SOFTNESS)[places] * (places != NONE)
    return values
