"""The summary of a stretch of a session: the statements that were drawn from its turns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from graph.analysis import Analysis
from graph.language.dates import find_periods
from graph.namespace import Namespace
from graph.reading.analyse import utterance_of
from graph.reading.local import LocalReader
from graph.records import Memory, utc_now
from graph.search.query import Filters
from graph.summaries import INSIGHT, line, may_tell
from graph.summaries import extracts as stored_extracts
from graph.view import View
from memory.tiers.consolidation import extracts
from memory.tiers.long_term.quoting import without_forgotten
from memory.tiers.messages import DETAILS

LINES = 8
FEWEST_LINES = 2
EPISODES_READ = 8
AS_SAID = "as said then"
"""Marks the line of a plain episode. No statement was stored for it, so nothing can end it."""


@dataclass(frozen=True)
class Stretch:
    turns: Sequence[Memory]
    statements: list[Memory]
    lines: list[extracts.Line]
    unread: list[tuple[Memory, Analysis]]
    """The likeliest of the episodes that were stored with `remember`, which nothing has read."""

    @classmethod
    def of(cls, view: View, turns: Sequence[Memory]) -> Self:
        ids, orders = {turn.id for turn in turns}, [turn.order for turn in turns]
        said = _said_during(view, turns)
        told = _told_already(view, turns[0].session, {*ids, *said})
        statements = [
            each
            for each in view.many(key for key in said if key not in told)
            if (each.derived_from[0] in ids if each.derived_from else min(orders) < each.order < max(orders))
        ]
        plain = [
            (turn, view.analysis(turn.id))
            for turn in turns
            if DETAILS not in turn.details
            and turn.id not in told
            and may_tell(view, turn)
            and not turn.archived
        ]
        merits = {turn.id: extracts.merit_of(turn, analysis) for turn, analysis in plain}
        unread = sorted((each for each in plain if merits[each[0].id]), key=lambda each: -merits[each[0].id])
        return cls(turns, statements, extracts.lines_of(view, statements), unread[:EPISODES_READ])

    def summary(self, namespace: Namespace) -> Memory | None:
        """It may run the reader, so call it outside the lock."""
        read = (_line_of_episode(namespace, *each) for each in self.unread)
        lines = extracts.best([*self.lines, *filter(None, read)], LINES)
        if len(lines) < FEWEST_LINES:
            return None
        return extracts.extract(
            "Session summary:",
            lines,
            {"kind": "summary", "turns": len(self.turns)},
            session=self.turns[0].session,
            reason=f"It sums up {len(self.turns)} turns of a session.",
        )


def _said_during(view: View, turns: Sequence[Memory]) -> list[str]:
    """The session's statements of these turns' time or arrival. A long session has too many to read all."""
    index, types = view.index, extracts.TOLD_TYPES
    times, orders = [turn.at for turn in turns], [turn.order for turn in turns]
    of_session = Filters(utc_now(), memory_types=types, session=turns[0].session, include_history=True)
    near = set(index.of_type(types, min(orders))).difference(index.of_type(types, max(orders)))
    near.update(index.select(replace(of_session, since=min(times), until=max(times))))
    return [key for key in index.select(of_session) if key in near]


def _told_already(view: View, session: str | None, ids: set[str]) -> set[str]:
    """The sources of the session's summaries that tell any of these."""
    telling = view.many(key for key, sources in stored_extracts(view).items() if not ids.isdisjoint(sources))
    return {
        key
        for each in telling
        if each.session == session and extracts.FROM_CLAIMS in each.details[INSIGHT]
        for key in each.derived_from
    }


def _line_of_episode(namespace: Namespace, episode: Memory, analysis: Analysis) -> extracts.Line | None:
    """Its most telling statement."""
    utterance = utterance_of(episode.replace(text=without_forgotten(episode)), namespace.zone)
    [reading] = LocalReader(namespace.models).read([utterance])
    lines = []
    for each in reading.lasting:
        dates = tuple(find_periods(each.text, utterance.at))
        alone = replace(analysis, mentions=each.mentions, claims=each.claims, dates=dates)
        if len(each.text) <= extracts.LONGEST and (
            merit := extracts.merit_of(episode.replace(text=each.text), alone)
        ):
            lines.append(extracts.Line(episode, line(episode, each.text, AS_SAID), merit))
    return max(lines, key=lambda each: each.merit, default=None)
