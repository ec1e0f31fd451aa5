"""Records read straight from the journal, by a replica whose graph a purge has taken."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from graph.changes import Change, Delete, Put, SetState, decode, decode_record, dump_extraction
from graph.errors import NotFound
from graph.journal.log import Journal
from graph.records import Memory
from graph.store.backlog import Backlog
from graph.store.recent import RecentRecords


class JournalRecords:
    """A read takes the `seq` at which the replica stands. Another process may have purged since."""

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
        found = [(key, self._backlog.memories.get(key) or self._recent.get(key)) for key in ids]
        entries = self._journal.last_puts(self._namespace, [key for key, held in found if held is None], seq)
        read = {entry.subject: self._recent.keep(decode_record(entry)) for entry in entries}
        return [memory for key, held in found if (memory := held or read.get(key))]

    def extraction(self, memory_id: str, seq: int) -> str:
        analysis = self._backlog.analyses.get(memory_id)
        while analysis is None:  # a put that leaves the text alone holds none
            entry = next(self._journal.last_puts(self._namespace, [memory_id], seq), None)
            if entry is None or not isinstance(put := decode(entry), Put):
                raise NotFound(f"Memory {memory_id!r} has just been purged.")
            analysis, seq = put.analysis, entry.seq - 1
        return dump_extraction(analysis)
