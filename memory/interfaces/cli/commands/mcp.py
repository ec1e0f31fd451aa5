"""`memory mcp`."""

from __future__ import annotations

import os
from pathlib import Path

from graph.errors import InvalidInput
from memory.interfaces.cli.parsing import Arguments, Commands, open_manager

UNFILLED_FOLDER = "${workspaceFolder}"
"""What `--project` gets from a Cursor that has no folder to put in the variable's place."""


def add_commands(commands: Commands) -> None:
    parser = commands.add("mcp", mcp, "serve MCP on standard input and output")
    parser.add_argument(
        "--project",
        nargs="?",
        const="",
        metavar="DIR",
        help="use this repository's namespace, as the hooks do",
    )


def mcp(arguments: Arguments) -> None:
    from memory.interfaces.mcp import create_server

    if arguments.project is not None:
        arguments.namespace = _project_namespace(arguments)
    with open_manager(arguments) as mem:
        create_server(mem).run("stdio")


def _project_namespace(arguments: Arguments) -> str:
    if arguments.namespace:
        raise InvalidInput("Give --project or --namespace, not both.")
    given = "" if arguments.project == UNFILLED_FOLDER else arguments.project
    # Claude Code gives its servers and its hooks the same folder in this variable.
    folder = Path(given or os.environ.get("CLAUDE_PROJECT_DIR") or ".").expanduser().absolute()
    if not folder.is_dir():
        raise InvalidInput(f"--project: {folder} is not a folder")

    from memory.interfaces.hooks.options import store_of
    from memory.interfaces.hooks.project import namespace_for

    # The variable wins in the hooks too, and both must land in the same namespace.
    return os.environ.get("MEMORY_NAMESPACE") or namespace_for(str(folder), store_of(arguments))
