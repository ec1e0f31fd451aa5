"""A beam search over chains of memories.

From each chain, the next memory is a softmax choice among the candidates and stopping. A memory's
support is the summed probability of the chains that take it. A chain may branch: any of its memories,
and the question itself, can lead to the next, so a question that compares two things follows both.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from heapq import nlargest
from math import exp
from typing import NamedTuple

import numpy as np

from graph.analysis import Vectors
from reasoning import bridges
from reasoning.bridges import Bridge
from reasoning.clues import Clues
from reasoning.sources import Sources
from reasoning.weights import WEIGHTS

WIDTH = 4
STEPS_A_CHAIN = 15
BY_OPEN_WORDS = 20
"""How many candidates come from the open words alone, for a hop that no extracted entity carries."""
UNLIKELY = 0.03
"""A chain or a step below this probability is not looked into."""
STALE = 0.25
"""The share of its odds that a memory keeps when something newer says otherwise."""


class Step(NamedTuple):
    target: str
    bridge: Bridge | None
    open_words: tuple[str, ...]


class Chain(NamedTuple):
    steps: tuple[Step, ...]
    probability: float

    @property
    def ids(self) -> list[str]:
        return [step.target for step in self.steps]


@dataclass
class BeamResult:
    best: Chain = field(default=Chain((), 0))
    """The chain that is likeliest to be the whole answer."""
    support: dict[str, dict[str, float]] = field(default_factory=dict)
    """For each memory, the probability of reaching it by each kind of step."""
    likeliest: dict[str, tuple[float, Step]] = field(default_factory=dict)
    """For each memory, the step that gave it most."""

    def add(self, step: Step, probability: float) -> None:
        kind = "search" if step.bridge is None else "hop" if step.bridge.source else "named"
        support = self.support.setdefault(step.target, {})
        support[kind] = support.get(kind, 0) + probability
        if probability > self.likeliest.get(step.target, (-1, step))[0]:
            self.likeliest[step.target] = probability, step

    def ranked(self) -> list[str]:
        return sorted(self.support, key=lambda memory_id: -sum(self.support[memory_id].values()))


class BeamSearch:
    """One question's search. It remembers what it has read, and is valid as long as its sources are."""

    def __init__(self, sources: Sources, clues: Clues) -> None:
        self._sources, self._clues = sources, clues
        self._named = bridges.from_question(sources, clues)
        self._members: dict[str, bridges.ChainMember] = {}
        self._vectors: dict[str, Vectors] = {}

    def run(self, max_hops: int) -> BeamResult:
        findings, beam = BeamResult(), [Chain((), 1)]
        while beam:
            longer: dict[frozenset[str], Chain] = {}
            for chain in beam:
                steps, stop = self._choices(chain) if len(chain.steps) <= max_hops else ([], 1.0)
                if chain.probability * stop > findings.best.probability:
                    findings.best = Chain(chain.steps, chain.probability * stop)
                for step, chance in steps:
                    findings.add(step, chain.probability * chance)
                    _merge(longer, Chain((*chain.steps, step), chain.probability * chance))
            beam = sorted(longer.values(), key=lambda chain: -chain.probability)[:WIDTH]
            beam = [chain for chain in beam if chain.probability >= UNLIKELY]
        return findings

    def _choices(self, chain: Chain) -> tuple[list[tuple[Step, float]], float]:
        """The likeliest next steps, each with its probability, and the probability of stopping."""
        ids = chain.ids
        held = {word for each in ids for word in self._member(each).words}
        open_words = tuple(word.text for word in self._clues.words if word.text not in held)
        by_words = self._word_scores(held) if ids else {}
        ways = [*self._named, *(bridge for each in ids for bridge in self._member(each).bridges)]
        found = [*self._clues.matches, *nlargest(BY_OPEN_WORDS, by_words, key=by_words.__getitem__)]
        found += [key for way in ways for key in way.nominees()]
        pool = [key for key in dict.fromkeys(found) if key not in ids]
        if not pool:
            return [], 1.0

        named = _best_bonuses(self._named, ids)
        bridged = _best_bonuses(ways[len(self._named) :], ids)
        scores = self._meaning_scores(pool, ids) + [
            by_words.get(key, 0) + named.get(key, _NO_BONUS)[0] + bridged.get(key, _NO_BONUS)[0]
            for key in pool
        ]
        odds = np.exp(scores)
        stop = self._odds_of_stopping(len(ids), open_words)
        for position in np.flatnonzero(chain.probability * odds >= UNLIKELY * (odds.sum() + stop)):
            odds[position] *= STALE if self._is_stale(pool[position]) else 1
        total = float(odds.sum()) + stop
        steps = []
        for position in np.argsort(-odds, kind="stable")[:STEPS_A_CHAIN]:
            key = pool[position]
            _, way = max(bridged.get(key, _NO_BONUS), named.get(key, _NO_BONUS), key=lambda pair: pair[0])
            steps.append((Step(key, way, open_words), float(odds[position]) / total))
        return steps, stop / total

    def _word_scores(self, held: set[str]) -> dict[str, float]:
        scores: dict[str, float] = {}
        for word in self._clues.words:
            weight = WEIGHTS.repeated_words if word.text in held else WEIGHTS.open_words
            for key, gain in word.gains.items():
                scores[key] = scores.get(key, 0) + weight * gain
        return scores

    def _meaning_scores(self, pool: list[str], ids: list[str]) -> Vectors:
        searched: Vectors = np.array([self._clues.standing(key) for key in pool])
        if not ids:
            return WEIGHTS.first_search * searched
        vectors, chain = self._stacked(pool), self._stacked(ids)
        scores: Vectors = (
            WEIGHTS.open_meaning * (vectors @ _without(self._clues.vector, chain))
            + WEIGHTS.same_topic * (vectors @ chain.T).max(axis=1)
            + WEIGHTS.turn_search * searched * [self._sources.is_turn(key) for key in pool]
        )
        return scores

    def _odds_of_stopping(self, length: int, open_words: tuple[str, ...]) -> float:
        left = self._clues.share_of(open_words)
        score = WEIGHTS.stop + WEIGHTS.stop_by_length * length + WEIGHTS.stop_by_open_words * left
        return exp(score) if length else 0

    def _is_stale(self, memory_id: str) -> bool:
        memory = self._sources.memory(memory_id)
        rivals = (self._sources.memory(each) for each in memory.conflicts if each in self._sources)
        is_outdated = memory.outdated and self._sources.filters.as_of is None
        return is_outdated or any(rival.last_said > memory.last_said for rival in rivals)

    def _member(self, memory_id: str) -> bridges.ChainMember:
        if memory_id not in self._members:
            self._members[memory_id] = bridges.chain_member(self._sources, self._clues, memory_id)
        return self._members[memory_id]

    def _stacked(self, ids: list[str]) -> Vectors:
        self._vectors |= {key: self._clues.vector_of(key) for key in ids if key not in self._vectors}
        return np.array([self._vectors[key] for key in ids])


_NO_BONUS: tuple[float, Bridge | None] = (0, None)


def _best_bonuses(ways: list[Bridge], chain: list[str]) -> dict[str, tuple[float, Bridge | None]]:
    """For each memory, the best of these ways to it."""
    best: dict[str, tuple[float, Bridge | None]] = {}
    for way in ways:
        ids, about = way.mentioning
        if way.source is None:
            is_spent = any(member in about for member in chain)
        else:
            is_spent = any(member != way.source and member in ids for member in chain)
        for key, bonus in way.bonuses():
            if (bonus := bonus + WEIGHTS.spent * is_spent) > best.get(key, _NO_BONUS)[0]:
                best[key] = bonus, way
    return best


def _without(question: Vectors, chain: Vectors) -> Vectors:
    """The question's direction once each of the chain's has been taken out."""
    for vector in chain:
        question = question - max(float(question @ vector), 0) * vector
    return question / (np.linalg.norm(question) or 1)


def _merge(chains: dict[frozenset[str], Chain], chain: Chain) -> None:
    """The same memories in another order are the same chain. The likelier order is kept."""
    members = frozenset(chain.ids)
    if known := chains.get(members):
        likelier = max(known, chain, key=lambda each: each.probability)
        chain = Chain(likelier.steps, known.probability + chain.probability)
    chains[members] = chain
