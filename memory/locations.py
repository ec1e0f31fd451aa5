"""Where a store lives by default, and its private folders. Light enough for the hook to import."""

from __future__ import annotations

import os
from pathlib import Path

# This repeats graph.storage.RUN_FOLDER, whose module is too heavy for a hook.
_RUN_FOLDER = "run"


def default_store() -> Path:
    from platformdirs import user_data_path

    return user_data_path("coherent-memory", appauthor=False) / "store"


def holds_store(store: Path) -> bool:
    """Whether there may be a journal to read, in the folder or in PostgreSQL."""
    return bool(os.environ.get("MEMORY_POSTGRES_URL")) or any(store.glob("*.*"))


def run_folder(store: Path) -> Path:
    return store / _RUN_FOLDER


def spool_folder(store: Path) -> Path:
    return run_folder(store) / "spool"


def make_private(folder: Path) -> None:
    """Make a folder. Unlike `mkdir(parents=True)`, this closes its new parents to others too."""
    for missing in reversed([each for each in (folder, *folder.parents) if not each.exists()]):
        missing.mkdir(mode=0o700, exist_ok=True)
