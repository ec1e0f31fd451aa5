"""Whose memory a message is about. Over HTTP the request's key decides, and over stdio the command line."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from mcp.server.context import CallNext, HandlerResult, ServerMiddleware, ServerRequestContext

from graph.records import Authority
from memory.interfaces.keys import Key, Role
from memory.interfaces.shared_rules import bound_view
from memory.manager import MemoryManager

LOCAL_AGENT = Key(id="stdio", name="stdio", role=Role.WRITE, authority=Authority.AGENT)


@dataclass(frozen=True)
class McpCaller:
    manager: MemoryManager
    key: Key
    namespace: str | None = None


_caller: ContextVar[McpCaller] = ContextVar("caller")


def identifying(identify: Callable[[Any], McpCaller]) -> ServerMiddleware[Any]:
    """Middleware that finds each message's caller from its HTTP request, which over stdio is None."""

    async def middleware(ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
        before = _caller.set(identify(ctx.request))
        try:
            return await call_next(ctx)
        finally:
            _caller.reset(before)

    return middleware


def reader() -> MemoryManager:
    caller = _caller.get()
    return bound_view(caller.manager, caller.key, caller.namespace)


def writer() -> MemoryManager:
    _caller.get().key.require(Role.WRITE)
    return reader()


def authority() -> Authority:
    """A model makes these calls, so they never have the user's authority, whatever the key's is."""
    highest = _caller.get().key.authority
    return Authority.AGENT if highest.outranks(Authority.AGENT) else highest
