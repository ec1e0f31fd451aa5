"""`memory graph define`, `undefine` and `definitions`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memory.interfaces.cli.parsing import Arguments, Commands, open_manager
from memory.interfaces.cli.terminal import print_json, print_table, say

if TYPE_CHECKING:
    from graph.definitions import Definition


def add_to(graph: Commands) -> None:
    parser = graph.add("define", define, "declare a relation, or declare it anew")
    parser.add_argument("relation")
    for end in ("subject", "object"):
        parser.add_argument(f"--{end}", metavar="KIND", help=f"the kind of its {end}")
    parser.add_argument(
        "--one",
        nargs="?",
        const=True,
        choices=("subject", "object", "both"),
        help="a new entity at this end replaces the old (default: the end that its meaning suggests)",
    )
    parser.add_argument("--description", help="what it means")
    for flag, summary in (
        ("--same-as", "another wording"),
        ("--inverse", "a wording that runs the other way"),
    ):
        parser.add_argument(
            flag, action="append", default=[], metavar="WORDING", help=f"{summary}; repeatable"
        )

    parser = graph.add("undefine", undefine, "remove a relation's definition, and keep its facts")
    parser.add_argument("relation")
    parser.add_argument("--purge", action="store_true", help="also wipe its words from the disk")
    graph.add("definitions", definitions, "list the declared relations")


def define(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        made = mem.graph.define(
            arguments.relation,
            subject=arguments.subject,
            object=arguments.object,
            one=arguments.one or False,
            description=arguments.description,
            same_as=arguments.same_as,
            inverse=arguments.inverse,
        )
    return print_json(made) if arguments.json else _print([made])


def undefine(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        removed = mem.graph.undefine(arguments.relation, purge=arguments.purge)
    return print_json(removed) if arguments.json else say(f"Removed the definition of {removed.relation}.")


def definitions(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        found = mem.graph.definitions()
    return print_json(found) if arguments.json else _print(found)


def _print(found: Sequence[Definition]) -> None:
    rows = (
        (
            *(each.subject, each.relation, each.object, each.one, each.authority),
            ", ".join([*each.same_as, *(f"{wording} (inverse)" for wording in each.inverse)]),
        )
        for each in found
    )
    columns = ("subject", "relation", "object", "one", "authority", "also")
    print_table(columns, rows, empty="No relation is declared.")
