"""A handle on one namespace: the way that every layer reads and writes it."""

from __future__ import annotations

import logging
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from copy import deepcopy
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import Any, TypeVar

from graph.analysis import Analysis, Embedding
from graph.changes import REINDEX
from graph.definitions import Definition, definitions_in
from graph.errors import PermissionDenied, StoreError
from graph.journal.entries import ConnectionLost, Diverged, Head, HeadMoved, ReplyLost
from graph.language.models import Models
from graph.language.wordings import forget_wordings
from graph.reading.analyse import analyse
from graph.reading.guided import guided
from graph.reading.marks import tag
from graph.reading.statements import Reading
from graph.records import Event, Hit, Memory, Usage
from graph.replica import Replica
from graph.search.index import Match
from graph.search.query import Filters, Query
from graph.search.terms import forget_words
from graph.storage import Storage
from graph.store.engine import Engine, GraphFailure
from graph.summaries import follow_sources
from graph.usage import combined
from graph.view import Draft, View

log = logging.getLogger("memory")

Result = TypeVar("Result")
Progress = Callable[[int, int], None]
"""Called during long work with how much is done, and the total."""

OPTIMISTIC_TRIES = 3
MOST_TRIES = 8
FORGETTERS: list[Callable[[], None]] = []
"""Each clears a cache of text that a higher layer keeps for the process. A purge calls them."""


@dataclass(frozen=True)
class Namespace:
    storage: Storage
    name: str
    models: Models
    read_only: bool = False
    """Refuse changes, and drop the traces that reading leaves: reinforcement and events."""
    zone: tzinfo = UTC
    """Where the speaker is, which settles the day that "tomorrow" means."""

    def __post_init__(self) -> None:
        self.storage.start()

    @contextmanager
    def read(self) -> Iterator[View]:
        """A view that holds every acknowledged write. Other threads wait for it, so run no model inside."""
        with self.storage.replica(self.name) as replica:
            yield View(replica, self.models.embedder)

    def with_graph(self, query: Callable[[Engine], Result]) -> Result:
        """Run Cypher. After a purge the graph is built first, and other threads wait for that too."""
        try:
            with self.read() as view:
                return query(view.graph)
        except (Diverged, GraphFailure) as error:  # as when another process erases, or sweeps the file
            log.warning("Asking again, in a graph rebuilt from the journal: %s", error)
            with self.read() as view:
                return query(view.graph)

    def write(self, decide: Callable[[Draft], Result]) -> Result:
        """Append all that `decide` drafts, or none of it.

        It runs again if another writer was first, and after the work that it defers, which holds no lock.
        """
        self.require_writable()
        prepared: dict[Hashable, Any] = {}
        losses = 0
        while losses < MOST_TRIES:
            try:
                result, deferred = self._attempt(decide, prepared, locked=losses >= OPTIMISTIC_TRIES)
            except (HeadMoved, Diverged, ConnectionLost):
                losses += 1
                continue
            if not deferred:
                return result
            for work in deferred:
                work()
        raise self._gave_up()

    def turn_to_judge(self, wanted: bool) -> AbstractContextManager[object]:
        """Held from judging to appending, so that threads don't outdate each other's rulings for ever.

        Reads, checks and the writes of records don't take it.
        """
        return self.storage.judging(self.name) if wanted else nullcontext()

    def erase(self) -> int:
        """Purge everything, and give the number of memories that there were."""
        self.require_writable()
        self.storage.usage.flush()
        for _ in range(MOST_TRIES):
            with suppress(Diverged, ConnectionLost), self.storage.replica(self.name) as replica:
                with self._writers_excluded(replica):
                    count = len(replica.index)
                    self.storage.journal.erase(self.name, replica.head)
                self.storage.discard(self.name)
                self._sweep()
                return count
        raise self._gave_up()

    def analyse(
        self,
        memories: Sequence[Memory],
        progress: Progress | None = None,
        readings: Sequence[Reading | None] | None = None,
        definitions: Sequence[Definition] | None = None,
    ) -> list[Analysis]:
        """The claims follow the namespace's declared relations, unless others are given."""
        found = analyse(self.models, memories, self.zone, readings, progress)
        if definitions is None:
            definitions = self.definitions() if any(each.claims for each in found) else ()
        return [guided(self.models, definitions, *each) for each in zip(memories, found, strict=True)]

    def definitions(self) -> list[Definition]:
        with self.read() as view:
            return definitions_in(view)

    def analysis_for(self, draft: Draft, memory: Memory) -> Analysis | None:
        """The analysis of a text that only a draft reveals. With None, the draft has been deferred for it."""
        day = memory.at.astimezone(self.zone).date()
        key = (memory.text, memory.speaker, memory.memory_type, memory.authority, day)
        if key not in draft.prepared:
            draft.defer(lambda: draft.prepared.update({key: self.analyse([memory])[0]}))
        return draft.prepared.get(key)

    def search(
        self,
        text: str,
        k: int,
        filters: Filters,
        *,
        min_score: float | None = None,
        graph_signals: bool = True,
        embedding: Embedding | None = None,
    ) -> list[Hit]:
        query = Query(text, embedding or self.models.start_query(text), k, filters, min_score, graph_signals)
        try:
            return self._search(query)
        except GraphFailure as error:
            log.warning("Searching again, in a graph rebuilt from the journal: %s", error)
            return self._search(query)

    def hits(self, view: View, matches: Sequence[Match]) -> list[Hit]:
        memories = {memory.id: memory for memory in view.many(match.id for match in matches)}
        return [
            as_hit(memory, match.score, match.why, self.name, memory.text[slice(*match.passage)])
            for match in matches
            if (memory := memories.get(match.id))
        ]

    def reinforce(self, ids: Collection[str], increment: Usage) -> None:
        """Count a use. It shows here at once, and reaches the disk in the background."""
        if not ids or self.read_only or self.storage.journal.database.read_only:
            return
        with self.storage.replica(self.name, may_lag=True) as replica:
            for key in ids:
                replica.index.set_usage(key, combined(replica.index.usage.get(key), increment))
        self.storage.usage.add(self.name, ids, increment)

    def record(self, event: Event, *, unless_purged_since: Mapping[str, int] | None = None) -> bool:
        """False if a namespace has left the epoch given for it: its purge would not have seen this event."""
        if self.read_only:
            return True
        journal, epochs = self.storage.journal, unless_purged_since or {}
        with ExitStack() as locks:
            for name in sorted({self.name, *epochs}):
                locks.enter_context(journal.locked(name))
            if any(journal.head(name).epoch != epoch for name, epoch in epochs.items()):
                return False
            journal.activity.add_events(self.name, [event])
        return True

    def events(
        self,
        *,
        kinds: Collection[str] | None = None,
        session: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        limit: int = 100,
    ) -> list[Event]:
        return self.storage.journal.activity.events(
            self.name, kinds=kinds, session=session, since=since, until=until, limit=limit
        )

    def require_writable(self) -> None:
        if self.read_only:
            raise PermissionDenied("This view is read-only. Changes need one with the role write.")

    def _search(self, query: Query) -> list[Hit]:
        with self.read() as view:
            view.require_embedder()
            return self.hits(view, view.index.search(query))

    def _gave_up(self) -> StoreError:
        return StoreError(
            f"Namespace {self.name!r} was purged, or its database went away, on each of {MOST_TRIES} tries. "
            "Nothing changed."
        )

    def _attempt(
        self, decide: Callable[[Draft], Result], prepared: dict[Hashable, Any], *, locked: bool
    ) -> tuple[Result, list[Callable[[], object]]]:
        with self.storage.replica(self.name) as replica:
            draft = Draft(replica, self.models.embedder, prepared)
            try:
                result, head = self._commit(replica, draft, decide, locked=locked)
            except Exception as error:
                draft.roll_back()
                if not isinstance(error, StoreError) and replica.is_overtaken():
                    raise HeadMoved(self.name) from error
                raise
            except BaseException:  # an interrupt can land in the middle of a change
                self.storage.discard(self.name)
                raise
            if head.epoch == replica.head.epoch:
                replica.head = head
            else:
                self._follow_purge(replica, draft, head)
            if draft.deferred:
                draft.roll_back()
            elif draft.is_purge:
                self._sweep()
        return result, draft.deferred

    def _follow_purge(self, replica: Replica, draft: Draft, head: Head) -> None:
        if any(entry.action == REINDEX for entry in draft.entries):
            return self.storage.discard(self.name)
        try:
            replica.follow_purge(head)
            replica.forgotten &= {entry.subject for entry in draft.entries}
            for key in draft.purged & replica.index.usage.keys():
                replica.index.set_usage(key, Usage())
        except BaseException as error:
            self.storage.discard(self.name)
            if not isinstance(error, OSError):  # the sweep that follows meets it again, and reports it
                raise

    def _commit(
        self, replica: Replica, draft: Draft, decide: Callable[[Draft], Result], *, locked: bool
    ) -> tuple[Result, Head]:
        try:
            with self._writers_excluded(replica) if locked else nullcontext():
                result, head = decide(draft), draft.head
                follow_sources(draft, self.analysis_for)
                if (draft.entries or draft.is_purge) and not draft.deferred:
                    with self.storage.journal.locked(self.name):
                        head = self._append(draft, replica.forgotten)
        except ReplyLost as error:
            if not self._was_applied(head):
                raise ConnectionLost("The database went away during the commit. Nothing changed.") from error
        return result, head

    def _was_applied(self, head: Head) -> bool:
        try:
            return self.storage.journal.confirm(self.name, head)
        except StoreError as error:
            raise StoreError(
                "The database went away during the commit, so this write may or may not be stored. "
                "With an idempotency_key it is safe to repeat."
            ) from error

    @contextmanager
    def _writers_excluded(self, replica: Replica) -> Iterator[None]:
        with self.storage.journal.locked(self.name):
            replica.catch_up()
            yield

    def _append(self, draft: Draft, forgotten: set[str]) -> Head:
        journal, gone = self.storage.journal, set()
        if draft.is_purge:
            # What was only forgotten goes too: it may be an earlier wording of what is purged now.
            gone = journal.unwiped_deletions(self.name, forgotten)
        if not draft.entries and not gone:
            return draft.head
        return journal.append(self.name, draft.head, draft.entries, draft.wiped | gone, draft.purged | gone)

    def _sweep(self) -> None:
        self.models.forget_texts()
        tag.cache_clear()
        for forget in FORGETTERS:
            forget()
        forget_words()
        forget_wordings()
        self.storage.sweep(self.name)


def as_hit(memory: Memory, score: float, why: dict[str, float], namespace: str, passage: str) -> Hit:
    """A hit that shares nothing with the stored record, so the caller may change it freely."""
    # Validating copies each list and dict, and is several times as quick as `model_construct`.
    nested = {
        name: deepcopy(fields)
        for name, fields in (("metadata", memory.metadata), ("details", memory.details))
        if not all(isinstance(value, str | float | int) for value in fields.values())
    }
    return Hit(
        **vars(memory) | nested | {"text": passage, "score": score, "why": why, "namespace": namespace}
    )
