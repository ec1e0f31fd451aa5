"""Running a caller's own Cypher: one statement that reads the graph and nothing else.

A read-only transaction is not enough. Inside one the engine still reads and writes files (`LOAD FROM`,
`COPY TO`), changes settings (`CALL`), and lets `COMMIT` end it. So the text is checked as well.
"""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Any

from graph.errors import InvalidInput
from graph.records import Record
from graph.store.engine import Engine

MAX_NESTING = 32
"""The engine's parser recurses on brackets."""

_FIRST_WORDS = ("MATCH", "OPTIONAL", "UNWIND", "WITH", "RETURN")
# The clauses that can follow a reading clause, and that do more than read the graph.
_REFUSED = re.compile(r"(?<![a-z_$])(?:LOAD|CALL|CREATE|MERGE|SET|DELETE)(?![a-z_0-9])", re.I | re.ASCII)
_PIECE = re.compile(
    r"""(?P<quoted>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|`[^`]*+`)"""
    r"|(?P<comment>//[^\r\n]*+|/\*.*?\*/)"
    r"""|(?P<unclosed>['"`]|/\*)""",
    re.DOTALL,
)
_INTERNAL_FIELDS = {"_id", "_src", "_dst"}


class QueryResult(Record):
    """The rows of a Cypher query, as JSON values."""

    columns: list[str]
    rows: list[list[Any]]
    truncated: bool = False
    """There were more rows than the limit."""


def run_read_only(
    engine: Engine, cypher: str, parameters: Mapping[str, Any], *, timeout: float, limit: int
) -> QueryResult:
    """Any failure is `InvalidInput`, and leaves the graph as it was."""
    statement = read_only_statement(cypher)
    # A connection of its own takes the transaction and the time-out away with it.
    with closing(engine.connect()) as connection:
        try:
            connection.execute("BEGIN TRANSACTION READ ONLY").close()
            connection.set_query_timeout(math.ceil(timeout * 1000))
            with closing(connection.execute(statement, dict(parameters))) as result:
                rows = [[_plain(value) for value in row] for row in result.get_n(limit)]
                return QueryResult(columns=result.get_column_names(), rows=rows, truncated=result.has_next())
        except (RuntimeError, ValueError, TypeError, IndexError, OverflowError, MemoryError) as error:
            if str(error).startswith("Interrupted"):
                raise InvalidInput(f"The query was stopped after {timeout:g} seconds.") from None
            raise InvalidInput(f"The query failed: {error}") from None


def read_only_statement(cypher: str) -> str:
    """The statement without its comments, so that the engine gets exactly the text that was checked."""
    statement = _PIECE.sub(_uncommented, cypher).strip().removesuffix(";")
    code = _PIECE.sub(" ? ", statement)
    if ";" in code:
        raise InvalidInput("A query is one statement.")
    if not code.upper().startswith(_FIRST_WORDS):
        raise InvalidInput(f"A query only reads, so it starts with one of {', '.join(_FIRST_WORDS)}.")
    if refused := _REFUSED.search(code):
        raise InvalidInput(
            f"A query only reads the graph, so it can't use {refused[0].upper()}. "
            "If that is a name, put it in backticks."
        )
    if _nesting(code) > MAX_NESTING:
        raise InvalidInput(f"A query can't nest brackets more than {MAX_NESTING} deep.")
    return statement


def _uncommented(piece: re.Match[str]) -> str:
    if piece["unclosed"]:
        raise InvalidInput(f"The query opens {piece[0]} and never closes it.")
    return piece["quoted"] or " "


def _nesting(code: str) -> int:
    depth = deepest = 0
    for character in code:
        depth += (character in "([{") - (character in ")]}")
        deepest = max(deepest, depth)
    return deepest


def _plain(value: Any) -> Any:
    match value:
        case dict():
            return _plain_fields({str(name): item for name, item in value.items()})
        case list() | tuple():
            return [_plain(item) for item in value]
        case datetime():
            return (value if value.tzinfo else value.replace(tzinfo=UTC)).isoformat()
        case date():
            return value.isoformat()
        case timedelta():
            return value.total_seconds()
        case bytes():
            return value.hex()
        case float() | Decimal():
            return float(value) if math.isfinite(value) else None
        case None | bool() | int() | str():
            return value
    return str(value)


def _plain_fields(fields: dict[str, Any]) -> dict[str, Any]:
    """The engines differ in the case of their own fields, and pad a node with other tables' columns."""
    fields = {name.lower() if name.startswith("_") else name: item for name, item in fields.items()}
    if "_label" in fields:
        fields = {
            name: item for name, item in fields.items() if name not in _INTERNAL_FIELDS and item is not None
        }
    return {name: _plain(item) for name, item in fields.items()}
