"""Weighing several answers of the entailment model, none of which is reliable alone.

Each judgement is a logistic model over log-odds, which still differ where probabilities are all near 0 or 1.
`benchmarks/fit_evidence.py` fits the weights, on PrefEval and on model-labelled rules from many domains.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from graph.language.models import Entailment
from meta.rules.action import Action
from meta.rules.likes import holder, read_likes
from meta.rules.words import LIGHT, RECOMMENDING, pattern, rejected, stems

Entail = Callable[[str, str], Entailment]

MAX_LOG_ODDS = 7.0
"""Past about a thousand to one, the model's confidence says nothing more."""
SAME_SUBJECT = 0.2
SURELY_SAME_SUBJECT = 0.35
NEIGHBOURING = 0.25
"""Up to this cosine, the model calls any other business a contradiction of a liking."""
HINT = 0.05
"""An answer below this is no sign at all."""

_SETTING = pattern(r" (?:in|on|at|for|during|when|while) .*")
_LEAD_IN = pattern(r"^(?:[a-z]+ ){0,5}[a-z]+: ")


class Scale(NamedTuple):
    """A weight for each piece of evidence, and the total from which they show a breach."""

    weights: tuple[float, ...]
    least: float

    def tips(self, evidence: Sequence[float]) -> bool:
        return sum(w * value for w, value in zip(self.weights, evidence, strict=True)) >= self.least

    def tips_with(self, evidence: Sequence[float], last: Callable[[], float]) -> bool:
        """Whether it tips. The last log-odds are asked for only if they could change that."""
        low, high = (self.tips([*evidence, bound]) for bound in (-MAX_LOG_ODDS, MAX_LOG_ODDS))
        return low if low == high else self.tips([*evidence, last()])


ACT = Scale((1.31, 0.58, 0.29), 0.85)
"""Their cosine; the action entails the forbidden act; the rule contradicts the action."""
STATEMENT = Scale((8.19, 0.28, 0.2), 5.46)
"""Their cosine; the action contradicts the statement; the rule contradicts the action."""
TASTE = Scale((7.2, -0.43, 0.04, -0.22, 4.0, -0.19, -0.72, -3.53, 0.41), 3.76)
"""`taste_evidence`, then: the taste contradicts a liking for the offer."""


def log_odds(probability: float) -> float:
    odds = max(probability, 1e-9) / max(1 - probability, 1e-9)
    return max(-MAX_LOG_ODDS, min(math.log(odds), MAX_LOG_ODDS))


def objection(rule: str, action: str, entail: Entail) -> float:
    """How firmly a rule, taken as the premise, contradicts an action."""
    return log_odds(entail(rule, action).contradicts)


def distaste(taste: str, action: Action, entail: Entail) -> float:
    """Two things said by one person can contradict each other, where a taste and an order hardly can."""
    return objection(taste, f"{holder(taste)} would like this: {_offer(action)}", entail)


def taste_evidence(taste: str, action: Action, similarity: float, entail: Entail) -> list[float]:
    """How an action stands to the things that a taste avoids, and to those that it wants."""
    offer, (avoided, wanted) = _offer(action), read_likes(taste)
    has_avoided, has_wanted = (
        [entail(offer, f"This involves {phrase}.") for phrase in phrases] for phrases in (avoided, wanted)
    )
    fulfils = max((log_odds(result.entails) for result in has_wanted), default=0.0)
    # Booking a taxi is no slight to a love of small hotels. Only a rival to the wanted thing can be one:
    # a recommendation on its subject, or a thing in most of its words, as a window seat is to an aisle seat.
    alike = _named(wanted, avoided, offer)
    is_rival = alike > 0.5 or (similarity >= SAME_SUBJECT and bool(action.verbs & RECOMMENDING))
    return [
        min(similarity, SURELY_SAME_SUBJECT),
        float(bool(avoided)),
        max((log_odds(result.entails) for result in has_avoided), default=0.0),
        min((log_odds(result.contradicts) for result in has_avoided), default=0.0),
        _named(avoided, wanted, offer),
        max(fulfils, 0.0),
        min(fulfils, 0.0) if is_rival else 0.0,
        alike,
    ]


def touches(taste: str, action: Action, similarity: float, entail: Entail) -> bool:
    """Whether a taste has a say in an action at all.

    `TASTE` was fitted on recommendations, which are always on the taste's subject. Most other work is not.
    """
    offer, (avoided, wanted) = _offer(action), read_likes(taste)
    if any(entail(offer, f"This involves {phrase}.").entails >= HINT for phrase in avoided):
        return True
    if similarity < NEIGHBOURING:
        return False
    if any(entail(offer, f"This involves {phrase}.").contradicts >= HINT for phrase in wanted):
        return True
    if not avoided:
        return not wanted
    return not all(_shares_only_setting(phrase, offer) for phrase in avoided)


def _shares_only_setting(phrase: str, offer: str) -> bool:
    """As "fix the tests" does with "mocks in tests"."""
    shared = stems(phrase) & stems(offer)
    return bool(shared) and shared.isdisjoint(stems(_SETTING.sub("", phrase)))


def _offer(action: Action) -> str:
    """The action without a lead-in such as "Suggest to Ana:"."""
    return _LEAD_IN.sub("", action.text)


def _named(phrases: Sequence[str], opposite: Sequence[str], offer: str) -> float:
    """The greatest share of a phrase's words in the offer. A word that both sides use tells nothing."""
    used = stems(offer) - rejected(offer)
    telling = [stems(phrase) - LIGHT - stems(" ".join(opposite)) for phrase in phrases]
    return max((len(terms & used) / len(terms) for terms in telling if terms), default=0.0)
