"""When each claim of a memory stopped holding, where the rest of the memory still does.

It is kept in the record and not with the claims, so that it survives an export and a `reindex`.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from datetime import datetime

from graph.analysis import Claim
from graph.records import Memory

ENDED = "ended"
"""In a memory's details: for each ended statement's digest, `at` what time and `by` which id."""
SOME_PART = ""
"""Stands for a part that the reader could not word alone."""


def ended_at(memory: Memory, claim: Claim) -> datetime | None:
    """When this claim alone was ended. It also ends with its memory."""
    endings = memory.details.get(ENDED)
    if not (endings and claim.text):
        return None
    found = (endings.get(_digest(text)) for text in (claim.text, claim.alone) if text)
    return min((datetime.fromisoformat(each["at"]) for each in found if each), default=None)


def with_endings(memory: Memory, statements: Iterable[str], *, by: str, at: datetime) -> Memory:
    endings = {_digest(text): {"by": by, "at": max(at, memory.at).isoformat()} for text in statements}
    return memory.replace(details=memory.details | {ENDED: endings | memory.details.get(ENDED, {})})


def without_endings(memory: Memory) -> Memory:
    return memory.replace(details={key: value for key, value in memory.details.items() if key != ENDED})


def enders(memory: Memory) -> list[str]:
    """The memories that ended a part of this one."""
    return list(dict.fromkeys(each["by"] for each in memory.details.get(ENDED, {}).values()))


def _digest(statement: str) -> str:
    return hashlib.sha256(statement.encode()).hexdigest()[:16]
