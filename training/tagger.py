"""The tagger's examples and loss."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from graph.language.fitted.layout import BEGINS, CONTINUES, LABELS, LEADS, OUTSIDE, Token, turn_tokens
from graph.reading.marks import pronouns
from training import corpus
from training.loop import padded
from training.markup import FIXED_LEADS, Turn, copied

IGNORED = -100
SHORTEST_RUN = 9
"""A turn that holds a statement somewhere is taught to have so many tokens of one in a row."""
MEMORA_TURNS = 180
"""How many of each label an epoch takes. Their wording is narrow, so more would crowd out the rest."""


class Example(NamedTuple):
    ids: list[int]
    places: list[int]
    labels: list[int]
    leads: list[int]
    pointers: list[list[int]]
    holds_something: bool = False
    """It is known to hold a lasting statement, but not where."""


def rare() -> list[Example]:
    """A turn keeps its context here, which is what many of these teach."""
    turns = _turns(rare=True)
    return [encoded(turn if turn.before else _varied(turn, turns)) for turn in turns]


def epoch(public: Path | None) -> list[Example]:
    turns = _turns(rare=False)
    examples = [encoded(_varied(turn, turns)) for turn in turns]
    rows = corpus.public(public, "lasting")
    for lasting in (False, True) if rows else ():
        for row in random.sample([row for row in rows if row["lasting"] == lasting], MEMORA_TURNS):
            example = encoded(Turn("U", [], row["text"]))
            unknown = example._replace(places=[IGNORED] * len(example.ids), holds_something=True)
            examples.append(unknown if lasting else example)
    return examples


def encoded(turn: Turn) -> Example:
    turns = [*turn.before, turn]
    texts = [each.text for each in turns]
    tokens = turn_tokens(texts)
    places = [OUTSIDE if token.text == len(turn.before) else IGNORED for token in tokens]
    labels, leads, *pointers = ([IGNORED] * len(tokens) for _ in range(6))
    for marked in turn.marked:
        members = _within(tokens, len(turn.before), marked.start, marked.end)
        for position in members:
            places[position], labels[position] = CONTINUES, LABELS.index(marked.label)
        places[members[0]], lead = BEGINS, marked.lead
        if lead and lead not in FIXED_LEADS:
            words, added = copied(lead, turn.said_before(marked.start))
            lead = "{}" + added
            pointers[0][members[0]], pointers[1][members[0]] = _nearest(tokens, texts, words, members[0])
        leads[members[0]] = LEADS.index(lead)
    is_answer = any(marked.lead in ("?", "yes", "no") for marked in turn.marked)
    for position, span in pronouns(tokens, texts):
        if name := turns[tokens[position].text].referents.get(span):
            pointers[2][position], pointers[3][position] = _nearest(tokens, texts, name, position)
        elif labels[position] != IGNORED or (is_answer and tokens[position].text == len(texts) - 2):
            pointers[2][position] = 0
    return Example([token.id for token in tokens], places, labels, leads, pointers)


def loss(outputs: tuple[Tensor, ...], batch: Sequence[Example]) -> Tensor:
    def summed(scores: Tensor, targets: list[list[int]], weight: Tensor | None = None) -> Tensor:
        return cross_entropy(scores.transpose(1, 2), padded(targets, IGNORED), weight, reduction="sum")

    places, labels, leads, pointers = outputs
    total = summed(places, [each.places for each in batch], torch.tensor([1.0, 1.3, 1.0]))
    total += 0.5 * summed(labels, [each.labels for each in batch])
    total += 2 * summed(leads, [each.leads for each in batch])
    for head in range(4):
        total += 2 * summed(pointers[:, head], [each.pointers[head] for each in batch])
    for row, example in enumerate(batch):
        if example.holds_something:
            inside = places[row, 1 : len(example.ids) - 1].log_softmax(-1)[:, CONTINUES]
            total -= inside.unfold(0, min(SHORTEST_RUN, len(inside)), 1).sum(-1).max() / 2
    return total / 200


def _turns(*, rare: bool) -> list[Turn]:
    return [turn for story in corpus.stories(held_out=False, rare=rare) for turn in story if turn.role != "A"]


def _varied(turn: Turn, others: Sequence[Turn]) -> Turn:
    """The same turn with other context, letter case or final punctuation, none of which changes its marks."""
    text = turn.text
    if text.endswith(".") and all(each.end < len(text) for each in turn.marked) and random.random() < 0.2:
        text = text[:-1]
    elif text[-1].isalnum() and random.random() < 0.2:
        text = f"{text[0].upper()[0]}{text[1:]}."
    if random.random() < 0.06 and len(text.lower()) == len(text):
        text = text.lower()
    needed = [
        *turn.referents.values(),
        *(each.lead for each in turn.marked if each.lead not in ("", *FIXED_LEADS)),
    ]
    follows_question = bool(turn.before) and turn.before[-1].role == "A"
    if needed or (follows_question and turn.before[-1].referents):
        return turn
    before = turn.before[-random.choice((1, 1, 1, 2)) :] if follows_question or random.random() < 0.3 else []
    if turn.role == "N" and random.random() < 0.15:
        before = [random.choice(others)]
    return replace(turn, text=text, before=before)


def _within(tokens: Sequence[Token], text: int, start: int, end: int) -> list[int]:
    return [
        n
        for n, each in enumerate(tokens)
        if each.text == text and each.span.start < end and each.span.end > start
    ]


def _nearest(tokens: Sequence[Token], texts: Sequence[str], words: str, position: int) -> tuple[int, int]:
    """The first and last token of the latest place before a position that has these words."""
    number, limit = tokens[position].text, tokens[position].span.start
    for earlier in range(number, -1, -1):
        start = texts[earlier].rfind(words, 0, limit if earlier == number else None)
        found = _within(tokens, earlier, start, start + len(words)) if start >= 0 else []
        if found and found[-1] < position:
            return found[0], found[-1]
    return IGNORED, IGNORED
