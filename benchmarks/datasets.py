"""Finds the public data sets in a folder that the user names. None of them ships with the project."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from memory.demo.locomo import Conversation, LocomoQuestion, read_locomo

__all__ = ["Conversation", "LocomoQuestion", "find", "locomo"]


def find(folder: Path | str, pattern: str) -> Path:
    for path in sorted(Path(folder).glob(pattern)):
        return path
    raise SystemExit(f"No file matches {pattern} in {folder}. docs/benchmarks.md says where to get it.")


def locomo(folder: Path | str) -> Iterator[Conversation]:
    yield from read_locomo(find(folder, "locomo*.json"))
