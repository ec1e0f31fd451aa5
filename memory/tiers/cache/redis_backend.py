"""Cache entries and session locks in Redis. When Redis fails, calls go on without it."""

from __future__ import annotations

import hashlib
import hmac
import logging
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any, TypeVar

from redis import RedisError, ResponseError
from redis.exceptions import LockError, RedisClusterException

from memory.tiers.cache.backend import LIFETIME_SECONDS
from memory.tiers.cache.redis_address import connector

log = logging.getLogger("memory")
Result = TypeVar("Result")

REST_SECONDS = 5.0
"""How long Redis is left alone after a failure, so that an outage costs one time-out and not one a call."""
LOCK_LEASE_SECONDS = 10.0
LOCK_WAIT_SECONDS = 2.0
SCAN_STEP = 1000
_NO_EXPIRY = -1


class RedisBackend:
    def __init__(self, url: str, store_id: str, timeout: float) -> None:
        self._connect = connector(url, timeout)
        self._client: Any = None
        self._secret = store_id.encode()
        self._prefix = f"memory:{hashlib.sha256(store_id.encode()).hexdigest()[:16]}:"
        self._failure: str | None = None
        self._rests_until = 0.0
        self._unpurged: set[str] = set()

    def get(self, key: str, namespaces: Collection[str]) -> bytes | None:
        # MGET answers nil for a key of another type, where GET fails.
        value: bytes | None = self._attempt(lambda: self._redis.mget([self._entry(key, namespaces)])[0])
        return value

    def put(self, key: str, value: bytes, namespaces: Collection[str]) -> None:
        def store() -> None:
            now, entry = time.time(), self._entry(key, namespaces)
            listings = [self._key("entries", name) for name in namespaces]
            pipeline = self._redis.pipeline(transaction=False)
            for listing in listings:
                pipeline.zremrangebyscore(listing, 0, now - 2 * LIFETIME_SECONDS)
                pipeline.zadd(listing, {entry: now})
                pipeline.expire(listing, 2 * LIFETIME_SECONDS)
            pipeline.set(entry, value, ex=LIFETIME_SECONDS)
            try:
                pipeline.execute()
            except ResponseError:  # `clear` would miss an entry that no listing names
                self._redis.unlink(entry, *self._not_listings(listings))
                raise

        self._attempt(store)

    def clear(self, namespace: str) -> None:
        """By the namespace's listing, which is quick, and which Redis may have evicted."""

        def unlink_listed() -> None:
            listing = self._key("entries", namespace)
            listed = [] if self._not_listings([listing]) else self._redis.zrange(listing, 0, -1)
            self._redis.unlink(listing, *(key for key in listed if key.startswith(self._prefix.encode())))

        self._attempt(unlink_listed)

    def purge(self, namespace: str) -> None:
        """By a scan of the keys' names, which needs no other key to have survived."""
        if self._attempt(lambda: self._unlink_all_of(namespace), insist=True) is None:
            self._unpurged.add(namespace)
            log.warning(
                "Redis could not be cleared. That is tried again, and its entries expire within %d s.",
                LIFETIME_SECONDS,
            )

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """A lock only orders turns; the journal keeps them safe. So one that can't be had is done without."""
        key = self._key("lock", name)

        def acquire() -> Any:
            lock = self._redis.lock(key, LOCK_LEASE_SECONDS, sleep=0.005, blocking_timeout=LOCK_WAIT_SECONDS)
            if lock.acquire(blocking=False):
                return lock
            if self._redis.pttl(key) == _NO_EXPIRY:  # not a lease, so nobody will release it
                self._redis.unlink(key)
            return lock if lock.acquire() else None

        def release() -> None:
            with suppress(LockError):  # the lease ran out first
                held.release()

        held: Any = self._attempt(acquire)
        try:
            yield
        finally:
            if held:
                self._attempt(release, insist=True)

    def problem(self) -> str | None:
        """Tries a write, since a full or read-only server still answers a ping."""
        self._attempt(lambda: self._redis.set(self._prefix + "probe", b"", ex=1), insist=True)
        return self._failure

    def close(self) -> None:
        if self._unpurged:
            self._attempt(lambda: None, insist=True)
        if self._client is not None:
            self._client.close()

    @property
    def _redis(self) -> Any:
        """Made on first use, since a cluster's client can't be made while the cluster is down."""
        if self._client is None:
            self._client = self._connect()
        return self._client

    def _tag(self, name: str) -> str:
        """Keyed by the store's id, so that whoever reads Redis can't confirm a guess at the name."""
        return hmac.digest(self._secret, name.encode(), "sha256").hex()[:24]

    def _key(self, kind: str, name: str) -> str:
        return f"{self._prefix}{kind}:{self._tag(name)}"

    def _entry(self, key: str, namespaces: Collection[str]) -> str:
        return ":".join([self._prefix + key, *map(self._tag, namespaces)])

    def _not_listings(self, keys: Collection[str]) -> list[str]:
        return [key for key in keys if self._redis.type(key) != b"zset"]

    def _attempt(self, call: Callable[[], Result], *, insist: bool = False) -> Result | None:
        if not insist and time.monotonic() < self._rests_until:
            return None
        try:
            self._purge_pending()
            result = call()
        # The client raises the last two for a reply that isn't Redis's and for an unknown option in the URL.
        except (RedisError, RedisClusterException, OSError, ValueError, TypeError) as error:
            if self._failure is None:
                log.warning("Going on without Redis: %s", error)
            self._failure = f"{type(error).__name__}: {error}"
            self._rests_until = time.monotonic() + REST_SECONDS
            return None
        self._failure, self._rests_until = None, 0.0
        return result

    def _purge_pending(self) -> None:
        for namespace in list(self._unpurged):
            self._unlink_all_of(namespace)
            self._unpurged.discard(namespace)

    def _unlink_all_of(self, namespace: str) -> int:
        found = self._redis.scan_iter(f"{self._prefix}*:{self._tag(namespace)}*", count=SCAN_STEP)
        batches = iter(lambda: list(islice(found, SCAN_STEP)), [])
        return sum(self._redis.unlink(*keys) for keys in batches)
