"""CSV and TSV: a memory or a chat turn for each row."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from graph.errors import InvalidInput
from memory.importers.chat import in_one_session, read_row
from memory.importers.fields import NAMES, plain_name, text_names
from memory.importers.items import BadRecord, Item, Skipped, Unreadable, guarded
from memory.importers.options import ImportOptions

DELIMITERS = ",;\t|"
HEADER_WITHIN = 30
"""Lines in which to look for the header, below a title or comments."""
_KNOWN = {plain_name(name) for names in NAMES.values() for name in names} | {"role", "id"}


@dataclass(frozen=True, slots=True)
class Header:
    line: int
    delimiter: str
    names: list[str]

    @property
    def known_names(self) -> int:
        return len(_KNOWN.intersection(map(plain_name, self.names)))


def find_header(lines: Iterable[str], options: ImportOptions) -> Header | None:
    """The first line that has the most known names, among those that name a text column."""
    wanted = set(map(plain_name, text_names(options)))
    top, headers = list(islice(lines, HEADER_WITHIN)), []
    for delimiter in DELIMITERS:
        rows = [
            Header(number, delimiter, _cells(line, delimiter)) for number, line in enumerate(top, start=1)
        ]
        headers += [
            row
            for row in rows
            if wanted.intersection(map(plain_name, row.names))
            and not any(_is_data_under(row, above) for above in rows[: row.line - 1])
        ]
    return max(
        headers, key=lambda header: (header.known_names, -header.line, len(header.names)), default=None
    )


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return [
            cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
        ]
    except csv.Error:
        return []


def _is_data_under(row: Header, above: Header) -> bool:
    """A cell that says "note" doesn't make a header of its row. A title is narrower than its table."""
    is_as_wide = sum(map(bool, above.names)) >= len(row.names) > 1
    return is_as_wide and row.known_names <= max(above.known_names, 1)


def read_table(lines: Iterator[str], options: ImportOptions) -> Iterator[Item]:
    top = list(islice(lines, HEADER_WITHIN))
    header = find_header(top, options)
    if header is None:
        raise Unreadable(
            f"no column is named {', '.join(text_names(options)[:4])}. Name the one that holds the text "
            "with --text-column, or use --format text for a file with no header.",
            line=1,
        )
    named = [plain_name(name) for name in header.names if plain_name(name)]
    if len(set(named)) < len(named):
        raise Unreadable("two columns have the same name. Rename one.", header.line)
    for line in top[: header.line - 1]:
        if any(map(str.isalnum, line)):
            yield Skipped("lines above a table's header")
    yield from in_one_session(_rows(chain(top[header.line :], lines), header, options))


def _rows(lines: Iterable[str], header: Header, options: ImportOptions) -> Iterator[Item]:
    rows = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    while True:
        line = header.line + rows.line_num + 1
        try:
            cells = [cell.strip() for cell in next(rows)]
        except StopIteration:
            return
        except csv.Error as error:
            last = header.line + rows.line_num
            reach = f", which runs to line {last}," if last > line else ""
            yield BadRecord(line, f"this row{reach} is not valid CSV ({error}). Check its quotation marks.")
        else:
            if any(cells) and cells != header.names:
                yield from guarded(line, _row(line, cells, header, options))


def _row(line: int, cells: list[str], header: Header, options: ImportOptions) -> Iterator[Item]:
    if len(cells) < len(header.names) and any(header.names[len(cells) :]) and not any(cells[1:]):
        raise InvalidInput(
            f"this row has 1 cell and the header {len(header.names)}. Is it a note or a total?"
        )
    if any(cells[len(header.names) :]):
        raise InvalidInput(
            f"this row has {len(cells)} cells and the header {len(header.names)}. "
            f"Put quotation marks around a cell that holds {header.delimiter!r}."
        )
    names = [name or f"column {place}" for place, name in enumerate(header.names, start=1)]
    yield from read_row(line, dict(zip(names, cells, strict=False)), options)
