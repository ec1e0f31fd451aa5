"""Changes to goals. Each takes a plan, and gives the records to store or refuses."""

from __future__ import annotations

from datetime import timedelta
from typing import Any

from graph.errors import InvalidInput, PermissionDenied
from graph.records import Memory
from meta.goals.plan import Plan
from meta.goals.records import GoalChange, GoalStatus, Lease, is_active, standing_of, with_standing

CLOSED_FROM_ABOVE = "closed_from_above"
"""In a closed goal's details: whether it closed only because a goal above it did."""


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
    marked = (each.replace(details=each.details | {CLOSED_FROM_ABOVE: each.id != id}) for each in active)
    return [_with(memory, status=status, lease=None).replace(valid_until=plan.now) for memory in marked]


def reopened(plan: Plan, id: str) -> list[Memory]:
    """A closed goal, the closed goals above it, and the subgoals that closed with it, active again."""
    goal = plan.memory(id)
    below = [] if is_active(goal) else _closed_with(plan, goal)
    return [
        _with(_unmarked(memory), status=GoalStatus.ACTIVE).replace(valid_until=None, archived=False)
        for memory in (*map(plan.memory, plan.lineage(id)), *below)
        if not is_active(memory)
    ]


def moved(plan: Plan, id: str, status: GoalStatus) -> list[Memory]:
    return reopened(plan, id) if status is GoalStatus.ACTIVE else closed(plan, id, status)


def effects(plan: Plan, id: str, status: GoalStatus) -> list[GoalChange]:
    """The other goals that would close, open, start waiting or stop waiting, if this one took a status."""
    later = plan.including(moved(plan, id, status))
    others = (key for key in plan.memories if key != id and key in later.memories)
    pairs = (GoalChange(before=plan.goal(key), after=later.goal(key)) for key in others)
    return [
        pair
        for pair in pairs
        if pair.before.status != pair.after.status
        or bool(pair.before.blocked_by) != bool(pair.after.blocked_by)
    ]


def leased(plan: Plan, id: str, holder: str, ttl: timedelta) -> Memory:
    _require_active(plan.memory(id), "be leased")
    _require_free_for(plan, id, holder)
    return _with(plan.memory(id), lease=Lease(holder=holder, until=plan.now + ttl))


def released(plan: Plan, id: str, holder: str) -> Memory:
    _require_free_for(plan, id, holder)
    return _with(plan.memory(id), lease=None)


def _closed_with(plan: Plan, goal: Memory) -> list[Memory]:
    found = []
    for child in map(plan.memory, plan.goal(goal.id).children):
        # Goals that were closed before the mark existed show it only by ending at the same instant.
        if child.details.get(CLOSED_FROM_ABOVE, child.valid_until == goal.valid_until):
            found += [child, *_closed_with(plan, child)]
    return found


def _unmarked(memory: Memory) -> Memory:
    return memory.replace(details={k: v for k, v in memory.details.items() if k != CLOSED_FROM_ABOVE})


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
