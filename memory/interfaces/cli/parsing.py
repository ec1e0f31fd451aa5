"""What every command shares: the common options, and opening the store that they name."""

from __future__ import annotations

import argparse
import json
import re
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

from graph.errors import InvalidInput
from graph.whole_input import read_whole

if TYPE_CHECKING:
    from memory.manager import MemoryManager

Arguments = argparse.Namespace
Handler = Callable[[Arguments], int | None]

ACTION_HELP = 'a sentence, a shell command, {"tool": ..., "args": {...}}, or - to read standard input'
_JSON_OBJECT = re.compile(r"""\s*\{\s*["'}]""")
"""A brace and a quote. A brace alone may open a shell group."""


def add_common_options(parser: argparse.ArgumentParser) -> None:
    # No defaults here: a command's would overwrite the same option given before the command.
    group = parser.add_argument_group("common options")
    unset = argparse.SUPPRESS
    group.add_argument("--store", metavar="DIR", default=unset, help="the store's folder (MEMORY_STORE)")
    group.add_argument("--namespace", metavar="NAME", default=unset, help="whose memories (MEMORY_NAMESPACE)")
    group.add_argument("--json", action="store_true", default=unset, help="print JSON instead of a table")


class Commands:
    def __init__(self, parser: argparse.ArgumentParser, *, required: bool = True) -> None:
        self._parsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=required)

    def add(self, name: str, handler: Handler | None, summary: str) -> argparse.ArgumentParser:
        """Add a command. For one with commands of its own, pass the result to `Commands`."""
        parser = self._parsers.add_parser(
            name, help=summary, description=summary[0].upper() + summary[1:] + "."
        )
        add_common_options(parser)
        parser.set_defaults(run=handler)
        return parser


def open_manager(arguments: Arguments, **settings: Any) -> MemoryManager:
    from memory.manager import MemoryManager

    return MemoryManager(arguments.store, namespace=arguments.namespace, **settings)


def load_ahead(arguments: Arguments, *roles: Literal["embedder", "reader"]) -> None:
    """Call before `open_manager`, whose imports then run beside the loading of these models."""
    from graph.language.warming import start_loading
    from memory.settings import Settings

    start_loading(Settings.load(store=arguments.store, namespace=arguments.namespace).models, *roles)


def json_argument(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise argparse.ArgumentTypeError(f"not valid JSON: {error}") from None


def action_argument(text: str) -> Any:
    """A broken tool call is refused: read as a sentence, it would pass rules about its arguments."""
    if not _JSON_OBJECT.match(text):
        return text
    try:
        return json_argument(text)
    except argparse.ArgumentTypeError as error:
        raise InvalidInput(f"action: looks like a tool call, and is {error}") from None


def add_policy_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("a policy of your own")
    group.add_argument("--breach", metavar="CEL", help="true when an action breaks the rule")
    for name, does in (("--blocks", "breaks"), ("--allows", "keeps")):
        summary = f"an example that {does} it; may be repeated"
        group.add_argument(name, action="append", default=[], metavar="ACTION", help=summary)


def policy_argument(arguments: Arguments) -> dict[str, Any] | None:
    examples = {name: list(map(action_argument, vars(arguments)[name])) for name in ("blocks", "allows")}
    if arguments.breach is None and any(examples.values()):
        raise InvalidInput("--blocks and --allows are examples of a policy. Give its --breach too.")
    return None if arguments.breach is None else {"breach": arguments.breach, **examples}


def text_or_stdin(text: str) -> str:
    """The argument itself, or standard input for `-`."""
    if text != "-":
        return text
    if sys.stdin is None:
        raise InvalidInput("Standard input is closed.")
    try:
        content = read_whole(sys.stdin.buffer, "Standard input")
    except InvalidInput as error:
        raise InvalidInput(f"{error} `memory import` takes a long text in parts.") from None
    try:
        return content.decode("utf-8-sig").replace("\r\n", "\n").strip()
    except UnicodeDecodeError:
        raise InvalidInput("Standard input is not UTF-8. `memory import` reads other encodings.") from None
