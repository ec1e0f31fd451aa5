"""Facts and chains of facts, under any wording of their relation."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping

from graph.definitions import Sense, declared, definitions_in
from graph.namespace import Namespace
from graph.reach import reach, relations_in
from graph.relations import relation_name
from graph.search.query import Filters
from graph.senses import same_meaning, with_its_words
from graph.store.entities import FactRow
from memory.entity_graph.reader import reading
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
    with namespace.read() as view, reading(namespace, filters) as reader:
        subjects, objects = (None if name is None else [reader.key_of(name)] for name in ends)
        along = reader.facts(subjects, objects)
        against = [] if relation is None else reader.facts(objects, subjects) if any(ends) else along
        rows = along[:limit] if relation is None else [*along, *against]
        names = reader.names(key for row in rows for key in (row.subject, row.object))
        definitions = definitions_in(view)
    if relation is not None:
        stored = {row.relation for row in rows}
        senses = {*same_meaning(namespace.models if by_meaning else None, relation, stored, definitions)}
        if not declared(definitions, relation):
            senses.update(with_its_words(relation, stored - {each.relation for each in senses}))
        kept = {row: row for row in against if Sense(row.relation, True) in senses}
        kept = {row: _turned(row, relation) for row in kept}
        kept |= {row: row for row in along if Sense(row.relation) in senses}
        rows = sorted(kept.values(), key=lambda row: (row.at, row.arrival), reverse=True)
    return _named(rows[:limit], names)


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
    with namespace.read() as view:
        stored, definitions = relations_in(view), definitions_in(view)
    senses = same_meaning(namespace.models if by_meaning else None, relation, stored, definitions)
    with namespace.read() as view, reading(namespace, filters) as reader:
        found = reach(view, reader.key_of(name), senses, filters, backwards=backwards, max_depth=max_depth)
        chains = {reader.main(key): [*map(reader.folded, found[key])] for key in list(found)[:limit]}
        names = reader.names(
            key for rows in chains.values() for row in rows for key in (row.subject, row.object)
        )
        return [
            Reached(entity=entity, depth=len(chains[entity.key]), steps=_named(chains[entity.key], names))
            for entity in reader.entities(chains)
        ]


def _turned(row: FactRow, relation: str) -> FactRow:
    return row._replace(subject=row.object, relation=relation_name(relation), object=row.subject)


def _named(rows: Iterable[FactRow], names: Mapping[str, str]) -> list[EntityFact]:
    return [
        EntityFact(
            **row._asdict()
            | {"subject": names[row.subject], "object": names[row.object]}
            | {"properties": json.loads(row.properties)}
        )
        for row in rows
    ]
