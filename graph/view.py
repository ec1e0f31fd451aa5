"""Reading one namespace at one head, and drafting changes to it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import Any

from graph.analysis import Analysis
from graph.changes import REINDEX, Change, Delete, Put, SetState, encode
from graph.endings import ENDED
from graph.errors import EmbedderMismatch, NotFound
from graph.journal.entries import Entry, Head
from graph.records import Memory
from graph.replica import LAST_ARRIVAL_STATE, Replica
from graph.search.index import Index
from graph.store.engine import Engine

EMBEDDER_STATE = "embedder"


class View:
    """Valid only inside the `read` or `write` that gave it. Never change a record's lists in place."""

    def __init__(self, replica: Replica, embedder: str) -> None:
        self._replica = replica
        self._embedder = embedder

    @property
    def head(self) -> Head:
        return self._replica.head

    @property
    def index(self) -> Index:
        return self._replica.index

    @property
    def graph(self) -> Engine:
        """The engine, for Cypher. It first writes the backlog and its edges, so it's no hot path."""
        return self._replica.graph()

    @property
    def has_graph(self) -> bool:
        """False from a purge until `graph` has it built again."""
        return self._replica.has_graph

    @property
    def memo(self) -> dict[Hashable, Any]:
        """A place for derived values. It is dropped when the namespace is closed, purged or rebuilt."""
        return self._replica.memo

    @property
    def summarised(self) -> dict[str, frozenset[str]]:
        """What `graph.summaries` has noted of each extract. Unlike `memo`, it outlasts a dropped draft."""
        return self._replica.summarised

    def find(self, memory_id: str) -> Memory | None:
        return next(iter(self.many([memory_id])), None)

    def get(self, memory_id: str) -> Memory:
        memory = self.find(memory_id)
        if memory is None:
            raise NotFound(f"No memory has the id {memory_id!r} in this namespace.")
        return memory

    def many(self, ids: Iterable[str]) -> list[Memory]:
        """Those of the memories that exist, in the order asked."""
        return self._replica.memories(key for key in ids if key in self.index)

    def newest(self) -> Memory | None:
        """The memory that arrived last."""
        return self.find(self.index.last_arrived() or "")

    def analysis(self, memory_id: str) -> Analysis:
        if memory_id not in self.index:
            self.get(memory_id)
        return self._replica.analysis(memory_id)

    def state(self, key: str) -> Any:
        return self._replica.states.get(key)

    def states(self, prefix: str = "") -> dict[str, Any]:
        return {key: value for key, value in self._replica.states.items() if key.startswith(prefix)}

    def require_embedder(self) -> None:
        """Vectors of two models can't be compared, even when their sizes agree."""
        stored = self.state(EMBEDDER_STATE)
        if stored not in (None, self._embedder):
            raise EmbedderMismatch(
                f"This namespace was embedded with {stored}, and the embedder is now {self._embedder}. "
                "Set the embedder back, or run `memory reindex` to embed it again."
            )


class Draft(View):
    """Changes that become one journal append. The draft's own reads see them at once."""

    def __init__(self, replica: Replica, embedder: str, prepared: dict[Hashable, Any]) -> None:
        super().__init__(replica, embedder)
        self.prepared = prepared
        """What deferred work has left for the later drafts of the same write."""
        self.deferred: list[Callable[[], object]] = []
        self._first_arrival = replica.last_arrival
        self.entries: list[Entry] = []
        self.wiped: set[str] = set()
        """Subjects whose earlier payloads the append will blank."""
        self.purged: set[str] = set()
        """Those of them whose usage and events go too, and whose bytes are scrubbed from the files."""
        self.is_purge = False
        self.revised: set[str] = set()
        """The memories that were there before, and whose words or standing it changes."""
        self.reworded: set[str] = set()
        """Those of them whose words it changes."""
        self.keys: dict[str, str] = {}
        """The memory that served each idempotency key in this draft."""
        self._undo: list[Change] = []

    def put(self, memory: Memory, analysis: Analysis | None = None, *, action: str = "revise") -> Memory:
        """Add or replace a memory, and give it back as stored. New text needs its analysis."""
        old = self.find(memory.id)
        if analysis is None and (old is None or old.text != memory.text):
            raise ValueError("A new text needs its analysis.")
        if analysis is not None and self.state(EMBEDDER_STATE) != self._embedder:
            self.require_embedder()
            self.set_state(EMBEDDER_STATE, self._embedder)
        # An imported memory keeps its number where it can, since state such as a watermark counts by it.
        memory = memory.replace(order=old.order if old else max(memory.order, self._replica.last_arrival + 1))
        if old and (memory.id in self.wiped or _standing(old) != _standing(memory)):
            self.revised.add(memory.id)
        if old and old.text != memory.text:
            self.reworded.add(memory.id)
        undo = Delete(memory.id) if old is None else Put(old, analysis and self.analysis(old.id))
        self._change(Put(memory, analysis), undo, action)
        return memory

    def rewrite(self, memory: Memory, analysis: Analysis, *, action: str = "purge") -> Memory:
        """Replace a memory, and wipe its earlier text from the journal."""
        self._wipe(memory.id)
        self.purged.add(memory.id)
        return self.put(memory, analysis, action=action)

    def replace_analyses(self, analysed: Iterable[tuple[Memory, Analysis]]) -> None:
        """Give every memory a new analysis, by the present embedder. Make no other change in this draft.

        The old and new vectors may differ in size, so these changes go to the journal alone. They blank
        what came before, which makes every process rebuild.
        """
        if not self.head.size:
            return
        self._wipe(EMBEDDER_STATE)
        self.entries.append(encode(SetState(EMBEDDER_STATE, self._embedder), REINDEX))
        for memory, analysis in analysed:
            self._wipe(memory.id)
            self.entries.append(encode(Put(memory, analysis), REINDEX))

    def delete(self, ids: Iterable[str], *, purge: bool = False) -> None:
        """Remove memories. The caller mends the records that name them."""
        self.is_purge |= purge
        for memory in self.many(dict.fromkeys(ids)):
            if memory.order == self._replica.last_arrival:  # or the next memory would take its number
                self.set_state(LAST_ARRIVAL_STATE, memory.order)
            if purge:
                self._wipe(memory.id)
                self.purged.add(memory.id)
            self._change(Delete(memory.id), Put(memory, self.analysis(memory.id)), "forget")

    def set_state(self, key: str, value: Any, *, purge: bool = False) -> None:
        """Set a JSON value, or remove it with None. `purge` wipes its earlier values from the journal."""
        if purge:
            self._wipe(key)
            self.purged.add(key)
        self._change(SetState(key, value), SetState(key, self.state(key)), "state")

    def note_key(self, memory_id: str, idempotency_key: str) -> None:
        """Record that the call with this key was served by this memory."""
        self.keys[idempotency_key] = memory_id
        last = self.entries[-1] if self.entries else None
        if last and last.subject == memory_id and last.idempotency_key is None:
            self.entries[-1] = last._replace(idempotency_key=idempotency_key)
        else:
            self.entries.append(Entry("key", "key", memory_id, None, idempotency_key))

    def defer(self, work: Callable[[], object]) -> None:
        """Ask for slow work, such as a model's. This draft is dropped, and made again once that is done."""
        if work not in self.deferred:
            self.deferred.append(work)

    def roll_back(self) -> None:
        if self._undo:
            self.memo.clear()
        while self._undo:
            self._replica.apply(self._undo.pop())
        self._replica.last_arrival = self._first_arrival

    def _wipe(self, subject: str) -> None:
        self.is_purge = True
        self.wiped.add(subject)

    def _change(self, change: Change, undo: Change, action: str) -> None:
        self.entries.append(encode(change, action))
        self._undo.append(undo)
        self._replica.apply(change)


def _standing(memory: Memory) -> tuple[object, ...]:
    said = memory.text, memory.speaker, memory.authority, memory.at
    ended = memory.superseded_at, memory.valid_until, memory.expires_at, memory.details.get(ENDED)
    return *said, *ended, memory.outdated, bool(memory.conflicts)
