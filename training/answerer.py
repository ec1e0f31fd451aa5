"""The answerer's examples and loss. Each epoch shows a question with another choice of its story's lines."""

from __future__ import annotations

import random
import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from graph.analysis import Vectors
from graph.language.fitted import questions
from graph.language.fitted.layout import Token
from graph.language.models import Models
from training import corpus
from training.loop import padded
from training.question_markup import Asked, Item, Line, Story

IGNORED = -100
MISSED_ENDINGS, FALSE_ENDINGS = 0.35, 0.08
"""How often a store fails to end a line, and ends one wrongly. The answerer must not lean on the mark."""
PAGE_LINES = (3, 4, 4, 5, 5, 6, 7, 8, 10, 13)
FULL_PAGE_LINES = (7, 8, 10, 12, 14)
"""Short pages teach more in the same time. The closing pass has them as long as `reason` does."""
ALONE = 0.5
"""The share of plain questions that are also shown alone, to learn their kind."""
WITHHELD = 0.1
"""The share of questions that are shown without their answer."""


class Example(NamedTuple):
    ids: list[int]
    kind: int
    """`IGNORED` for a page. Otherwise it is a question alone, and its spans are its step."""
    spans: list[tuple[int, int]]
    eligible: list[int]
    former: list[int]
    ahead: list[int]


def epoch(public: Path | None) -> list[Example]:
    return [
        each
        for story in corpus.questioned(held_out=False, rare=False)
        for each in examples(story, PAGE_LINES)
    ]


def rare() -> list[Example]:
    return [
        each
        for story in corpus.questioned(held_out=False, rare=True)
        for each in examples(story, FULL_PAGE_LINES)
    ]


def examples(story: Story, sizes: Sequence[int]) -> Iterator[Example]:
    page = partial(_page, sizes)
    for asked in story.questions:
        lines = story.lines[: asked.seen]
        for wording, step in zip(asked.wordings, [*asked.steps, None], strict=False):
            if step or asked.steps or random.random() < ALONE:
                yield _question(wording, asked.kind, step.phrase if step else "")
        if asked.kind == "foreign":
            continue
        for step in asked.steps:
            yield page(f"{step.phrase}?", step.answer, lines, [])
        if len(asked.wordings) > len(asked.steps):
            yield page(asked.wordings[-1], *_withheld(asked, lines))
        if asked.steps and random.random() < 0.3:  # for when a step goes unnoticed
            yield page(asked.wordings[0], asked.answer, lines, [i for s in asked.steps for i in s.answer])


def loss(outputs: tuple[Tensor, ...], batch: Sequence[Example]) -> Tensor:
    kinds, steps, answers, former, ahead = outputs
    total = cross_entropy(kinds, torch.tensor([each.kind for each in batch]), reduction="sum") / 2
    for scores, rows in ((former, [e.former for e in batch]), (ahead, [e.ahead for e in batch])):
        total += cross_entropy(scores.transpose(1, 2), padded(rows, IGNORED), reduction="sum") / 3
    for row, each in enumerate(batch):
        pointers, weight = (answers[row], 1.0) if each.kind == IGNORED else (steps[row], 0.4)
        for side, scores in enumerate(pointers):
            total += weight * _ranked(scores, {span[side] for span in each.spans}, each.eligible) / 2
    return total / 8


def _ranked(scores: Tensor, right: set[int], eligible: list[int]) -> Tensor:
    """Right tokens must outscore the first, and it all others (adaptive threshold; Zhou and others, 2021)."""
    rest = scores[[0, *(each for each in eligible if each not in right)]].logsumexp(0)
    missed = torch.nn.functional.softplus(rest - scores[sorted(right)]).sum() / max(len(right), 1) ** 0.5
    return missed + rest - scores[0]


def _question(text: str, kind: str, phrase: str) -> Example:
    start = _place(phrase, text)
    tokens = questions.question_tokens(_varied(text))
    spans = _covering(tokens, 0, start, start + len(phrase)) if phrase else []
    eligible = list(range(1, len(tokens) - 1))
    unmarked = [IGNORED] * len(tokens)
    return Example([t.id for t in tokens], questions.KINDS.index(kind), spans, eligible, unmarked, unmarked)


def _withheld(asked: Asked, lines: list[Line]) -> tuple[list[Item], list[Line], list[Item], set[int]]:
    """Now and then the answer goes, with all that could stand in for it."""
    if asked.kind == "quote" or random.random() > WITHHELD:
        return asked.answer, lines, [], set()
    gone = {
        n
        for n, line in enumerate(lines)
        for i in asked.answer
        if n == i.line or (i.words and i.words in line.text)
    }
    for number in reversed(range(len(lines))):
        if number in gone:
            gone.update(lines[number].ends, lines[number].ends_part_of)
    return [], lines, [], gone


def _page(
    sizes: Sequence[int],
    question: str,
    answer: list[Item],
    lines: list[Line],
    needed: list[Item],
    gone: set[int] | None = None,
) -> Example:
    near = {n: _vector(line.text) @ _vector(question) + random.gauss(0, 0.06) for n, line in enumerate(lines)}
    ranked = sorted(near.keys() - (gone or set()), key=near.__getitem__, reverse=True)
    chosen = {item.line for item in (*answer, *needed)} | set(ranked[:3])
    chosen |= {each for number in chosen for each in lines[number].ends}
    for number in sorted(ranked):
        if chosen & {*lines[number].ends, *lines[number].ends_part_of}:
            chosen.add(number)
    chosen &= set(ranked)
    size = random.choice(sizes)
    chosen |= set([each for each in ranked if each not in chosen][: max(size - len(chosen), 1)])
    order = sorted(chosen)
    lower = random.random() < 0.05
    shown = [
        questions.Line(
            _lower(lines[n].text) if lower else lines[n].text, _is_marked(n, lines, chosen), lines[n].speaker
        )
        for n in order
    ]
    tokens = questions.page_tokens(_varied(question), shown)
    spans, ahead = [], [IGNORED] * len(tokens)
    for item in answer:
        start = _place(item.words, lines[item.line].text)
        spans += _covering(tokens, order.index(item.line), start, start + len(item.words))
        if spans and item.is_ahead is not None:
            ahead[spans[-1][0]] = item.is_ahead
    former = [
        IGNORED if text < 0 else int(any(a < span.end <= z for a, z in lines[order[text]].former))
        for _, text, span in tokens
    ]
    eligible = [position for position, token in enumerate(tokens) if token.text >= 0]
    return Example([token.id for token in tokens], IGNORED, spans, eligible, former, ahead)


def _is_marked(number: int, lines: list[Line], shown: set[int]) -> bool:
    enders = {each for each, line in enumerate(lines) if number in line.ends}
    if not enders:
        return random.random() < FALSE_ENDINGS
    return not enders & shown or random.random() > MISSED_ENDINGS


def _covering(tokens: list[Token], line: int, start: int, end: int) -> list[tuple[int, int]]:
    """The first and last token of some words, or the line's opening token when there are none."""
    own = [n for n, token in enumerate(tokens) if token.text == line]
    found = [n for n in own if tokens[n].span.start < end and start < tokens[n].span.end] if end else own[:1]
    return [(found[0], found[-1])] if found else []


def _place(words: str, text: str) -> int:
    whole = re.search(rf"(?<!\w){re.escape(words)}(?!\w)", text) if words else None
    return whole.start() if whole else text.index(words)


def _varied(question: str) -> str:
    """Every character stays in its place."""
    if random.random() < 0.12:
        question = _lower(question)
    if random.random() < 0.25:
        question = question[:-1] if question.endswith("?") else f"{question}?"
    return question


def _lower(text: str) -> str:
    return text.lower() if len(text.lower()) == len(text) else text


@cache
def _vector(text: str) -> Vectors:
    return Models().embed_query(text)
