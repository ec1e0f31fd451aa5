"""What a goal is: a memory of type goal, with its standing in `details["goal"]`."""

from __future__ import annotations

from datetime import datetime
from enum import StrEnum

from pydantic import AliasChoices, Field

from graph.records import Authority, Memory, MemoryType, Record, new_id
from graph.validation import Share, Time

DETAILS = "goal"


class GoalLevel(StrEnum):
    """How far a goal reaches, from the widest to the narrowest."""

    LIFE = "life"
    SESSION = "session"
    TACTICAL = "tactical"

    @property
    def depth(self) -> int:
        return list(GoalLevel).index(self)

    def below(self) -> GoalLevel:
        """The level that a subgoal takes by default."""
        return GoalLevel.SESSION if self is GoalLevel.LIFE else GoalLevel.TACTICAL


class GoalStatus(StrEnum):
    ACTIVE = "active"
    COMPLETED = "completed"
    ABANDONED = "abandoned"


class Lease(Record):
    """One worker's claim on a goal."""

    holder: str
    until: datetime


class Standing(Record):
    """The stored form of `details["goal"]`. Its defaults are those of a goal from plain `remember`."""

    level: GoalLevel = GoalLevel.SESSION
    status: GoalStatus = GoalStatus.ACTIVE
    progress: Share = 0.0
    """From 0 to 1. A goal with subgoals reports their mean."""
    priority: Share = 0.5
    """From 0 to 1. Higher goes first."""
    due: Time | None = None
    lease: Lease | None = None


class HierarchicalGoal(Standing):
    """A goal and its place among the others."""

    id: str = Field(default_factory=new_id)
    text: str = Field(validation_alias=AliasChoices("text", "description", "content"))
    authority: Authority = Authority.USER
    """Who added it. A tool's goal binds nobody until the user trusts it."""
    parent: str | None = None
    children: list[str] = Field(default_factory=list)
    depends_on: list[str] = Field(default_factory=list)
    blocked_by: list[str] = Field(default_factory=list)
    """Active goals that it, or a goal above it, depends on."""

    @property
    def description(self) -> str:
        """The text, under its name in the agent-state interface."""
        return self.text


class GoalTree(HierarchicalGoal):
    """A goal with all that is under it."""

    subgoals: list[GoalTree] = Field(default_factory=list)


class GoalChange(Record):
    """One goal, before and after a change to another."""

    before: HierarchicalGoal
    after: HierarchicalGoal


class GoalConflict(Record):
    """Two active goals that pull against each other."""

    first: HierarchicalGoal
    second: HierarchicalGoal


def standing_of(memory: Memory) -> Standing:
    return Standing.model_validate(memory.details.get(DETAILS, {}))


def with_standing(memory: Memory, standing: Standing) -> Memory:
    return memory.replace(details=memory.details | {DETAILS: standing.model_dump(mode="json")})


def is_active(memory: Memory) -> bool:
    """Whether this is a goal that is neither completed nor abandoned. Expiry is `Memory.is_current`'s job."""
    status = memory.details.get(DETAILS, {}).get("status", GoalStatus.ACTIVE)
    return memory.memory_type is MemoryType.GOAL and bool(status == GoalStatus.ACTIVE)
