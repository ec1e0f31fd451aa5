"""`memory graph ...`."""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from memory.interfaces.cli.commands import definitions
from memory.interfaces.cli.parsing import Arguments, Commands, json_argument, open_manager, text_or_stdin
from memory.interfaces.cli.terminal import print_json, print_table, say

if TYPE_CHECKING:
    from graph.records import Receipt
    from memory.entity_graph import Edge, Entity, EntityFact


def add_commands(commands: Commands) -> None:
    graph = Commands(commands.add("graph", None, "explore and edit the entity graph"))
    _add_reading_commands(graph)
    _add_writing_commands(graph)
    definitions.add_to(graph)


def _add_reading_commands(graph: Commands) -> None:
    parser = graph.add("entities", entities, "list entities, most mentioned first")
    parser.add_argument("search", nargs="?", help="part of a name")
    parser.add_argument(
        "--kind", help="person, place, organisation, work, technical, name, concept or your own"
    )
    _add_options(parser, limit=50)

    parser = graph.add("neighbours", neighbours, "show the entities around one, and their edges")
    parser.add_argument("name")
    parser.add_argument("--depth", type=int, default=1, help="how many edges away (default: 1)")
    _add_options(parser, limit=50)

    parser = graph.add("facts", facts, "list facts, newest first")
    for part in ("subject", "relation", "object"):
        parser.add_argument(f"--{part}", help=f"only facts with this {part}")
    parser.add_argument("--history", action="store_true", help="retired facts too")
    _add_wording_option(parser)
    _add_options(parser, limit=100)

    parser = graph.add("reach", reach, "follow a relation from one end, directly or not")
    parser.add_argument("relation")
    ends = parser.add_mutually_exclusive_group(required=True)
    ends.add_argument("--subject", help="start here, and list objects")
    ends.add_argument("--object", help="start here, and list subjects")
    parser.add_argument("--max-depth", type=int, default=30, help="the most edges (default: 30)")
    _add_wording_option(parser)
    _add_options(parser, limit=100)

    parser = graph.add("paths", paths, "show the shortest paths between two entities")
    parser.add_argument("source")
    parser.add_argument("target")
    parser.add_argument("--max-length", type=int, default=4, help="the most edges (default: 4)")
    _add_options(parser, limit=3)

    parser = graph.add("timeline", timeline, "show what was said of an entity, oldest first")
    parser.add_argument("name")
    _add_options(parser, limit=100)

    _add_options(graph.add("central", central, "list the most central entities"), limit=20)
    _add_options(graph.add("communities", communities, "list groups of entities"), limit=20)
    _add_options(graph.add("export", export, "print the graph as GraphML"))

    parser = graph.add("query", query, "run one read-only Cypher statement")
    parser.add_argument("cypher", help="the statement, or - to read standard input")
    parser.add_argument("--params", type=json_argument, metavar="JSON", help="values for its $names")
    parser.add_argument("--timeout", type=float, default=5, metavar="SECONDS", help="(default: 5)")
    parser.add_argument("--limit", type=int, default=1000, help="the most rows (default: 1000)")


def _add_writing_commands(graph: Commands) -> None:
    parser = graph.add("relate", relate, "remember a typed relation")
    for part in ("subject", "relation", "object"):
        parser.add_argument(part)
    parser.add_argument("--at", metavar="TIME", help="when it became true (default: now)")
    parser.add_argument("--valid-until", metavar="TIME", help="when it stops being true")
    parser.add_argument("--properties", type=json_argument, metavar="JSON", help="values to keep on the edge")

    parser = graph.add("set-kind", set_kind, "give an entity a kind, which may be your own")
    parser.add_argument("name")
    parser.add_argument("kind")

    for name, handler, summary in (
        ("alias", alias, "give an entity another name"),
        ("merge", merge, "make two entities one, under the first name"),
        ("unmerge", unmerge, "undo a merge or an alias"),
    ):
        parser = graph.add(name, handler, summary)
        parser.add_argument("name")
        parser.add_argument("other")


def _add_wording_option(parser: argparse.ArgumentParser) -> None:
    summary = "match the relation by its words and by declaration alone"
    parser.add_argument("--no-meaning", dest="by_meaning", action="store_false", help=summary)


def _add_options(parser: argparse.ArgumentParser, limit: int | None = None) -> None:
    parser.add_argument("--as-of", metavar="TIME", help="what was true then")
    if limit:
        parser.add_argument("--limit", type=int, default=limit, help=f"how many (default: {limit})")


def entities(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        found = mem.graph.entities(
            arguments.search, kind=arguments.kind, as_of=arguments.as_of, limit=arguments.limit
        )
    _show(arguments, found, _ENTITY_COLUMNS, map(_entity_row, found))


def neighbours(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        found = mem.graph.neighbours(
            arguments.name, arguments.depth, as_of=arguments.as_of, limit=arguments.limit
        )
    _show(arguments, found, _EDGE_COLUMNS, _edge_rows(found.nodes, found.edges))
    if found.truncated:
        say("Some were left out. A higher --limit shows more.", error=True)


def facts(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        found = mem.graph.facts(
            arguments.subject,
            arguments.relation,
            arguments.object,
            as_of=arguments.as_of,
            include_history=arguments.history,
            by_meaning=arguments.by_meaning,
            limit=arguments.limit,
        )
    rows = (
        (
            fact.memory_id,
            fact.at.date(),
            fact.ends_at and fact.ends_at.date(),
            _fact(fact),
        )
        for fact in found
    )
    _show(arguments, found, ("memory", "from", "until", "fact"), rows)


def reach(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        found = mem.graph.reach(
            arguments.relation,
            subject=arguments.subject,
            object=arguments.object,
            max_depth=arguments.max_depth,
            as_of=arguments.as_of,
            limit=arguments.limit,
            by_meaning=arguments.by_meaning,
        )
    rows = ((each.depth, each.entity.name, each.steps[-1].memory_id, _fact(each.steps[-1])) for each in found)
    _show(arguments, found, ("depth", "entity", "memory", "last step"), rows)


def paths(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        found = mem.graph.paths(
            arguments.source,
            arguments.target,
            max_length=arguments.max_length,
            as_of=arguments.as_of,
            limit=arguments.limit,
        )
    rows = ((n, *row) for n, path in enumerate(found, 1) for row in _edge_rows(path.nodes, path.edges))
    _show(arguments, found, ("path", *_EDGE_COLUMNS), rows)


def timeline(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        found = mem.graph.timeline(arguments.name, as_of=arguments.as_of, limit=arguments.limit)
    rows = ((each.id, each.at.date(), each.ends_at and each.ends_at.date(), each.text) for each in found)
    _show(arguments, found, ("id", "from", "until", "text"), rows)


def central(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        found = mem.graph.central(arguments.limit, as_of=arguments.as_of)
    _show(arguments, found, _ENTITY_COLUMNS, map(_entity_row, found.nodes))


def communities(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        found = mem.graph.communities(arguments.limit, as_of=arguments.as_of)
    rows = ((len(group.entities), ", ".join(each.name for each in group.entities)) for group in found)
    _show(arguments, found, ("size", "entities"), rows)


def export(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        say(mem.graph.to_graphml(as_of=arguments.as_of).rstrip())


def query(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        result = mem.graph.query(
            text_or_stdin(arguments.cypher),
            arguments.params,
            timeout=arguments.timeout,
            limit=arguments.limit,
        )
    rows = (
        [v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for v in row] for row in result.rows
    )
    _show(arguments, result, result.columns, rows)
    if result.truncated:
        say(f"There are more than {arguments.limit} rows. A higher --limit shows more.", error=True)


def relate(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        parts = (arguments.subject, arguments.relation, arguments.object)
        times = {"at": arguments.at, "valid_until": arguments.valid_until}
        _report(arguments, mem.graph.relate(*parts, properties=arguments.properties, **times))


def set_kind(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        _report(arguments, mem.graph.set_kind(arguments.name, arguments.kind))


def alias(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        _report(arguments, mem.graph.alias(arguments.name, arguments.other))


def merge(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        _report(arguments, mem.graph.merge(arguments.name, arguments.other))


def unmerge(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        removed = mem.graph.unmerge(arguments.name, arguments.other)
    if arguments.json:
        print_json({"removed": removed})
    else:
        say(f"Parted {arguments.name} and {arguments.other}.")


_ENTITY_COLUMNS = ("mentions", "kind", "name")
_EDGE_COLUMNS = ("memories", "newest", "edge")


def _show(
    arguments: Arguments, result: object, columns: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    if arguments.json:
        print_json(result)
    else:
        print_table(columns, rows, empty="Nothing found.")


def _report(arguments: Arguments, receipt: Receipt) -> None:
    if arguments.json:
        return print_json(receipt)
    say(f"{'Stored' if receipt.outcome == 'stored' else 'Already known:'} {receipt.id}")
    for label, ids in (
        ("Replaces", receipt.superseded),
        ("Replaces part of", receipt.partly_superseded),
        ("Conflicts with", receipt.conflicts),
    ):
        if ids:
            say(f"{label} {', '.join(ids)}")
    return None


def _entity_row(entity: Entity) -> tuple[int, str, str]:
    also = f" (also {', '.join(entity.aliases)})" if entity.aliases else ""
    return entity.mentions, entity.kind, entity.name + also


def _edge_rows(nodes: list[Entity], edges: list[Edge]) -> Iterable[tuple[int, str, str]]:
    names = {node.key: node.name for node in nodes}
    for edge in edges:
        arrow = _arrow(names[edge.source], edge.relation, names[edge.target], edge.negated)
        yield edge.weight, edge.memory_ids[0], arrow


def _fact(fact: EntityFact) -> str:
    properties = f" {json.dumps(fact.properties, ensure_ascii=False)}" if fact.properties else ""
    return _arrow(fact.subject, fact.relation, fact.object, fact.negated) + properties


def _arrow(source: str, relation: str | None, target: str, negated: bool) -> str:
    if relation is None:
        return f"{source} -- {target}"
    return f"{source} -[{'not ' if negated else ''}{relation}]-> {target}"
