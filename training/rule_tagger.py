"""The rule tagger's examples and loss."""

from __future__ import annotations

import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from graph.language.fitted.layout import turn_tokens
from graph.language.fitted.roles import GOES_ON, KINDS, OPENS_CLAUSE, OPENS_PART, ROLES
from training import corpus
from training.loop import padded
from training.rule_markup import MarkedRule, marked_rule

IGNORED = -100
DIRECTIVE_KINDS = ("advice", "soft", "rule")
LONGEST_PUBLIC = 220
"""Characters. A longer statement is a block, which an import would split."""


class Example(NamedTuple):
    ids: list[int]
    kinds: tuple[str, ...]
    """It is one of these."""
    roles: list[int]
    openings: list[int]


def epoch(public: Path | None) -> list[Example]:
    examples = [_encoded(_varied(rule)) for rule in corpus.rules(held_out=False, rare=False)]
    for row in corpus.public(public, "directives"):
        lines = [
            line.replace("**", "").strip("#-*> ") for line in row["text"].splitlines() if line.strip("-")
        ]
        place = lines[:1] if row["text"].startswith("#") and len(lines) > 1 else []
        text = " ".join(lines[len(place) :])
        if 0 < len(text) <= LONGEST_PUBLIC and "```" not in text:
            ids = [token.id for token in turn_tokens([*place, text])]
            kinds = DIRECTIVE_KINDS if row["directive"] else ("none",)
            examples.append(Example(ids, kinds, [IGNORED] * len(ids), [IGNORED] * len(ids)))
    return examples


def rare() -> list[Example]:
    return [_encoded(_varied(rule)) for rule in corpus.rules(held_out=False, rare=True)]


def loss(outputs: tuple[Tensor, ...], batch: Sequence[Example]) -> Tensor:
    kinds, roles, openings = outputs
    wrong = torch.tensor([[kind not in each.kinds for kind in KINDS] for each in batch])
    total = -3 * kinds.log_softmax(-1).masked_fill(wrong, -1e4).logsumexp(-1).sum()
    for scores, rows in ((roles, [e.roles for e in batch]), (openings, [e.openings for e in batch])):
        total += cross_entropy(scores.transpose(1, 2), padded(rows, IGNORED), reduction="sum")
    return total / 200


def _encoded(rule: MarkedRule) -> Example:
    tokens = turn_tokens(rule.texts)
    roles = [0 if token.text >= 0 and rule.kind != "advice" else IGNORED for token in tokens]
    openings = [IGNORED] * len(tokens)
    for number, parts in enumerate(rule.parts):
        for part in parts:
            opening = OPENS_CLAUSE if part.opens_clause else OPENS_PART
            for position, (_, text, span) in enumerate(tokens):
                if text == number and span.start < part.end and span.end > part.start:
                    roles[position], openings[position], opening = ROLES.index(part.role), opening, GOES_ON
    return Example([token.id for token in tokens], (rule.kind,), roles, openings)


def _varied(rule: MarkedRule) -> MarkedRule:
    """The same rule in other letter case or punctuation, none of which changes its marks."""
    marked = rule.marked
    if random.random() < 0.12:
        marked = marked.replace("`", "")
    if random.random() < 0.1:
        marked = marked.lower()
    if random.random() < 0.3:
        marked = marked[:-1] if marked.endswith(".") else f"{marked}."
    return marked_rule(rule.kind, marked)
