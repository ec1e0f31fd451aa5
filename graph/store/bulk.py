"""Reading and writing many rows in one statement."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from graph.store.engine import Engine, arrow_table

Item = TypeVar("Item")


def matched(engine: Engine, pattern: str, keys: Collection[str], returning: str) -> list[list[Any]]:
    """Rows for each `wanted` key that the pattern finds. A join, since `IN` is slow for long lists."""
    if not keys:
        return []
    wanted = arrow_table({"wanted": list(keys)})
    return engine.rows(f"LOAD FROM $keys MATCH {pattern} RETURN {returning}", keys=wanted)


def insert(engine: Engine, table: str, rows: Iterable[Sequence[Any]]) -> None:
    engine.copy(table, {f"c{n}": list(values) for n, values in enumerate(zip(*rows, strict=True))})


def update(engine: Engine, table: str, key: str, columns: Mapping[str, Any]) -> None:
    assignments = ", ".join(f"n.{name} = new_{name}" for name in columns if name != key)
    engine.rows(
        f"LOAD FROM $rows MATCH (n:{table} {{{key}: new_{key}}}) SET {assignments}",
        rows=arrow_table({f"new_{name}": values for name, values in columns.items()}),
    )


def pages(items: Iterable[Item], weight_of: Callable[[Item], int], weight: int) -> Iterator[list[Item]]:
    """The items in order, cut wherever a page has reached the weight."""
    page: list[Item] = []
    held = 0
    for item in items:
        page.append(item)
        held += weight_of(item)
        if held >= weight:
            yield page
            page, held = [], 0
    if page:
        yield page
