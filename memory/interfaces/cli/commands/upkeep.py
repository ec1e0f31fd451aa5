"""`memory stats | doctor | reindex`."""

from __future__ import annotations

from memory.interfaces.cli.parsing import Arguments, Commands, open_manager
from memory.interfaces.cli.terminal import print_json, print_table, progress_bar, say


def add_commands(commands: Commands) -> None:
    commands.add("stats", stats, "count what a namespace holds")
    parser = commands.add("doctor", doctor, "check the store, the cache, the models and the connected agents")
    parser.add_argument(
        "--fetch", action="store_true", help="download and prepare the models that are missing"
    )
    parser = commands.add("reindex", reindex, "embed and extract again: one --namespace, or else all")
    parser.add_argument("--embedder", metavar="MODEL", help="the model to switch to (MEMORY_EMBEDDER)")


def stats(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        counts = mem.stats()
    if arguments.json:
        print_json(counts)
        return
    rows = counts.model_dump() | {"by_type": ", ".join(f"{n} {kind}" for kind, n in counts.by_type.items())}
    print_table(("what", "value"), [(name.replace("_", " "), value) for name, value in rows.items()])


def doctor(arguments: Arguments) -> int:
    from graph.language.fetch import fetch_models
    from memory.health import examine
    from memory.interfaces.cli.commands.hooks import CLIENTS
    from memory.interfaces.connect.wiring import examine_wiring

    with open_manager(arguments) as mem:
        if arguments.fetch:
            fetch_models(mem.settings.models, everything=True)
        findings = examine(mem) + examine_wiring(CLIENTS, mem.settings.store)
    if arguments.json:
        print_json(findings)
    else:
        print_table(("part", "state", "detail"), [(f.part, f.level, f.detail) for f in findings])
    return any(finding.level == "error" for finding in findings)


def reindex(arguments: Arguments) -> None:
    counts = {}
    with open_manager(arguments, embedder=arguments.embedder) as mem:
        for name in [arguments.namespace] if arguments.namespace else mem.namespaces():
            with progress_bar(name) as progress:
                counts[name] = mem.scope(name).reindex(progress=progress)
    if arguments.json:
        print_json({"embedder": mem.settings.embedder, "reindexed": counts})
        return
    say(f"Reindexed {sum(counts.values())} memories with {mem.settings.embedder}.")
    if arguments.embedder:
        say("Open the store with this embedder from now on: set MEMORY_EMBEDDER, or pass embedder=.")
