"""The end of an agent's transcript, for what its hooks leave out. The agent writes it in the background."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from graph.errors import Error
from memory.capturing.captures import Json

TAIL_BYTES = 4 * 2**20
PATIENCE_SECONDS = 2.0
POLL_SECONDS = 0.02

Found = TypeVar("Found")


def await_in(path: str, find: Callable[[Iterator[Json]], Found | None]) -> Found | None:
    """What `find` gives for the records, newest first. None with no transcript, or if nothing comes."""
    if not Path(path).is_file():
        return None
    deadline = time.monotonic() + PATIENCE_SECONDS
    while (found := find(_newest_first(Path(path)))) is None and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    return found


def _newest_first(path: Path) -> Iterator[Json]:
    try:
        with path.open("rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - TAIL_BYTES, 0))
            lines = file.read().splitlines()
    except OSError as error:
        raise Error(f"can't read {path}: {error}") from error
    for line in reversed(lines):
        with suppress(ValueError):  # the first line may be cut, and the last half written
            if isinstance(record := json.loads(line), dict):
                yield record
