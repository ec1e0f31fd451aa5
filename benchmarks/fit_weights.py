"""Fit the ranking weights, and report how they do on conversations that they were not fitted on.

    python -m benchmarks.fit_weights DATA_FOLDER

The folder holds LoCoMo and MQuAKE. The table that this prints goes in graph/search/weights.py.
"""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from benchmarks import datasets
from graph.analysis import Analysis
from graph.language.models import Models
from graph.reading.analyse import analyse
from graph.records import Memory, MemoryType
from graph.search.arrays import Mask, Rows, Scores
from graph.search.parts import Parts
from graph.search.query import Filters, Query
from graph.search.ranking import examine, measure
from graph.search.spreading import STEPS, sources, spread
from graph.search.weights import FITTED, PRIORS

SHARES = {"turns": 1.0, "mixed": 0.4, "facts": 0.3, "graph off": 0.15}
"""What a question counts for, by the kind of store that it is put to."""
PENALTY = 0.3
ROUNDS = 3
"""The spreading signals depend on the weights, so the fit is repeated with the last round's."""
ADVERSARIAL = 5
NO_CONVERSATION = -1


class Case(NamedTuple):
    """One question: the signals of its candidates, and which of them hold each piece of evidence."""

    store: str
    conversation: int
    category: int
    values: Scores
    sources: Rows
    evidence: Mask

    def signals(self, weights: Scores) -> Scores:
        """The spreading signals, the other fitted ones, then the priors. The weights are in that order."""
        return np.concatenate((spread(weights[len(STEPS) :] @ self.values, self.sources), self.values))


def indexed(memories: Sequence[Memory], analyses: Sequence[Analysis]) -> Parts:
    parts = Parts()
    for order, (memory, analysis) in enumerate(zip(memories, analyses, strict=True), 1):
        parts.add(memory.replace(order=order), analysis)
    return parts


def analysed(models: Models, memories: Sequence[Memory]) -> list[Analysis]:
    return analyse(models, memories, UTC)


def observed(parts: Parts, query: Query, answers: Sequence[set[str]]) -> tuple[Scores, Rows, Mask]:
    evidence = examine(parts, query, parts.catalog.visible(query.filters))
    ids = [parts.catalog.ids[row] for row in evidence.rows]
    return (
        measure(evidence),
        sources(evidence),
        np.array([[id in answer for id in ids] for answer in answers]),
    )


def half_as_facts(turns: Sequence[Memory]) -> list[Memory]:
    """Every other session loses its structure, which shows what a memory with no neighbours is owed."""
    loose = list(dict.fromkeys(turn.session for turn in turns))[::2]
    return [t.replace(session=None, memory_type=MemoryType.FACT) if t.session in loose else t for t in turns]


def locomo_cases(folder: Path, models: Models) -> Iterator[Case]:
    for number, conversation in enumerate(datasets.locomo(folder)):
        turns = [Memory(id=turn["metadata"]["key"], **turn) for turn in conversation.turns]
        analyses = analysed(models, turns)
        whole, mixed = indexed(turns, analyses), indexed(half_as_facts(turns), analyses)
        for text, keys, category in conversation.questions:
            embedding = models.embed_words(text)
            for store, parts in (("turns", whole), ("mixed", mixed), ("graph off", whole)):
                query = Query(text, embedding, 10, Filters(conversation.now), None, store != "graph off")
                yield Case(store, number, category, *observed(parts, query, [{key} for key in keys]))


def mquake_cases(folder: Path, models: Models) -> Iterator[Case]:
    """Plain facts. Either value of a fact answers its question: superseding is not the ranking's job."""
    now = datetime(2025, 1, 1, tzinfo=UTC)
    answers: dict[str, set[str]] = {}
    for case in json.loads(datasets.find(folder, "mquake*.json").read_bytes()):
        for edit in case["requested_rewrite"]:
            start = edit["prompt"].format(edit["subject"])
            texts = {f"{start} {edit[value]['str']}." for value in ("target_true", "target_new")}
            answers.setdefault(edit["question"], set()).update(texts)
    facts = [Memory(id=text, text=text, at=now) for text in sorted(set().union(*answers.values()))]
    parts = indexed(facts, analysed(models, facts))
    for question, texts in answers.items():
        query = Query(question, models.embed_words(question), 1, Filters(now))
        yield Case("facts", NO_CONVERSATION, 0, *observed(parts, query, [{text} for text in texts]))


def fit(cases: Sequence[Case], shares: dict[str, float]) -> Scores:
    """Every weight, the priors unchanged: a softmax over each question's candidates, with an L2 penalty."""
    cases = [case for case in cases if case.store in shares]
    targets = np.concatenate([case.evidence.mean(axis=0) * shares[case.store] for case in cases])
    sizes = [case.values.shape[1] for case in cases]
    filled = np.arange(max(sizes)) < np.array(sizes)[:, None]
    masses = np.repeat(np.add.reduceat(targets, np.cumsum([0, *sizes[:-1]])), sizes)
    priors = list(PRIORS.values())

    def loss(weights: Scores, values: Scores) -> tuple[float, Scores]:
        points = np.full(filled.shape, -np.inf)
        points[filled] = np.append(weights, priors) @ values
        logs = log_softmax(points, axis=1)[filled]
        slope = values[: len(weights)] @ (np.exp(logs) * masses - targets)
        return PENALTY * weights @ weights / 2 - targets @ logs, slope + PENALTY * weights

    weights = np.zeros(len(STEPS) + len(FITTED))
    for _ in range(ROUNDS):
        values = np.concatenate([case.signals(np.append(weights, priors)) for case in cases], axis=1)
        weights = minimize(loss, weights, (values,), jac=True, method="L-BFGS-B", tol=1e-7).x
    return np.append(weights, priors)


def found(case: Case, weights: Scores, k: int) -> float:
    """The share of a question's evidence among the best k."""
    return float(case.evidence[:, np.argsort(-weights @ case.signals(weights))[:k]].any(axis=1).mean())


def report(title: str, cases: Sequence[Case], store: str, folds: dict[int, Scores]) -> None:
    results = [(found(c, folds[c.conversation], 5), c.category) for c in cases if c.store == store]
    recall = np.mean([share for share, _ in results])
    hit = np.mean([share > 0 for share, category in results if category != ADVERSARIAL])
    print(f"{title}: recall@5={recall:.3f} hit@5={hit:.3f}")


def held_out(cases: Sequence[Case], shares: dict[str, float]) -> dict[int, Scores]:
    """For each conversation, weights fitted without it."""
    numbers = {case.conversation for case in cases} - {NO_CONVERSATION}
    return {n: fit([case for case in cases if case.conversation != n], shares) for n in numbers}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder, models = parser.parse_args().folder, Models()
    cases = [*locomo_cases(folder, models), *mquake_cases(folder, models)]
    names = [*(f'"{name}"' for name in STEPS), *(f"s.{signal.__name__}" for signal in FITTED)]
    for name, weight in zip(names, fit(cases, SHARES), strict=False):
        print(f"    {name}: {weight:.1f},")
    folds = held_out(cases, SHARES)
    print("Each conversation scored with weights fitted without it:")
    for store in ("turns", "mixed", "graph off"):
        report(store, cases, store, folds)
    report("graph off, fitted for that", cases, "graph off", held_out(cases, {"graph off": 1.0}))


if __name__ == "__main__":
    main()
