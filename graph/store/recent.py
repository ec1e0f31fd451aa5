"""The records that were used last, kept decoded."""

from __future__ import annotations

from cachetools import LRUCache

from graph.records import Memory

RECENT_RECORD_BYTES = 4 << 20
RECORD_OVERHEAD_BYTES = 2000


class RecentRecords(LRUCache[str, Memory]):
    def __init__(self) -> None:
        super().__init__(RECENT_RECORD_BYTES, getsizeof=_size_of)

    def keep(self, memory: Memory) -> Memory:
        self.pop(memory.id, None)
        if _size_of(memory) < RECENT_RECORD_BYTES:
            self[memory.id] = memory
        return memory


def _size_of(memory: Memory) -> int:
    return len(memory.text) + RECORD_OVERHEAD_BYTES
