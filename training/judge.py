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

from graph.language.fitted.layout import LASTING, RELATIONS, pair_ids
from graph.language.models import Models
from graph.reading.standalone import as_sentence
from training import corpus
from training.markup import Pair, Turn

NEAREST = 10
"""Compatible pairs are drawn from this many nearest earlier statements, as the product's rivals are."""
COMPATIBLE_SHARE = 0.05
NEWS_WEIGHT = 4
"""The hard ones are those whose newer statement does change something else."""
LEAST_COSINE = 0.18
MEMORA_PAIRS = 260


class Example(NamedTuple):
    ids: list[int]
    relation: int


class StoryPair(NamedTuple):
    pair: Pair
    cosine: float
    is_news: bool


def epoch(public: Path | None) -> list[Example]:
    chosen = [each.pair for each in story_pairs(held_out=False) if random.random() < _chance(each)]
    chosen += corpus.pairs(held_out=False, rare=False)
    if rows := corpus.public(public, "changes"):
        for row in random.sample(rows, MEMORA_PAIRS):
            label = "replaces" if row["expect"] == "replace" else "compatible"
            chosen.append(Pair(label, _without_lead_in(row["first"]), _without_lead_in(row["second"])))
    return list(map(_encoded, chosen))


def rare() -> list[Example]:
    return list(map(_encoded, corpus.pairs(held_out=False, rare=True)))


def loss(outputs: tuple[Tensor, ...], batch: Sequence[Example]) -> Tensor:
    targets = torch.tensor([each.relation for each in batch])
    return cross_entropy(outputs[0], targets, reduction="sum", label_smoothing=0.01) / 24


@cache
def story_pairs(*, held_out: bool) -> list[StoryPair]:
    """Each linked pair of a story, and its hardest compatible ones, with their cosines."""
    models = Models(threads=1)
    return [
        pair for story in corpus.stories(held_out=held_out, rare=False) for pair in _pairs_of(story, models)
    ]


def _pairs_of(story: list[Turn], models: Models) -> Iterator[StoryPair]:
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
                yield StoryPair(Pair(label, texts[old], texts[new]), cosines[old], bool(marked.links))
        ended |= {number for number, link in marked.links.items() if link in ("replaces", "partly")}


def _chance(told: StoryPair) -> float:
    if told.pair.label == "compatible":
        return COMPATIBLE_SHARE * (0.6 + 2 * max(told.cosine, 0)) * (NEWS_WEIGHT if told.is_news else 1)
    # Many links between unlike statements show only in the story, and would teach the judge to guess.
    return float(told.cosine >= LEAST_COSINE)


def _encoded(pair: Pair) -> Example:
    return Example(pair_ids(_varied(pair.older), _varied(pair.newer)), RELATIONS.index(pair.label))


def _varied(text: str) -> str:
    return random.choices((text, as_sentence(text), text.rstrip(".")), (5, 4, 1))[0]


def _without_lead_in(text: str) -> str:
    """Memora's turns open with small talk, which the tagger would leave out."""
    return text[max(text.find(" I"), -1) + 1 :] if not text.startswith("I") else text
