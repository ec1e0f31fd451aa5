"""The SDK's client, connected to a server of the test's store."""

import pytest
from mcp import Client

from memory.interfaces.mcp import create_server


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
async def client(mem):
    async with Client(create_server(mem)) as connected:
        yield connected


@pytest.fixture
def call(client):
    async def succeeding(tool, /, **arguments):
        result = await client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        return result.structured_content

    return succeeding
