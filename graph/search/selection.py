"""Some of an index's memories, found without listing them."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from graph.search.arrays import Mask
from graph.search.catalog import Catalog


class Selection(Collection[str]):
    """Their ids, newest first. It is valid until the next change."""

    def __init__(self, catalog: Catalog, visible: Mask) -> None:
        self._catalog, self._visible = catalog, visible

    def __contains__(self, id: object) -> bool:
        row = self._catalog.heads.get(id) if isinstance(id, str) else None
        return row is not None and bool(self._visible[row])

    def __len__(self) -> int:
        return len(self._catalog.first_rows(self._visible))

    def __iter__(self) -> Iterator[str]:
        rows = self._catalog.newest_first(self._catalog.first_rows(self._visible))
        return map(self._catalog.ids.__getitem__, rows.tolist())
