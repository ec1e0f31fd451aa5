"""Running a model on another core while this thread goes on."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TypeVar

Result = TypeVar("Result")


def start(work: Callable[[], Result], *, in_background: bool) -> Callable[[], Result]:
    """Begin some work, and give the function that waits for its result.

    Not on an executor, which takes no work after a fork or once the main thread has ended.
    """
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:  # noqa: BLE001 - the waiting thread raises it
            future.set_exception(error)

    if in_background:
        with suppress(RuntimeError):  # no thread can be started, so this one does the work
            # No daemon: one that is still inside the model when the interpreter ends aborts the process.
            threading.Thread(target=run, name="embed", daemon=False).start()
            return future.result
    result = work()
    return lambda: result
