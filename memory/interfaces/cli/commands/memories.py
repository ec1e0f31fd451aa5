"""`memory remember | recall | list | explain | forget | erase`."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING, Any

from graph.errors import InvalidInput, NotFound
from memory.interfaces.cli.parsing import (
    Arguments,
    Commands,
    add_policy_options,
    json_argument,
    load_ahead,
    open_manager,
    policy_argument,
    text_or_stdin,
)
from memory.interfaces.cli.terminal import print_json, print_notes, print_table, say

if TYPE_CHECKING:
    from graph.records import Memory


def add_commands(commands: Commands) -> None:
    parser = commands.add("remember", remember, "store a statement")
    parser.add_argument("text", help="the statement, or - to read standard input")
    parser.add_argument(
        "--type", dest="memory_type", help="fact, preference, constraint, ... (default: inferred)"
    )
    parser.add_argument("--at", metavar="TIME", help="when it was said, in ISO 8601 (default: now)")
    parser.add_argument("--speaker", help='who "I" is')
    parser.add_argument("--session", help="the conversation that it belongs to")
    parser.add_argument("--tag", dest="tags", action="append", metavar="TAG", help="a tag; may be repeated")
    parser.add_argument("--metadata", type=json_argument, metavar="JSON", help="a JSON object")
    parser.add_argument("--importance", type=float, help="from 0 to 1")
    parser.add_argument("--stability", help="volatile, stable or core")
    parser.add_argument("--valid-until", metavar="TIME", help="when it stops being true")
    parser.add_argument("--ttl", type=float, metavar="SECONDS", help="how long until it expires")
    parser.add_argument("--source", help="where it came from")
    parser.add_argument("--reason", help="why it is kept")
    parser.add_argument("--idempotency-key", metavar="KEY", help="a repeat with the same key writes once")
    add_policy_options(parser)

    parser = commands.add("recall", recall, "find the memories that best answer a query")
    parser.add_argument("query")
    parser.add_argument("-k", type=int, default=5, help="how many (default: 5)")
    parser.add_argument(
        "--min-score", type=float, metavar="SCORE", help="leave out hits below this, from 0 to 1"
    )
    parser.add_argument("--rerank", action="store_true", help="reorder with a cross-encoder")
    parser.add_argument("--why", action="store_true", help="show what each signal added")
    _add_filters(parser)

    parser = commands.add("list", list_memories, "show memories, newest first")
    parser.add_argument("--limit", type=int, default=50, help="how many (default: 50)")
    parser.add_argument("--offset", type=int, default=0, help="how many to skip")
    _add_filters(parser)

    commands.add("explain", explain, "say why a memory is held, and show its versions").add_argument("id")

    parser = commands.add("forget", forget, "remove memories")
    parser.add_argument("ids", nargs="+", metavar="ID")
    parser.add_argument("--purge", action="store_true", help="also wipe their bytes from the store")
    parser.add_argument(
        "--dry-run", action="store_true", help="only list the other memories that would change"
    )

    parser = commands.add("erase", erase, "purge a whole namespace")
    parser.add_argument("--yes", action="store_true", help="confirm: this can't be undone")


def remember(arguments: Arguments) -> None:
    load_ahead(arguments, "reader", "embedder")
    from memory.requests import NewMemory

    options = {name: value for name, value in vars(arguments).items() if name in NewMemory.model_fields}
    options["policy"] = policy_argument(arguments)
    text = text_or_stdin(options.pop("text"))
    with open_manager(arguments) as mem:
        receipt = mem.remember(text, **options)
        if arguments.json:
            return print_json(receipt)
        outcome = "Stored" if receipt.outcome == "stored" else "Already known:"
        say(f"{outcome} {receipt.memory_type} {receipt.id}")
        for label, ids in (
            ("Replaces", receipt.superseded),
            ("Replaces part of", receipt.partly_superseded),
            ("Conflicts with", receipt.conflicts),
        ):
            for other in map(mem.get, ids):
                say(f"{label} {other.id}: {other.text}")
    if receipt.understood:
        say(f"Understood: {receipt.understood}")
    print_notes(receipt)
    return None


def recall(arguments: Arguments) -> None:
    load_ahead(arguments, "embedder")
    with open_manager(arguments) as mem:
        hits = mem.recall(
            arguments.query,
            arguments.k,
            min_score=arguments.min_score,
            rerank=arguments.rerank,
            **_filters(arguments),
        )
    if arguments.json:
        return print_json(hits)
    rows = []
    for hit in hits:
        rows.append((f"{hit.score:.2f}", *_row(hit)))
        if arguments.why:
            signals = sorted(hit.why.items(), key=lambda signal: -signal[1])
            rows.append(("", "", "", "", ", ".join(f"{name} {share:.2f}" for name, share in signals)))
    return print_table(("score", *_COLUMNS), rows, empty="Nothing found.")


def list_memories(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        memories = mem.list(limit=arguments.limit, offset=arguments.offset, **_filters(arguments))
    if arguments.json:
        return print_json(memories)
    print_table(_COLUMNS, map(_row, memories), empty='No memories. Add one: memory remember "..."')
    if len(memories) == arguments.limit:
        say(f"For more: --offset {arguments.offset + arguments.limit}", error=True)
    return None


def explain(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        explanation, versions = mem.explain(arguments.id), mem.history(arguments.id)
    if arguments.json:
        return print_json(explanation)
    say(explanation.summary)
    if explanation.entities:
        say(f"Entities: {', '.join(explanation.entities)}")
    say()
    return print_table(_COLUMNS, map(_row, versions))


def forget(arguments: Arguments) -> None:
    ids = list(dict.fromkeys(arguments.ids))
    if arguments.dry_run:
        _preview_forget(arguments, ids)
        return
    with open_manager(arguments) as mem:
        removed = mem.forget(ids, purge=arguments.purge)
    _report_removed(arguments, removed)
    if removed < len(ids):
        raise NotFound(f"{len(ids) - removed} of the {len(ids)} ids given are not in this namespace.")


def _preview_forget(arguments: Arguments, ids: list[str]) -> None:
    with open_manager(arguments) as mem:
        others = mem.preview_forget([mem.get(key).id for key in ids], purge=arguments.purge)
    if arguments.json:
        print_json(others)
    elif others:
        print_table(("would be", *_COLUMNS), ((each.change, *_row(each.memory)) for each in others))
    else:
        say("No other memory would change.")


def erase(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        if not arguments.yes:
            raise InvalidInput(f"This wipes every memory of namespace {mem.namespace!r}. Add --yes to go on.")
        _report_removed(arguments, mem.erase())


_COLUMNS = ("id", "type", "said", "text")


def _row(memory: Memory) -> tuple[str, str, str, str]:
    from graph.records import utc_now
    from memory.tiers.long_term.provenance import status_of

    status = "disputed" if memory.conflicts else status_of(memory, utc_now())
    note = "" if status == "current" else f"[{status}] "
    speaker = f"{memory.speaker}: " if memory.speaker else ""
    return memory.id, memory.memory_type, f"{memory.at:%Y-%m-%d}", note + speaker + memory.text


def _add_filters(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("filters")
    group.add_argument("--type", dest="memory_types", action="append", metavar="TYPE", help="may be repeated")
    group.add_argument("--tag", dest="tags", action="append", metavar="TAG", help="may be repeated")
    group.add_argument("--where", type=json_argument, metavar="JSON", help="values that metadata must equal")
    group.add_argument("--session", help="only this conversation")
    group.add_argument("--as-of", metavar="TIME", help="what was true then")
    group.add_argument("--history", dest="include_history", action="store_true", help="retired memories too")


def _filters(arguments: Arguments) -> dict[str, Any]:
    names = ("memory_types", "tags", "where", "session", "as_of", "include_history")
    return {name: getattr(arguments, name) for name in names}


def _report_removed(arguments: Arguments, count: int) -> None:
    if arguments.json:
        print_json({"removed": count})
    else:
        say(f"Removed {count} {'memory' if count == 1 else 'memories'}.")
