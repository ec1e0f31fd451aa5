"""Answers keyed by every input, the journal's heads among them, so that no write has to invalidate one."""

from __future__ import annotations

import logging
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Literal, TypeVar
from weakref import WeakValueDictionary

from cachetools import LRUCache
from pydantic import TypeAdapter

from graph.journal.entries import Head
from graph.namespace import Namespace
from graph.records import Hit, Record, utc_now
from graph.storage import Storage
from memory.requests import Recall
from memory.settings import Settings
from memory.tiers.cache.backend import LIFETIME_SECONDS, MAX_ENTRY_BYTES, Backend, LocalBackend
from memory.tiers.cache.entries import Envelope
from memory.tiers.long_term import LongTermMemory
from memory.version import __version__

log = logging.getLogger("memory")
Cached = TypeVar("Cached")

WATCHED_NAMESPACES = 4096
ANSWER_SECONDS = 24 * 60 * 60

_HITS = TypeAdapter(list[Hit])
# Every setting but these is part of each key, so a new one can't be forgotten.
_IRRELEVANT = {"store", "namespace", "redis_url", "postgres_url", "redis_timeout", "threads", "lm"}


class CacheStatus(Record):
    """The cache's health, and this process's counts."""

    backend: Literal["off", "process", "redis"]
    ok: bool
    detail: str
    hits: int
    misses: int
    rejected: int
    """Entries that were damaged or not ours."""


class CachedMemory:
    """One store's cache and session locks, shared by its scopes. Get it as `manager.cached`."""

    def __init__(self, storage: Storage, settings: Settings) -> None:
        self._journal = storage.journal
        self._settings = settings
        self._backend = _open_backend(settings, self._journal.store_id)
        self._fixed = (
            __version__,
            self._journal.store_id,
            settings.model_dump_json(exclude=_IRRELEVANT),
        )
        self._counts: Counter[str] = Counter()
        self._epochs: LRUCache[str, int] = LRUCache(WATCHED_NAMESPACES)
        self._locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._guard = threading.Lock()
        self.answers = LocalBackend(ANSWER_SECONDS)
        """The answers to pinned questions. Each is checked against its sources before it is used."""
        storage.sweepers += [self._backend.purge, self.answers.purge]

    def recall(self, long_term: LongTermMemory, request: Recall) -> list[Hit]:
        """As `long_term.search`. It reinforces nothing."""
        question = "recall " + request.model_dump_json(exclude={"reinforce"})
        return self.answer(long_term, question, request.now, _HITS, lambda: long_term.search(request))

    def answer(
        self,
        long_term: LongTermMemory,
        question: str,
        now: datetime | None,
        shape: TypeAdapter[Cached],
        compute: Callable[[], Cached],
    ) -> Cached:
        """`compute()`, or what it gave for this question at the same heads. `now` is None for the clock's."""
        if not self._settings.cache:
            return compute()
        namespaces = [long_term.namespace, *long_term.shared]
        heads, started = self._heads(namespaces), utc_now()
        envelope = Envelope(repr((self._fixed, heads, question)))
        if payload := self._look_up(envelope, list(heads), started):
            return shape.validate_json(payload)

        answer = compute()
        payload = shape.dump_json(answer)
        until = started + timedelta(seconds=LIFETIME_SECONDS)
        if now is None:
            until = min(until, _next_change(namespaces, started))
        if len(payload) <= MAX_ENTRY_BYTES:
            self._backend.put(envelope.name, envelope.seal(payload, until), list(heads))
            # A purge may have swept the cache while this answer was being worked out.
            for name, head in heads.items():
                if self._journal.head(name).epoch != head.epoch:
                    self._backend.purge(name)
        return answer

    def clear(self, namespace: str) -> None:
        """Have this namespace's answers worked out afresh. A purge clears the cache by itself."""
        self._backend.clear(namespace)

    @contextmanager
    def session_lock(self, namespace: str, session: str) -> Iterator[None]:
        """One writer at a time for a session: among threads, and with Redis among processes too."""
        name = repr((namespace, session))
        with self._guard:
            lock = self._locks.setdefault(name, threading.Lock())
        with lock, self._backend.lock(name):
            yield

    def status(self) -> CacheStatus:
        """Tries the back end now."""
        counts, problem = self._counts, self._backend.problem()
        if problem:
            detail = f"Redis is not usable, so calls go on without it. {problem}"
        elif counts["rejected"]:
            detail = f"{counts['rejected']} damaged entries were ignored."
        else:
            detail = "Working." if self._settings.cache else "Turned off."
        return CacheStatus(
            backend="redis" if self._settings.redis_url else "process" if self._settings.cache else "off",
            ok=not problem and not counts["rejected"],
            detail=detail,
            hits=counts["hits"],
            misses=counts["misses"],
            rejected=counts["rejected"],
        )

    def close(self) -> None:
        self._backend.close()
        self.answers.close()

    def _heads(self, namespaces: Sequence[Namespace]) -> dict[str, Head]:
        """A new epoch means a purge, perhaps by a process that couldn't reach this cache."""
        heads = {namespace.name: self._journal.head(namespace.name) for namespace in namespaces}
        for name, head in heads.items():
            with self._guard:
                known, self._epochs[name] = self._epochs.get(name, head.epoch), head.epoch
            if head.epoch != known:
                self._backend.purge(name)
                self.answers.purge(name)
        return heads

    def _look_up(self, envelope: Envelope, namespaces: Sequence[str], now: datetime) -> bytes | None:
        sealed, payload = self._backend.get(envelope.name, namespaces), None
        try:
            payload = None if sealed is None else envelope.open(sealed, now)
        except ValueError:
            log.warning("A damaged cache entry was ignored.")
            self._counts["rejected"] += 1
        self._counts["hits" if payload else "misses"] += 1
        return payload


def _open_backend(settings: Settings, store_id: str) -> Backend:
    if not settings.redis_url:
        return LocalBackend()
    from memory.tiers.cache.redis_backend import RedisBackend

    return RedisBackend(settings.redis_url, store_id, settings.redis_timeout)


def _next_change(namespaces: Sequence[Namespace], now: datetime) -> datetime:
    """When time alone next changes an answer: a memory ends, or "today" means another day."""
    changes = [now.replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(days=1)]
    for namespace in namespaces:
        with namespace.read() as view:
            changes += filter(None, [view.index.next_expiry(now)])
    return min(changes)
