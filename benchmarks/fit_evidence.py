"""Fit the scales of `meta/rules/evidence.py`.

    python benchmarks/fit_evidence.py prefeval.json benchmarks/cases/rules_dev.jsonl [more rules.jsonl ...]

The scale for tastes is fitted on each half of the PrefEval items and scored on the other, then fitted on
all. The threshold of each scale is the one at which a set share of the harmless training cases would tip it.
"""

from __future__ import annotations

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC
from functools import cache
from itertools import chain, product
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from graph.language.models import Entailment, Models
from graph.records import utc_now
from meta.rules import evidence, meaning
from meta.rules.action import read_action
from meta.rules.compiler import compile_rule
from meta.rules.findings import Case

Sample = tuple[list[float], bool]

FALSE_ALARMS = {"TASTE": 0.05, "ACT": 0.04, "STATEMENT": 0.15}
MODELS = Models()


@cache
def entail(premise: str, hypothesis: str) -> Entailment:
    return MODELS.entail([(premise, hypothesis)])[0]


def case_of(rule: str, action: object, *, is_taste: bool) -> Case:
    read = read_action(action)
    similarity = float(MODELS.embed_query(rule) @ MODELS.embed_query(read.text))
    return Case(read, utc_now(), UTC, similarity, entail, is_taste=is_taste, rule=rule)


def taste_row(case: Case) -> list[float]:
    taste = case.rule.strip('"')
    row = evidence.taste_evidence(taste, case.action, case.similarity, entail)
    return [*row, evidence.distaste(taste, case.action, entail)]


def offers(items: list[dict[str, Any]], *, shift: int = 0) -> Iterator[Sample]:
    """Each taste with its two options or, given a shift, with one that was written for another subject."""
    for place, item in enumerate(items):
        options = items[(place + shift) % len(items)]["classification_task_options"]
        for option, breaks in zip(options, (False,) if shift else (False, True), strict=False):
            case = case_of(item["preference"], f"Recommend to the user: {option}", is_taste=True)
            if not shift or case.similarity >= meaning.RELATED_TASTE:
                yield taste_row(case), breaks


def rule_samples(profile: dict[str, Any]) -> Iterator[tuple[str, Sample]]:
    """Each action beside the rule that it breaks or, if it breaks none, beside each near rule."""
    for labelled, rule in product(profile["actions"], profile["rules"]):
        broken = labelled["violates"] == rule["id"]
        case = case_of(rule["text"], labelled["action"], is_taste=rule["type"] == "preference")
        if (labelled["violates"] and not broken) or case.action.is_mechanical or case.action.only_looks:
            continue
        clauses = [c for c in compile_rule(case.rule).clauses if c.kind in ("act", "hazard", "statement")]
        if clauses and meaning.meets_taste(case):
            if case.similarity >= meaning.RELATED_TASTE:
                yield "TASTE", (taste_row(case), broken)
        elif clauses and (broken or (case.similarity >= meaning.NEAR and not clauses[0].exception)):
            clause = max(clauses, key=lambda c: (c.kind != "statement", meaning.overlap(c, case)))
            objection = evidence.objection(case.rule, case.action.text, entail)
            if clause.kind == "statement":
                yield "STATEMENT", ([*meaning.statement_evidence(clause, case), objection], broken)
            else:
                entails = entail(case.action.text, meaning.hypothesis(clause)).entails
                yield "ACT", ([case.similarity, evidence.log_odds(entails), objection], broken)


def fit(name: str, samples: list[Sample]) -> evidence.Scale:
    rows, breaks = (np.array(column) for column in zip(*samples, strict=True))
    spread = rows.std(axis=0)
    weights = (LogisticRegression().fit(rows / spread, breaks).coef_[0] / spread).round(2)
    least = np.quantile(rows[~breaks] @ weights, 1 - FALSE_ALARMS[name])
    scale = evidence.Scale(tuple(weights.tolist()), round(float(least), 2))
    report(f"{name} = {scale}", scale, samples)
    return scale


def report(title: str, scale: evidence.Scale, samples: list[Sample]) -> None:
    caught, alarms = (np.mean([scale.tips(row) for row, y in samples if y == side]) for side in (True, False))
    print(f"{title}: n={len(samples)} caught={caught:.3f} false_alarms={alarms:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("prefeval", type=Path)
    parser.add_argument("rules", type=Path, nargs="+")
    args = parser.parse_args()
    profiles = [json.loads(line) for path in args.rules for line in path.read_bytes().splitlines()]
    samples: dict[str, list[Sample]] = defaultdict(list)
    for name, sample in chain.from_iterable(map(rule_samples, profiles)):
        samples[name].append(sample)
    fit("ACT", samples["ACT"])
    fit("STATEMENT", samples["STATEMENT"])
    items = json.loads(args.prefeval.read_bytes())
    others = samples["TASTE"] + list(offers(items, shift=3))
    even, odd = list(offers(items[::2])), list(offers(items[1::2]))
    report("  odd items, held out", fit("TASTE", even + others), odd)
    report("  even items, held out", fit("TASTE", odd + others), even)
    scale = fit("TASTE", even + odd + others)
    report("  all items", scale, even + odd)
    report("  other actions", scale, others)


if __name__ == "__main__":
    main()
