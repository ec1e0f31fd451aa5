"""The goal tree, and sharing its work out."""

from typing import Literal

from graph.validation import Duration, Name, Request
from memory.interfaces.http.access import CurrentKey, ReadAccess, WriteAccess, api_router, written_by
from memory.interfaces.http.paging import Page
from meta.goals.goals import DEFAULT_LEASE
from meta.goals.records import GoalChange, GoalConflict, GoalLevel, GoalStatus, GoalTree, HierarchicalGoal
from meta.goals.requests import GoalEdit, NewGoal

router = api_router("goals")


class Holder(Request):
    holder: Name
    """The worker's name."""


class LeaseRequest(Holder):
    ttl: Duration = DEFAULT_LEASE
    """How long the lease lasts, in seconds or as an ISO 8601 duration."""


@router.get("/goals")
def list_goals(
    mem: ReadAccess,
    page: Page,
    status: Literal["active", "completed", "abandoned", "all"] = "active",
    level: GoalLevel | None = None,
) -> list[HierarchicalGoal]:
    """Goals in the order that they were added."""
    return mem.goals.list(status=None if status == "all" else status, level=level)[page]


@router.post("/goals")
def add_goal(body: NewGoal, mem: WriteAccess, key: CurrentKey) -> HierarchicalGoal:
    """Add a goal."""
    return mem.goals.add(**written_by(key, body))


@router.get("/plan")
def get_goal_tree(mem: ReadAccess, include_closed: bool = False) -> list[GoalTree]:
    """The top goals, each with its subgoals."""
    return mem.goals.tree(include_closed=include_closed)


@router.get("/plan/conflicts")
def list_goal_conflicts(mem: ReadAccess) -> list[GoalConflict]:
    """Pairs of active goals that seem to pull against each other."""
    return mem.goals.conflicts()


@router.get("/plan/next")
def get_next_goal(mem: ReadAccess) -> HierarchicalGoal | None:
    """The most urgent goal that is free to start, or null."""
    return mem.goals.next()


@router.post("/plan/next")
def lease_next_goal(body: LeaseRequest, mem: WriteAccess) -> HierarchicalGoal | None:
    """Lease the most urgent free goal. Two workers never get the same one."""
    return mem.goals.next(body.holder, ttl=body.ttl)


@router.get("/goals/{id}")
def get_goal(id: Name, mem: ReadAccess) -> HierarchicalGoal:
    """One goal, active or closed."""
    return mem.goals.get(id)


@router.patch("/goals/{id}")
def update_goal(id: Name, body: GoalEdit, mem: WriteAccess, key: CurrentKey) -> HierarchicalGoal:
    """Change a goal's place, priority, progress or due date."""
    return mem.goals.update(id, **written_by(key, body))


@router.get("/goals/{id}/preview")
def preview_goal(id: Name, status: GoalStatus, mem: ReadAccess) -> list[GoalChange]:
    """The other goals that would close, open or be blocked or unblocked, if this one took a status."""
    return mem.goals.preview(id, status)


@router.post("/goals/{id}/complete")
def complete_goal(id: Name, mem: WriteAccess, key: CurrentKey) -> HierarchicalGoal:
    """Mark a goal and its active subgoals as reached."""
    return mem.goals.complete(id, authority=key.authority)


@router.post("/goals/{id}/abandon")
def abandon_goal(id: Name, mem: WriteAccess, key: CurrentKey) -> HierarchicalGoal:
    """Give up a goal and its active subgoals."""
    return mem.goals.abandon(id, authority=key.authority)


@router.post("/goals/{id}/reopen")
def reopen_goal(id: Name, mem: WriteAccess, key: CurrentKey) -> HierarchicalGoal:
    """Make a closed goal active again, with the goals above it and the subgoals that closed with it."""
    return mem.goals.reopen(id, authority=key.authority)


@router.post("/goals/{id}/lease")
def lease_goal(id: Name, body: LeaseRequest, mem: WriteAccess) -> HierarchicalGoal:
    """Take or renew a goal's lease. While another holds it, the answer is 403."""
    return mem.goals.lease(id, body.holder, ttl=body.ttl)


@router.post("/goals/{id}/release")
def release_goal(id: Name, body: Holder, mem: WriteAccess) -> HierarchicalGoal:
    """Give a lease back early."""
    return mem.goals.release(id, body.holder)
