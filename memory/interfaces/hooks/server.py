"""The warm server: it keeps the models loaded, stores the captures, and leaves when nobody needs it.

`launcher.start` runs this module, and hands it the listening socket and the held lock.
"""

from __future__ import annotations

import logging
import math
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from starlette.types import ASGIApp, Receive, Scope, Send

from graph.errors import Error, ModelUnavailable
from graph.language.models import Models
from memory.interfaces.hooks.options import idle_seconds
from memory.interfaces.hooks.places import Places
from memory.interfaces.hooks.replay import Replayer
from memory.interfaces.hooks.routes import hook_router
from memory.interfaces.http import Options, create_app, serve
from memory.interfaces.keys import Keys
from memory.manager import MemoryManager
from meta.policies.expression import compiled

log = logging.getLogger("memory")

POLL_SECONDS = 1.0
_SAMPLE = "The build passed."


class IdleTimer:
    """An application that knows how long it has had nothing to do."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._requests = 0
        self._last = math.inf  # it isn't idle before it has begun to serve

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_request = scope["type"] == "http"
        self._requests += is_request
        self._last = time.monotonic()
        try:
            await self._app(scope, receive, send)
        finally:
            self._requests -= is_request
            self._last = time.monotonic()

    def idle_for(self) -> float:
        return 0 if self._requests else time.monotonic() - self._last


def run(places: Places, listener: socket.socket) -> None:
    idle = idle_seconds()
    Models.promise_rule_judge()  # its first download would outlast a hook's deadline
    with MemoryManager(places.store) as manager:
        keys, replayer, stopping = Keys(places.store), Replayer(manager), threading.Event()
        keys.owner_token()
        app = IdleTimer(
            create_app(manager, keys, Options(rate=0, mcp=False), routers=[hook_router(replayer)])
        )

        def work() -> None:
            try:
                for busy in _steps(manager.settings.models, replayer):
                    if stopping.is_set() or not _is_reachable(places) or (not busy and app.idle_for() > idle):
                        break
            finally:
                if not stopping.is_set():
                    os.kill(os.getpid(), signal.SIGTERM)

        worker = threading.Thread(target=work, name="memory-hooks")
        worker.start()
        try:
            serve(app, listener)
        finally:
            stopping.set()
            replayer.arrived.set()
            worker.join()


def _is_reachable(places: Places) -> bool:
    return places.socket.exists() and places.token.exists()


def _steps(models: Models, replayer: Replayer) -> Iterator[bool]:
    """Load the models in the order that hooks need them, then store captures as they come.

    It pauses between steps, and says whether more work is known to wait.
    """
    for use_model in (
        lambda: models.embed_query(_SAMPLE),
        lambda: models.parse([_SAMPLE]),
        models.load_tagger,
        lambda: compiled("true"),
    ):
        yield True
        _load(use_model)
    yield True
    while replayer.store_next():
        yield True
    _load(lambda: models.judge_actions([(_SAMPLE, _SAMPLE)]))
    while True:
        replayer.arrived.clear()
        busy = replayer.store_next()
        yield busy
        if not busy:
            replayer.arrived.wait(POLL_SECONDS)


def _load(use_model: Callable[[], object]) -> None:
    try:
        use_model()
    except ModelUnavailable as error:
        log.warning("%s", error)


if __name__ == "__main__":
    try:
        run(Places(Path(sys.argv[1])), socket.socket(fileno=int(sys.argv[2])))
    except Error as error:
        sys.exit(f"memory: {error}")
