"""How many points each ranking signal is worth."""

from graph.search import signals as s
from graph.search.signals import Signal

FITTED: dict[Signal, float] = {
    s.keywords: 2.0,
    s.coverage: 4.3,
    s.phrase: 1.9,
    s.meaning: 1.4,
    s.other_words: 7.4,
    s.focus: 1.8,
    s.topic_meaning: 5.8,
    s.follow_up: 2.2,
    s.own_words: 1.1,
    s.own_claim: 0.4,
    s.question: -3.4,
    s.gives_time: 2.1,
    s.topic: 1.7,
    s.neighbours: 0.8,
    s.reply_meaning: 1.4,
    s.reply_keywords: 1.7,
    s.already_said: -0.5,
    s.echo: -1.2,
    s.opening: 0.6,
    s.substance: 0.4,
    s.no_name: -1.5,
    s.session_keywords: 1.2,
    s.session_meaning: 0.9,
    s.standalone: 1.1,
    s.speaker: 0.9,
    s.entities: 0.2,
    s.said_then: 4.2,
    s.happened_then: 1.4,
}
"""From `benchmarks/fit_weights.py`, on five LoCoMo conversations and half of MQuAKE-hard."""

SPREAD = {"thread": 0.9, "reaction": 1.4}
"""Fitted with them, for the signals of `graph.search.spreading`."""

PRIORS: dict[Signal, float] = {
    s.recency: 0.2,
    s.importance: 0.8,
    s.confidence: 1.0,
    s.strength: 0.6,
    s.outdated: -3.0,
    s.learned: 8.0,
}
"""Chosen, not fitted: no public set labels them. All but the last two only break near ties."""

WEIGHTS = FITTED | PRIORS
