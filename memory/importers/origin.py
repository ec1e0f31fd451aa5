"""What is known of a file, apart from its contents."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePath

from memory.importers.options import ImportOptions


@dataclass(frozen=True, slots=True)
class Origin:
    """A name may give a note's date and subject, or a chat's title."""

    path: PurePath
    options: ImportOptions
    people: Mapping[str, str] = field(default_factory=dict)
    """In a Slack export: the name of each member, by their id."""
