"""When consolidation runs, and its steps in order."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from functools import partial

from graph.records import Memory, utc_now
from graph.view import View
from memory.events import FAILURE_EVENT, Events
from memory.tiers.consolidation.background import Background
from memory.tiers.consolidation.decay import keep_budget
from memory.tiers.consolidation.lease import Lease
from memory.tiers.consolidation.progress import Promoted, Runs, arrivals
from memory.tiers.consolidation.promotion import NEWEST, Promoter
from memory.tiers.consolidation.report import ConsolidationReport, failures_shown
from memory.tiers.consolidation.reviewing import review, with_ended_tasks
from memory.tiers.consolidation.summaries import renew, summarise
from memory.tiers.consolidation.sweep import Sweep
from memory.tiers.long_term import LongTermMemory
from memory.work.learning import learn

_LOOKED_AT = "consolidation.looked_at"


class Consolidator:
    """Cheap to build: all that it knows between calls is in the namespace."""

    def __init__(self, long_term: LongTermMemory, background: Background | None = None) -> None:
        self._long_term = long_term
        self._namespace = long_term.namespace
        self._settings = long_term.settings
        self._writer = long_term.writer
        self._events = Events(long_term)
        self._background = background or Background()

    def after_turn(self, session: str) -> None:
        """Promote at once if a new turn holds something lasting, and do a bounded run if one is due.

        With a language model that work goes to another thread, and only the turn's rules are stored here.
        The turn is already stored, so a failure is logged and recorded, and never raised.
        """
        if not (self._settings.consolidate_turns or self._settings.consolidate_seconds):
            return
        promoter = self._promoter(ConsolidationReport())
        with failures_shown(self._namespace, [], "The automatic run"):
            with self._namespace.read() as view:
                due, fresh = self._is_due(view, utc_now()), _not_looked_at(view)
            telling = list(filter(promoter.holds_something, fresh))
            if (due or telling) and self._writer.lm_reader is None:
                self._run_automatically()
            elif due or telling:
                for turn in telling:
                    promoter.enforce_rules(turn)
                self._background.start(self._namespace.name, self._run_automatically)
            for ended in with_ended_tasks(self._namespace, session):
                if self._writer.lm_reader is None:
                    self._learn_from(ended)
                else:
                    key = f"{self._namespace.name}\0work\0{ended}"
                    self._background.start(key, partial(self._learn_from, ended))

    def _learn_from(self, session: str) -> None:
        with failures_shown(self._namespace, [], "Learning from the work"):
            learn(self._namespace, session, self._long_term.reviewer)

    def _run_automatically(self) -> None:
        report, now = ConsolidationReport(), utc_now()
        with failures_shown(self._namespace, report.errors, "The automatic run"):
            with self._namespace.read() as view:
                due = self._is_due(view, now)
            if due:
                self._run(report, now, everything=False)
            else:
                self._promoter(report).catch_up(everything=self._writer.lm_reader is not None)

    def run(self, now: datetime) -> ConsolidationReport:
        """Do all that is waiting. `now` anchors decay and expiry."""
        self._background.wait(self._namespace.name)
        self._background.wait(f"{self._namespace.name}\0work")
        with self._namespace.read() as view:
            since = Runs.of(view).reported_at
        missed = self._namespace.events(kinds=[FAILURE_EVENT], since=since)
        report = ConsolidationReport(errors=[event.text for event in reversed(missed)])
        return self._run(report, now, everything=True)

    def _is_due(self, view: View, now: datetime) -> bool:
        waiting = arrivals(view, Runs.of(view).through)
        turns, seconds = self._settings.consolidate_turns, self._settings.consolidate_seconds
        if not waiting or 0 < turns <= len(waiting):
            return bool(waiting)
        return 0 < seconds <= (now - view.get(waiting[0]).learned_at).total_seconds()

    def _promoter(self, report: ConsolidationReport) -> Promoter:
        return Promoter(self._namespace, self._writer, report)

    def _run(self, report: ConsolidationReport, now: datetime, *, everything: bool) -> ConsolidationReport:
        promoter, lease = self._promoter(report), Lease(self._namespace)
        with self._namespace.read() as view:
            seen = Runs.of(view).through
            seen = max([seen, *(episode.order for episode in view.many(arrivals(view, seen)[-1:]))])
        failed = promoter.waiting(everything=everything)
        # Nobody waits for the thread that a language model works on, and it must read in order.
        turns = promoter.catch_up(everything=everything or self._writer.lm_reader is not None)
        if not lease.hold():
            return report.replace(turns=turns, busy=True)
        try:
            promoter.retry(failed)
            for name, step in self._steps(report, now, everything=everything).items():
                with failures_shown(self._namespace, report.errors, name):
                    while lease.hold() and step() and everything:
                        pass
            pruned = self._events.prune(now=now)
        finally:
            lease.release(through=seen, **({"reported_at": utc_now()} if everything else {}))
        return report.replace(turns=turns, events_pruned=pruned)

    def _steps(
        self, report: ConsolidationReport, now: datetime, *, everything: bool
    ) -> dict[str, Callable[[], bool]]:
        """Each does a bounded piece of work, and says whether more is left."""
        space, budget = self._namespace, self._settings.max_memories
        sweep = Sweep(space, report, now)
        return {
            "Renewing summaries": lambda: renew(space, report),
            "Summarising": lambda: summarise(space, report, now, everything=everything),
            "Learning from the work": lambda: everything and review(self._long_term, report),
            "Tidying": sweep.whole_pass if everything else sweep.when_due,
            "Keeping the budget": lambda: keep_budget(space, report, now, budget),
        }


def _not_looked_at(view: View) -> list[Memory]:
    """The newest unread episodes that this process hasn't yet seen. Noting that costs no append."""
    after = max(view.memo.get(_LOOKED_AT, 0), Promoted.of(view).through)
    fresh = view.many(arrivals(view, after)[-NEWEST:])
    if fresh:
        view.memo[_LOOKED_AT] = fresh[-1].order
    return fresh
