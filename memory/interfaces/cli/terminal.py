"""Printing. Stored text stays text: it can't move the cursor, set colours or pose as markup."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from graph.records import Receipt
    from meta.coherence import Rule

MAX_CELL_CHARACTERS = 400
PIPED_WIDTH = 160
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return " ".join(text.split())


def say(text: str = "", *, error: bool = False) -> None:
    print(printable(text), file=sys.stderr if error else sys.stdout)


def print_json(value: object) -> None:
    from pydantic_core import to_jsonable_python

    print(json.dumps(to_jsonable_python(value), indent=2))


def print_notes(receipt: Receipt) -> None:
    if receipt.redactions:
        say(f"Redacted: {', '.join(receipt.redactions)}")
    for warning in receipt.warnings:
        say(warning, error=True)


def print_rules(rules: Iterable[Rule]) -> None:
    rows: list[Sequence[object]] = []
    for rule in rules:
        how = rule.understood.removeprefix(f"{rule.status}: ")
        rows.append((rule.id, rule.memory_type, rule.status, rule.text))
        rows.append(("", "", "(watched)" if rule.watched else "", f"↳ {how}"))
    empty = 'No rules. Add one: memory remember --type constraint "Never ..."'
    print_table(("id", "type", "status", "rule"), rows, empty=empty)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]], *, empty: str = "") -> None:
    """The last column wraps, and the others keep their width. `empty` is said when there are no rows."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        table.add_column(
            Text(printable(column)), no_wrap=column != columns[-1], overflow="fold", max_width=None
        )
    for row in rows:
        table.add_row(*(Text(_cell(value)) for value in row))
    if table.row_count:
        Console(width=None if sys.stdout.isatty() else PIPED_WIDTH).print(table)
    else:
        say(empty)


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None]]:
    """A callback of work done and its total, drawn on standard error."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn())
    with Progress(
        *columns, TimeRemainingColumn(), console=Console(stderr=True), redirect_stdout=False
    ) as bar:
        task = bar.add_task(printable(description), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _cell(value: object) -> str:
    text = "" if value is None else str(value)
    if len(text) > MAX_CELL_CHARACTERS:
        text = text[: MAX_CELL_CHARACTERS - 1] + "…"
    return printable(one_line(text))
