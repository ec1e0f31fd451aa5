"""How far each step has come, kept in the namespace's state. These records are stored format."""

from __future__ import annotations

from datetime import datetime
from typing import Any, ClassVar, Self

from pydantic import Field

from graph.records import MemoryType, Record
from graph.view import Draft, View


class Bookmark(Record):
    """A step saves its bookmark in the same append as its work, so a crash neither skips nor repeats any."""

    key: ClassVar[str]

    @classmethod
    def of(cls, view: View) -> Self:
        return cls.model_validate(view.state(cls.key) or {})

    def save(self, draft: Draft, **changes: Any) -> None:
        value = self.replace(**changes).model_dump(mode="json", exclude_defaults=True) or None
        if value != draft.state(self.key):
            draft.set_state(self.key, value)


class Promoted(Bookmark):
    key = "consolidation.promoted"

    through: int = 0
    """Every turn up to this `Memory.order` has been read."""
    ahead: list[str] = Field(default_factory=list)
    """Later turns that were read before a backlog."""
    failures: dict[str, int] = Field(default_factory=dict)
    """Turns to read again, with how often each has failed."""


class Summarised(Bookmark):
    key = "consolidation.summarised"

    through: int = 0
    waiting: list[str] = Field(default_factory=list)
    """Episodes up to `through` whose session may still go on."""


class Reviewed(Bookmark):
    key = "consolidation.reviewed"

    through: int = 0
    """What the work up to this `Memory.order` teaches has been learned."""


class Renewed(Bookmark):
    key = "consolidation.renewed"

    through: int = 0
    """No extract up to this `Memory.order` still quotes turns in the way of earlier releases."""


class Swept(Bookmark):
    key = "consolidation.swept"

    through: int = 0
    """Where the present pass over all memories stands; 0 between passes."""
    started_at: datetime | None = None
    compared_until: datetime | None = None
    """Claims learned before this have been checked for near-duplicates."""


class Runs(Bookmark):
    key = "consolidation.runs"

    through: int = 0
    """The newest episode when the last run began. The triggers count from it."""
    reported_at: datetime | None = None
    runner: str | None = None
    lease_ends: datetime | None = None


def arrivals(view: View, after: int) -> list[str]:
    """The episodes that arrived after the memory with this `order`, oldest first."""
    return view.index.of_type([MemoryType.EPISODE], after)
