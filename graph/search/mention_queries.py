"""Queries about entities: their names, and the memories that mention them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from itertools import count

import numpy as np

from graph.edges import EntityRow, entities_from
from graph.search.arrays import Mask, Rows, distinct, firsts, highest_first
from graph.search.parts import Parts

_NO_ROWS = np.zeros(0, np.intp)


class MentionQueries:
    """Valid until the next change. A memory is its first row, and counts only if it is `visible`."""

    def __init__(self, parts: Parts, visible: Mask) -> None:
        self._catalog, self._entities, self._mentions = parts.catalog, parts.entities, parts.edges.mentions
        self._visible, self._alive = visible, parts.catalog.table["alive"]
        self.aliased: Set[str] = parts.entities.aliased
        """Every key that has another name, among others. The rest need no looking into."""

    def exists(self, key: str) -> bool:
        """Whether a memory mentions it, at any moment."""
        return bool(len(self._entities.rows_of(key, self._alive)))

    def described(self, keys: Collection[str]) -> dict[str, EntityRow]:
        """Those of the entities that exist, at any moment."""
        mentions, orders = self._mentions, self._catalog.table["order"]
        mentioning = (self._entities.rows_of(key, self._alive) for key in keys)
        earliest = np.array([rows[orders[rows].argmin()] for rows in mentioning if len(rows)], np.intp)
        given = mentions.shown(np.flatnonzero(mentions.table["kind_rank"] > 0), self._alive)
        places = mentions.having(np.concatenate((mentions.of_rows(distinct(earliest)), given)), key=keys)
        places = places[orders[mentions.table["row"][places]].argsort(kind="stable")]
        found = mentions.read(places, *EntityRow._fields)
        return entities_from(EntityRow(key, name or key, kind, rank) for key, name, kind, rank in found)

    def names(self, keys: Collection[str]) -> dict[str, str]:
        return {key: entity.name for key, entity in self.described(keys).items()}

    def most_mentioned(self, containing: str = "", kind: str | None = None) -> Iterator[str]:
        """The keys of the entities, from the one that most memories mention."""
        mentions, keys = self._mentions, self._mentions.codes["key"].names
        counts = mentions.counts("key", self._visible)
        if containing:
            codes = np.array([code for code, key in enumerate(keys) if containing in key], np.intp)
        else:
            codes = np.arange(len(keys))
        if kind:
            codes = codes[np.isin(codes, mentions.table["key"][mentions.having(kind=[kind])], kind="table")]
        codes = codes.compress(counts[codes] > 0)
        for page in (codes[each] for each in highest_first(counts[codes])):
            ordered = sorted(zip((-counts[page]).tolist(), map(keys.__getitem__, page.tolist()), strict=True))
            described = self.described([key for _, key in ordered]) if kind else {}
            yield from (key for _, key in ordered if not kind or described[key].kind == kind)

    def mentioning(self, keys: Iterable[str]) -> Rows:
        """The memories that mention any of these, in no order."""
        lists = [self._entities.rows_of(key, self._visible) for key in keys]
        return lists[0] if len(lists) == 1 else distinct(np.concatenate(lists))

    def newest(self, rows: Rows, limit: int) -> Rows:
        pages = highest_first(self._catalog.table["at"][rows], limit)
        return self._catalog.newest_first(rows[next(pages, _NO_ROWS)])[:limit]

    def ids(self, rows: Rows) -> list[str]:
        return self._catalog.ids_of(rows)

    def mentioned_by(self, rows: Rows) -> list[tuple[int, str]]:
        """Pairs of one of these memories and an entity that it mentions."""
        return self._mentions.read(self._mentions.of_rows(rows), "row", "key")

    def shared(self, mentioning: Mapping[str, Rows], crowd: int) -> dict[tuple[str, str], Rows]:
        """The memories that each two entities share, newest first, and the pairs by their newest.

        A memory with more of these entities than `crowd` is left out.
        """
        keys = sorted(mentioning)
        rows = np.concatenate([_NO_ROWS, *(mentioning[key] for key in keys)])
        owners = np.repeat(np.arange(len(keys)), [len(mentioning[key]) for key in keys])
        sizes = np.bincount(rows)
        is_shared = (sizes > 1) & (sizes <= crowd)
        memories = self._catalog.newest_first(np.flatnonzero(is_shared))
        ages = np.zeros(len(sizes), np.intp)
        ages[memories] = np.arange(len(memories))
        # Two or three numbers are packed into one, since a plain sort is many times as quick as `lexsort`.
        age, owner = np.divmod(np.sort((ages[rows] * len(keys) + owners)[is_shared[rows]]), len(keys))
        packed, places = [], np.arange(len(age))
        for gap in count(1):
            places = places[places + gap < len(age)]
            places = places[age[places] == age[places + gap]]
            packed.append((owner[places] * len(keys) + owner[places + gap]) * len(memories) + age[places])
            if not len(places):
                break
        pair, age = np.divmod(np.sort(np.concatenate(packed)), len(memories))
        starts, rows = np.flatnonzero(firsts(pair)), memories[age]
        bounds = np.column_stack(
            (*np.divmod(pair[starts], len(keys)), starts, np.append(starts, len(pair))[1:])
        )
        ordered = bounds[age[starts].argsort(kind="stable")].tolist()
        return {(keys[first], keys[second]): rows[start:stop] for first, second, start, stop in ordered}
