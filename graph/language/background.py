"""Running a model on another core while this thread goes on."""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

LINGER_SECONDS = 0.02
"""How long a thread waits for more work. An executor's stay, and hang a host that joins all threads."""
WARMING = "warm"
"""How the name of a thread that loads a server's models begins."""

_Inbox = SimpleQueue[Callable[[], None]]
_idle: list[_Inbox] = []
"""Whoever takes an inbox out of this owes its thread some work."""


def start(work: Callable[[], Result], *, in_background: bool) -> Callable[[], Result]:
    """Begin some work, and give the function that waits for its result."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:  # noqa: BLE001 - the waiting thread raises it
            future.set_exception(error)

    if in_background:
        with suppress(RuntimeError):  # no thread can be started, so this one does the work
            _hand_over(run)
            return future.result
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


def _hand_over(run: Callable[[], None]) -> None:
    try:
        _idle.pop().put(run)
    except IndexError:
        # No daemon: one that is still inside the model when the interpreter ends aborts the process.
        threading.Thread(target=_serve, args=(run,), name="model", daemon=False).start()


def _serve(run: Callable[[], None]) -> None:
    inbox = _Inbox()
    while True:
        run()
        _idle.append(inbox)
        try:
            run = inbox.get(timeout=LINGER_SECONDS)
        except Empty:
            with suppress(ValueError):
                return _idle.remove(inbox)
            run = inbox.get()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)
