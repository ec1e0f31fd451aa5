"""Goals: a life, session and tactical hierarchy, and how an action bears on it."""

from meta.goals.bearing import drift
from meta.goals.goals import Goals
from meta.goals.records import (
    GoalChange,
    GoalConflict,
    GoalLevel,
    GoalStatus,
    GoalTree,
    HierarchicalGoal,
    Lease,
    is_active,
)

__all__ = [
    "GoalChange",
    "GoalConflict",
    "GoalLevel",
    "GoalStatus",
    "GoalTree",
    "Goals",
    "HierarchicalGoal",
    "Lease",
    "drift",
    "is_active",
]
