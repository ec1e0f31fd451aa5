"""`Goals`: the calls behind `mem.goals`."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from graph.language.redaction import redact
from graph.records import Authority, Memory, MemoryType
from graph.validation import Duration, Name, checked, time_or_now
from meta.authority import require_right_to_goal
from meta.goals import bearing, changes
from meta.goals.plan import Plan
from meta.goals.records import (
    GoalChange,
    GoalConflict,
    GoalLevel,
    GoalStatus,
    GoalTree,
    HierarchicalGoal,
    is_active,
)
from meta.goals.requests import GoalEdit, NewGoal

if TYPE_CHECKING:
    from graph.namespace import Namespace
    from graph.view import Draft, View

DEFAULT_LEASE = timedelta(minutes=15)


class Goals:
    """The goals of one namespace.

    >>> launch = mem.goals.add("Launch the shop")
    >>> mem.goals.add("Set up payments", parent=launch.id)
    >>> mem.goals.complete(mem.goals.next(holder="worker-1").id)
    """

    def __init__(self, namespace: Namespace) -> None:
        self._namespace = namespace

    def add(
        self,
        text: str,
        *,
        level: GoalLevel | str | None = None,
        parent: str | None = None,
        depends_on: str | Iterable[str] | None = None,
        priority: float | None = None,
        progress: float | None = None,
        due: datetime | str | None = None,
        authority: Authority | str = "user",
    ) -> HierarchicalGoal:
        """Add a goal. Its level defaults to `session`, or to the one below its parent's.

        If an active goal with the same text and parent exists, the arguments given update that one.
        """
        options = {
            "level": level,
            "parent": parent,
            "depends_on": depends_on,
            "priority": priority,
            "progress": progress,
            "due": due,
        }
        given = {name: value for name, value in options.items() if value is not None}
        request = NewGoal.of(text=text, authority=authority, **given)
        new = Memory(text=redact(request.text)[0], memory_type=MemoryType.GOAL, authority=request.authority)
        [analysis] = self._namespace.analyse([new])

        def decide(draft: Draft) -> HierarchicalGoal:
            plan, fields = _plan(draft), request.fields()
            if twin := _twin(draft, plan, new.text, request.parent):
                require_right_to_goal(request.authority, twin)
                return _store(draft, plan, [changes.edited(plan, twin, fields)]).goal(twin.id)
            if request.parent:
                fields.setdefault("level", plan.goal(request.parent).level.below())
            stored = draft.put(changes.edited(plan, new, fields), analysis, action="remember")
            return plan.including([stored]).goal(new.id)

        return self._namespace.write(decide)

    def get(self, id: str, *, now: datetime | str | None = None) -> HierarchicalGoal:
        """One goal, active or closed. Raises `NotFound`."""
        return self._read(now).goal(checked("id", id, Name))

    def list(
        self,
        *,
        status: GoalStatus | str | None = "active",
        level: GoalLevel | str | None = None,
        now: datetime | str | None = None,
    ) -> builtins.list[HierarchicalGoal]:
        """Goals in the order that they were added. `status=None` gives the closed ones too."""
        status = checked("status", status, GoalStatus | None)
        level = checked("level", level, GoalLevel | None)
        plan = self._read(now)
        goals = map(plan.goal, plan.memories)
        return [goal for goal in goals if status in (None, goal.status) and level in (None, goal.level)]

    def tree(
        self, *, include_closed: bool = False, now: datetime | str | None = None
    ) -> builtins.list[GoalTree]:
        """The top goals, each with its `subgoals`."""
        return self._read(now).trees(include_closed=checked("include_closed", include_closed, bool))

    def update(self, id: str, *, authority: Authority | str = "user", **fields: Any) -> HierarchicalGoal:
        """Change `level`, `parent`, `depends_on`, `priority`, `progress` or `due`. A cycle is refused."""
        edit = GoalEdit.of(**fields).fields()
        return self._change(id, lambda plan: [changes.edited(plan, plan.memory(id), edit)], authority)

    def complete(self, id: str, *, authority: Authority | str = "user") -> HierarchicalGoal:
        """Mark a goal and its active subgoals as reached."""
        return self._change(id, lambda plan: changes.closed(plan, id, GoalStatus.COMPLETED), authority)

    def abandon(self, id: str, *, authority: Authority | str = "user") -> HierarchicalGoal:
        """Give up a goal and its active subgoals. They stop blocking others and counting in progress."""
        return self._change(id, lambda plan: changes.closed(plan, id, GoalStatus.ABANDONED), authority)

    def reopen(self, id: str, *, authority: Authority | str = "user") -> HierarchicalGoal:
        """Make a closed goal active again, with the goals above it and the subgoals that closed with it."""
        return self._change(id, lambda plan: changes.reopened(plan, id), authority)

    def preview(self, id: str, status: GoalStatus | str) -> builtins.list[GoalChange]:
        """The other goals that completing, abandoning or reopening this one would close, open or (un)block.

        >>> [change.after.text for change in mem.goals.preview(launch.id, "completed")]
        """
        id, wanted = checked("id", id, Name), checked("status", status, GoalStatus)
        return changes.effects(self._read(None), id, wanted)

    def next(
        self,
        holder: str | None = None,
        *,
        ttl: timedelta | float = DEFAULT_LEASE,
        now: datetime | str | None = None,
    ) -> HierarchicalGoal | None:
        """The most urgent goal that is not blocked, has no active subgoal and is not leased to another.

        With a `holder`, it is leased in the same step, so two workers never get the same goal.
        """
        length = checked("ttl", ttl, Duration)
        if holder is None:
            plan = self._read(now)
            return plan.goal(best) if (best := plan.best(None)) else None
        name = _holder(holder)

        def decide(draft: Draft) -> HierarchicalGoal | None:
            plan = _plan(draft, now)
            best = plan.best(name)
            return (
                _store(draft, plan, [changes.leased(plan, best, name, length)]).goal(best) if best else None
            )

        return self._namespace.write(decide)

    def lease(
        self,
        id: str,
        holder: str,
        *,
        ttl: timedelta | float = DEFAULT_LEASE,
        now: datetime | str | None = None,
    ) -> HierarchicalGoal:
        """Take or renew a goal's lease. Raises `PermissionDenied` while another holds it."""
        name, length = _holder(holder), checked("ttl", ttl, Duration)
        return self._change(id, lambda plan: [changes.leased(plan, id, name, length)], now=now)

    def release(self, id: str, holder: str, *, now: datetime | str | None = None) -> HierarchicalGoal:
        """Give a lease back early. Raises `PermissionDenied` if another holds it."""
        name = _holder(holder)
        return self._change(id, lambda plan: [changes.released(plan, id, name)], now=now)

    def conflicts(self) -> builtins.list[GoalConflict]:
        """Pairs of active goals that seem to pull against each other. It runs the entailment model."""
        plan = self._read(None)
        return [
            GoalConflict(first=plan.goal(first.id), second=plan.goal(second.id))
            for first, second in bearing.opposed(plan.active(), self._namespace.models)
        ]

    def served_by(self, action: str | Mapping[str, Any]) -> builtins.list[HierarchicalGoal]:
        """The active goals that an action seems to advance, nearest first, then the goals above those."""
        plan = self._read(None)
        direct = bearing.served(plan.active(), bearing.in_words(action), self._namespace.models)
        above = (key for goal in direct for key in plan.lineage(goal.id))
        return [plan.goal(key) for key in dict.fromkeys([*(goal.id for goal in direct), *above])]

    def _read(self, now: datetime | str | None) -> Plan:
        with self._namespace.read() as view:
            return _plan(view, now)

    def _change(
        self,
        id: str,
        change: Callable[[Plan], builtins.list[Memory]],
        authority: Authority | str = "user",
        now: datetime | str | None = None,
    ) -> HierarchicalGoal:
        checked("id", id, Name)
        caller = checked("authority", authority, Authority)

        def decide(draft: Draft) -> HierarchicalGoal:
            plan = _plan(draft, now)
            changed = change(plan)
            for goal in changed:
                require_right_to_goal(caller, goal)
            return _store(draft, plan, changed).goal(id)

        return self._namespace.write(decide)


def _plan(view: View, now: datetime | str | None = None) -> Plan:
    return Plan(view.many(view.index.of_type([MemoryType.GOAL])), time_or_now("now", now))


def _store(draft: Draft, plan: Plan, goals: Iterable[Memory]) -> Plan:
    return plan.including(draft.put(goal, action="goal") for goal in goals if goal != plan.memory(goal.id))


def _twin(view: View, plan: Plan, text: str, parent: str | None) -> Memory | None:
    same = (plan.memories[key] for key in view.index.same_text(text) if key in plan.memories)
    return next((goal for goal in same if is_active(goal) and goal.parent == parent), None)


def _holder(name: object) -> str:
    return redact(checked("holder", name, Name))[0]
