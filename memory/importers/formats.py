"""Telling a file's format, and handing it to its reader."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import IO

from click import unstyle

from memory.importers.decoding import as_text, encoding_of, is_unicode, plain_lines
from memory.importers.items import BadRecord, Item, Notice, Unreadable
from memory.importers.json_records import format_of, read_json
from memory.importers.json_values import json_values
from memory.importers.limits import MEGABYTE
from memory.importers.markdown import read_markdown
from memory.importers.options import Format, ImportOptions
from memory.importers.pdf import read_pdf
from memory.importers.tables import find_header, read_table
from memory.importers.text import read_text
from memory.portability.export import is_export, is_header

SUFFIXES: dict[str, Format] = {
    ".txt": "text",
    ".text": "text",
    ".md": "markdown",
    ".mdc": "markdown",
    ".markdown": "markdown",
    ".csv": "csv",
    ".tsv": "csv",
    ".json": "json",
    ".jsonl": "json",
    ".ndjson": "json",
    ".pdf": "pdf",
}
_JSON_START = re.compile(r'\s*+(?:\{\s*+["}]|(?:\[\s*+)++(?:[{"]|\]\s*+\Z))')
_MARKDOWN_LINE = re.compile(r"^(?:#{1,6} |```|---\n\w+:)", re.MULTILINE)
_BINARY = re.compile("[\x00-\x08\x0e-\x19]")


@dataclass(frozen=True, slots=True)
class Document:
    """A file whose format and encoding are known."""

    stream: IO[bytes]
    format: Format
    encoding: str = "utf-8"
    is_encoding_guessed: bool = False
    head: str = ""


def recognise(stream: IO[bytes], name: str, options: ImportOptions) -> Document:
    stream.seek(0)
    by_name = SUFFIXES.get(PurePath(name).suffix.lower())
    if stream.read(5) == b"%PDF-" or (options.format or by_name) == "pdf":
        return Document(stream, "pdf")
    encoding = options.encoding or encoding_of(stream)
    guessed = not (options.encoding or is_unicode(encoding))
    with as_text(stream, encoding) as text:
        head = unstyle(text.read(MEGABYTE))
    if len(_BINARY.findall(head)) > 1 + len(head) // 100:
        raise Unreadable("this is not text. If it is, name its encoding with --encoding.")
    found = options.format or _detect(head, by_name, options)
    if found == "json" and not options.format:
        found = _json_format(stream, encoding, head)
    return Document(stream, found, encoding, guessed, head)


def read(document: Document, options: ImportOptions) -> Iterator[Item]:
    """The records of any format but the product's own export, which is loaded whole."""
    if document.format == "pdf":
        yield from read_pdf(document.stream)
        return
    if document.is_encoding_guessed:
        yield Notice(
            f"is not valid UTF-8, and was read as {document.encoding}. If its letters look wrong, "
            "name its encoding with --encoding. For UTF-8 with a few damaged bytes, that is utf-8."
        )
    if not document.head.strip() and len(document.head) < MEGABYTE:
        return
    with as_text(document.stream, document.encoding) as text:
        match document.format:
            case "text":
                yield from read_text(plain_lines(text))
            case "markdown":
                yield from read_markdown(text, options)
            case "csv":
                yield from read_table(plain_lines(text), options)
            case _:
                yield from read_json(json_values(text, document.head), options)


def _detect(head: str, by_name: Format | None, options: ImportOptions) -> Format:
    """Spreadsheets and shells save tables and JSON as .txt, so that suffix settles nothing."""
    # An export brings its rules in force, so a CLAUDE.md must not be able to pass for one.
    if by_name in (None, "text", "json") and is_export(head.lstrip().partition("\n")[0]):
        return "export"
    if by_name not in (None, "text"):
        return by_name
    if _JSON_START.match(head):
        return "json"
    header = find_header(head.split("\n"), options)
    if header and (
        header.known_names > 1 or options.text_column or (header.line == 1 and header.delimiter == "\t")
    ):
        return "csv"
    return "markdown" if _MARKDOWN_LINE.search(head) else "text"


def _json_format(stream: IO[bytes], encoding: str, head: str) -> Format:
    """By the shape of the first good record."""
    with as_text(stream, encoding) as text:
        for value in json_values(text, head) if head.strip() else ():
            if isinstance(value, BadRecord):
                continue
            if is_header(value[1]):
                raise Unreadable(
                    "this export was reformatted. It must have one record a line, and its header first.",
                    value[0],
                )
            return format_of(value[1])
    return "json"
