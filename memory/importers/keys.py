"""Idempotency keys, by which a record is known again in a moved, longer or re-saved file."""

from __future__ import annotations

import hashlib
import json
import unicodedata
from collections import Counter

from graph.records import MemoryType
from memory.importers.items import Entry


class ImportKeys:
    """One for each file. How a key is made is stored format: a change would import everything again."""

    def __init__(self) -> None:
        self._said: Counter[bytes] = Counter()

    def of(self, entry: Entry) -> str:
        """An episode's key also counts its copies so far, since what was said twice happened twice."""
        request = entry.request
        is_episode = request.memory_type is MemoryType.EPISODE
        # A conversation can be renamed, and a speaker's name can come from an earlier line.
        who = entry.person.id if entry.person else entry.turn.role if entry.turn else request.speaker
        about = None if entry.turn or entry.person else _values(request.metadata)
        # Mending a bad first line changes a made-up session's name, and a time tells turns apart as well.
        session = None if entry.is_session_made_up and request.at else request.session
        content = [
            plain_text(request.text),
            entry.topic and plain_text(entry.topic),
            who,
            session,
            None if entry.is_standing else request.at,
            request.valid_until,
            about,
        ]
        digest = hashlib.sha256(json.dumps(content, default=str).encode()).digest()[:16]
        self._said[digest] += is_episode
        return f"import:{digest.hex()}:{self._said[digest]}"


def _values(metadata: dict[str, object] | None) -> list[str]:
    """Without their names, whose spelling and order differ from one save to the next."""
    return sorted(
        plain_text(value) if isinstance(value, str) else json.dumps(value, sort_keys=True)
        for value in (metadata or {}).values()
    )


def plain_text(text: str) -> str:
    """The same for every way to save the same words."""
    return unicodedata.normalize("NFC", " ".join(text.split()))
