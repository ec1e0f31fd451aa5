"""The rules of a namespace, compiled and indexed so that a check visits only the tests that may apply."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import islice

import numpy as np

from graph.analysis import Vectors
from graph.errors import InvalidInput
from graph.language.fitted.roles import as_placed
from graph.records import Memory, MemoryType
from graph.view import View
from meta.actions import Action, read_action
from meta.actions.words import stems
from meta.authority import can_bind
from meta.goals import is_active
from meta.narrative import is_open
from meta.policies.expression import Branch, compiled
from meta.policies.functions import LOOKING_BACK
from meta.policies.rules import (
    FACT_TYPES,
    RULE_TYPES,
    compiled_rule,
    corrections_of,
    is_hard,
    is_rule,
    key_of,
    policies_of,
)
from meta.policies.scope import Scope, scope_of, touched_by
from meta.policies.signs import NEAR_AND_NEW

MAX_GOALS = 8
NEAR_GOAL = 0.15
"""Looser than the cosine at which drift is judged, which is taken without "my goal is to"."""
_LISTED_TYPES = (*RULE_TYPES, MemoryType.GOAL)
_OTHER_TYPES = (*FACT_TYPES, MemoryType.PROCEDURE, MemoryType.REFERENCE)


@dataclass(frozen=True, eq=False)
class IndexedRule:
    memory: Memory
    branches: list[tuple[Branch, str]]
    """Each test, with its author or "matcher"."""
    hard: bool
    tools_seen: int
    corrections: dict[str, bool]
    """Whether each corrected action breaks it, by the action's key."""
    fault: str = ""
    """Why a policy of its can't run."""

    @classmethod
    def of(cls, memory: Memory) -> IndexedRule:
        rule, branches, fault = compiled_rule(memory), list[tuple[Branch, str]](), ""
        for n, policy in enumerate(policies_of(memory)):
            is_matcher = n == 0 and "matcher" in memory.details and "policy" not in memory.details
            try:
                branches += [
                    (each, "matcher" if is_matcher else policy.author) for each in compiled(policy.breach)
                ]
            except InvalidInput as error:
                fault = str(error)
        corrections = {key_of(read_action(each.action)): each.breaks for each in corrections_of(memory)}
        return cls(memory, branches, is_hard(memory), rule.tools_seen if rule else 0, corrections, fault)

    @property
    def is_advice(self) -> bool:
        """An agent's policy doesn't end the reminders, since that would weaken the rule."""
        return not self.fault and all(author == "agent" for _, author in self.branches)

    @property
    def wording(self) -> str:
        """As the judge reads it."""
        return as_placed(self.memory.details.get("rule", {}).get("place"), self.memory.text)

    @cached_property
    def words(self) -> frozenset[str]:
        """Every name that its tests use."""
        return frozenset().union(*(branch.words for branch, _ in self.branches))


class RuleIndex:
    """Immutable once made, so it can be used outside the namespace's lock."""

    def __init__(
        self, memories: Sequence[Memory], vectors: Sequence[Vectors], known: RuleIndex | None = None
    ) -> None:
        earlier = {entry.memory.id: entry for entry in known.entries} if known else {}
        goals = [row for row, memory in enumerate(memories) if _is_goal(memory)]
        self.goals = [memories[row] for row in goals]
        self._goal_vectors = np.array([vectors[row] for row in goals], dtype=np.float32)
        rows = [row for row, memory in enumerate(memories) if binds(memory) and is_rule(memory)]
        self.entries: list[IndexedRule] = [_entry(memories[row], earlier) for row in rows]
        self.vectors = np.array([vectors[row] for row in rows], dtype=np.float32)
        self.advice = [row for row, entry in enumerate(self.entries) if entry.is_advice]
        self.special = [row for row, entry in enumerate(self.entries) if entry.corrections or entry.fault]
        """Those that bear on an action whatever it shows."""
        self._by_sign: dict[str, dict[int, list[int]]] = defaultdict(dict)
        self._by_scope: dict[Scope, list[int]] = defaultdict(list)
        for row, entry in enumerate(self.entries):
            if scope := scope_of(entry.memory):
                self._by_scope[scope].append(row)
            for place, (branch, _) in enumerate(entry.branches):
                for sign in branch.signs:
                    self._by_sign[sign].setdefault(row, []).append(place)
        binding = self._by_sign.get(NEAR_AND_NEW, ())
        self.tools_seen = min((self.entries[row].tools_seen for row in binding), default=0)

    def tests(self, signs: Iterable[str]) -> set[tuple[int, int]]:
        """The row and place of each test that these signs could meet. No rule's depends on any other rule."""
        filed = (self._by_sign.get(sign, {}) for sign in signs)
        return {(row, place) for rows in filed for row, places in rows.items() for place in places}

    def tests_among(self, sign: str, rows: Iterable[int]) -> set[tuple[int, int]]:
        filed = self._by_sign.get(sign, {})
        return {(row, place) for row in rows for place in filed.get(row, ())}

    def elsewhere(self, action: Action) -> set[int]:
        """The rows of the rules that are limited to parts of the project which the action doesn't touch."""
        touched = touched_by(action) if self._by_scope else []
        return {row for scope, rows in self._by_scope.items() if not scope.holds_for(touched) for row in rows}

    @cached_property
    def looks_back(self) -> bool:
        return any(entry.words & LOOKING_BACK for entry in self.entries)

    def has(self, sign: str) -> bool:
        return sign in self._by_sign

    def goals_near(self, action: Action, vector: Vectors, now: datetime) -> list[Memory]:
        """The few current goals that the action might work against. A command must name something of one."""
        cosines = self._goal_vectors @ vector
        near = (self.goals[row] for row in np.argsort(-cosines) if cosines[row] >= NEAR_GOAL)
        goals = list(islice((goal for goal in near if goal.is_current(now)), MAX_GOALS))
        if action.is_mechanical:
            return [goal for goal in goals if stems(goal.text[:2_000]) & action.terms]
        return goals


def rule_indexes(view: View) -> list[RuleIndex]:
    """Facts are many and change often, so their few rules have an index apart from the others."""
    return [_rule_index(view, _LISTED_TYPES), _rule_index(view, _OTHER_TYPES)]


def rules_in_force(view: View, now: datetime) -> Iterator[Memory]:
    """Oldest first."""
    memories = [entry.memory for index in rule_indexes(view) for entry in index.entries]
    return (memory for memory in sorted(memories, key=lambda each: each.order) if memory.is_current(now))


def binds(memory: Memory) -> bool:
    retired = memory.archived or memory.superseded_at
    return not retired and can_bind(memory) and is_open(memory)


def _rule_index(view: View, types: tuple[MemoryType, ...]) -> RuleIndex:
    key, version = ("rule index", types), view.index.type_version(types)
    cached_version, known = view.memo.get(key, (None, None))
    if isinstance(known, RuleIndex) and cached_version == version:
        return known
    memories = view.many(view.index.of_type(types) if types is _LISTED_TYPES else view.index.rules(types))
    index = RuleIndex(memories, [view.index.vector(memory.id) for memory in memories], known)
    view.memo[key] = (version, index)
    return index


def _is_goal(memory: Memory) -> bool:
    return memory.memory_type == MemoryType.GOAL and binds(memory) and is_active(memory)


def _entry(memory: Memory, earlier: dict[str, IndexedRule]) -> IndexedRule:
    known = earlier.get(memory.id)
    return known if known and known.memory == memory else IndexedRule.of(memory)
