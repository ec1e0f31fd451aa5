"""Finishing a purge: after its commit, the old bytes must leave every file, even if the process dies."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable

from graph.errors import StoreError
from graph.journal.log import Journal
from graph.journal.marks import SWEPT

log = logging.getLogger("memory")

LARGE_BYTES = 64 << 20
REST_SECONDS = 300.0
"""A large journal is rewritten no more often than this, since its writers wait meanwhile."""


class Scrubber:
    """`sweep` removes a namespace's old text from all that lies outside the journal."""

    def __init__(self, journal: Journal, sweep: Callable[[str], None]) -> None:
        self._journal, self._sweep = journal, sweep
        self._lock = threading.Lock()
        self._rested_at = float("-inf")
        self._timer: threading.Timer | None = None

    def finish(self, *, may_wait: bool = False) -> None:
        """Finish every marked purge, whichever process made it."""
        database, marks = self._journal.database, self._journal.marks
        try:
            pending = marks.pending()
            if unswept := {key: namespace for key, namespace in pending.items() if namespace != SWEPT}:
                for namespace in set(unswept.values()):
                    self._sweep(namespace)
                marks.note_swept(unswept)
            is_large = bool(pending) and database.scrub_bytes() > LARGE_BYTES
            if is_large and may_wait and self._put_off():
                database.scrub(thorough=False)
            elif pending:
                database.scrub()
                if is_large:
                    self._rested_at = time.monotonic() + REST_SECONDS
                marks.remove(pending)
        except (StoreError, OSError) as error:
            raise StoreError(
                f"A purge is recorded, but its old bytes are still in a file. {error} "
                "The next purge or opening tries again."
            ) from error

    def finish_or_warn(self) -> None:
        """For when nobody is waiting to hear. `memory doctor` reports what is left."""
        with self._lock:
            self._timer = None
        try:
            self.finish()
        except StoreError as error:
            log.warning("%s", error)

    def close(self) -> None:
        if timer := self._timer:
            timer.cancel()
            self.finish_or_warn()

    def _put_off(self) -> bool:
        with self._lock:
            left = self._rested_at - time.monotonic()
            if left > 0 and self._timer is None:
                self._timer = threading.Timer(left, self.finish_or_warn)
                self._timer.daemon = True
                self._timer.start()
            return left > 0
