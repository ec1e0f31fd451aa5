"""Puts the application together: guards on the outside, and a module of routes for each area."""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Iterable, Iterator

from fastapi import APIRouter, FastAPI
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.routing import Route

import memory
from memory.interfaces.http import routes
from memory.interfaces.http.gate import Gate
from memory.interfaces.http.line import Line
from memory.interfaces.http.mcp_endpoint import McpEndpoint
from memory.interfaces.http.metrics import Measure, Metrics
from memory.interfaces.http.options import LOOPBACK_HOSTS, Options
from memory.interfaces.http.problems import handle_errors
from memory.interfaces.keys import Keys
from memory.manager import MemoryManager


def create_app(
    manager: MemoryManager,
    keys: Keys | None = None,
    options: Options | None = None,
    *,
    routers: Iterable[APIRouter] = (),
) -> FastAPI:
    """The API over a manager, which stays the caller's to close. `keys` defaults to its store's.

    Every module in `routes` gives a `router`, and `routers` adds more.
    """
    keys, options = keys or Keys(manager.settings.store), options or Options()
    app = FastAPI(
        title="Coherent Memory",
        summary="Long-term memory for AI agents.",
        version=memory.__version__,
        docs_url=None,  # both pages load their scripts from a CDN
        redoc_url=None,
        redirect_slashes=False,
        max_body_size=options.max_body_bytes,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"logs": False},  # an exception's message may quote a memory
    )
    app.state.manager, app.state.keys, app.state.metrics = manager, keys, Metrics()
    app.state.line = Line(manager.settings.models.thread_count)
    handle_errors(app)
    for router in (*_own_routers(), *routers):
        app.include_router(router)
    if options.mcp:
        _add_mcp(app, manager, options)

    # The last one added sees a request first.
    hosts = [*LOOPBACK_HOSTS, *options.allowed_hosts]
    app.add_middleware(Gate, keys=keys, rate=options.rate)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=hosts, www_redirect=False)
    app.add_middleware(Measure, metrics=app.state.metrics)
    return app


def _add_mcp(app: FastAPI, manager: MemoryManager, options: Options) -> None:
    endpoint = McpEndpoint(manager, options.max_body_bytes)
    app.include_router(APIRouter(lifespan=endpoint.lifespan))
    app.router.routes.append(Route("/mcp", endpoint, methods=["POST"]))


def _own_routers() -> Iterator[APIRouter]:
    for area in pkgutil.iter_modules(routes.__path__):
        yield importlib.import_module(f"{routes.__name__}.{area.name}").router
