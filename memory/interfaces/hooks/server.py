"""The warm server: it keeps the models loaded, stores the captures, and leaves when nobody needs it."""

from __future__ import annotations

import math
import os
import signal
import socket
import threading
import time
from collections.abc import Iterator

from starlette.types import ASGIApp, Receive, Scope, Send

from graph.language.models import Models
from graph.language.warming import FOR_WRITES, behind_a_server
from memory.interfaces.hooks.options import idle_seconds
from memory.interfaces.hooks.places import Places
from memory.interfaces.hooks.replay import Replayer
from memory.interfaces.hooks.routes import hook_router
from memory.interfaces.http import Options, create_app, serve
from memory.interfaces.keys import Keys
from memory.manager import MemoryManager

POLL_SECONDS = 1.0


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
                for busy in _steps(replayer):
                    if stopping.is_set() or not _is_reachable(places) or (not busy and app.idle_for() > idle):
                        break
            finally:
                if not stopping.is_set():
                    os.kill(os.getpid(), signal.SIGTERM)

        worker = threading.Thread(target=work, name="memory-hooks")
        worker.start()
        try:
            with behind_a_server(manager.settings.models, *FOR_WRITES, "rule_judge"):
                serve(app, listener)
        finally:
            stopping.set()
            replayer.arrived.set()
            worker.join()


def _is_reachable(places: Places) -> bool:
    return places.socket.exists() and places.token.exists()


def _steps(replayer: Replayer) -> Iterator[bool]:
    """Store captures as they come. It pauses between steps, and says whether more work is known to wait."""
    while True:
        replayer.arrived.clear()
        busy = replayer.store_next()
        yield busy
        if not busy:
            replayer.arrived.wait(POLL_SECONDS)
