"""The rule judge's examples and loss."""

from __future__ import annotations

import random
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from graph.language.fitted.layout import pair_ids
from graph.language.fitted.roles import as_placed, as_question
from meta.actions import read_action
from meta.actions.pieces import in_brief
from training import conventions, corpus
from training.rule_markup import Case

BREAKS, DOES = range(2)
NEIGHBOURS = 0.16
"""The share of actions that are also shown to keep another rule of their agent."""
REHEARSED = 0.2


class Example(NamedTuple):
    ids: list[int]
    head: int
    answer: bool


def epoch(public: Path | None) -> list[Example]:
    return _examples(rare=False)


def rare() -> list[Example]:
    return _examples(rare=True)


def of_conventions() -> list[Example]:
    """With a share of all the others, so that those are not unlearned."""
    new = [Example(pair_ids(*pair(case, BREAKS)), BREAKS, case.breaks) for case in conventions.cases()]
    return new + [each for each in _examples(rare=None) if random.random() < REHEARSED]


def loss(outputs: tuple[Tensor, ...], batch: Sequence[Example]) -> Tensor:
    scores = torch.stack([outputs[each.head][row] for row, each in enumerate(batch)])
    answers = torch.tensor([int(each.answer) for each in batch])
    return cross_entropy(scores, answers, reduction="sum", label_smoothing=0.005) / 16


def pair(case: Case, head: int) -> tuple[str, str]:
    """As the product puts it to the judge."""
    place, _, rule = case.rule.rpartition(" >> ")
    return in_brief(read_action(case.action)), as_question(rule) if head == DOES else as_placed(place, rule)


def _examples(*, rare: bool | None) -> list[Example]:
    actions = corpus.cases("actions", held_out=False, rare=rare)
    cases = [(case, BREAKS) for case in (*actions, *_neighbours(actions))]
    cases += [(case, DOES) for case in corpus.cases("tools", held_out=False, rare=rare)]
    return [Example(pair_ids(*pair(case, head)), head, case.breaks) for case, head in cases]


def _neighbours(cases: Sequence[Case]) -> list[Case]:
    """Each with the other rule that has most of its words, since that is the one that a check would pick."""
    found = []
    for _, members in groupby(cases, lambda case: case.group):
        group = list(members)
        rules = list(dict.fromkeys(case.rule for case in group))
        for case in group:
            if len(rules) > 1 and random.random() < NEIGHBOURS:
                words = set(read_action(case.action).text.lower().split())
                shared = {
                    rule: len(words.intersection(rule.lower().split())) + 2 * random.random()
                    for rule in rules
                    if rule != case.rule
                }
                found.append(case._replace(rule=max(shared, key=shared.__getitem__), breaks=False))
    return found
