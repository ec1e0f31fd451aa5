"""Batches usage counts, so that a recall never waits for the disk."""

from __future__ import annotations

import logging
import threading
from collections import defaultdict
from collections.abc import Iterable

from graph.errors import StoreError
from graph.journal.log import Journal
from graph.records import Usage

log = logging.getLogger("memory")

FLUSH_SECONDS = 2.0


def combined(first: Usage | None, second: Usage) -> Usage:
    if first is None:
        return second
    return Usage(
        recalls=first.recalls + second.recalls,
        useful=first.useful + second.useful,
        not_useful=first.not_useful + second.not_useful,
        last_used=max(filter(None, (first.last_used, second.last_used)), default=None),
    )


class UsageBuffer:
    """A crash loses at most the last `FLUSH_SECONDS` of counts, and never a memory."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._lock = threading.Lock()
        self._flushing = threading.Lock()
        self._pending: defaultdict[str, dict[str, Usage]] = defaultdict(dict)
        self._timer: threading.Timer | None = None

    def add(self, namespace: str, ids: Iterable[str], increment: Usage) -> None:
        with self._lock:
            pending = self._pending[namespace]
            for key in ids:
                pending[key] = combined(pending.get(key), increment)
            if self._timer is None:
                self._timer = threading.Timer(FLUSH_SECONDS, self.flush)
                self._timer.daemon = True
                self._timer.start()

    def flush(self) -> None:
        with self._flushing:
            with self._lock:
                pending, self._pending = self._pending, defaultdict(dict)
                if self._timer is not None:
                    self._timer.cancel()
                    self._timer = None
            for namespace, increments in pending.items():
                try:
                    with self._journal.locked(namespace):
                        if self._journal.head(namespace).size:  # or an erased name would come back
                            self._journal.activity.add_usage(namespace, increments)
                except StoreError as error:
                    log.warning("Usage counts for %d memories were not saved: %s", len(increments), error)
