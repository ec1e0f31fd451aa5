"""The judge's examples and loss."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from graph.language.fitted.layout import LABELS, RELATIONS, pair_ids
from graph.language.models import Models
from graph.reading.standalone import as_sentence
from training import corpus
from training.markup import Pair, Turn

LASTING = LABELS[: LABELS.index("hedged")]
NEAREST = 6
"""Compatible pairs are drawn from this many nearest earlier statements, as the product's rivals are."""
COMPATIBLE_SHARE = 0.17
MEMORA_PAIRS = 260


class Example(NamedTuple):
    ids: list[int]
    relation: int


def epoch(memora: Path | None) -> list[Example]:
    told = story_pairs(held_out=False)
    chosen = [
        pair
        for pair, cosine in told
        if pair.label != "compatible" or random.random() < COMPATIBLE_SHARE * (0.4 + 2.5 * max(cosine, 0))
    ]
    chosen += corpus.pairs(held_out=False)
    if rows := corpus.memora(memora, "changes"):
        for row in random.sample(rows, MEMORA_PAIRS):
            label = "replaces" if row["expect"] == "replace" else "compatible"
            chosen.append(Pair(label, _without_lead_in(row["first"]), _without_lead_in(row["second"])))
    return [
        Example(pair_ids(_varied(each.older), _varied(each.newer)), RELATIONS.index(each.label))
        for each in chosen
    ]


def loss(outputs: tuple[Tensor, ...], batch: Sequence[Example]) -> Tensor:
    targets = torch.tensor([each.relation for each in batch])
    return cross_entropy(outputs[0], targets, reduction="sum", label_smoothing=0.01) / 24


@cache
def story_pairs(*, held_out: bool) -> list[tuple[Pair, float]]:
    """Each linked pair of a story, and its hardest compatible ones, with their cosines."""
    models = Models(threads=1)
    return [pair for story in corpus.stories(held_out=held_out) for pair in _pairs_of(story, models)]


def _pairs_of(story: list[Turn], models: Models) -> Iterator[tuple[Pair, float]]:
    said = [(turn, each) for turn in story for each in turn.marked if each.number and each.label in LASTING]
    texts = [corpus.worded(turn, each, models) for turn, each in said]
    vectors = models.embed(texts)
    ended: set[str] = set()
    for new, (turn, marked) in enumerate(said):
        cosines = (vectors @ vectors[new]).tolist()
        # What a sibling ends may or may not follow from this statement too, so it teaches nothing.
        unsure = ended | {number for each in turn.marked for number in each.links}
        earlier = [old for old in range(new) if said[old][0] is not turn]
        free = sorted(
            (old for old in earlier if said[old][1].number not in unsure), key=lambda old: -cosines[old]
        )
        for old in earlier:
            label = marked.links.get(said[old][1].number, "compatible" if old in free[:NEAREST] else None)
            if label:
                yield Pair(label, texts[old], texts[new]), cosines[old]
        ended |= {number for number, link in marked.links.items() if link in ("replaces", "partly")}


def _varied(text: str) -> str:
    return random.choices((text, as_sentence(text), text.rstrip(".")), (5, 4, 1))[0]


def _without_lead_in(text: str) -> str:
    """Memora's turns open with small talk, which the tagger would leave out."""
    return text[max(text.find(" I"), -1) + 1 :] if not text.startswith("I") else text
