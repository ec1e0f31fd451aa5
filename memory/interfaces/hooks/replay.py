"""Storing the spooled captures. The server spools too, so no hook ever waits for a write."""

from __future__ import annotations

import json
import logging
import threading
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from graph.errors import Error, InvalidInput
from memory.capturing import spool
from memory.capturing.captures import CaptureKind, Json, seconds_of
from memory.manager import MemoryManager

log = logging.getLogger("memory")

RETRY_SECONDS = 30.0
POLL_SECONDS = 0.01


class Replayer:
    """One thread calls `store_next`. Any may call the rest."""

    def __init__(self, manager: MemoryManager) -> None:
        self._manager = manager
        self._store = manager.settings.store
        self._retry_at: dict[Path, float] = {}
        """By a namespace's folder, so that one in trouble doesn't hold up the others."""
        self.arrived = threading.Event()

    @property
    def manager(self) -> MemoryManager:
        return self._manager

    def accept(self, namespace: str, capture: Json) -> None:
        spool.put(self._store, namespace, capture)
        self.arrived.set()

    def wait_for(self, namespace: str, kinds: Sequence[CaptureKind], seconds: float) -> bool:
        """Whether all of a namespace's captures of these kinds were stored in time."""
        deadline = time.monotonic() + seconds
        while paths := [path for kind in kinds for path in spool.waiting(self._store, kind, namespace)]:
            if time.monotonic() >= deadline or not self._is_due(paths[0]):
                return False
            self.arrived.set()
            time.sleep(POLL_SECONDS)
        return True

    def store_next(self) -> bool:
        """Store one capture. False if none is due."""
        paths = (path for kind in spool.KINDS for path in spool.waiting(self._store, kind))
        path = next(filter(self._is_due, paths), None)
        if path is None:
            return False
        try:
            self._replay(path)
        except Exception as error:  # noqa: BLE001 - one bad capture must not end the server
            self._failed(path, error)
        else:
            path.unlink(missing_ok=True)
        return True

    def _is_due(self, path: Path) -> bool:
        return self._retry_at.get(path.parent, 0) <= time.monotonic()

    def _replay(self, path: Path) -> None:
        entry = json.loads(path.read_bytes())
        mem = self._manager.scope(entry["namespace"])
        if entry["message"] is None:
            mem.consolidate()
            return
        at = datetime.fromtimestamp(seconds_of(path.stem), UTC)
        mem.observe(entry["message"], session=entry["session"], at=at, idempotency_key=f"hook:{path.stem}")

    def _failed(self, path: Path, error: Exception) -> None:
        if isinstance(error, Error) and not isinstance(error, InvalidInput):
            log.warning("%s will be tried again: %s", path.name, error)
            self._retry_at[path.parent] = time.monotonic() + RETRY_SECONDS
        elif path.exists():  # if not, a purge has swept it
            # Another library's message may quote the capture, and a purge doesn't reach the log.
            log.error("%s is set aside: %s", path.name, error if isinstance(error, Error) else type(error))
            spool.set_aside(path)
