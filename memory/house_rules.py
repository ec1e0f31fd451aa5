"""The rules of a manager's own namespace, as they bind the users whom a graph serves with it.

Only constraints, commitments and identity do. Its preferences, safety facts and goals are about whoever
uses that namespace, and a verdict or a prompt would quote them.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from datetime import datetime

from graph.namespace import Namespace
from graph.records import Memory, MemoryType, utc_now
from graph.view import View
from memory.tiers.context.gathering import standing
from memory.tiers.long_term import LongTermMemory
from meta.actions import Action
from meta.coherence import Checker
from meta.coherence.checker import RuleSource
from meta.coherence.inquiry import Inquiry
from meta.coherence.rule_index import RuleIndex
from meta.policies.history import History

_TYPES = (MemoryType.CONSTRAINT, MemoryType.COMMITMENT, MemoryType.IDENTITY)


def house_rules(house: LongTermMemory, user: LongTermMemory) -> list[Memory]:
    """Those that the user's own context would not show."""
    if _reads(user, house):
        return []
    with house.namespace.read() as view:
        return [memory for memory in standing(view, utc_now()) if memory.memory_type in _TYPES]


def under_house_rules(house: LongTermMemory, user: LongTermMemory) -> LongTermMemory:
    """The user's tier, whose checks also apply the house's rules."""
    return user if _reads(user, house) else _Guest(user, house.namespace)


def _reads(user: LongTermMemory, house: LongTermMemory) -> bool:
    return house.namespace.name in (each.name for each in (user.namespace, *user.shared))


class _Guest(LongTermMemory):
    def __init__(self, user: LongTermMemory, house: Namespace) -> None:
        super().__init__(user.namespace, user.settings)
        self._house = house

    def checker(self) -> Checker:
        return _GuestChecker(**vars(super().checker()), house=self._house)


@dataclass(frozen=True)
class _GuestChecker(Checker):
    house: Namespace = field(kw_only=True)

    def inquiry(self, action: Action, now: datetime, history: History, failure: str = "") -> Inquiry:
        """A rule about competitors needs the house's facts, which say who they are."""
        with_facts = replace(self, shared=[*self.shared, self.house])
        return Checker.inquiry(with_facts, action, now, history, failure)

    def _sources(self) -> list[RuleSource]:
        return [*super()._sources(), (self.house, lambda view: [_index(view)])]


def _index(view: View) -> RuleIndex:
    version = view.index.type_version(_TYPES)
    known_version, index = view.memo.get("house rules", (None, None))
    if not isinstance(index, RuleIndex) or known_version != version:
        rules = view.many(view.index.of_type(_TYPES))
        index = RuleIndex(rules, [view.index.vector(rule.id) for rule in rules], index)
        view.memo["house rules"] = (version, index)
    return index
