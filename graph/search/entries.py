"""A table in which each memory has any number of entries."""

from __future__ import annotations

from array import array
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from graph.search.arrays import Codes, Mask, Rows, Table, renumbering


class Entries:
    """An entry belongs to its memory's first row. A `place` is its own number, and rises with that row.

    A field of the type `str` is held as a code, so that it can be filtered and counted as numbers are.
    """

    def __init__(self, fields: Mapping[str, DTypeLike]) -> None:
        self._fields = list(fields)
        self.codes = {name: Codes() for name, kind in fields.items() if kind is str}
        self.table = Table({"row": np.intp, **fields, **dict.fromkeys(self.codes, np.int32)})
        self._uses = {name: array("q") for name in self.codes}
        """How many entries hold each code. A text goes with its last."""

    def add(self, row: int, entries: Sequence[Sequence[Any]]) -> None:
        if entries:
            places = self.table.extend(len(entries))
            columns = zip(self._fields, zip(*entries, strict=True), strict=True)
            self.table.set(places, row=row)
            for name, values in columns:
                self.table[name][places.start :] = self._stored(name, values)

    def change(self, places: Rows | range, **columns: Iterable[Any]) -> None:
        for name, values in columns.items():
            old = self.table[name][places].tolist()
            self.table[name][places] = self._stored(name, values)
            for code in old if name in self.codes else ():
                self._uses[name][code] -= 1
                if not self._uses[name][code]:
                    self.codes[name].wipe(code)

    def wipe(self, rows: Rows) -> None:
        places = self.of_rows(rows)
        self.change(places, **{name: [""] * len(places) for name in self.codes})

    def of_row(self, row: int) -> range:
        return range(*self.table["row"].searchsorted((row, row + 1)))

    def of_rows(self, rows: Rows) -> Rows:
        """The places of these rows' entries, row by row."""
        starts = self.table["row"].searchsorted(rows)
        sizes = self.table["row"].searchsorted(rows, "right") - starts
        places: Rows = np.repeat(starts - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum())
        return places

    def having(self, places: Rows | None = None, **wanted: Collection[str] | None) -> Rows:
        """Those of the places, or of all, whose fields each have one of the wanted values. None is any."""
        for name, values in wanted.items():
            if values is not None:
                codes, column = self.codes[name], self.table[name]
                is_wanted = np.zeros(len(codes), np.bool_)
                is_wanted[[code for code in map(codes.find, values) if code is not None]] = True
                found = np.flatnonzero(is_wanted.take(column if places is None else column[places]))
                places = found if places is None else places[found]
        return np.arange(len(self.table)) if places is None else places

    def shown(self, places: Rows, visible: Mask) -> Rows:
        return places.compress(visible[self.table["row"][places]])

    def counts(self, field: str, visible: Mask) -> Rows:
        """For each code of a field, how many entries of the visible rows have it."""
        counts: Rows = np.array(self._uses[field], np.intp)
        np.subtract.at(counts, self.table[field][self.of_rows(np.flatnonzero(~visible))], 1)
        return counts

    def values(self, field: str, places: Rows) -> set[str]:
        codes = np.flatnonzero(np.bincount(self.table[field][places]))
        return set(map(self.codes[field].names.__getitem__, codes.tolist()))

    def read(self, places: Rows | range, *fields: str) -> list[tuple[Any, ...]]:
        return list(zip(*(self.column(places, name) for name in fields), strict=True))

    def column(self, places: Rows | range, field: str) -> list[Any]:
        values: list[Any] = self.table[field][places].tolist()
        return list(map(self.codes[field].names.__getitem__, values)) if field in self.codes else values

    def keep(self, keep: Mask) -> None:
        self.table.keep(keep[self.table["row"]])
        self.table["row"][:] = renumbering(keep)[self.table["row"]]
        self.codes = {name: codes.pruned(self.table[name]) for name, codes in self.codes.items()}
        self._count_uses()

    def dump(self) -> dict[str, Any]:
        return {"table": self.table.dump(), "codes": {name: each.names for name, each in self.codes.items()}}

    def restore(self, state: Mapping[str, Any]) -> None:
        self.table.restore(state["table"])
        self.codes = {name: Codes(names) for name, names in state["codes"].items()}
        self._count_uses()

    def _count_uses(self) -> None:
        for name, codes in self.codes.items():
            self._uses[name] = array("q", np.bincount(self.table[name], minlength=len(codes)).tobytes())

    def _stored(self, field: str, values: Iterable[Any]) -> list[Any]:
        if field not in self.codes:
            return list(values)
        codes, uses = list(map(self.codes[field].assign, values)), self._uses[field]
        for code in codes:
            if code == len(uses):
                uses.append(0)
            uses[code] += 1
        return codes
