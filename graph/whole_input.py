"""Reading input that has to be held whole. An endless or mistaken one is refused before it fills memory."""

from __future__ import annotations

from pathlib import Path
from typing import IO

from graph.errors import InvalidInput

MAX_WHOLE_BYTES = 64 << 20


def read_whole(stream: IO[bytes], name: str) -> bytes:
    content = stream.read(MAX_WHOLE_BYTES + 1)
    if len(content) > MAX_WHOLE_BYTES:
        raise InvalidInput(f"{name} is too large: it has more than {MAX_WHOLE_BYTES >> 20} MB.")
    return content


def read_whole_file(path: Path) -> bytes:
    with path.open("rb") as file:
        return read_whole(file, str(path))
