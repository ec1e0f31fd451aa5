"""MCP over streamable HTTP at /mcp, behind the same gate as the API."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any

import anyio
from anyio.abc import TaskStatus
from fastapi import FastAPI, Request
from starlette.types import Receive, Scope, Send

from graph.errors import InvalidInput
from graph.validation import Name, checked
from memory.interfaces.http.problems import told
from memory.interfaces.views import reachable
from memory.manager import MemoryManager

if TYPE_CHECKING:
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

    from memory.interfaces.mcp.caller import McpCaller


class McpEndpoint:
    """It keeps no session, so any worker can answer any message, and each is judged by its own key."""

    def __init__(self, manager: MemoryManager, max_body_bytes: int) -> None:
        self._manager, self._max_body_bytes = manager, max_body_bytes

    @asynccontextmanager
    async def lifespan(self, app: FastAPI) -> AsyncIterator[None]:
        self._starting = anyio.Lock()
        self._sessions: StreamableHTTPSessionManager | None = None
        async with anyio.create_task_group() as self._tasks:
            yield
            self._tasks.cancel_scope.cancel()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with self._starting:  # on first use, since importing the SDK would delay every server's start
            if self._sessions is None:
                self._sessions = await self._tasks.start(_run, await anyio.to_thread.run_sync(self._built))
        self._caller(Request(scope))  # a wrong namespace is refused on connecting, not at the first tool call
        async with scope["app"].state.line.turn():
            await self._sessions.handle_request(scope, receive, send)

    def _built(self) -> StreamableHTTPSessionManager:
        from mcp.server.transport_security import TransportSecuritySettings

        from memory.interfaces.mcp.server import build

        server = build(self._caller, lambda error: told(error)[2])
        server.streamable_http_app(
            stateless_http=True,
            json_response=True,
            max_request_body_size=self._max_body_bytes,
            # The application has checked Host and Origin by then, against its own list.
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )
        return server.session_manager

    def _caller(self, request: Any) -> McpCaller:
        from memory.interfaces.mcp.caller import McpCaller

        query, key = request.query_params, request.state.key
        if [name for name, _ in query.multi_items()] not in ([], ["namespace"]):
            raise InvalidInput("The only query parameter of /mcp is namespace.")
        namespace = checked("namespace", query.get("namespace"), Name | None)
        return McpCaller(self._manager, key, reachable(self._manager, key, namespace))


async def _run(sessions: StreamableHTTPSessionManager, *, task_status: TaskStatus[Any]) -> None:
    async with sessions.run():
        task_status.started(sessions)
        await anyio.sleep_forever()
