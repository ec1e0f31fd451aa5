"""Summing up each stretch of a session, once it is long enough or has gone quiet."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from graph.namespace import Namespace
from graph.records import Memory, MemoryType
from graph.summaries import INSIGHT, only_repeats, quotes
from graph.view import Draft, View
from memory.tiers.consolidation import insights
from memory.tiers.consolidation.extracts import FROM_CLAIMS
from memory.tiers.consolidation.progress import Promoted, Renewed, Summarised, arrivals
from memory.tiers.consolidation.report import ConsolidationReport
from memory.tiers.consolidation.sessions import Stretch

BATCH = 120
STRETCH = 40
"""The most turns that one summary stands for."""
FEWEST_TURNS = 4
MOST_WAITING = 120
QUIET = timedelta(minutes=30)
RENEWED_AT_ONCE = 10


def summarise(namespace: Namespace, report: ConsolidationReport, now: datetime, *, everything: bool) -> bool:
    """Take in one batch of the episodes that promotion has passed, and say whether more are left."""
    with namespace.read() as view:
        mark, promoted = Summarised.of(view), Promoted.of(view).through
        unread = arrivals(view, mark.through)
        fresh = [each for each in view.many(unread[:BATCH]) if each.order <= promoted]
        episodes = [episode for episode in (*view.many(mark.waiting), *fresh) if episode.session]
        ripe, waiting = stretches(episodes, now, finish=everything and len(fresh) == len(unread))
        found = [Stretch.of(view, turns) for turns in ripe]
        topics = insights.recurring_topics(view, [each for stretch in found for each in stretch.statements])
        plan = _Plan.of(view, found, topics)

    def note(draft: Draft) -> bool:
        if Summarised.of(draft) != mark:
            return False
        mark.save(draft, through=fresh[-1].order if fresh else mark.through, waiting=[e.id for e in waiting])
        return True

    return plan.store(namespace, report, note) and len(fresh) == BATCH < len(unread)


def renew(namespace: Namespace, report: ConsolidationReport) -> bool:
    """Make a few extracts of earlier releases again from claims, and say whether more are left."""
    with namespace.read() as view:
        mark = Renewed.of(view)
        left = view.index.of_type([MemoryType.INSIGHT], mark.through)
        batch = view.many(left[:BATCH])
        # One that its user has rewritten is theirs.
        old = [e for e in batch if only_repeats(e) and FROM_CLAIMS not in e.details[INSIGHT] and quotes(e)]
        if not old and len(left) <= BATCH:
            return False
        if len(old) > RENEWED_AT_ONCE:
            batch, old = batch[: batch.index(old[RENEWED_AT_ONCE])], old[:RENEWED_AT_ONCE]
        runs = {run[0].id: run for each in old if each.session for run in _runs_quoted(view, each)}
        topics = dict.fromkeys(key for each in old if (key := each.details[INSIGHT].get("topic")))
        plan = _Plan.of(view, [Stretch.of(view, run) for run in runs.values()], topics, old)

    def note(draft: Draft) -> bool:
        mark.save(draft, through=batch[-1].order)
        return True

    return plan.store(namespace, report, note) and len(left) > len(batch)


class _Plan(NamedTuple):
    stretches: Sequence[Stretch]
    insights: list[Memory]
    replaced: list[Memory]
    read: dict[str, Memory]
    """The records that it was made from, as they were."""

    @classmethod
    def of(
        cls, view: View, found: Sequence[Stretch], topics: Iterable[str], old: Sequence[Memory] = ()
    ) -> _Plan:
        plan = cls(found, [], list(old), {})
        for key in topics:
            new, earlier = insights.insight_on(view, key), insights.earlier_insights(view, key)
            if new and all(each.derived_from != new.derived_from for each in earlier):
                plan.insights.append(new)
                plan.replaced.extend(earlier)
        told = view.many(key for each in plan.insights for key in each.derived_from)
        for stretch in found:
            told += [*stretch.statements, *(episode for episode, _ in stretch.unread)]
        plan.read.update((each.id, each) for each in (*told, *plan.replaced))
        return plan

    def store(self, namespace: Namespace, report: ConsolidationReport, note: Callable[[Draft], bool]) -> bool:
        """Nothing is stored if a source has changed since it was read, or if `note` refuses."""
        summaries = [summary for stretch in self.stretches if (summary := stretch.summary(namespace))]
        made = [*summaries, *self.insights]
        analyses, replaced = namespace.analyse(made), [each.id for each in self.replaced]

        def decide(draft: Draft) -> bool:
            if draft.many(self.read) != list(self.read.values()) or not note(draft):
                return False
            # Deleted and not edited, since the next purge wipes what was deleted.
            draft.delete(replaced)
            for pair in zip(made, analyses, strict=True):
                draft.put(*pair, action="consolidate")
            return True

        if is_stored := namespace.write(decide):
            report.summaries.extend(each.id for each in summaries)
            kept = [key for key in report.insights if key not in replaced]
            report.insights[:] = [*kept, *(each.id for each in self.insights)]
        return is_stored


def stretches(
    episodes: Sequence[Memory], now: datetime, *, finish: bool
) -> tuple[list[list[Memory]], list[Memory]]:
    """The runs of turns to sum up now, and the turns that wait for their session to go on."""
    sessions = defaultdict(list)
    for episode in episodes:
        sessions[episode.session].append(episode)
    ripe: list[list[Memory]] = []
    waiting: list[Memory] = []
    for turns in sorted(sessions.values(), key=lambda turns: -turns[-1].order):
        whole = len(turns) - len(turns) % STRETCH
        ripe += [turns[start : start + STRETCH] for start in range(0, whole, STRETCH)]
        rest = turns[whole:]
        has_ended = now - turns[-1].learned_at >= QUIET or len(waiting) + len(rest) > MOST_WAITING
        if not (has_ended or (finish and len(rest) >= FEWEST_TURNS)):
            waiting += rest
        elif len(rest) >= FEWEST_TURNS:
            ripe.append(rest)
    return sorted(ripe, key=lambda turns: turns[0].order), sorted(waiting, key=lambda turn: turn.order)


def _runs_quoted(view: View, summary: Memory) -> list[list[Memory]]:
    """The stretches of its session that hold the turns which it quotes."""
    ids = view.index.session(summary.session or "")
    runs = (ids[start : start + STRETCH] for start in range(0, len(ids), STRETCH))
    return [view.many(run) for run in runs if not set(run).isdisjoint(summary.derived_from)]
