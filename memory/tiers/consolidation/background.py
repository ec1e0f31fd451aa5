"""Consolidating on another thread, so that `observe` never waits for a language model."""

from __future__ import annotations

import threading
from collections.abc import Callable


class Background:
    """At most one thread for each namespace. It ends when it has no more work."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._threads: dict[str, threading.Thread] = {}
        self._next: dict[str, Callable[[], None]] = {}

    def start(self, namespace: str, work: Callable[[], None]) -> None:
        """Work that is asked for meanwhile runs once afterwards, so that waiting turns share a call."""
        with self._lock:
            self._next[namespace] = work
            if namespace not in self._threads:
                # No daemon: one that is still inside a model when the interpreter ends aborts the process.
                thread = threading.Thread(
                    target=self._serve, args=(namespace,), name="consolidate", daemon=False
                )
                thread.start()
                self._threads[namespace] = thread

    def wait(self, namespace: str | None = None) -> None:
        """Until one namespace's work, or all of it, is done. A NUL parts a key from those under it."""
        with self._lock:
            threads = [
                thread
                for name, thread in self._threads.items()
                if namespace in (None, name, name.rpartition("\0")[0])
            ]
        for thread in threads:
            thread.join()

    def _serve(self, namespace: str) -> None:
        while work := self._take(namespace):
            work()

    def _take(self, namespace: str) -> Callable[[], None] | None:
        with self._lock:
            if namespace not in self._next:
                del self._threads[namespace]
            return self._next.pop(namespace, None)
