"""The Model Context Protocol server: the memory as tools, resources and prompts."""

from memory.interfaces.mcp.server import create_server

__all__ = ["create_server"]
