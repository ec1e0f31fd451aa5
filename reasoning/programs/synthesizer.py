"""Summing up more memories than fit one prompt: notes on each batch, then one account of the notes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime
from itertools import combinations
from typing import Any

import dspy

from graph.endings import enders
from graph.records import Authority, Hit
from graph.search.query import Filters
from graph.validation import Count, checked
from reasoning.answer import UNSUPPORTED, Answer, Hop
from reasoning.digest import CHANGED, DISPUTED, NOW, REPLACED, laid_out
from reasoning.marks import cited_in, with_marks_disarmed
from reasoning.programs.budget import CHARACTERS_PER_TOKEN, BoundedLM
from reasoning.programs.citations import is_unknown
from reasoning.programs.evidence import DATA_ONLY, CitableMemories, as_data, described
from reasoning.programs.program import MemoryProgram, When, as_prediction, checked_topic
from reasoning.topics import EVERYTHING

METHOD = "synthesizer"
MOST_MEMORIES = 1000
READING_SHARE = 0.6
"""The share of the calls and tokens that reading the memories may take. The rest merges the notes."""

_STATEMENT_END = re.compile(r"\n|(?<=\]\.) ")


class TakeNotes(dspy.Signature):
    """Condense what the lines say about the topic. Keep dates, what has ended, and what is disputed.

    After each statement, cite its sources as the lines do, like [3].
    """

    topic: str = dspy.InputField()
    memories: list[str] = dspy.InputField(desc=f"Oldest first. {DATA_ONLY}")
    notes: str = dspy.OutputField()


class Summarise(dspy.Signature):
    """Sum up the topic from the lines alone. After each statement, cite its sources as they do, like [3]."""

    topic: str = dspy.InputField()
    memories: list[str] = dspy.InputField(desc=f"Oldest first. {DATA_ONLY}")
    summary: str = dspy.OutputField(desc="What holds now, one statement to a line. Nothing that has ended.")
    changes: list[str] = dspy.OutputField(desc="What changed over time, each with its date. It may be empty.")


class RLMMemorySynthesizer(MemoryProgram):
    """Sums up a topic or a period, and says what changed and what is disputed.

    >>> RLMMemorySynthesizer(mem)(topic="Ana", since="2025-01-01").answer

    `prompt_characters` is how much memory goes into one call. Results and failures are the reasoner's.
    """

    def __init__(self, memory: Any, *, lm: Any = None, prompt_characters: int = 12_000) -> None:
        super().__init__(memory, lm=lm)
        self.prompt_characters: int = checked("prompt_characters", prompt_characters, Count)
        self.take_notes = dspy.Predict(TakeNotes)
        self.summarise = dspy.Predict(Summarise)

    def forward(self, topic: str, *, since: When = None, until: When = None) -> dspy.Prediction:
        return as_prediction(self.answer(*checked_topic(topic, since, until)))

    def answer(self, topic: str, filters: Filters) -> Answer:
        evidence, about = CitableMemories(), "everything" if topic.strip() == EVERYTHING else topic
        with self.budget() as lm:
            hits, is_all = self._affordable(topic, filters, lm)
            if not hits:
                return Answer(text=UNSUPPORTED)
            lines = evidence.show(hits)
            while len(parts := batches(lines, self.prompt_characters)) > 1:
                lines = [self.take_notes(topic=about, memories=part).notes for part in parts]
            reply = self.summarise(topic=about, memories=lines)
        if is_unknown(reply.summary):
            return Answer(text=UNSUPPORTED, method=METHOD)
        numbered = {evidence.number(hit): hit for hit in hits}
        disputes = _disputes(hits, filters.now)
        disputed = {hit.id: hit for sides in disputes for hit in sides}
        unsettled = {
            number
            for number, hit in numbered.items()
            if hit.outdated or hit.id in disputed or not hit.is_current(filters.now)
        }
        sections = {
            NOW: list(_of_the_present(reply.summary, unsettled)),
            CHANGED: [_unlisted(change) for change in reply.changes],
        }
        written = "\n".join(line for lines in sections.values() for line in lines)
        cited = evidence.cited(written, about)
        # What is disputed is on record, so it isn't left to the model.
        sections[DISPUTED] = [" against ".join(_side(hit, evidence) for hit in sides) for sides in disputes]
        cited = list(({hit.id: hit for hit in cited} | disputed).values())
        text = laid_out(sections)
        if not is_all:
            text += (
                f"\n\nOnly the {len(hits)} most relevant memories were read. Narrow the topic or the period."
            )
        return evidence.answer(text, cited, _replacements(cited), METHOD)

    def _affordable(self, topic: str, filters: Filters, lm: BoundedLM) -> tuple[list[Hit], bool]:
        """The most relevant memories that the budget can read, and whether those are all of them."""
        calls = max(int(lm.calls_left * READING_SHARE), 1)
        characters = lm.tokens_left * READING_SHARE * CHARACTERS_PER_TOKEN
        hits = self.reader.gather(topic, MOST_MEMORIES + 1, filters)
        found = len(hits)
        while len(hits) > 1:
            lines = [f"[{number}] {described(hit)}" for number, hit in enumerate(hits, 1)]
            needed = len(batches(lines, self.prompt_characters))
            share = min(calls / needed, characters / sum(map(len, lines)), MOST_MEMORIES / len(hits))
            if share >= 1:
                break
            hits = self.reader.gather(topic, max(int(len(hits) * share), 1), filters)
        return hits, len(hits) == found


def batches(lines: list[str], characters: int) -> list[list[str]]:
    """The lines in order, in runs of at most so many characters. A longer line is a run by itself."""
    runs: list[list[str]] = []
    room = 0
    for line in lines:
        if not runs or len(line) > room:
            runs.append([])
            room = characters
        runs[-1].append(line)
        room -= len(line)
    return runs


def _of_the_present(summary: str, unsettled: set[int]) -> Iterator[str]:
    """The summary's statements, less any that rests only on what has ended or is disputed."""
    for statement in filter(None, map(_unlisted, _STATEMENT_END.split(summary))):
        if not (cited_in(statement) and unsettled.issuperset(cited_in(statement))):
            yield statement


def _disputes(hits: list[Hit], now: datetime) -> list[tuple[Hit, ...]]:
    """The sides of each that still stands. One whose other side was not read is given alone."""
    standing = [hit for hit in hits if hit.conflicts and hit.is_current(now)]
    pairs = [(older, newer) for older, newer in combinations(standing, 2) if newer.id in older.conflicts]
    read = {hit.id for hit in hits}
    return [*pairs, *((hit,) for hit in standing if read.isdisjoint(hit.conflicts))]


def _side(hit: Hit, evidence: CitableMemories) -> str:
    speaker = f"{hit.speaker}: " if hit.speaker else ""
    words = with_marks_disarmed(as_data(f'{speaker}"{hit.text}"'))
    origin = ", from a tool" if hit.authority is Authority.TOOL else ""
    return f"{words} ({hit.at:%Y-%m-%d}{origin}) [{evidence.number(hit)}]"


def _unlisted(line: str) -> str:
    return " ".join(line.split()).removeprefix("- ").removeprefix("* ")


def _replacements(hits: list[Hit]) -> list[Hop]:
    return [
        Hop(source=hit.id, target=target, relation=REPLACED)
        for hit in hits
        for target in filter(None, (hit.superseded_by, *enders(hit)))
    ]
