"""The hooks' files in a store. Only their owner can reach them."""

from __future__ import annotations

import time
from contextlib import suppress
from pathlib import Path

from memory.locations import run_folder, spool_folder

# This repeats keys.TOKEN_FILE, whose module is too heavy for a hook.
_TOKEN_FILE = "token"


class Places:
    def __init__(self, store: Path) -> None:
        self.store = store
        self.token = run_folder(store) / _TOKEN_FILE
        self.spool = spool_folder(store)
        self.server = run_folder(store) / "hooks"
        self.socket = self.server / "socket"
        self.log = self.server / "log"
        self.held = self.server / "held"
        self.scheduled = self.server / "scheduled"
        self.protocol = self.server / "protocol"
        self.lock = self.server / "lock"
        """Locked for as long as the server lives. It holds the server's process id."""


def sweep(folder: Path, seconds: float) -> None:
    """Delete the files that are older than this."""
    for path in folder.glob("*"):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - seconds:
                path.unlink()
