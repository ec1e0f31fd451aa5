"""The SDK's client over stdio and streamable HTTP."""

import json
import os
import subprocess
import sys
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from memory.interfaces.hooks.project import namespace_for
from memory.interfaces.http import create_app, running
from memory.interfaces.keys import Keys

TEXT = "Đà Lạt → 東京"
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


def test_under_cp1252_text_is_exact_and_stdout_is_only_protocol(store):
    """The first tool call loads the models, and whatever they print must miss the wire."""
    command = [sys.executable, "-m", "memory", "mcp", "--store", store]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONUTF8": "0", "LC_ALL": "C"}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as server:

        def send(**message):
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False).encode() + b"\n")
            server.stdin.flush()

        def ask(id, method, **params):
            send(id=id, method=method, params=params)
            reply = json.loads(server.stdout.readline().decode())
            assert reply["id"] == id
            return reply["result"]

        assert ask(1, "initialize", **HELLO)["serverInfo"]["name"] == "coherent-memory"
        send(method="notifications/initialized")
        ask(2, "tools/call", name="remember", arguments={"text": TEXT})
        found = ask(3, "tools/call", name="recall", arguments={"query": "Đà Lạt"})
        assert found["structuredContent"]["hits"][0]["text"] == TEXT
        assert server.communicate(timeout=60)[0] == b""
        assert server.returncode == 0


@pytest.mark.anyio
async def test_a_stdio_server_starts_without_models_and_shares_a_projects_namespace(mem, tmp_path):
    words = ["-m", "memory", "mcp", "--store", str(mem.settings.store), "--project"]
    missing = {"MEMORY_EMBEDDER": str(tmp_path / "no-model"), "HF_HUB_OFFLINE": "1"}
    environment = os.environ | missing | {"CLAUDE_PROJECT_DIR": str(tmp_path)}
    async with Client(StdioServerParameters(command=sys.executable, args=words, env=environment)) as client:
        goal = mem.scope(namespace_for(str(tmp_path))).goals.add("Launch the shop")
        assert (await client.call_tool("goals")).structured_content["next"] == goal.id


@pytest.fixture
def url(mem):
    with running(create_app(mem)) as address:
        yield f"{address}/mcp"


@asynccontextmanager
async def connected(url, token, mode="auto"):
    async with (
        httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {token}"}, timeout=120, trust_env=False
        ) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):
        yield client


@pytest.mark.anyio
@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_over_http_each_client_gets_what_its_key_allows(mem, url, mode):
    keys = Keys(mem.settings.store)
    async with (
        connected(f"{url}?namespace=a", keys.owner_token(), mode) as owner,
        connected(url, keys.create("reader", namespaces=["a"])[0], mode) as reader,
        connected(url, keys.create("other", role="write", namespaces=["b"])[0], mode) as other,
    ):
        id = (await owner.call_tool("remember", {"text": TEXT})).structured_content["id"]
        assert (await reader.call_tool("recall", {"query": TEXT})).structured_content["hits"][0][
            "text"
        ] == TEXT
        for client, may_write in ((owner, True), (reader, False), (other, True)):
            assert ("add_policy" in [tool.name for tool in (await client.list_tools()).tools]) == may_write
        assert (await reader.call_tool("forget", {"ids": [id]})).is_error
        assert (await other.call_tool("recall", {"query": TEXT})).structured_content["hits"] == []
        assert TEXT not in (await other.get_prompt("handoff")).messages[0].content.text
        assert TEXT in (await reader.get_prompt("handoff")).messages[0].content.text
    stored = mem.scope("a").explain(id)
    assert (stored.authority, stored.usage.recalls) == ("agent", 0)


def test_over_http_a_missing_key_or_a_foreign_namespace_is_refused(mem, url):
    token, _ = Keys(mem.settings.store).create("bot", namespaces=["a"])
    hello = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}
    with httpx2.Client(trust_env=False) as client:
        assert client.post(url, json=hello).status_code == 401
        client.headers["Authorization"] = f"Bearer {token}"
        assert client.post(f"{url}?namespace=b", json=hello).status_code == 403
        assert client.post(f"{url}?namepsace=b", json=hello).status_code == 422
