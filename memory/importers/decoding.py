"""From bytes to lines of text."""

from __future__ import annotations

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TextIO

import chardet
from click import unstyle

from memory.importers.items import Unreadable
from memory.importers.limits import MAX_RECORD_CHARACTERS, MEGABYTE

SAMPLE_BYTES = 16 * MEGABYTE


def encoding_of(stream: IO[bytes]) -> str:
    stream.seek(0)
    found = chardet.detect(
        stream.read(SAMPLE_BYTES),
        max_bytes=SAMPLE_BYTES,
        # A short Western text is often taken for a DOS, Mac or Baltic code page.
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=["cp1257"],
        compat_names=False,
    )
    return found["encoding"] or "utf-8"


def is_unicode(encoding: str) -> bool:
    return encoding.startswith(("ascii", "utf"))


@contextmanager
def as_text(stream: IO[bytes], encoding: str) -> Iterator[TextIO]:
    """The file from its start, with no byte order mark and with every line end as a line feed."""
    stream.seek(0)
    codec = "utf-8-sig" if codecs.lookup(encoding).name in ("ascii", "utf-8") else encoding
    text = io.TextIOWrapper(stream, codec, errors="surrogateescape")
    try:
        yield text
    except UnicodeError:
        raise Unreadable(f"this is not valid {encoding}. Name its encoding with --encoding.") from None
    finally:
        text.detach()


def lines_of(text: TextIO) -> Iterator[str]:
    """Files that were joined have a byte order mark at each seam, and DOS ended one with Ctrl-Z."""
    for number, line in enumerate(iter(lambda: text.readline(MAX_RECORD_CHARACTERS + 1), ""), start=1):
        if len(line) > MAX_RECORD_CHARACTERS:
            raise Unreadable(f"a line may have at most {MAX_RECORD_CHARACTERS:,} characters", number)
        yield line.removeprefix("\ufeff").removesuffix("\x1a")


def plain_lines(text: TextIO) -> Iterator[str]:
    """Without a terminal's colour codes."""
    return map(unstyle, lines_of(text))
