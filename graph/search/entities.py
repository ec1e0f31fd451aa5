"""Which memories mention which entities, and the other names that an entity goes by."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from graph.analysis import ALIAS, DISTINCT, Analysis, Mention
from graph.language.names import is_personal, short_keys
from graph.search.arrays import NONE, Mask, Postings, Rows, renumbering

_SEPARATOR = "\n"  # a key's white space is normalised, so it holds none


class _Ties:
    """From a key to others. A tie lasts as long as the row that made it."""

    def __init__(self) -> None:
        self.links: dict[str, dict[str, list[int]]] = {}
        self._keys: dict[int, list[str]] = {}

    def add(self, key: str, other: str, row: int) -> None:
        self.links.setdefault(key, {}).setdefault(other, []).append(row)
        self._keys.setdefault(row, []).append(key)

    def wipe(self, row: int) -> None:
        for key in set(self._keys.pop(row, ())):
            left = (
                (other, [each for each in rows if each != row]) for other, rows in self.links[key].items()
            )
            self.links[key] = {other: rows for other, rows in left if rows}
            if not self.links[key]:
                del self.links[key]

    def of(self, key: str, alive: Mask) -> list[str]:
        return [other for other, rows in self.links.get(key, {}).items() if any(alive[row] for row in rows)]

    def dump(self) -> list[tuple[str, str, list[int]]]:
        return [(key, other, rows) for key, others in self.links.items() for other, rows in others.items()]

    def restore(self, ties: list[tuple[str, str, list[int]]]) -> None:
        self.links, self._keys = {}, {}
        for key, other, rows in ties:
            for row in rows:
                self.add(key, other, row)


class EntityIndex:
    """Entities belong to a memory's first row."""

    def __init__(self) -> None:
        self._postings = Postings()
        self._keys: list[str] = []  # one joined string a row takes a fraction of a list's memory
        self._aliases, self._longer, self._apart, self._kinds = _Ties(), _Ties(), _Ties(), _Ties()
        self.aliased: set[str] = set()
        """Every key that has another name, and some that had one or might have."""

    def add(self, rows: range, analysis: Analysis, *, is_statement: bool) -> None:
        """Only statements give short names. In a pile of documents, "John" is seldom the one John in it."""
        keys = {mention.key: 1 for mention in analysis.mentions}
        self._postings.add(rows.start, keys)
        self._keys += [_SEPARATOR.join(keys)] + [""] * (len(rows) - 1)
        for claim in analysis.claims:
            ties = {ALIAS: self._aliases, DISTINCT: self._apart}.get(claim.relation)
            if ties and claim.object and not claim.negated and claim.mood.is_firm:
                ties.add(claim.subject, claim.object, rows.start)
                ties.add(claim.object, claim.subject, rows.start)
                self.aliased.update((claim.subject, claim.object))
        for mention in analysis.mentions if is_statement else ():
            for short in short_keys(mention):
                self._longer.add(short, mention.key, rows.start)
                self.aliased.update((short, mention.key))
            if mention.kind == "person" or (mention.kind != "concept" and " " not in mention.key):
                self._kinds.add(mention.key, mention.kind, rows.start)

    def wipe(self, rows: Rows) -> None:
        self._postings.wipe(rows)
        is_aliased = any(key in self.aliased for row in rows.tolist() for key in self.of(row))
        for row in rows.tolist():
            self._keys[row] = ""
            for ties in self._ties:
                ties.wipe(row)
        if is_aliased:
            self._find_aliased()

    def __contains__(self, key: str) -> bool:
        """Whether it was ever mentioned, if only by a memory that has been removed and not wiped."""
        return key in self._postings

    def of(self, row: int) -> list[str]:
        return self._keys[row].split(_SEPARATOR) if self._keys[row] else []

    def names(self, key: str, alive: Mask) -> list[str]:
        """The key and all its aliases. An alias lasts as long as a memory that states it."""
        names = [key]
        for name in names:
            words = name.split(" ")
            shorter = {words[0], words[-1], " ".join(words[:-1])} if len(words) > 1 else set()
            others = [
                *self._aliases.of(name, alive),
                *filter(None, [self.full_name(name, alive)]),
                *(each for each in sorted(shorter) if each in self and self.full_name(each, alive) == name),
            ]
            names += [other for other in dict.fromkeys(others) if other not in names]
        return names

    def full_name(self, key: str, alive: Mask) -> str | None:
        """The one longer name that this is short for. With two, it is neither."""
        longer = self._longer.of(key, alive)
        if not longer:
            return None
        first, *others = longer
        if not set(others) <= set(self._aliases.of(first, alive)) or first in self._apart.of(key, alive):
            return None
        is_person = "person" in self._kinds.of(first, alive)
        return first if self._may_stand_for(key, first, alive, is_person=is_person) else None

    def identity(self, mention: Mention, alive: Mask) -> str:
        """One key for all the names of an entity, even for a full or short name that is not stored yet."""
        key = self.full_name(mention.key, alive) or mention.key
        for short in short_keys(mention) if key not in self else ():
            is_free = short in self and not self._longer.of(short, alive)
            if is_free and self._may_stand_for(short, key, alive, is_person=mention.kind == "person"):
                key = short
                break
        return min(self.names(key, alive))

    def _may_stand_for(self, short: str, full: str, alive: Mask, *, is_person: bool) -> bool:
        """A "bill" is not Bill Hayes, and Leeds is not Leeds Depot. Sofia may still be Sofia Marin."""
        if short not in self or not is_personal(full):
            return True
        kinds = set(self._kinds.of(short, alive))
        return bool(kinds) and (is_person or "person" in kinds or kinds.isdisjoint(("place", "technical")))

    def rows_of(self, key: str, shown: Mask) -> Rows:
        """The rows that mention it under this name, in rising order."""
        rows = self._postings.get(key)[0]
        return rows.compress(shown[rows])

    def mentioning(self, key: str, alive: Mask) -> Rows:
        """The rows that mention it under any name, in rising order."""
        lists = [self._postings.get(name)[0] for name in self.names(key, alive)]
        rows = lists[0] if len(lists) == 1 else np.unique(np.concatenate(lists))
        return rows[alive[rows]]

    def dump(self) -> dict[str, Any]:
        return {"postings": self._postings.dump(), "keys": self._keys, "ties": [t.dump() for t in self._ties]}

    def restore(self, state: Mapping[str, Any]) -> None:
        self._postings.restore(state["postings"])
        self._keys = state["keys"]
        for ties, saved in zip(self._ties, state["ties"], strict=True):
            ties.restore(saved)
        self._find_aliased()

    def keep(self, keep: Mask) -> None:
        numbers = renumbering(keep)
        self._postings.renumber(numbers)
        self._keys = [keys for keys, kept in zip(self._keys, keep.tolist(), strict=True) if kept]
        for ties in self._ties:
            ties.restore(
                [
                    (key, other, [int(numbers[row]) for row in rows if numbers[row] != NONE])
                    for key, other, rows in ties.dump()
                ]
            )
        self._find_aliased()

    def _find_aliased(self) -> None:
        self.aliased = set(self._aliases.links).union(self._longer.links, *self._longer.links.values())

    @property
    def _ties(self) -> tuple[_Ties, ...]:
        return self._aliases, self._longer, self._apart, self._kinds
