"""Requests start in their order of arrival, a few at a time.

Threads get the interpreter's lock in no order. Among dozens, one that drops it often, as a parse does, waits
behind all the rest each time, and every thread keeps a heap of its own.
"""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial, wraps
from typing import Any, TypeVar

import anyio
from anyio.lowlevel import RunVar

Result = TypeVar("Result")

FEWEST_AT_ONCE = 2
"""One can run Python while the other is in a model or waits for the disk."""
TURN_SECONDS = 0.2
"""A request that takes longer goes on, and no longer keeps the next one waiting."""
GLANCE_SECONDS = 0.01
IDLE_SHARE = 0.25
"""Below this share of a core, the running requests are only waiting, as for a language model."""
MOST_URGENT = 40
"""Threads for urgent requests, apart from those that all others share."""

_urgent_threads: RunVar[anyio.CapacityLimiter] = RunVar("urgent_threads")


def urgent(handler: Callable[..., Result]) -> Callable[..., Awaitable[Result]]:
    """For a check, which an agent gives up on if it is late. It takes no turn, and has its own threads."""

    @wraps(handler)
    async def run(**arguments: Any) -> Result:
        if _urgent_threads.get(None) is None:
            _urgent_threads.set(anyio.CapacityLimiter(MOST_URGENT))
        return await anyio.to_thread.run_sync(partial(handler, **arguments), limiter=_urgent_threads.get())

    return run


class Line:
    """It runs on the event loop."""

    def __init__(self, cores: int) -> None:
        self._at_once = max(cores, FEWEST_AT_ONCE)
        self._front = asyncio.Lock()
        self._ended = asyncio.Event()
        self._deadlines: list[float] = []

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._front:
            while self._is_full() and await self._stays_busy():
                pass
            self._deadlines.append(deadline := time.monotonic() + TURN_SECONDS)
        try:
            yield
        finally:
            self._deadlines.remove(deadline)
            self._ended.set()

    def _is_full(self) -> bool:
        return len(self._deadlines) >= self._at_once and self._deadlines[-self._at_once] > time.monotonic()

    async def _stays_busy(self) -> bool:
        """Wait a moment, or until a request ends. False if the process had next to nothing to do."""
        self._ended.clear()
        used = time.process_time()
        with suppress(TimeoutError):
            async with asyncio.timeout(GLANCE_SECONDS):
                await self._ended.wait()
        return self._ended.is_set() or time.process_time() - used > IDLE_SHARE * GLANCE_SECONDS
