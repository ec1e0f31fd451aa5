"""Records read straight from the journal, by a replica whose graph a purge has taken."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from graph.analysis import Analysis
from graph.changes import Change, Delete, Put, SetState, decode, decode_record
from graph.errors import NotFound
from graph.journal.log import Journal
from graph.records import Memory
from graph.store.backlog import Backlog
from graph.store.recent import RecentRecords

LATEST = 2**62


class JournalRecords:
    """A read takes the `seq` at which the replica stands.

    Another process may have purged since. That also blanks memories that stay, and puts them again.
    """

    def __init__(self, journal: Journal, namespace: str) -> None:
        self._journal, self._namespace = journal, namespace
        self._backlog = Backlog()
        self._recent = RecentRecords()

    def apply(self, change: Change) -> None:
        self._backlog.add(change)

    def flush(self) -> None:
        """Call it outside a draft, when the journal holds every change that was applied."""
        if self._backlog:
            for memory in self._backlog.memories.values():
                self._recent.keep(memory)
            self._backlog = Backlog()

    def unflushed(self) -> Iterator[Change]:
        backlog = self._backlog
        yield from map(Delete, backlog.deleted)
        yield from (Put(memory, backlog.analyses.get(key)) for key, memory in backlog.memories.items())
        yield from (SetState(key, value) for key, value in backlog.states.items())

    def memories(self, ids: Iterable[str], seq: int) -> list[Memory]:
        """These memories in the order asked, but for any that has just been purged."""
        ids = list(ids)
        found = {key: self._backlog.memories.get(key) or self._recent.get(key) for key in ids}
        for until in (seq, LATEST):
            missing = [key for key, held in found.items() if held is None]
            for entry in self._journal.last_puts(self._namespace, missing, until):
                found[entry.subject] = self._recent.keep(decode_record(entry))
        return [memory for key in ids if (memory := found[key])]

    def analysis(self, memory_id: str, seq: int) -> Analysis:
        backlog = self._backlog.analyses
        analysis = backlog.get(memory_id) or self._stored(memory_id, seq) or self._stored(memory_id, LATEST)
        if analysis is None:
            raise NotFound(f"Memory {memory_id!r} has just been purged.")
        return analysis

    def _stored(self, memory_id: str, seq: int) -> Analysis | None:
        while entry := next(self._journal.last_puts(self._namespace, [memory_id], seq), None):
            if isinstance(put := decode(entry), Put) and put.analysis:
                return put.analysis
            seq = entry.seq - 1  # a put that leaves the text alone holds none
        return None
