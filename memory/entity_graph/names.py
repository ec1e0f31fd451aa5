"""Which keys are names of one entity. Each entity's are worked out when it is first met."""

from __future__ import annotations

from collections.abc import Iterable

from graph.search.fact_queries import FactQueries
from graph.search.index import Index
from graph.search.mention_queries import MentionQueries


def name_groups(aliases: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """For each key that has an alias, all its entity's keys. The first stands for the entity."""
    groups: dict[str, list[str]] = {}
    for name, alias in aliases:
        kept = groups.setdefault(name, [name])
        if (other := groups.get(alias, [alias])) is not kept:
            kept += other
            groups.update(dict.fromkeys(other, kept))
    return groups


class Names(dict[str, str]):
    """From a key to the one that stands for its entity."""

    def __init__(self, index: Index, mentions: MentionQueries, facts: FactQueries) -> None:
        self._index, self._mentions, self._facts = index, mentions, facts
        self._groups: dict[str, list[str]] = {}

    def __missing__(self, key: str) -> str:
        main = self[key] = self.of(key)[0] if key in self._mentions.aliased else key
        return main

    def of(self, key: str) -> list[str]:
        """All the keys of its entity. The first stands for the entity."""
        if key not in self._groups:
            names = self._index.names(key) if key in self._mentions.aliased else [key]
            self._groups |= {name: [name] for name in names}
            if len(names) > 1:
                self._groups |= name_groups(self._pairs(names))
        return self._groups[key]

    def of_all(self, keys: Iterable[str]) -> set[str]:
        return {name for key in keys for name in self.of(key)}

    def _pairs(self, names: list[str]) -> list[tuple[str, str]]:
        """Each full name with a short one that some memory uses for it, then each name with its alias."""
        shortened = [
            (full, short)
            for short in names
            if (full := self._index.full_name(short)) and self._mentions.exists(short)
        ]
        return [*sorted(shortened), *((each.subject, each.object) for each in self._facts.aliases(names))]
