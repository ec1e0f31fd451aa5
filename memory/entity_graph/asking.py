"""Facts and chains of facts, under any wording of their relation."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from itertools import islice

from graph.definitions import declared, definitions_in
from graph.namespace import Namespace
from graph.reach import by_direction, reach, senses_ahead
from graph.relations import relation_name
from graph.search.fact_queries import Fact
from graph.search.query import Filters
from graph.senses import same_meaning, with_its_words
from memory.entity_graph.reader import GraphReader, reading
from memory.entity_graph.results import EntityFact, Reached


def facts(
    namespace: Namespace,
    ends: tuple[str | None, str | None],
    relation: str | None,
    filters: Filters,
    limit: int,
    *,
    by_meaning: bool,
) -> list[EntityFact]:
    """One that is stored the other way round is turned, and takes the asked wording."""
    senses = None if relation is None else _senses(namespace, ends, relation, filters, by_meaning=by_meaning)
    with reading(namespace, filters) as reader:
        subjects, objects = _keys(reader, ends)
        along = islice(reader.facts(subjects, objects, senses[False] if senses else None), limit)
        against = islice(reader.facts(objects, subjects, senses[True]), limit) if senses else ()
        kept = {row: _turned(row, relation or "") for row in against} | {row: row for row in along}
        rows = sorted(kept.values(), key=lambda row: row.said, reverse=True)[:limit]
        return _named(rows, reader.names(rows))


def reached(
    namespace: Namespace,
    name: str,
    relation: str,
    filters: Filters,
    limit: int,
    *,
    backwards: bool,
    max_depth: int,
    by_meaning: bool,
) -> list[Reached]:
    with reading(namespace, filters) as reader:
        start = reader.key_of(name)
    senses = senses_ahead(
        namespace, start, relation, filters, limit, backwards=backwards, by_meaning=by_meaning
    )
    with namespace.read() as view, reading(namespace, filters) as reader:
        found = reach(view, start, senses, filters, backwards=backwards, max_depth=max_depth)
        chains = {reader.main(key): [*map(reader.folded, chain)] for key, chain in islice(found, limit)}
        names = reader.names(row for rows in chains.values() for row in rows)
        return [
            Reached(entity=entity, depth=len(chains[entity.key]), steps=_named(chains[entity.key], names))
            for entity in reader.entities(chains)
        ]


def _keys(reader: GraphReader, ends: Iterable[str | None]) -> list[list[str] | None]:
    return [None if name is None else [reader.key_of(name)] for name in ends]


def _senses(
    namespace: Namespace, ends: Iterable[str | None], relation: str, filters: Filters, *, by_meaning: bool
) -> dict[bool, set[str]]:
    """The relations between the ends that mean what is asked, by whether they are turned."""
    with namespace.read() as view, reading(namespace, filters) as reader:
        subjects, objects = _keys(reader, ends)
        stored = reader.relations(subjects, objects) | reader.relations(objects, subjects)
        definitions = definitions_in(view)
    senses = same_meaning(namespace.models if by_meaning else None, relation, stored, definitions)
    if not declared(definitions, relation):
        senses += with_its_words(relation, stored - {each.relation for each in senses})
    return by_direction(senses)


def _turned(row: Fact, relation: str) -> Fact:
    return row._replace(subject=row.object, relation=relation_name(relation), object=row.subject)


def _named(rows: Iterable[Fact], names: Mapping[str, str]) -> list[EntityFact]:
    return [
        EntityFact(
            **row._asdict()
            | {"subject": names[row.subject], "object": names[row.object]}
            | {"at": row.at, "ends_at": row.ends_at, "properties": json.loads(row.properties)}
        )
        for row in rows
    ]
