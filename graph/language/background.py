"""Running a model on another core while this thread goes on."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_THREADS = 64
"""Enough that a query never waits behind bulk work. A thread starts only when all others are busy."""
WARMING = "warm"
"""How the name of a thread that loads a server's models begins."""


def start(work: Callable[[], Result], *, in_background: bool) -> Callable[[], Result]:
    """Begin some work, and give the function that waits for its result."""
    if in_background:
        with suppress(RuntimeError):  # the main thread has ended, or no thread can be started
            return _threads().submit(work).result
    result = work()
    return lambda: result


@contextmanager
def share(
    work: Callable[[Item], Result], items: Sequence[Item], helpers: int
) -> Iterator[Callable[[], list[Result]]]:
    """Set helpers to work on the items. The function given joins in, and returns the results in order.

    No item is begun once the block has ended, as by Ctrl-C, since the process's exit waits for the helpers.
    """
    waiting, results = iter(range(len(items))), {}

    def take_turns() -> None:
        for n in waiting:
            results[n] = work(items[n])

    def finish() -> list[Result]:
        take_turns()
        for wait in waits:
            wait()
        return [results[n] for n in range(len(items))]

    try:
        waits = [start(take_turns, in_background=True) for _ in range(min(helpers, len(items)))]
        yield finish
    finally:
        deque(waiting, maxlen=0)


@cache
def _threads() -> ThreadPoolExecutor:
    """They are kept, since starting one takes a tenth of a recall."""
    return ThreadPoolExecutor(MOST_THREADS, thread_name_prefix="model")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_threads.cache_clear)
