"""Carries other machines' purges to this one, even to namespaces that nobody here asks for again."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable

from graph.errors import StoreError
from graph.journal.log import Journal

log = logging.getLogger("memory")

ROUND_SECONDS = 2.0


class Janitor:
    def __init__(self, journal: Journal, sweep: Callable[[str, int], None]) -> None:
        self._journal, self._sweep = journal, sweep
        self._swept: dict[str, int] = {}
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, name="memory-janitor", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        if self._thread.is_alive():
            self._thread.join(ROUND_SECONDS)

    def _run(self) -> None:
        while not self._stopped.is_set():
            try:
                for namespace, epoch in self._journal.epochs().items() - self._swept.items():
                    self._sweep(namespace, epoch)
                    self._swept[namespace] = epoch
            except StoreError as error:
                if not self._stopped.is_set():
                    log.warning("Can't look for other machines' purges, and will try again: %s", error)
            self._stopped.wait(ROUND_SECONDS)
