"""A pass over every memory, a batch at a time: purge the expired, merge, and archive."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import cached_property

from graph.namespace import Namespace
from graph.records import Memory, MemoryType, Usage, utc_now
from graph.view import Draft
from memory.tiers.consolidation import decay
from memory.tiers.consolidation.merging import merge_into_twin
from memory.tiers.consolidation.progress import Swept
from memory.tiers.consolidation.report import ConsolidationReport
from memory.tiers.long_term import forgetting
from meta.authority import Caller

AUTOMATIC_BATCH = 100
WHOLE_PASS_BATCH = 2_000
INTERVAL = timedelta(hours=1)
"""Strength changes over days, so automatic passes start no more often than this."""


class Sweep:
    def __init__(self, namespace: Namespace, report: ConsolidationReport, now: datetime) -> None:
        self._namespace = namespace
        self._report = report
        self._now = now
        self._has_begun = False

    def when_due(self) -> bool:
        """Go on with the present pass, or start one if it is time. Gives whether the pass has more left."""
        with self._namespace.read() as view:
            mark = Swept.of(view)
        is_resting = mark.started_at and timedelta(0) <= utc_now() - mark.started_at < INTERVAL
        return bool(mark.through or not is_resting) and self._advance(AUTOMATIC_BATCH, restart=False)

    def whole_pass(self) -> bool:
        """Start a pass at the first call, and go on with it at each later one."""
        restart, self._has_begun = not self._has_begun, True
        return self._advance(WHOLE_PASS_BATCH, restart=restart)

    @cached_property
    def _usage(self) -> Mapping[str, Usage]:
        return decay.usage_of(self._namespace)

    def _advance(self, size: int, *, restart: bool) -> bool:
        usage = self._usage

        def decide(draft: Draft) -> tuple[ConsolidationReport, bool]:
            mark, done = Swept.of(draft), ConsolidationReport()
            if restart or not mark.through:
                mark = mark.replace(through=0, started_at=utc_now())
            left = draft.index.of_type(list(MemoryType), after=mark.through)
            batch, has_more = draft.many(left[:size]), len(left) > size
            self._purge_expired(draft, batch, done)
            for key in left[:size]:
                if memory := draft.find(key):
                    self._tend(draft, memory, usage.get(key, Usage()), mark, done)
            if has_more:
                mark.save(draft, through=batch[-1].order)
            else:
                mark.save(draft, through=0, compared_until=mark.started_at)
            return done, has_more

        done, has_more = self._namespace.write(decide)
        for field in ("expired", "merged", "archived"):
            getattr(self._report, field).extend(getattr(done, field))
        return has_more

    def _purge_expired(self, draft: Draft, batch: list[Memory], done: ConsolidationReport) -> None:
        if expired := [memory for memory in batch if _has_expired(memory, self._now)]:
            forgetting.remove(self._namespace, draft, expired, purge=True, caller=Caller())
            done.expired.extend(memory.id for memory in expired)

    def _tend(
        self, draft: Draft, memory: Memory, usage: Usage, mark: Swept, done: ConsolidationReport
    ) -> None:
        if (renewed := decay.renewed(memory, self._now)) is not memory:
            draft.put(renewed)
        elif decay.has_faded(memory, usage, self._now):
            done.archived.append(draft.put(decay.archived(memory, self._now), action="archive").id)
        elif mark.compared_until is None or memory.learned_at >= mark.compared_until:
            done.merged.extend(filter(None, [merge_into_twin(draft, memory, self._now)]))


def _has_expired(memory: Memory, now: datetime) -> bool:
    """An earlier wording goes with the memory that it belongs to, whose time may have been renewed."""
    return memory.expires_at is not None and memory.expires_at <= now and not memory.revision_of
