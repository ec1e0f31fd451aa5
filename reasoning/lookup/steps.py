"""Looks a question up, one step at a time. No model runs while a namespace is held."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, tzinfo
from itertools import islice
from typing import NamedTuple

from graph.analysis import Period
from graph.language.dates import find_periods
from graph.language.fitted.questions import is_too_long
from graph.language.models import Models
from graph.namespace import Namespace
from graph.search.query import Filters, Query
from reasoning.clues import RELATED
from reasoning.graph_queries import Finding, GraphQueries
from reasoning.lookup import entries
from reasoning.lookup.choosing import OF_ALL, choose, within
from reasoning.lookup.entries import Entry
from reasoning.lookup.finding import MOST_PAGES, PAGE, Found, find
from reasoning.lookup.former import with_former_values
from reasoning.lookup.onward import onward
from reasoning.lookup.pointing import ahead_alone, read_question
from reasoning.sources import reading

SEARCHED = 100
LATER = 2
"""How many later statements about an answer are read with it."""


class Step(NamedTuple):
    question: str
    kind: str
    answer: list[Found]
    """Empty when nothing was found."""
    is_cut_short: bool = False
    further: Sequence[Finding] = ()
    """What a transitive question reaches through its answer."""
    is_nested: bool = False
    """It has a phrase that should have been looked up first."""
    as_of: date | None = None
    """The end of the period that it names, if it was answered for that day."""

    @property
    def best(self) -> Found:
        return max(self.answer, key=lambda each: each.odds)


@dataclass(frozen=True)
class Lookup:
    namespaces: Sequence[Namespace]
    filters: Filters
    zone: tzinfo

    def steps(self, question: str, max_hops: int) -> list[Step]:
        """Each phrase that had to be looked up first, and then the question itself."""
        models = self.namespaces[0].models
        ask = read_question(models, question)
        kind, wording, steps = ask.kind, question, list[Step]()
        if kind == "foreign":
            return [Step(question, kind, [])]
        while ask.step and len(steps) < max_hops:
            start, end = ask.step
            step = self._step(f"{wording[start:end]}?", "value")
            if not (step.answer and step.best.words):
                break
            steps.append(step)
            wording = wording[:start] + step.best.words + wording[end:]
            ask = read_question(models, wording)
        if steps and (last := self._step(wording, kind)).answer:
            return [*steps, last]
        return [self._step(question, kind)._replace(is_nested=bool(steps or ask.step))]

    def _step(self, question: str, kind: str) -> Step:
        period = self._past_period(question)
        if period and kind in ("value", "list", "reach") and not self.filters.as_of:
            then = replace(self.filters, as_of=datetime.combine(period.last, time.max, self.zone))
            if (step := replace(self, filters=then)._read(question, kind, None)).answer:
                return step._replace(as_of=period.last)
            return self._read(question, kind, period)  # it may have been told afterwards
        return self._read(question, kind, period if kind == "count" else None)

    def _read(self, question: str, kind: str, period: Period | None) -> Step:
        models, wants_all = self.namespaces[0].models, kind in OF_ALL
        filters = replace(self.filters, include_history=True)
        depth = MOST_PAGES * PAGE + 1 if wants_all else SEARCHED
        query = Query(question, models.embed_words(question), depth, filters)
        with reading(self.namespaces, filters) as sources:
            ranked = entries.ranked(sources, query)
            is_far = all(sources.vector(each.memory.id) @ query.vector < RELATED for each in ranked[:PAGE])
            has_more = len(sources) > max(depth, len({each.memory.id for each in ranked}))
        statements = [each for each in ranked if not each.is_turn]
        told = {turn for each in statements for turn in each.memory.derived_from}
        turns = [each for each in ranked if each.is_turn and each.memory.id not in told]
        for lines in (statements, turns):
            found, is_cut_short = find(
                models, question, lines, self._sequels, wants_all=wants_all, has_more=has_more
            )
            if period:
                found = within(period, found, self.zone)
            # A turn that gave no statement, where others did, may date an event but is often a joke.
            is_idle = lines is turns and bool(told) and kind != "when"
            if answer := choose(kind, found, in_doubt=is_far or is_idle):
                answer = [with_former_values(each, question, statements) for each in answer]
                answer = [_with_tense(models, each) for each in answer] if kind == "when" else answer
                graph = GraphQueries(self.namespaces, self.filters)
                further, goes_on = onward(graph, question, answer) if kind == "reach" else ([], False)
                is_cut_short |= goes_on or (wants_all and any(_is_read_in_part(each) for each in answer))
                return Step(question, kind, answer, is_cut_short, further)
        return Step(question, kind, [])

    def _sequels(self, found: Sequence[Found]) -> list[Entry]:
        with reading(self.namespaces, replace(self.filters, include_history=True)) as sources:
            lines = [line for each in found for line in entries.rivals(sources, each.entry)]
            for each in found:
                lines += islice(entries.later(sources, each.entry, each.words), LATER)
        return lines

    def _past_period(self, question: str) -> Period | None:
        now = self.filters.now.astimezone(self.zone)
        return next((each for each in find_periods(question, now) if each.last < now.date()), None)


def _is_read_in_part(found: Found) -> bool:
    return found.entry.is_excerpt or is_too_long(found.entry.line)


def _with_tense(models: Models, found: Found) -> Found:
    return found._replace(ahead=(found.ahead + ahead_alone(models, found.entry.text, found.span)) / 2)
