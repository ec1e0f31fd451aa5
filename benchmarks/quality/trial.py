"""What every suite is given, what it gives back, and how that adds up to figures."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from benchmarks import datasets
from benchmarks.quality.sets import Row, read
from memory import MemoryManager
from memory.demo.tour import scratch_manager

EARLIER = datetime(2025, 1, 1, tzinfo=UTC)
LATER = EARLIER + timedelta(days=30)


class Outcome(NamedTuple):
    """One case, and its part in each figure that counts it."""

    case: str
    marks: dict[str, float]
    is_right: bool

    def with_marks(self, **marks: float) -> Outcome:
        return self._replace(marks=self.marks | marks)


@dataclass(frozen=True)
class Trial:
    data: Path
    """A folder, or the one file to score."""
    limit: int | None = None
    titles: bool = True
    settings: dict[str, Any] = field(default_factory=dict)

    def file(self, pattern: str) -> Path:
        return self.data if self.data.is_file() else datasets.find(self.data, pattern)

    def rows(self, pattern: str, shape: type[Row]) -> list[Row]:
        return read(self.file(pattern), shape)[: self.limit]

    @contextmanager
    def empty_store(self) -> Iterator[MemoryManager]:
        with TemporaryDirectory() as folder, scratch_manager(Path(folder), **self.settings) as mem:
            yield mem

    def each_alone(self, rows: Iterable[Row]) -> Iterator[tuple[MemoryManager, Row]]:
        """Each row with an empty namespace of its own."""
        with self.empty_store() as mem:
            for number, row in enumerate(rows):
                yield mem.scope(f"row-{number}"), row


def coverage(wanted: Collection[object], found: Collection[object]) -> float:
    return fmean(each in found for each in wanted)


def figures(outcomes: Iterable[Outcome]) -> dict[str, tuple[float, int]]:
    """Each figure's mean, or a time's median, and the number of cases behind it."""
    marks: dict[str, list[float]] = {}
    for outcome in outcomes:
        for name, mark in outcome.marks.items():
            marks.setdefault(name, []).append(mark)
    return {
        name: (median(values) if name.endswith("_ms") else fmean(values), len(values))
        for name, values in sorted(marks.items())
    }
