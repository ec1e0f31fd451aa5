"""Running a model on another core while this thread goes on."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Result = TypeVar("Result")


def start(work: Callable[[], Result], *, in_background: bool) -> Callable[[], Result]:
    """Begin some work, and give the function that waits for its result.

    Not on an executor, which takes no work after a fork or once the main thread has ended.
    """
    if not in_background:
        result = work()
        return lambda: result
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:  # noqa: BLE001 - the waiting thread raises it
            future.set_exception(error)

    threading.Thread(target=run, name="embed", daemon=True).start()
    return future.result
