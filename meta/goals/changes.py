"""Changes to goals. Each takes a plan, and gives the records to store or refuses."""

from __future__ import annotations

from datetime import timedelta
from typing import Any

from graph.errors import InvalidInput, PermissionDenied
from graph.records import Memory
from meta.goals.plan import Plan
from meta.goals.records import GoalStatus, Lease, is_active, standing_of, with_standing


def edited(plan: Plan, memory: Memory, fields: dict[str, Any]) -> Memory:
    """A goal, stored or new, with the fields of a `GoalEdit` applied."""
    standing = dict(fields)
    parent = standing.pop("parent", memory.parent)
    depends_on = list(dict.fromkeys(standing.pop("depends_on", memory.depends_on)))
    for needed in fields.get("depends_on", ()):
        plan.memory(needed)
    if parent and parent != memory.parent:
        _require_active(plan.memory(parent), "take a subgoal")
    if "progress" in standing and plan.rolls_up(memory.id):
        raise InvalidInput(f"progress: that of goal {memory.id} comes from its subgoals; change theirs.")
    memory = _with(memory.replace(parent=parent, depends_on=depends_on), **standing)
    plan.including([memory]).require_sound(memory)
    return memory


def closed(plan: Plan, id: str, status: GoalStatus) -> list[Memory]:
    """A goal and its active subgoals, closed. They also stop being current, so recall drops them."""
    goal = plan.memory(id)
    if standing_of(goal).status is not status:
        _require_active(goal, f"be {status}")
    active = filter(is_active, map(plan.memory, plan.branch(id)))
    return [_with(memory, status=status, lease=None).replace(valid_until=plan.now) for memory in active]


def reopened(plan: Plan, id: str) -> list[Memory]:
    """A closed goal and the closed goals above it, active again."""
    line = map(plan.memory, plan.lineage(plan.memory(id).id))
    return [
        _with(memory, status=GoalStatus.ACTIVE).replace(valid_until=None, archived=False)
        for memory in line
        if not is_active(memory)
    ]


def leased(plan: Plan, id: str, holder: str, ttl: timedelta) -> Memory:
    _require_active(plan.memory(id), "be leased")
    _require_free_for(plan, id, holder)
    return _with(plan.memory(id), lease=Lease(holder=holder, until=plan.now + ttl))


def released(plan: Plan, id: str, holder: str) -> Memory:
    _require_free_for(plan, id, holder)
    return _with(plan.memory(id), lease=None)


def _with(memory: Memory, **standing: Any) -> Memory:
    return with_standing(memory, standing_of(memory).replace(**standing))


def _require_active(goal: Memory, purpose: str) -> None:
    if not is_active(goal):
        raise InvalidInput(f"Goal {goal.id} is {standing_of(goal).status}, so it can't {purpose}. Reopen it.")


def _require_free_for(plan: Plan, id: str, holder: str) -> None:
    lease = plan.goal(id).lease
    if lease and lease.holder != holder:
        until = lease.until.isoformat(timespec="seconds")
        raise PermissionDenied(f"Goal {id} is leased to {lease.holder} until {until}.")
