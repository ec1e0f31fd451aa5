"""Several server processes on one socket. Each opens the store for itself, and follows the same journal."""

from __future__ import annotations

import json
import os
import socket
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from graph.language.warming import FOR_WRITES, behind_a_server
from memory.interfaces.http.app import create_app
from memory.interfaces.http.metrics import SHARED_FOLDER_VARIABLE
from memory.interfaces.http.options import Options
from memory.interfaces.http.server import configured
from memory.manager import MemoryManager

PLAN_VARIABLE = "COHERENT_MEMORY_WORKER"
PATIENCE_SECONDS = 120
"""A worker that is importing a model's library can't answer the supervisor, and must not be killed for it."""


def supervise(store: Path, namespace: str, options: Options, listener: socket.socket, workers: int) -> None:
    """Run workers, and replace any that dies, until SIGINT or SIGTERM. They inherit `MEMORY_*` settings."""
    plan = {"store": str(store), "namespace": namespace, "options": options.model_dump()}
    with tempfile.TemporaryDirectory(prefix="memory-metrics-") as metrics:
        os.environ.update({PLAN_VARIABLE: json.dumps(plan), SHARED_FOLDER_VARIABLE: metrics})
        config = configured(
            f"{__name__}:worker_app",
            factory=True,
            workers=workers,
            timeout_worker_healthcheck=PATIENCE_SECONDS,
        )
        Multiprocess(config, sockets=[listener]).run()


def worker_app() -> FastAPI:
    plan = json.loads(os.environ[PLAN_VARIABLE])
    manager = MemoryManager(plan["store"], namespace=plan["namespace"])
    app = create_app(manager, options=Options(**plan["options"]))
    serving = app.router.lifespan_context

    # A worker ends by its signal, so exit handlers would never close the store.
    @asynccontextmanager
    async def closing(app: FastAPI) -> AsyncIterator[None]:
        with manager, behind_a_server(manager.settings.models, *FOR_WRITES):
            async with serving(app):
                yield

    app.router.lifespan_context = closing
    return app
