"""The memory's own MCP tools are never captured, and no other server's escape the check."""

import inspect

import pytest

from memory.capturing import own_tools
from memory.interfaces.hooks.events import HookEvent
from memory.interfaces.hooks.handling import capture_in
from memory.interfaces.mcp.tools import TOOLS


def is_captured(tool, arguments):
    return capture_in(HookEvent("after_tool", "s", tool=tool, arguments=arguments, output="Oslo")) is not None


def test_the_light_list_of_tools_is_the_servers():
    def required(function):
        parameters = inspect.signature(function).parameters
        return tuple(name for name, each in parameters.items() if each.default is each.empty)

    assert {tool.function.__name__: required(tool.function) for tool in TOOLS} == own_tools.TOOLS


@pytest.mark.parametrize(
    "form", ["mcp__{}__{}", "mcp__plugin_kit_{}__{}", "mcp_{}_{}", "{}_{}", "{}-{}", "{}/{}"]
)
@pytest.mark.parametrize("server", ["coherent-memory", "coherent_memory", "memory", "my_notes"])
def test_our_server_is_not_captured_under_any_name_and_is_unchecked_only_under_its_own(form, server):
    tool = form.format(server, "recall")
    assert not is_captured(tool, {"query": "Where do I live?", "wait_for_previous": True})
    assert own_tools.is_own(tool) == server.startswith("coherent")


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("mcp__memory__delete_entities", {"entityNames": ["Ana"]}),
        ("mcp__memory__read_graph", {}),
        ("mcp__memory__forget", {"everything": True}),
        ("mcp__incoherent-memory__forget", {}),
        ("mcp__coherent-memory-admin__drop", {}),
        ("mcp__coherent-memory__x__drop", {}),
        ("Bash", {"command": "ls"}),
    ],
)
def test_another_servers_tool_is_checked_and_captured(tool, arguments):
    assert not own_tools.is_own(tool)
    assert is_captured(tool, arguments)
