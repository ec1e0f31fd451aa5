"""Growable flat storage. Every index is made of these, so that it stays small and loads quickly."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import compress, count
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Rows: TypeAlias = NDArray[np.intp]
"""Row numbers. A row is one passage of one memory."""
Mask: TypeAlias = NDArray[np.bool_]
Scores: TypeAlias = NDArray[np.floating[Any]]

NONE = -1
"""In place of a row or a code: there is none."""


def grown(values: NDArray[Any], size: int) -> NDArray[Any]:
    """The array, or a longer copy with room for `size` entries."""
    if size <= len(values):
        return values
    longer = np.zeros((size + size // 2, *values.shape[1:]), values.dtype)
    longer[: len(values)] = values
    return longer


def best(scores: Scores, count: int) -> Rows:
    """The positions of the highest scores, in no order."""
    if count >= len(scores):
        return np.arange(len(scores))
    return (-scores).argpartition(count)[:count]


def highest_first(values: NDArray[Any], size: int = 256) -> Iterator[Rows]:
    """The positions of the values in growing pages, each in no order. Equal values share a page."""
    left = np.arange(len(values))
    while len(left) > size:
        rest = values[left]
        is_high = rest >= np.partition(rest, -size)[-size]
        yield left.compress(is_high)
        left, size = left.compress(~is_high), 8 * size
    yield left


def distinct(rows: Rows) -> Rows:
    """Each row once, in rising order. On a few hundred, `np.unique` takes several times as long."""
    rows = np.sort(rows, axis=None)
    return rows[firsts(rows)]


def firsts(rows: Rows) -> Mask:
    """Which of these sorted rows differ from the one before."""
    is_first = np.empty(len(rows), np.bool_)
    is_first[:1] = True
    np.not_equal(rows[1:], rows[:-1], out=is_first[1:])
    return is_first


def renumbering(keep: Mask) -> Rows:
    """Each row's number once the others are dropped. A dropped row, and NONE itself, give NONE."""
    return np.append(np.where(keep, np.cumsum(keep) - 1, NONE), NONE)


class Table:
    """Named columns of equal length."""

    def __init__(self, types: Mapping[str, DTypeLike]) -> None:
        self._columns: dict[str, NDArray[Any]] = {name: np.zeros(0, kind) for name, kind in types.items()}
        self._views: dict[str, NDArray[Any]] = {}
        self._size = self._room = 0

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._views:
            self._views[name] = self._columns[name][: self._size]
        return self._views[name]

    def extend(self, count: int) -> range:
        """Add rows of zeros."""
        rows = range(self._size, self._size + count)
        if rows.stop > self._room:
            self._columns = {name: grown(column, rows.stop) for name, column in self._columns.items()}
            self._room = min(map(len, self._columns.values()))
        self._size, self._views = rows.stop, {}
        return rows

    def set(self, rows: range, **values: Any) -> None:
        where = rows.start if len(rows) == 1 else slice(rows.start, rows.stop)
        for name, value in values.items():
            self._columns[name][where] = value

    def keep(self, keep: Mask) -> None:
        self.restore({name: column[keep] for name, column in self.dump().items()})

    def dump(self) -> dict[str, Any]:
        return {name: self[name] for name in self._columns}

    def restore(self, state: Mapping[str, Any]) -> None:
        self._columns = {name: state[name] for name in self._columns}
        self._views = {}
        self._size = self._room = min(map(len, self._columns.values()))


class Postings:
    """For each key, the rows that have it and one number for each."""

    def __init__(self) -> None:
        # A restored key holds only its place in `_bounds` until it changes, since most never do.
        self._lists: dict[str, array[int] | int] = {}
        self._restored = np.zeros(0, np.int32)
        self._bounds = np.zeros(1, np.int64)
        self._restored_keys: list[str] = []
        # What each `add` since then was given, so that `wipe` need not try every key. No key has two lines.
        self._added_rows = array("i")
        self._added_keys: list[str] = []

    def __contains__(self, key: str) -> bool:
        return key in self._lists

    def __iter__(self) -> Iterator[str]:
        return iter(self._lists)

    def add(self, row: int, entries: Mapping[str, int]) -> None:
        self._added_rows.append(row)
        self._added_keys.append("\n".join(entries))
        for key, value in entries.items():
            pairs = self._lists.get(key)
            if not isinstance(pairs, array):
                pairs = self._lists[key] = array("i", b"" if pairs is None else self._pairs(pairs).tobytes())
            pairs.extend((row, value))

    def get(self, key: str) -> tuple[Rows, Rows]:
        """The rows in the order that they were added, removed ones included, and their numbers."""
        pairs = self._pairs(self._lists[key]) if key in self._lists else self._restored[:0]
        return pairs[::2].astype(np.intp), pairs[1::2].astype(np.intp)

    def wipe(self, rows: Rows) -> list[str]:
        """Take these rows out of every list. Gives the keys that went with them, as no other row has them."""
        among = _finder_of(rows)
        restored = np.flatnonzero(among(self._restored[::2]))
        owners = set((self._bounds.searchsorted(2 * restored, side="right") - 1).tolist())
        keys = {self._restored_keys[owner] for owner in owners}
        for place in np.flatnonzero(among(np.array(self._added_rows))).tolist():
            keys.update(self._added_keys[place].split("\n"))
            self._added_keys[place] = ""
        gone = []
        for key in keys & self._lists.keys():
            pairs = self._pairs(self._lists[key])
            kept = pairs.view(np.int64)[~among(pairs[::2])]
            if len(kept):
                self._lists[key] = array("i", kept.tobytes())
            else:
                del self._lists[key]
                gone.append(key)
        self._restored.reshape(-1, 2)[restored] = NONE
        for owner in owners:
            if (self._pairs(owner) == NONE).all():
                self._restored_keys[owner] = ""
        return gone

    def renumber(self, numbers: Rows) -> None:
        state = self.dump()
        pairs = state["pairs"].reshape(-1, 2)
        rows = numbers[pairs[:, 0]]
        kept = rows != NONE
        owners = np.repeat(np.arange(len(state["keys"])), state["sizes"] // 2)
        state["sizes"] = 2 * np.bincount(owners[kept], minlength=len(state["keys"]))
        state["pairs"] = np.column_stack((rows, pairs[:, 1]))[kept].astype(np.int32).ravel()
        self.restore(state)

    def dump(self) -> dict[str, Any]:
        changed = {key: held for key, held in self._lists.items() if not isinstance(held, int)}
        sizes, is_as_restored = np.diff(self._bounds), np.zeros(len(self._restored_keys), np.bool_)
        is_as_restored[[held for held in self._lists.values() if isinstance(held, int)]] = True
        pairs = bytearray().join([self._restored[is_as_restored.repeat(sizes)].data, *changed.values()])
        return {
            "keys": [*compress(self._restored_keys, is_as_restored.tolist()), *changed],
            "sizes": np.append(sizes[is_as_restored], np.fromiter(map(len, changed.values()), np.int64)),
            "pairs": np.frombuffer(pairs, np.int32),
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        used = state["sizes"] > 0
        self._restored_keys = list(compress(state["keys"], used.tolist()))
        self._lists = dict(zip(self._restored_keys, count()))
        self._added_rows, self._added_keys = array("i"), []
        self._restored, self._bounds = state["pairs"], np.append(0, state["sizes"][used].cumsum())

    def _pairs(self, held: array[int] | int) -> NDArray[np.int32]:
        if isinstance(held, int):
            return self._restored[self._bounds[held] : self._bounds[held + 1]]
        return np.frombuffer(held, np.int32)


def _finder_of(rows: Rows) -> Callable[[NDArray[Any]], Mask]:
    """As `np.isin`, without its cost for each call."""
    if len(rows) == 1:
        return lambda values: values == int(rows[0])
    is_wanted = np.zeros(rows.max() + 3, np.bool_)
    is_wanted[rows - NONE] = True
    return lambda values: is_wanted.take(values - NONE, mode="clip")


class Codes:
    """Small numbers for names, so that a column can hold them."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self.names = list(names)
        self._codes = {name: code for code, name in enumerate(self.names)}

    def __len__(self) -> int:
        return len(self.names)

    def find(self, name: str) -> int | None:
        return self._codes.get(name)

    def assign(self, name: str | None) -> int:
        if name is None:
            return NONE
        if name not in self._codes:
            self._codes[name] = len(self.names)
            self.names.append(name)
        return self._codes[name]

    def wipe(self, code: int) -> None:
        """Forget a name. Its code is not used again."""
        self._codes.pop(self.names[code], None)
        self.names[code] = ""

    def pruned(self, column: NDArray[Any]) -> Codes:
        """Only the names that the column uses. The column is rewritten to match."""
        used = np.isin(np.arange(len(self.names)), column)
        column[:] = renumbering(used)[column]
        return Codes(name for name, kept in zip(self.names, used, strict=True) if kept)
