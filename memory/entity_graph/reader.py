"""The entity graph at one moment, with each entity's names folded into one node."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

from graph.analysis import Mood
from graph.edges import EntityRow
from graph.errors import NotFound
from graph.language.names import entity_key
from graph.namespace import Namespace
from graph.search.arrays import Rows
from graph.search.fact_queries import Fact
from graph.search.index import Index
from graph.search.query import Filters
from graph.validation import MAX_RESULTS
from memory.entity_graph.names import Names
from memory.entity_graph.results import Edge, Entity

MEMORIES_AN_EDGE = 10
HUB_MEMORIES = 200
"""A walk leaves an entity through this many of its memories, the newest."""
CROWD = 60
"""A memory that mentions more entities than this is a document or a list, and says little about any two."""


class Tie(NamedTuple):
    """An edge that may not be kept. Making an `Edge` costs several times as much."""

    source: str
    target: str
    behind: Sequence[Fact] | Rows
    """The facts that state it, or else the memories that mention both ends. The newest is first."""


@contextmanager
def reading(namespace: Namespace, filters: Filters) -> Iterator[GraphReader]:
    with namespace.read() as view:
        yield GraphReader(view.index, filters)


class GraphReader:
    """Valid only inside the read that gave its index. Every key that it gives stands for a whole entity."""

    def __init__(self, index: Index, filters: Filters) -> None:
        self._index, self._mentions, self._facts = index, index.mentions(filters), index.facts(filters)
        self._names = Names(index, self._mentions, self._facts)
        self.main, self.aliases = self._names.__getitem__, self._facts.aliases
        self._memories: dict[str, Rows] = {}
        self.met_hub = False
        """Whether `HUB_MEMORIES` has cut a walk short."""

    def key_of(self, name: str) -> str:
        """The entity that goes by this name. Raises `NotFound`."""
        key = entity_key(name)
        key = self._index.full_name(key) or key
        if not self._mentions.exists(key):
            raise NotFound(f"No memory mentions {name!r} in this namespace.")
        return self.main(key)

    def most_mentioned(self, limit: int, kind: str | None = None) -> list[str]:
        aliased = self._mentions.aliased
        keys = list(islice(self._mentions.most_mentioned("", kind), limit + len(aliased)))
        # Further down, only an entity with several names can rise among the first.
        plain = (place for place, key in enumerate(keys) if key not in aliased)
        last = max(islice(plain, limit), default=0)
        entities = dict.fromkeys(
            self.main(key) for place, key in enumerate(keys) if place <= last or key in aliased
        )
        return sorted(entities, key=lambda key: -len(self._memories_of(key)))[:limit]

    def matching(self, part: str, kind: str | None) -> list[str]:
        """Entities with this in a name: as the name, then as words of it, as a word's start, or anywhere."""

        def distance(entity: str) -> int:
            names = self._names.of(entity)
            tests = (f" {part} ", f" {part}")
            return 0 if part in names else 3 - sum(any(t in f" {name} " for name in names) for t in tests)

        keys = islice(self._mentions.most_mentioned(part, kind), MAX_RESULTS)
        return sorted(dict.fromkeys(map(self.main, keys)), key=distance)

    def everything(self) -> list[str]:
        return sorted({*map(self.main, self._mentions.most_mentioned())})

    def latest(self, key: str, limit: int) -> list[str]:
        """The ids of the memories that mention an entity, newest first."""
        return self._mentions.ids(self._mentions.newest(self._memories_of(key), limit))

    def names(self, facts: Iterable[Fact]) -> dict[str, str]:
        """Those of the entities at their ends."""
        return self._mentions.names({key for fact in facts for key in (fact.subject, fact.object)})

    def entities(self, keys: Collection[str]) -> list[Entity]:
        """These entities, in the order asked."""
        described = self._mentions.described(self._names.of_all(keys))
        return [
            Entity(
                key=key,
                name=described[key].name,
                kind=max(map(described.__getitem__, self._names.of(key)), key=_rank).kind,
                mentions=len(self._memories_of(key)),
                aliases=[described[other].name for other in self._names.of(key)[1:]],
            )
            for key in keys
        ]

    def relations(self, subjects: Collection[str] | None, objects: Collection[str] | None) -> set[str]:
        """Those of the facts from any subject to any object."""
        return self._facts.relations(*self._spelled(subjects, objects))

    def facts(
        self,
        subjects: Collection[str] | None,
        objects: Collection[str] | None,
        relations: Collection[str] | None = None,
    ) -> Iterator[Fact]:
        """Facts other than aliases, newest first. None is any."""
        seen, places = set(), self._facts.select(*self._spelled(subjects, objects), relations)
        for fact in map(self.folded, self._facts.newest_first(places)):
            if fact not in seen:
                seen.add(fact)
                yield fact

    def folded(self, fact: Fact) -> Fact:
        subject, target = self.main(fact.subject), self.main(fact.object)
        is_same = subject == fact.subject and target == fact.object
        return fact if is_same else fact._replace(subject=subject, object=target)

    def adjacent(self, keys: Collection[str]) -> dict[str, Counter[str]]:
        """Each entity's neighbours, and how closely each is tied to it: a fact counts for more."""
        ties = {key: self._mentioned_with(key) for key in keys}
        for (subject, target), count in self._fact_counts(keys, None).items():
            ties[subject][target] += count * HUB_MEMORIES
        for (subject, target), count in self._fact_counts(None, keys).items():
            ties[target][subject] += count * HUB_MEMORIES
        for key, neighbours in ties.items():
            del neighbours[key]
        return ties

    def ties(self, keys: Collection[str]) -> list[Tie]:
        """The edges among these entities: facts first, then by weight."""
        stated: dict[tuple[object, ...], list[Fact]] = defaultdict(list)
        for fact in self.facts(keys, keys):
            if fact.mood != Mood.HEDGED and fact.subject != fact.object:
                stated[fact[:4]].append(fact)
        facts = [Tie(each[0].subject, each[0].object, each) for each in stated.values()]
        related = {(min(tie[:2]), max(tie[:2])) for tie in facts}
        others = [Tie(*pair, rows) for pair, rows in self.pairs(keys).items() if pair not in related]
        return [tie for ties in (facts, others) for tie in sorted(ties, key=lambda tie: -len(tie.behind))]

    def edge(self, tie: Tie) -> Edge:
        source, target, behind = tie
        if not isinstance(behind, Sequence):
            ids = self._mentions.ids(behind[:MEMORIES_AN_EDGE])
            return Edge(source=source, target=target, kind="co-mention", weight=len(behind), memory_ids=ids)
        properties = (json.loads(each.properties) for each in reversed(behind) if each.properties != "{}")
        return Edge(
            source=source,
            target=target,
            kind="fact",
            relation=behind[0].relation,
            negated=behind[0].negated,
            weight=len(behind),
            memory_ids=[each.memory_id for each in behind[:MEMORIES_AN_EDGE]],
            properties={name: value for each in properties for name, value in each.items()},
        )

    def pairs(self, keys: Collection[str]) -> Mapping[tuple[str, str], Rows]:
        """The memories that mention each pair of these entities."""
        return self._mentions.shared({key: self._memories_of(key) for key in keys}, CROWD)

    def _memories_of(self, key: str) -> Rows:
        if key not in self._memories:
            self._memories[key] = self._mentions.mentioning(self._names.of(key))
        return self._memories[key]

    def _mentioned_with(self, key: str) -> Counter[str]:
        memories = self._memories_of(key)
        self.met_hub |= len(memories) > HUB_MEMORIES
        mentioned: dict[int, dict[str, None]] = defaultdict(dict)
        for row, other in self._mentions.mentioned_by(self._mentions.newest(memories, HUB_MEMORIES)):
            mentioned[row][self.main(other)] = None
        return Counter(other for others in mentioned.values() if len(others) <= CROWD for other in others)

    def _fact_counts(
        self, subjects: Collection[str] | None, objects: Collection[str] | None
    ) -> dict[tuple[str, str], int]:
        """How many of `facts` each pair has. Only a pair that is stated under several names needs reading."""
        counts: dict[tuple[str, str], int] = {}
        respelled = []
        for (subject, target), count in self._facts.counts(*self._spelled(subjects, objects)).items():
            if (pair := (self.main(subject), self.main(target))) in counts:
                respelled.append(pair)
            counts[pair] = count
        if not respelled:
            return counts
        facts = self.facts({pair[0] for pair in respelled}, {pair[1] for pair in respelled})
        return counts | Counter((fact.subject, fact.object) for fact in facts)

    def _spelled(
        self, subjects: Collection[str] | None, objects: Collection[str] | None
    ) -> tuple[set[str] | None, set[str] | None]:
        first, second = (None if keys is None else self._names.of_all(keys) for keys in (subjects, objects))
        return first, second


def _rank(entity: EntityRow) -> int:
    return entity.kind_rank
