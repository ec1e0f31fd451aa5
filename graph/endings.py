"""When each claim of a memory stopped holding, where the rest of the memory still does.

It is kept in the record and not with the claims, so that it survives an export and a `reindex`.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from graph.analysis import Claim
from graph.records import Memory

ENDED = "ended"
"""In a memory's details: for each ended statement's digest, `at` what time and `by` which id."""
SOME_PART = ""
"""Stands for a part that the reader could not word alone."""


class Ending(NamedTuple):
    at: datetime
    by: str
    """The id of the memory that ended it, or "" if none did."""


def ended_at(memory: Memory, claim: Claim) -> datetime | None:
    """When this claim alone was ended. It also ends with its memory."""
    return ending.at if (ending := ending_of(memory, claim)) else None


def ending_of(memory: Memory, claim: Claim) -> Ending | None:
    endings = memory.details.get(ENDED)
    if not (endings and claim.text):
        return None
    return min((_ending(endings[key]) for key in _digests(claim) if key in endings), default=None)


def unplaced_endings(memory: Memory, claims: Iterable[Claim]) -> list[Ending]:
    """The endings of parts that none of these claims words."""
    endings = memory.details.get(ENDED, {})
    placed = {key for claim in claims for key in _digests(claim)} if endings else set()
    return [_ending(each) for key, each in endings.items() if key not in placed]


def link_alone(claim: Claim) -> str:
    """Stands for one link of a statement that has others. A definition may later rename or turn it."""
    return "\n".join([claim.text, *sorted((claim.subject, claim.object))])


def with_endings(memory: Memory, statements: Iterable[str], *, by: str, at: datetime) -> Memory:
    endings = {_digest(text): {"by": by, "at": max(at, memory.at).isoformat()} for text in statements}
    return memory.replace(details=memory.details | {ENDED: endings | memory.details.get(ENDED, {})})


def without_endings(memory: Memory) -> Memory:
    return memory.replace(details={key: value for key, value in memory.details.items() if key != ENDED})


def enders(memory: Memory) -> list[str]:
    """The memories that ended a part of this one."""
    return list(dict.fromkeys(each["by"] for each in memory.details.get(ENDED, {}).values()))


def _ending(stored: dict[str, str]) -> Ending:
    return Ending(datetime.fromisoformat(stored["at"]), stored["by"])


def _digests(claim: Claim) -> list[str]:
    return [_digest(text) for text in (claim.text, claim.alone, link_alone(claim)) if text]


def _digest(statement: str) -> str:
    return hashlib.sha256(statement.encode()).hexdigest()[:16]
