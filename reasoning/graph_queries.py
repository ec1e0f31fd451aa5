"""The graph's queries over several namespaces at once, each result with the memories that state it."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import NamedTuple

from graph.analysis import Mood
from graph.definitions import definitions_in
from graph.language.names import entity_key
from graph.namespace import Namespace, as_hit
from graph.reach import by_direction, reach, senses_ahead
from graph.records import Hit
from graph.search.fact_queries import Fact
from graph.search.query import Filters
from graph.senses import same_meaning, with_its_words
from graph.view import View
from reasoning.sources import is_tellable


class Finding(NamedTuple):
    """A claim or an entity, and the memories that lead to it."""

    words: str
    hits: list[Hit]


@dataclass(frozen=True)
class GraphQueries:
    """A name that no memory mentions gives nothing."""

    namespaces: Sequence[Namespace]
    filters: Filters

    def facts(self, subject: str, relation: str, object: str, limit: int, *, history: bool) -> list[Finding]:
        """The latest claims, oldest first. An empty end or relation is any."""
        found: list[Finding] = []
        filters = replace(self.filters, include_history=history)
        for namespace in self.namespaces:
            senses = _senses(namespace, subject, relation, object, filters) if relation else None
            with namespace.read() as view:
                queries = view.index.facts(filters)
                first, second = (_keys(view, name) if name else None for name in (subject, object))
                selected = [queries.select(first, second, senses[False] if senses else None)]
                selected += [queries.select(second, first, senses[True])] if senses else []
                rows = [row for each in selected for row in islice(queries.newest_first(each), limit)]
                rows = sorted(dict.fromkeys(rows), key=lambda row: row.at, reverse=True)[:limit]
                ends = {key for row in rows for key in (row.subject, row.object)}
                names = view.index.mentions(self.filters).names(ends)
                for row in reversed(rows):
                    if hits := self._hits(namespace, view, [row.memory_id]):
                        found.append(Finding(self._claim(row, names), hits))
        return sorted(found, key=lambda each: each.hits[0].at)[-limit:]

    def reach(self, name: str, relation: str, limit: int, *, backwards: bool) -> list[Finding]:
        """Each entity that the relation leads to, nearest first. A chain may go on in another namespace."""
        found: list[Finding] = []
        seen: set[str] = set()
        starts: deque[tuple[Finding, Namespace]] = deque(product([Finding(name, [])], self.namespaces))
        while starts and len(found) < limit:
            start, namespace = starts.popleft()
            others = [each for each in self.namespaces if each is not namespace]
            with namespace.read() as view:
                keys = _keys(view, start.words)
            seen.update(keys)
            most = len(seen) + limit
            senses = senses_ahead(namespace, keys[0], relation, self.filters, most, backwards=backwards)
            with namespace.read() as view:
                chains = reach(view, keys[0], senses, self.filters, backwards=backwards)
                unseen = (each for each in chains if seen.isdisjoint(view.index.names(each[0])))
                new = dict(islice(unseen, limit))
                names = view.index.mentions(self.filters).names(new)
                for key, chain in new.items():
                    seen.update(view.index.names(key))
                    steps = self._hits(namespace, view, [row.memory_id for row in chain])
                    found.append(Finding(names[key], [*start.hits, *steps]))
                    starts.extend(product(found[-1:], others))
        return sorted(found, key=lambda each: len(each.hits))[:limit]

    def _hits(self, namespace: Namespace, view: View, ids: Iterable[str]) -> list[Hit]:
        return [
            as_hit(memory, 1.0, {"graph": 1.0}, namespace.name, memory.text)
            for memory in view.many(ids)
            if is_tellable(memory, self.filters)
        ]

    def _claim(self, row: Fact, names: dict[str, str]) -> str:
        has_ended = row.ends_at is not None and row.ends_at <= (self.filters.as_of or self.filters.now)
        words = [
            *["perhaps"] * (row.mood == Mood.HEDGED),
            names[row.subject],
            *["not"] * row.negated,
            row.relation,
            names[row.object],
            *["(ended)"] * has_ended,
        ]
        return " ".join(words)


def _senses(
    namespace: Namespace, subject: str, relation: str, object: str, filters: Filters
) -> dict[bool, set[str]]:
    with namespace.read() as view:
        first, second = (_keys(view, name) if name else None for name in (subject, object))
        queries, definitions = view.index.facts(filters), definitions_in(view)
        stored = queries.relations(first, second) | queries.relations(second, first)
    senses = same_meaning(namespace.models, relation, stored, definitions)
    return by_direction([*senses, *with_its_words(relation, stored - {each.relation for each in senses})])


def _keys(view: View, name: str) -> list[str]:
    key = entity_key(name)
    return view.index.names(view.index.full_name(key) or key)
