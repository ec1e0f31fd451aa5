"""The HTTP API: a thin FastAPI application over one `MemoryManager`."""

from memory.interfaces.http.access import (
    AdminAccess,
    CurrentKey,
    ReadAccess,
    StoreAccess,
    WriteAccess,
    api_router,
)
from memory.interfaces.http.app import create_app
from memory.interfaces.http.options import Options
from memory.interfaces.http.server import announced, listen, running, serve, url_of

__all__ = [
    "AdminAccess",
    "CurrentKey",
    "Options",
    "ReadAccess",
    "StoreAccess",
    "WriteAccess",
    "announced",
    "api_router",
    "create_app",
    "listen",
    "running",
    "serve",
    "url_of",
]
