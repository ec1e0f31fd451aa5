"""The text of a PDF: a reference for each page."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import IO

from graph.records import MemoryType
from memory.extras import needs_extra
from memory.importers.items import BadRecord, Item, Skipped, Unreadable, statement
from memory.importers.limits import MAX_PDF_BYTES, MEGABYTE
from memory.importers.text import paragraphs


def read_pdf(stream: IO[bytes]) -> Iterator[Item]:
    if stream.seek(0, io.SEEK_END) > MAX_PDF_BYTES:
        raise Unreadable(f"a PDF may have at most {MAX_PDF_BYTES // MEGABYTE} MB")
    found = False
    for number, page in enumerate(_pages(stream), start=1):
        text = "\n".join(text for _, text in paragraphs(page.replace("\0", "").splitlines()))
        found |= bool(text)
        if text:
            yield statement(None, text, memory_type=MemoryType.REFERENCE, metadata={"page": number})
        else:
            yield Skipped("PDF pages with no text")
    if not found:
        yield BadRecord(None, "this PDF holds no text. If it is a scan, run text recognition on it first.")


def _pages(stream: IO[bytes]) -> Iterator[str]:
    with needs_extra("pdf"):
        from pypdf import PdfReader
    try:
        for page in PdfReader(stream).pages:
            yield page.extract_text()
    except Exception as error:  # on a damaged file, pypdf raises built-in errors of many kinds
        raise Unreadable(f"this PDF is damaged or has a password: {error}") from error
