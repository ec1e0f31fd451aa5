"""Reasoning over a namespace's goals. Nothing here reads or writes the store."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from statistics import fmean
from typing import Any

from graph.errors import InvalidInput, NotFound
from graph.records import Memory, MemoryType
from meta.goals.records import GoalStatus, GoalTree, HierarchicalGoal, Lease, is_active, standing_of

MAX_DEPTH = 32
"""How many goals may stand one under another."""

_START, _FINISH = "start", "finish"
_NEVER = datetime.max.replace(tzinfo=UTC)


class Plan:
    """The goals at one instant: the active ones that still hold, and those that were closed."""

    def __init__(self, memories: Iterable[Memory], now: datetime) -> None:
        self.now = now
        self.memories = {memory.id: memory for memory in memories if _belongs(memory, now)}
        self._standing = {key: standing_of(memory) for key, memory in self.memories.items()}
        self._parents: dict[str, str] = {}
        self._children: dict[str, list[str]] = defaultdict(list)
        for key, memory in self.memories.items():
            # Reinstating a retired goal can close a loop that no edit was allowed to make.
            if memory.parent in self.memories and key not in self.lineage(memory.parent):
                self._parents[key] = memory.parent
                self._children[memory.parent].append(key)

    def including(self, changed: Iterable[Memory]) -> Plan:
        """This plan with some goals added or replaced."""
        return Plan((self.memories | {memory.id: memory for memory in changed}).values(), self.now)

    def memory(self, id: str) -> Memory:
        if id not in self.memories:
            raise NotFound(f"No current goal has the id {id!r} in this namespace.")
        return self.memories[id]

    def goal(self, id: str) -> HierarchicalGoal:
        memory = self.memory(id)
        return HierarchicalGoal(
            **dict(self._standing[id]) | {"progress": self._progress(id), "lease": self._lease(id)},
            id=id,
            text=memory.text,
            authority=memory.authority,
            parent=self._parents.get(id),
            children=self._children[id],
            depends_on=self._dependencies(id),
            blocked_by=self._blockers(id),
        )

    def trees(self, *, include_closed: bool) -> list[GoalTree]:
        def grow(ids: Iterable[str]) -> list[GoalTree]:
            shown = (key for key in ids if include_closed or any(map(self._is_active, self.branch(key))))
            return [GoalTree(**dict(self.goal(key)), subgoals=grow(self._children[key])) for key in shown]

        return grow(key for key in self.memories if key not in self._parents)

    def active(self) -> list[Memory]:
        return [memory for memory in self.memories.values() if is_active(memory)]

    def lineage(self, id: str) -> list[str]:
        """A goal and those above it, nearest first."""
        line = [id]
        while line[-1] in self._parents:
            line.append(self._parents[line[-1]])
        return line

    def branch(self, id: str) -> list[str]:
        """A goal and all that are under it."""
        return [id, *(key for child in self._children[id] for key in self.branch(child))]

    def rolls_up(self, id: str) -> list[str]:
        """The subgoals whose mean is this goal's progress."""
        return [key for key in self._children[id] if self._standing[key].status is not GoalStatus.ABANDONED]

    def best(self, holder: str | None) -> str | None:
        """The goal to work on: the holder's own, else the most urgent one that is ready and free."""
        ready = {goal.id: self._lease(goal.id) for goal in self.active() if self._is_ready(goal.id)}
        own = [key for key, lease in ready.items() if lease and lease.holder == holder]
        free = [key for key, lease in ready.items() if not lease]
        schedule = self._schedule(goal.id for goal in self.active())
        return min(own or free, key=lambda key: self._urgency(key, schedule), default=None)

    def require_sound(self, memory: Memory) -> None:
        """Refuse a goal whose links make a cycle, put the levels out of order or nest too deep."""
        if memory.parent or memory.depends_on:
            self._require_no_cycle(memory.id)
        below = [(memory.id, child) for child in self._children[memory.id]]
        for upper, lower in [*below, (self._parents.get(memory.id, memory.id), memory.id)]:
            outer, inner = self._standing[upper].level, self._standing[lower].level
            if inner.depth < outer.depth:
                raise InvalidInput(f"A {inner} goal can't stand under a {outer} goal.")
        if any(len(self.lineage(key)) > MAX_DEPTH for key in self.branch(memory.id)):
            raise InvalidInput(f"Goals may nest at most {MAX_DEPTH} deep.")

    def _require_no_cycle(self, id: str) -> None:
        import networkx

        try:
            edges = networkx.find_cycle(self._schedule(self.memories), (_START, id))
        except networkx.NetworkXNoCycle:
            return
        loop = ", ".join(dict.fromkeys(key for (_, key), _ in edges))
        raise InvalidInput(f"That would make a cycle, in which no goal can finish: {loop}.")

    def _schedule(self, ids: Iterable[str]) -> Any:
        """What must come before what. A goal's start and finish are two nodes, with its subgoals between.

        So one cycle test also finds a goal that depends on its own ancestor or descendant.
        """
        import networkx

        included, schedule = dict.fromkeys(ids), networkx.DiGraph()
        for key in included:
            memory = self.memories[key]
            schedule.add_edge((_START, key), (_FINISH, key))
            if memory.parent in included:
                schedule.add_edge((_START, memory.parent), (_START, key))
                schedule.add_edge((_FINISH, key), (_FINISH, memory.parent))
            schedule.add_edges_from(
                ((_FINISH, needed), (_START, key)) for needed in memory.depends_on if needed in included
            )
        return schedule

    def _urgency(self, id: str, schedule: Any) -> tuple[float, datetime, float, int, int]:
        """A sort key, lowest first. A goal is as urgent as anything that waits for it."""
        import networkx

        waiting = [self._standing[key] for _, key in networkx.descendants(schedule, (_START, id))]
        own = self._standing[id]
        return (
            -max(goal.priority for goal in waiting),
            min(goal.due or _NEVER for goal in waiting),
            -own.priority,
            -own.level.depth,
            self.memories[id].order,
        )

    def _progress(self, id: str) -> float:
        if self._standing[id].status is GoalStatus.COMPLETED:
            return 1.0
        parts = self.rolls_up(id)
        return fmean(map(self._progress, parts)) if parts else self._standing[id].progress

    def _lease(self, id: str) -> Lease | None:
        lease = self._standing[id].lease
        return lease if lease and self.now < lease.until else None

    def _dependencies(self, id: str) -> list[str]:
        return [key for key in self.memories[id].depends_on if key in self.memories]

    def _blockers(self, id: str) -> list[str]:
        needed = (key for goal in self.lineage(id) for key in self._dependencies(goal))
        return list(dict.fromkeys(filter(self._is_active, needed))) if self._is_active(id) else []

    def _is_ready(self, id: str) -> bool:
        return not self._blockers(id) and not any(map(self._is_active, self._children[id]))

    def _is_active(self, id: str) -> bool:
        return self._standing[id].status is GoalStatus.ACTIVE


def _belongs(memory: Memory, now: datetime) -> bool:
    if memory.memory_type is not MemoryType.GOAL or memory.revision_of:
        return False
    return memory.is_current(now) or not is_active(memory)
