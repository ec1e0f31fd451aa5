"""`memory project`."""

from __future__ import annotations

from pathlib import Path

from graph.errors import InvalidInput
from memory.interfaces.cli.parsing import Arguments, Commands
from memory.interfaces.cli.terminal import print_json, say
from memory.interfaces.hooks import options
from memory.projects.checkout import checkout_at


def add_commands(commands: Commands) -> None:
    parser = commands.add("project", project, "show or change the namespace that a checkout's agents use")
    parser.add_argument("folder", nargs="?", default=".", metavar="DIR", help="default: this folder")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--use", metavar="NAME", help="use this namespace from now on")
    choice.add_argument("--separate", action="store_true", help="use a new, empty namespace from now on")
    choice.add_argument("--list", action="store_true", help="list every namespace, with its checkouts")


def project(arguments: Arguments) -> None:
    from graph.validation import Name, checked
    from memory.projects.registry import open_registry

    if arguments.namespace:
        raise InvalidInput("To give this checkout a namespace, write --use NAME.")
    if arguments.list:
        _list(arguments)
        return
    if not (folder := Path(arguments.folder).expanduser()).is_dir():
        raise InvalidInput(f"{folder} is not a folder.")
    checkout, chosen = checkout_at(folder), checked("--use", arguments.use, Name | None)
    with open_registry(options.store_of(arguments)) as registry:
        before = namespace = registry.settle(checkout)
        if chosen or arguments.separate:
            namespace = registry.settle(checkout, chosen or registry.unused_name(checkout))
        others = [each for each in registry.folders_of(namespace) if each != checkout.root]
    facts = {
        "folder": checkout.root,
        "namespace": namespace,
        "shared_with": others,
        "before": None if before == namespace else before,
        "overridden_by": options.named_namespace(arguments),
    }
    if arguments.json:
        print_json(facts)
        return
    lines = [f"{checkout.root} uses {namespace}", *(f"So does {each}" for each in others)]
    if facts["before"]:
        lines.append(f"Its earlier memories and rules stay in {before}. Restart the agent.")
    if facts["overridden_by"]:
        lines.append(f"While MEMORY_NAMESPACE is set, agents use {facts['overridden_by']} instead.")
    say("\n".join(lines))


def _list(arguments: Arguments) -> None:
    from memory.projects.registry import open_registry

    with open_registry(options.store_of(arguments)) as registry:
        found = {name: registry.folders_of(name) for name in registry.namespaces()}
    if arguments.json:
        print_json(found)
    else:
        say("\n".join("\n  ".join([name, *map(str, folders)]) for name, folders in found.items()))
