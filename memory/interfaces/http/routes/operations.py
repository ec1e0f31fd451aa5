"""For supervisors and monitors: liveness, readiness and metrics."""

import logging
from typing import Literal

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.responses import PlainTextResponse

from graph.errors import Error
from graph.records import Record
from memory.interfaces.http.access import store_wide_key
from memory.interfaces.http.problems import RESPONSES

log = logging.getLogger("memory")
router = APIRouter(tags=["operations"])


class ServerStatus(Record):
    status: Literal["ok"] = "ok"


@router.get("/healthz")
async def is_alive() -> ServerStatus:
    """The process answers. It needs no key."""
    return ServerStatus()


@router.get("/readyz", responses={503: RESPONSES[503]})
def is_ready(request: Request) -> ServerStatus:
    """The journal answers and the embedder is loaded; the first call loads it. It needs no key."""
    state = request.app.state
    namespace = state.manager.long_term.namespace
    try:
        namespace.storage.journal.head(namespace.name)
        if not getattr(state, "warm", False):
            namespace.models.embed_query("ready")
            state.warm = True
    except Error as error:
        log.error("Not ready: %s", error)
        raise HTTPException(503, "Not ready. The server's log says why.") from error
    return ServerStatus()


@router.get(
    "/metrics",
    dependencies=[Depends(store_wide_key)],
    response_class=PlainTextResponse,
    responses={status: {"description": RESPONSES[status]["description"]} for status in (401, 403, 429)},
)
def get_metrics(request: Request) -> PlainTextResponse:
    """Prometheus metrics. They count all namespaces' requests, so the key must reach all."""
    return PlainTextResponse(request.app.state.metrics.render(), media_type="text/plain; version=0.0.4")
