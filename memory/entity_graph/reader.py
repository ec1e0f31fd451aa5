"""The entity graph at one moment, with each entity's names folded into one node."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import combinations

from graph.analysis import ALIAS, DISTINCT, Mood
from graph.errors import NotFound
from graph.language.names import entity_key
from graph.namespace import Namespace
from graph.search.index import Index
from graph.search.query import Filters
from graph.store.entities import EntityQueries, EntityRow, FactRow
from graph.validation import MAX_RESULTS
from memory.entity_graph.results import Edge, Entity

MEMORIES_AN_EDGE = 10
HUB_MEMORIES = 200
"""A walk leaves an entity through this many of its memories, the newest."""
CROWD = 60
"""A memory that mentions more entities than this is a document or a list, and says little about any two."""


def name_groups(aliases: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """For each key that has an alias, all its entity's keys. The first stands for the entity."""
    groups: dict[str, list[str]] = {}
    for name, alias in aliases:
        kept = groups.setdefault(name, [name])
        if (other := groups.get(alias, [alias])) is not kept:
            kept += other
            groups.update(dict.fromkeys(other, kept))
    return groups


@contextmanager
def reading(namespace: Namespace, filters: Filters) -> Iterator[GraphReader]:
    with namespace.read() as view:
        yield GraphReader(EntityQueries(view.graph, filters), view.index)


class GraphReader:
    """Valid only inside the read that gave its queries. Every key that it gives stands for a whole entity."""

    def __init__(self, queries: EntityQueries, index: Index) -> None:
        self._index = index
        self._queries = queries
        self.aliases = queries.aliases()
        self._groups = name_groups(
            [*index.short_names(), *((each.subject, each.object) for each in self.aliases)]
        )
        self.met_hub = False
        """Whether `HUB_MEMORIES` has cut a walk short."""

    def key_of(self, name: str) -> str:
        """The entity that goes by this name. Raises `NotFound`."""
        key = entity_key(name)
        key = self._index.full_name(key) or key
        if not self._queries.described([key]):
            raise NotFound(f"No memory mentions {name!r} in this namespace.")
        return self.main(key)

    def main(self, key: str) -> str:
        return self._groups[key][0] if key in self._groups else key

    def all_keys(self, keys: Iterable[str]) -> set[str]:
        return {name for key in keys for name in self._groups.get(key, [key])}

    def most_mentioned(self, limit: int, kind: str | None = None) -> list[str]:
        keys = self._queries.most_mentioned(limit + len(self._groups), "", kind)
        keys = list(dict.fromkeys(map(self.main, keys)))
        memories = self.memories_of(keys)
        return sorted(keys, key=lambda key: -len(memories[key]))[:limit]

    def matching(self, part: str, kind: str | None) -> list[str]:
        """Entities with this in a name: as the name, then as words of it, as a word's start, or anywhere."""

        def distance(entity: str) -> int:
            names = self.all_keys([entity])
            tests = (f" {part} ", f" {part}")
            return 0 if part in names else 3 - sum(any(t in f" {name} " for name in names) for t in tests)

        keys = self._queries.most_mentioned(MAX_RESULTS, part, kind)
        return sorted(dict.fromkeys(map(self.main, keys)), key=distance)

    def everything(self) -> list[str]:
        return sorted({self.main(key) for _, key in self._queries.mentions()})

    def memories_of(self, keys: Collection[str]) -> dict[str, list[str]]:
        """The ids of the memories that mention each entity, newest first."""
        found: dict[str, dict[str, None]] = {key: {} for key in keys}
        for memory_id, key in self._queries.mentions(self.all_keys(keys)):
            found[self.main(key)][memory_id] = None
        return {key: list(ids) for key, ids in found.items()}

    def names(self, keys: Iterable[str]) -> dict[str, str]:
        return {each.key: each.name for each in self._queries.described(set(keys))}

    def entities(self, keys: Collection[str]) -> list[Entity]:
        """These entities, in the order asked."""
        described = {each.key: each for each in self._queries.described(self.all_keys(keys))}
        memories = self.memories_of(keys)
        return [
            Entity(
                key=key,
                name=described[key].name,
                kind=max(map(described.__getitem__, self._groups.get(key, [key])), key=_rank).kind,
                mentions=len(memories[key]),
                aliases=[described[other].name for other in self._groups.get(key, [])[1:]],
            )
            for key in keys
        ]

    def facts(
        self, subjects: Collection[str] | None = None, objects: Collection[str] | None = None
    ) -> list[FactRow]:
        """Facts other than aliases, newest first. None is any entity."""
        ends = (None if keys is None else self.all_keys(keys) for keys in (subjects, objects))
        found = (fact for fact in self._queries.facts(*ends) if fact.relation not in (ALIAS, DISTINCT))
        return list(dict.fromkeys(map(self.folded, found)))

    def folded(self, fact: FactRow) -> FactRow:
        return fact._replace(subject=self.main(fact.subject), object=self.main(fact.object))

    def adjacent(self, keys: Collection[str]) -> dict[str, Counter[str]]:
        """Each entity's neighbours, and how closely each is tied to it: a fact counts for more."""
        memories = self.memories_of(keys)
        self.met_hub |= any(len(ids) > HUB_MEMORIES for ids in memories.values())
        memories = {key: ids[:HUB_MEMORIES] for key, ids in memories.items()}
        mentioned = self._by_memory(self._queries.mentioned_by(set().union(*memories.values())))
        ties = {
            key: Counter(other for id in ids if len(mentioned[id]) <= CROWD for other in mentioned[id])
            for key, ids in memories.items()
        }
        for fact in self.facts(subjects=keys):
            ties[fact.subject][fact.object] += HUB_MEMORIES
        for fact in self.facts(objects=keys):
            ties[fact.object][fact.subject] += HUB_MEMORIES
        for key, neighbours in ties.items():
            del neighbours[key]
        return ties

    def edges(self, keys: Collection[str] | None = None) -> list[Edge]:
        """The edges among these entities, or among all: facts first, then by weight."""
        stated: dict[tuple[str, str, str, bool], list[FactRow]] = defaultdict(list)
        for fact in self.facts(keys, keys):
            if fact.mood != Mood.HEDGED:
                stated[fact.subject, fact.object, fact.relation, fact.negated].append(fact)
        edges = [
            _edge(source, target, [each.memory_id for each in facts], relation, negated).replace(
                properties={k: v for each in reversed(facts) for k, v in json.loads(each.properties).items()}
            )
            for (source, target, relation, negated), facts in stated.items()
            if source != target
        ]
        related = {frozenset((edge.source, edge.target)) for edge in edges}
        edges += [
            _edge(*pair, ids) for pair, ids in self.pairs(keys).items() if frozenset(pair) not in related
        ]
        return sorted(edges, key=lambda edge: (edge.kind != "fact", -edge.weight))

    def pairs(self, keys: Collection[str] | None) -> Mapping[tuple[str, str], list[str]]:
        """The memories that mention each pair of these entities."""
        pairs = defaultdict(list)
        mentions = self._queries.mentions(None if keys is None else self.all_keys(keys))
        for memory_id, together in self._by_memory(mentions).items():
            if len(together) <= CROWD:
                for pair in combinations(sorted(together), 2):
                    pairs[pair].append(memory_id)
        return pairs

    def _by_memory(self, mentions: Iterable[tuple[str, str]]) -> dict[str, dict[str, None]]:
        mentioned: dict[str, dict[str, None]] = defaultdict(dict)
        for memory_id, key in mentions:
            mentioned[memory_id][self.main(key)] = None
        return mentioned


def _rank(entity: EntityRow) -> int:
    return entity.kind_rank


def _edge(
    source: str, target: str, ids: list[str], relation: str | None = None, negated: bool = False
) -> Edge:
    return Edge(
        source=source,
        target=target,
        kind="co-mention" if relation is None else "fact",
        relation=relation,
        negated=negated,
        weight=len(ids),
        memory_ids=ids[:MEMORIES_AN_EDGE],
    )
