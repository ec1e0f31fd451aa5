"""What is stored, and what the core calls give back."""

from __future__ import annotations

import secrets
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field


class MemoryType(StrEnum):
    FACT = "fact"
    PREFERENCE = "preference"
    CONSTRAINT = "constraint"
    COMMITMENT = "commitment"
    IDENTITY = "identity"
    GOAL = "goal"
    CORRECTION = "correction"
    PROCEDURE = "procedure"
    EPISODE = "episode"
    REFERENCE = "reference"
    INSIGHT = "insight"


RECORD_TYPES = frozenset({MemoryType.EPISODE, MemoryType.REFERENCE})
"""Types that record what was said or written. They are never superseded."""

CLAIM_TYPES = (
    frozenset(MemoryType) - RECORD_TYPES - {MemoryType.GOAL, MemoryType.PROCEDURE, MemoryType.INSIGHT}
)
"""Types that say how things are, so that a later statement can contradict them."""


class MemoryStability(StrEnum):
    VOLATILE = "volatile"
    STABLE = "stable"
    CORE = "core"


class Authority(StrEnum):
    """Who a memory came from. A lower authority never retires what a higher one said."""

    TOOL = "tool"
    AGENT = "agent"
    USER = "user"

    def outranks(self, other: Authority) -> bool:
        ladder = list(Authority)
        return ladder.index(self) > ladder.index(other)


def new_id() -> str:
    return secrets.token_hex(8)


def utc_now() -> datetime:
    return datetime.now(UTC)


class Record(BaseModel):
    """An immutable value."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields changed. The new values are not validated."""
        return self.model_copy(update=changes)

    def detached(self) -> Self:
        """A copy that shares no list or dict with this one, to hand to a caller."""
        return self.model_copy(deep=True)


class Memory(Record):
    """One stored statement. Fields that hold ids of other memories are its edges in the graph."""

    id: str = Field(default_factory=new_id)
    text: str
    memory_type: MemoryType = MemoryType.FACT
    at: datetime = Field(default_factory=utc_now)
    """When it was first said, and so became true."""
    repeated_at: list[datetime] = Field(default_factory=list)
    """Each later time that it was said, in order."""
    learned_at: datetime = Field(default_factory=utc_now)
    """When the store learned it."""
    order: int = 0
    """Its place in the namespace's order of arrival, from 1. The store sets it."""
    valid_until: datetime | None = None
    """When it stops being true, if the writer knew."""
    expires_at: datetime | None = None
    """When its time to live ends."""
    superseded_at: datetime | None = None
    """When it stopped being true because something replaced it."""
    archived: bool = False
    outdated: bool = False
    """An episode whose claim was later superseded. It is still recalled, lower down."""
    speaker: str | None = None
    session: str | None = None
    authority: Authority = Authority.USER
    source: str | None = None
    reason: str | None = None
    tags: list[str] = Field(default_factory=list)
    metadata: dict[str, Any] = Field(default_factory=dict)
    importance: float = 0.5
    confidence: float = 1.0
    stability: MemoryStability = MemoryStability.STABLE
    details: dict[str, Any] = Field(default_factory=dict)
    """Structure that the library keeps, by kind: a compiled rule, a goal's progress, a turn's role."""

    superseded_by: str | None = None
    revision_of: str | None = None
    """Set on an earlier wording that `update` replaced: the id of the edited memory."""
    conflicts: list[str] = Field(default_factory=list)
    """Memories that contradict this one, where neither is known to be wrong. Both sides list it."""
    refines: list[str] = Field(default_factory=list)
    derived_from: list[str] = Field(default_factory=list)
    parent: str | None = None
    depends_on: list[str] = Field(default_factory=list)

    @property
    def content(self) -> str:
        """The text, under its name in the agent-state interface."""
        return self.text

    @property
    def last_said(self) -> datetime:
        return self.repeated_at[-1] if self.repeated_at else self.at

    @property
    def ends_at(self) -> datetime | None:
        """The first instant at which it no longer holds, for any reason."""
        return min(filter(None, (self.valid_until, self.expires_at, self.superseded_at)), default=None)

    def is_current(self, now: datetime) -> bool:
        """Whether it is today's truth. `now` decides expiry, and never hides a later memory."""
        if self.archived or self.superseded_at:
            return False
        return self.ends_at is None or now < self.ends_at

    def held_at(self, moment: datetime) -> bool:
        """Whether it was true then. The interval includes its start and excludes its end.

        What had ended before it was told has no known start, so it held at any time before its end.
        """
        end = self.ends_at
        return self.at <= moment if end is None else moment < end and (self.at <= moment or end < self.at)


class Hit(Memory):
    """A recalled memory. For a long text, `text` is its best passage."""

    score: float
    """From 0 to 1."""
    why: dict[str, float] = Field(default_factory=dict)
    """What each ranking signal added."""
    namespace: str = "default"


class Receipt(Record):
    """What a write did."""

    id: str
    outcome: Literal["stored", "duplicate"] = "stored"
    memory_type: MemoryType = MemoryType.FACT
    superseded: list[str] = Field(default_factory=list)
    partly_superseded: list[str] = Field(default_factory=list)
    """The memories that stay current, though a part of each has ended."""
    conflicts: list[str] = Field(default_factory=list)
    redactions: list[str] = Field(default_factory=list)
    """The kind of each secret that was removed."""
    understood: str | None = None
    """For a rule: how it will be checked."""
    warnings: list[str] = Field(default_factory=list)
    """Steps that ran in a reduced form, such as extraction without its model."""


class Usage(Record):
    """How a memory has been used. It is kept apart from the memory and never moves the head."""

    recalls: int = 0
    useful: int = 0
    not_useful: int = 0
    last_used: datetime | None = None


class Event(Record):
    """Something that happened, such as a blocked action or a tool's outcome."""

    id: str = Field(default_factory=new_id)
    at: datetime = Field(default_factory=utc_now)
    kind: str
    text: str
    session: str | None = None
    memory_ids: list[str] = Field(default_factory=list)
    """Memories that it quotes. Purging one of them removes the event."""
    data: dict[str, Any] = Field(default_factory=dict)
