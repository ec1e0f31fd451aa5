"""What the cache needs of a place to keep its entries, and the one in this process."""

from __future__ import annotations

import threading
from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext
from typing import Protocol

from cachetools import TTLCache

LIFETIME_SECONDS = 60
"""No entry lives longer. That bounds the drift of recency and strength, and how long a purge can miss one."""
MAX_ENTRY_BYTES = 1 << 20
LOCAL_BYTES = 32 << 20


class Backend(Protocol):
    """No call raises: a back end in trouble acts as if it were empty, and `problem` says why."""

    def get(self, key: str, namespaces: Collection[str]) -> bytes | None: ...

    def put(self, key: str, value: bytes, namespaces: Collection[str]) -> None:
        """Keep a value that may hold text from these namespaces."""

    def clear(self, namespace: str) -> None:
        """Drop this namespace's values, as far as that can be done quickly."""

    def purge(self, namespace: str) -> None:
        """Drop every value that may hold text from this namespace, whatever that takes."""

    def lock(self, name: str) -> AbstractContextManager[object]:
        """Keep other processes out, if this back end reaches them."""

    def problem(self) -> str | None: ...

    def close(self) -> None: ...


class LocalBackend:
    def __init__(self, lifetime: float = LIFETIME_SECONDS) -> None:
        self._lock = threading.Lock()
        self._entries: TTLCache[str, tuple[bytes, Collection[str]]] = TTLCache(
            LOCAL_BYTES, lifetime, getsizeof=lambda entry: len(entry[0]) + 512
        )

    def get(self, key: str, namespaces: Collection[str]) -> bytes | None:
        with self._lock:
            entry = self._entries.get(key)
        return entry[0] if entry else None

    def put(self, key: str, value: bytes, namespaces: Collection[str]) -> None:
        with self._lock:
            self._entries[key] = value, namespaces

    def clear(self, namespace: str) -> None:
        with self._lock:
            self._entries.expire()
            for key in list(self._entries):
                if namespace in self._entries.get(key, (b"", ()))[1]:
                    self._entries.pop(key, None)
            self._entries.expire()

    purge = clear

    def lock(self, name: str) -> AbstractContextManager[object]:
        return nullcontext()

    def problem(self) -> str | None:
        return None

    def close(self) -> None:
        with self._lock:
            self._entries.clear()
