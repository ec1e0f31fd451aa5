"""One open Kùzu or Ladybug database."""

from __future__ import annotations

import ctypes
import importlib
import importlib.util  # Kùzu's Arrow reader uses it without importing it
import sys
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

from graph.address_space import address_space_limit, reservation
from graph.errors import StoreError
from graph.store.heap import zeroed_allocations

EngineName: TypeAlias = Literal["kuzu", "ladybug"]
ENGINES: tuple[EngineName, ...] = get_args(EngineName)
BUFFER_POOL_BYTES = 256 << 20
POOL_FACTOR = 3
"""A checkpoint may copy a whole column within the pool, so the pool grows with the contents."""
RESTART_BYTES = 32 << 20


class GraphFailure(StoreError):
    """The engine failed. The journal is unharmed, and the graph is rebuilt from it on the next call."""


def default_engine() -> EngineName:
    """The one that this process has loaded, or else Kùzu where it is installed."""
    return _loaded_engine() or ("kuzu" if importlib.util.find_spec("kuzu") else "ladybug")


def load_engine(name: str) -> Any:
    if (loaded := _loaded_engine()) not in (None, name):
        raise StoreError(f"This process has loaded {loaded}, and {name} can't run beside it.")
    try:
        return importlib.import_module(name)
    except ImportError as error:
        advice = "Run" if name == default_engine() else "Leave `engine` unset, or run"
        raise StoreError(f"The {name} engine is not installed. {advice}: pip install {name}") from error


def _loaded_engine() -> EngineName | None:
    # A library for weather data is imported as `ladybug` too.
    return next((name for name in ENGINES if hasattr(sys.modules.get(name), "Database")), None)


class Engine:
    """Not thread-safe: the namespace's lock guards it. It starts on first use, in memory without a path."""

    def __init__(self, name: str, path: Path | None, expected_bytes: int = 0) -> None:
        self._module, self._path = load_engine(name), path
        self._size = self._size_on_disk()
        self._room = expected_bytes if path is None else self._size or 0
        self._has_failed = False
        self._database: Any = None
        self._connection: Any = None
        self._prepared: dict[str, Any] = {}

    def rows(self, cypher: str, **parameters: Any) -> list[list[Any]]:
        try:
            with zeroed_allocations() if self._path else nullcontext():
                return self._run(cypher, parameters)
        finally:
            self._size = self._size_on_disk()

    def repeated(self, cypher: str, **parameters: Any) -> list[list[Any]]:
        """As `rows`, for a read that is run again and again. It is parsed once, which halves a lookup."""
        # Ladybug does this by itself.
        if cypher not in self._prepared and self._module.__name__ == "kuzu":
            self._start()
            self._prepared[cypher] = self._module.PreparedStatement(self._connection, cypher, parameters)
        return self._run(self._prepared.get(cypher, cypher), parameters)

    def connect(self) -> Any:
        """Another connection, which the caller closes."""
        self._start()
        return self._module.Connection(self._database)

    def is_intact(self) -> bool:
        """False if it has failed, or something else has cut or removed its file."""
        return not self._has_failed and self._size == self._size_on_disk()

    def copy(self, table: str, columns: Mapping[str, Any]) -> None:
        """Load rows in bulk, which is about a hundred times faster than creating them."""
        rows = arrow_table(columns)
        if rows.num_rows:
            self.rows(f"COPY {table} FROM $rows", rows=rows)

    def restart_if_grown(self) -> None:
        """Reopen a file that has grown. That widens the pool, and frees the stale pages that fill it."""
        if (self._size or 0) > self._room + RESTART_BYTES:
            self.rows("CHECKPOINT")
            self.close()
            self._size = self._size_on_disk()
            self._room = self._size or 0

    def close(self) -> None:
        if self._database is None:
            return
        if self._path is not None and self._has_failed:
            # After a failed write, as on a full disk, the engine's destructor ends the process. So leak it.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(self))
            return
        self._prepared.clear()
        self._connection.close()
        self._database.close()
        self._database = self._connection = None

    def _start(self) -> None:
        if self._has_failed:
            raise GraphFailure("The graph engine failed earlier.")
        if self._database is not None:
            return
        try:
            # Statements are small, and more threads only add to their cost.
            database = self._module.Database(
                ":memory:" if self._path is None else str(self._path),
                buffer_pool_size=BUFFER_POOL_BYTES + POOL_FACTOR * self._room,
                max_db_size=reservation(POOL_FACTOR * (self._room + RESTART_BYTES)),
                max_num_threads=1,
            )
            self._database, self._connection = database, self._module.Connection(database)
        except (RuntimeError, IndexError, MemoryError) as error:
            self._has_failed = True
            raise GraphFailure(f"Can't open the graph: {error}{_limit_hint()}") from error
        # A checkpoint on closing could not report a failure, and is wasted on a file that is being dropped.
        self.rows("CALL force_checkpoint_on_close = false")

    def _run(self, statement: Any, parameters: dict[str, Any]) -> list[list[Any]]:
        self._start()
        try:
            result = self._connection.execute(statement, parameters)
            try:
                return list(result.get_all())
            finally:
                result.close()
        except RuntimeError as error:
            self._has_failed = True
            raise GraphFailure(f"The graph engine failed: {error}{_limit_hint()}") from error

    def _size_on_disk(self) -> int | None:
        try:
            return self._path.stat().st_size if self._path else None
        except FileNotFoundError:
            return None


def _limit_hint() -> str:
    limit = address_space_limit()
    return "" if limit is None else f" (`ulimit -v` allows this process {limit >> 20:,} MB of address space.)"


def arrow_table(columns: Mapping[str, Any]) -> Any:
    import pyarrow

    return pyarrow.table(dict(columns))
