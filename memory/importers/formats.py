"""Telling a file's format, and handing it to its reader."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import IO

from click import unstyle

from memory.importers import dialogue, whatsapp
from memory.importers.chat import is_chat
from memory.importers.decoding import as_text, encoding_of, is_unicode, plain_lines
from memory.importers.items import BadRecord, Item, Notice, Unreadable
from memory.importers.json_records import format_of, read_json
from memory.importers.json_values import json_values
from memory.importers.limits import MEGABYTE
from memory.importers.markdown import read_markdown
from memory.importers.notes import dated_by_name, is_note
from memory.importers.options import Format, ImportOptions
from memory.importers.origin import Origin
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
    layout: Format
    """What its records are written in: a chat may be a table, JSON or text."""
    encoding: str = "utf-8"
    is_encoding_guessed: bool = False
    head: str = ""


def recognise(stream: IO[bytes], origin: Origin) -> Document:
    stream.seek(0)
    options, by_name = origin.options, SUFFIXES.get(origin.path.suffix.lower())
    if stream.read(5) == b"%PDF-" or (options.format or by_name) == "pdf":
        return Document(stream, "pdf", "pdf")
    encoding = options.encoding or encoding_of(stream)
    with as_text(stream, encoding) as text:
        head = unstyle(text.read(MEGABYTE))
    if len(_BINARY.findall(head)) > 1 + len(head) // 100:
        raise Unreadable("this is not text. If it is, name its encoding with --encoding.")
    layout = _detect(head, by_name, origin) if options.format in (None, "chat") else options.format
    if options.format:
        found = options.format
    elif layout == "json":
        found = _json_format(stream, encoding, head, options)
    else:
        header = layout == "csv" and find_header(head.split("\n"), options)
        found = "chat" if header and is_chat(header.names, options) else layout
    return Document(stream, found, layout, encoding, not (options.encoding or is_unicode(encoding)), head)


def read(document: Document, origin: Origin) -> Iterator[Item]:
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
    if document.format == "slack":  # read by its own shape, a damaged message would be the user's statement
        origin = replace(origin, options=origin.options.model_copy(update={"format": "slack"}))
    with as_text(document.stream, document.encoding) as text:
        match document.layout:
            case "text" | "markdown" | "chat" if document.format == "chat":
                yield from dialogue.read(plain_lines(text), document.head, origin.options)
            case "text":
                yield from dated_by_name(read_text(plain_lines(text)), origin)
            case "markdown":
                yield from read_markdown(text, origin)
            case "whatsapp":
                yield from whatsapp.read(text, origin)
            case "csv":
                yield from read_table(plain_lines(text), origin.options)
            case _:
                yield from read_json(json_values(text, document.head), origin)


def _detect(head: str, by_name: Format | None, origin: Origin) -> Format:
    """Spreadsheets and shells save tables and JSON as .txt, so that suffix settles nothing."""
    options = origin.options
    # An export brings its rules in force, so a CLAUDE.md must not be able to pass for one.
    if by_name in (None, "text", "json") and is_export(head.lstrip().partition("\n")[0]):
        return "export"
    if is_note(origin.path) and dialogue.recognises(head, is_markdown=True):
        return "chat"
    if by_name not in (None, "text"):
        return by_name
    if _JSON_START.match(head):
        return "json"
    if dialogue.recognises(head, is_markdown=False):
        return "chat"
    if whatsapp.recognises(head, origin.path):
        return "whatsapp"
    header = find_header(head.split("\n"), options)
    if header and (
        header.known_names > 1 or options.text_column or (header.line == 1 and header.delimiter == "\t")
    ):
        return "csv"
    return "markdown" if _MARKDOWN_LINE.search(head) else "text"


def _json_format(stream: IO[bytes], encoding: str, head: str, options: ImportOptions) -> Format:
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
            return format_of(value[1], options)
    return "json"
