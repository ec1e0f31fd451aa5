"""The rules of a namespace, compiled and indexed so that a check visits only those that may apply."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

import numpy as np

from graph.analysis import Vectors
from graph.records import Memory, MemoryType, Record
from graph.view import View
from meta.authority import can_bind
from meta.goals import is_active
from meta.narrative import is_open
from meta.rules.action import Action
from meta.rules.clauses import RuleClause
from meta.rules.cues import ALWAYS, SPEECH, RuleCue, cues, signs
from meta.rules.matcher import Matcher
from meta.rules.meaning import RELATED_MECHANICAL, RELATED_TASTE
from meta.rules.understanding import FACT_TYPES, RULE_TYPES, compiled, describe, is_hard, is_rule, matcher_of
from meta.rules.words import DIET_CUES, LIMIT_CUES, ORDER_CUES, SAFETY_CUES, names, stems

MAX_GOALS = 8
NEAR_GOAL = 0.15
"""Looser than the cosine at which drift is judged, which is taken without "my goal is to"."""
_LISTED_TYPES = (*RULE_TYPES, MemoryType.GOAL, MemoryType.CORRECTION)


class Rule(Record):
    """A rule in force."""

    id: str
    text: str
    memory_type: MemoryType
    understood: str
    """How it is checked."""


@dataclass(frozen=True)
class IndexedRule:
    memory: Memory
    clauses: list[RuleClause]
    matcher: Matcher | None
    hard: bool
    names: frozenset[str]
    cues: frozenset[RuleCue]
    by_meaning: bool
    """Whether an action that shows none of its cues may still break it."""

    @classmethod
    def of(cls, memory: Memory) -> IndexedRule:
        matcher = matcher_of(memory)
        clauses = [] if matcher else compiled(memory).clauses
        head = memory.text[:2_000]
        exact = [cues(clause) for clause in clauses]
        loose = [clause for clause, found in zip(clauses, exact, strict=True) if found is None]
        shown = {ALWAYS} if matcher else set()
        for clause in loose:
            shown.update(stems(head), clause.words, clause.terms)
            shown.update([SPEECH] if clause.kind in ("act", "statement") else ())
        every = frozenset(frozenset({sign}) for sign in shown).union(*filter(None, exact))
        return cls(memory, clauses, matcher, is_hard(memory), names(head), every, bool(loose))

    @property
    def reads_commands(self) -> bool:
        """Whether a shell command could break it."""
        if self.matcher:
            return bool(self.matcher.command or self.matcher.path)
        return any(clause.kind in ("act", "command", "path", "choice") for clause in self.clauses)


class RuleIndex:
    """Immutable once made, so it can be used outside the namespace's lock."""

    def __init__(
        self, memories: Sequence[Memory], vectors: Sequence[Vectors], known: RuleIndex | None = None
    ) -> None:
        earlier = {entry.memory.id: entry for entry in known.entries} if known else {}
        goals = [row for row, memory in enumerate(memories) if _is_goal(memory)]
        self.goals = [memories[row] for row in goals]
        self._goal_vectors = np.array([vectors[row] for row in goals], dtype=np.float32)
        rows = [row for row, memory in enumerate(memories) if _binds(memory) and is_rule(memory)]
        self.entries: list[IndexedRule] = [_entry(memories[row], earlier) for row in rows]
        self._vectors = np.array([vectors[row] for row in rows], dtype=np.float32)
        self._by_sign = _filed(self.entries)
        self._by_meaning = np.array([entry.by_meaning for entry in self.entries], dtype=bool)

    def candidates(
        self, action: Action, vector: Vectors, now: datetime
    ) -> Iterator[tuple[IndexedRule, float]]:
        """Every current rule that the action could break. No rule's place depends on any other rule."""
        if not self.entries:
            return
        similarity = self._vectors @ vector
        floor = RELATED_MECHANICAL if action.is_mechanical else RELATED_TASTE
        rows = set(np.flatnonzero(self._by_meaning & (similarity >= floor)).tolist())
        for sign in signs(action):
            rows.update(self._by_sign.get(sign, ()))
        for row in sorted(rows):
            if self.entries[row].memory.is_current(now):
                yield self.entries[row], float(similarity[row])

    def goals_near(self, action: Action, vector: Vectors, now: datetime) -> list[Memory]:
        """The few current goals that the action might work against. A command must name something of one."""
        if not self.goals or not action.may_undo:
            return []
        cosines = self._goal_vectors @ vector
        near = (self.goals[row] for row in np.argsort(-cosines) if cosines[row] >= NEAR_GOAL)
        goals = list(islice((goal for goal in near if goal.is_current(now)), MAX_GOALS))
        if action.is_mechanical:
            return [goal for goal in goals if stems(goal.text[:2_000]) & action.terms]
        return goals


def rule_indexes(view: View) -> list[RuleIndex]:
    """Facts are many and change often, so their few rules have an index apart from the others."""
    return [_rule_index(view, _LISTED_TYPES), _rule_index(view, (MemoryType.FACT,))]


def list_rules(view: View, now: datetime) -> list[Rule]:
    """The rules in force, oldest first."""
    memories = [entry.memory for index in rule_indexes(view) for entry in index.entries]
    return [
        Rule(id=memory.id, text=memory.text, memory_type=memory.memory_type, understood=describe(memory))
        for memory in sorted(memories, key=lambda memory: memory.order)
        if memory.is_current(now)
    ]


def _rule_index(view: View, types: tuple[MemoryType, ...]) -> RuleIndex:
    key, version = ("rule index", types), view.index.type_version(types)
    cached_version, known = view.memo.get(key, (None, None))
    if isinstance(known, RuleIndex) and cached_version == version:
        return known
    memories = view.many(view.index.of_type(types) if types is _LISTED_TYPES else _cued_facts(view))
    index = RuleIndex(memories, [view.index.vector(memory.id) for memory in memories], known)
    view.memo[key] = (version, index)
    return index


def _cued_facts(view: View) -> list[str]:
    """Every fact with a word that can make it a rule, found by the keyword index and not by a scan."""
    queries = (f"{SAFETY_CUES} {DIET_CUES} {LIMIT_CUES}", *ORDER_CUES)
    found = (view.index.matching(query, len(view.index) or 1, FACT_TYPES[:1]) for query in queries)
    return list(dict.fromkeys(key for matches in found for key, _ in matches))


def _binds(memory: Memory) -> bool:
    retired = memory.archived or memory.superseded_at
    return not retired and can_bind(memory) and is_open(memory)


def _is_goal(memory: Memory) -> bool:
    return memory.memory_type == MemoryType.GOAL and _binds(memory) and is_active(memory)


def _entry(memory: Memory, earlier: dict[str, IndexedRule]) -> IndexedRule:
    known = earlier.get(memory.id)
    return known if known and known.memory == memory else IndexedRule.of(memory)


def _filed(entries: list[IndexedRule]) -> dict[str, list[int]]:
    """The rows by sign. An action must show all of a cue, so the rarest of its signs stands for it."""
    uses = Counter(sign for entry in entries for cue in entry.cues for sign in cue)
    rows: dict[str, list[int]] = defaultdict(list)
    for row, entry in enumerate(entries):
        for sign in {min(cue, key=uses.__getitem__) for cue in entry.cues}:
            rows[sign].append(row)
    return rows
