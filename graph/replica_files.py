"""What a replica keeps on disk, so that the next owner replays only the journal's tail."""

from __future__ import annotations

import json
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from graph.errors import StoreError
from graph.journal.entries import Head
from graph.search.index import Index
from graph.store.copies import Copy, Seal, sweep
from graph.store.engine import GraphFailure

log = logging.getLogger("memory")

Result = TypeVar("Result")

STATES_FILE = "states.json"
# Graph files never shrink, so one that has outgrown its contents is dropped and rebuilt.
BLOAT_FACTOR = 5
BLOAT_ALLOWANCE_BYTES = 128 << 20


class Saved(NamedTuple):
    """All but the graph, which the engine writes itself."""

    head: Head
    search_index: Index
    states: dict[str, Any]
    forgotten: set[str]


class ReplicaFiles:
    """Owns at most one copy of a namespace's files. With no `folder`, it touches none."""

    def __init__(self, folder: Path | None, engine: str, *, may_use_disk: bool) -> None:
        self._folder, self._engine, self._may_use_disk = folder, engine, may_use_disk
        self._has_failed = False
        self._seal: Seal | None = None
        self.copy: Copy | None = None

    @property
    def are_possible(self) -> bool:
        return self._folder is not None and self._may_use_disk and not self._has_failed

    def open(self, epoch: int, fill: Callable[[Copy | None], Result], *, wanted: bool) -> Result:
        """Give `fill` a copy on disk where one is wanted and works, or else None."""
        if self._folder:
            sweep(self._folder, epoch)
        if self._folder and wanted and self.are_possible:
            try:
                self.copy = self.copy or Copy(self._folder, epoch, self._engine)
                return fill(self.copy)
            except BaseException as error:
                self.release(keep=False)
                if not isinstance(error, GraphFailure | OSError):
                    raise
                log.warning("Can't keep the graph in a file, so it is held in memory: %s", error)
                self._has_failed = True
        return fill(None)

    def follow_purge(self, epoch: int) -> None:
        self._seal, self._has_failed = None, False
        if self.copy is not None:
            self.open(epoch, lambda copy: copy.renew(epoch) if copy else None, wanted=True)

    def clear(self, copy: Copy) -> None:
        self._seal = None
        copy.clear()

    def load(self, copy: Copy) -> Saved | None:
        """What the last owner sealed, if it can be trusted."""
        if (seal := copy.unseal()) is None or STATES_FILE not in seal.checksums:
            return None
        try:
            index = Index.load(copy.folder)
        except StoreError as error:
            log.info("Building the graph again: %s", error)
            return None
        states, forgotten = json.loads((copy.folder / STATES_FILE).read_bytes())
        self._seal = seal
        return Saved(seal.head, index, states, set(forgotten))

    def save(self, copy: Copy, saved: Saved) -> None:
        saved.search_index.save(copy.folder)
        (copy.folder / STATES_FILE).write_text(json.dumps([saved.states, list(saved.forgotten)]))
        copy.seal(copy.measure(saved.head))

    def reseal(self, copy: Copy, *, after: int) -> bool:
        """Put back the seal that the files came with, if it is from after this `seq`."""
        if self._seal is None or self._seal.head.seq <= after:
            return False
        copy.seal(self._seal)
        return True

    def release(self, *, keep: bool) -> None:
        copy, self.copy, self._seal = self.copy, None, None
        if copy is not None:
            copy.release(keep=keep)


def is_bloated(copy: Copy, head: Head) -> bool:
    return copy.size() > BLOAT_FACTOR * head.size + BLOAT_ALLOWANCE_BYTES
