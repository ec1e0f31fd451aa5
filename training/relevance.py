"""Fits the models behind `context`'s relevance floor: `python -m training.relevance FOLDER`.

FOLDER keeps the examples' stores for the next run. Every figure that is printed is cross-validated.
"""

from __future__ import annotations

import argparse
import json
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from graph.language.models import Models
from memory import MemoryManager
from memory.requests import Recall
from memory.tiers.context.calibration import WEIGHTS, Numbers, Signals
from memory.tiers.context.recalling import news
from memory.tiers.context.signals import compare
from training.request_examples import CROWD, NOW, Case, cases, lines, questions, turn_of

FOLDS = 5
HITS = 80
FLOORS = (0.2, 0.3, 0.4, 0.5, 0.6)


def fit(
    values: Numbers, labels: Sequence[bool], groups: Sequence[str], **options: Any
) -> tuple[Any, Numbers]:
    """The model, and each example's log-odds from one that saw nothing of its group."""
    model = LogisticRegression(max_iter=2000, **options)
    folds = PredefinedSplit([zlib.crc32(group.encode()) % FOLDS for group in groups])
    held_out = cross_val_predict(model, values, labels, cv=folds, method="decision_function")
    return model.fit(values, labels), held_out


def fit_probe(
    name: str, models: Models, yes: Mapping[str, str], no: Mapping[str, str]
) -> tuple[dict[str, Any], dict[str, float]]:
    """`yes` and `no` give each text's group."""
    groups = {**no, **yes}
    labels = np.array([text in yes for text in groups])
    vectors = models.embed(list(groups))
    model, odds = fit(vectors, labels.tolist(), list(groups.values()), C=10, class_weight="balanced")
    print(f"{name}: finds {(odds[labels] > 0).mean():.3f}, and {(odds[~labels] > 0).mean():.3f} of the rest")
    fitted = {
        "bias": round(model.intercept_[0].item(), 3),
        "direction": model.coef_[0].astype(float).round(3).tolist(),
    }
    return fitted, dict(zip(groups, odds.tolist(), strict=True))


def fit_probes(models: Models, own: Sequence[Case]) -> tuple[dict[str, Any], dict[str, float]]:
    """The probes, and the held-out log-odds that each request is personal."""
    asked = [(case.text, case.kind, case.story) for case in own if case.turns]
    asked += questions()
    names: tuple[str, ...] = ("unrelated", "bodily", "diets", "health", "not_health")
    unrelated, bodily, diets, health, other = ({text: text for text in lines(name)} for name in names)
    names = ("outings", "access", "manner")
    outings, access, manner = ({text: text for text in lines(name)} for name in names)
    plain = {case.text: case.story for case in own if case.kind == "ask" and case.size == "story"}
    present = {text: story for text, kind, story in asked if kind not in ("before", "foreign")}
    past = {text: story for text, kind, story in asked if kind == "before"}
    personal, odds = fit_probe("personal", models, present | past, unrelated)
    return {
        "personal": personal,
        "past": fit_probe("past", models, past, present)[0],
        "bodily": fit_probe("bodily", models, bodily, unrelated | plain)[0],
        "outing": fit_probe("outing", models, outings, unrelated | plain)[0],
        "access": fit_probe("access", models, access, health | diets | other)[0],
        "manner": fit_probe("manner", models, manner, health | diets | access)[0],
        "diet": fit_probe("diet", models, diets, health | other)[0],
        "health": fit_probe("health", models, health, other)[0],
    }, odds


def fit_signals(
    rows: Sequence[Signals], labels: Sequence[bool], groups: Sequence[str], **options: Any
) -> tuple[dict[str, float], Numbers]:
    values = np.column_stack([np.hstack([row[name] for row in rows]) for name in rows[0]]).astype(float)
    model, odds = fit(values, labels, groups, **options)
    weights = zip(["bias", *rows[0]], [*model.intercept_, *model.coef_[0]], strict=True)
    return {name: round(float(weight), 3) for name, weight in weights}, 1 / (1 + np.exp(-odds))


def fit_need(name: str, rows: Sequence[tuple[Case, Signals]]) -> dict[str, float]:
    """Related and unrelated requests weigh the same, so the floor is a probability at even odds."""
    asked = [case for case, _ in rows]
    labels = [case.kind != "unrelated" for case in asked]
    groups = [case.story if case.turns else case.text for case in asked]
    weights, chances = fit_signals([row for _, row in rows], labels, groups, C=3, class_weight="balanced")
    print(f"{name}: the share of requests that recall, at floors of {FLOORS}")
    for size, kind in sorted({(case.size, case.kind) for case in asked}):
        own = chances[[(case.size, case.kind) == (size, kind) for case in asked]]
        print(f"  {size:6}{kind:10}{len(own):4} ", *(f"{(own >= floor).mean():.2f}" for floor in FLOORS))
    return weights


def measure(root: MemoryManager, case: Case) -> tuple[dict[str, float], Signals, list[bool]] | None:
    """The signals of a request and of its hits, and which hits bear on it."""
    long_term = root.scope(case.namespace).long_term
    embedding = long_term.namespace.models.embed_words(case.text)
    hits = news(long_term.search(Recall.of(query=case.text, k=HITS, now=NOW), embedding), case.text)
    if not hits:
        return None
    comparison = compare([long_term.namespace], case.text, embedding.vector, hits)
    theirs = [case.size != CROWD or str(hit.speaker) in case.text for hit in hits]
    bearing = [own and turn_of(hit) in case.turns for hit, own in zip(hits, theirs, strict=True)]
    return comparison.of_request(), comparison.of_hits(), bearing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    with MemoryManager(parser.parse_args().folder, consolidate_turns=0, consolidate_seconds=0) as root:
        asked = list(cases(root))
        fitted, personal = fit_probes(root.settings.models, asked)
        measured = [(case, *found) for case in asked if (found := measure(root, case))]

    plain = [(case, signals) for case, signals, _, _ in measured if case.kind != "foreign"]
    fitted["plain_need"] = fit_need("plain_need", plain)
    probed = [(case, {**row, "personal": personal[case.text]}) for case, row in plain]
    fitted["need"] = fit_need("need", probed)

    called = [(case, row, bearing) for case, _, row, bearing in measured if case.kind != "unrelated"]
    labels = [label for _, _, bearing in called for label in bearing]
    groups = [case.story for case, _, bearing in called for _ in bearing]
    fitted["bearing"], chances = fit_signals([row for _, row, _ in called], labels, groups, C=3)
    for bar in (0.001, 0.003, 0.01, 0.03):
        kept = chances >= bar
        print(
            f"hits at {bar}: keeps {kept[labels].mean():.3f} of those that bear, and {kept.mean():.3f} of all"
        )
    models = (f"{json.dumps(name)}: {json.dumps(model)}" for name, model in fitted.items())
    WEIGHTS.write_text("{\n" + ",\n".join(models) + "\n}\n", "utf-8")


if __name__ == "__main__":
    main()
