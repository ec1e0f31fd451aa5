"""The server's shared rules bind every key, even one that may not read the namespaces that hold them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from graph.namespace import Namespace
from graph.records import Memory
from memory.interfaces.keys import Key
from memory.interfaces.views import view_for
from memory.manager import MemoryManager
from memory.settings import Settings
from memory.tiers.long_term import LongTermMemory
from meta.coherence import Checker, Verdict
from meta.coherence.checker import RuleSource
from meta.coherence.rule_index import rule_indexes
from meta.coherence.verdict import Severity, decide
from meta.policies.history import History

REASONS = {"block": "The action breaks a shared rule.", "warn": "The action may break a shared rule."}
UNJUDGED = "they are shared rules, and only a key that can read them is told why."


def bound_view(manager: MemoryManager, key: Key, namespace: str | None) -> MemoryManager:
    """As `view_for`, and its checks also meet the rules of the shared namespaces that it can't read."""
    view = view_for(manager, key, namespace)
    if unread := [name for name in manager.settings.shared_namespaces if not key.reaches(name)]:
        view.long_term = _BoundMemory(view.long_term.namespace, view.settings, unread)
    return view


class _BoundMemory(LongTermMemory):
    def __init__(self, namespace: Namespace, settings: Settings, unread: Sequence[str]) -> None:
        super().__init__(namespace, settings)
        self._unread = list(dict.fromkeys(unread))

    def moved_to(self, namespace: Namespace, settings: Settings) -> LongTermMemory:
        return _BoundMemory(namespace, settings, self._unread)

    def checker(self) -> Checker:
        plain = super().checker()
        unread = [replace(self.namespace, name=name, read_only=True) for name in self._unread]
        rules = _UnreadRules(**vars(replace(plain, shared=[*plain.shared, *unread])), unread=unread)
        return _BoundChecker(**vars(plain), unread_rules=rules)


@dataclass(frozen=True)
class _BoundChecker(Checker):
    """It makes two checks. In one, a key's own policy could ask what the unread namespaces know."""

    unread_rules: Checker = field(kw_only=True)

    def check(
        self,
        action: object,
        *,
        now: datetime,
        extra_rules: Sequence[Memory] = (),
        session: str | None = None,
        history: History | None = None,
    ) -> Verdict:
        own = super().check(action, now=now, extra_rules=extra_rules, session=session, history=history)
        if own.decision == "block":
            return own
        found = self.unread_rules.check(action, now=now, session=session, history=history)
        return own if found.decision == "allow" else self._joined(own, _withheld(found, self.on_unchecked))

    def looks_back(self) -> bool:
        return super().looks_back() or self.unread_rules.looks_back()

    def _joined(self, own: Verdict, shared: Verdict) -> Verdict:
        unchecked = dict.fromkeys(own.unchecked + shared.unchecked, "")
        both = decide(own.violations + shared.violations, unchecked, self.on_unchecked)
        return both.replace(
            reasoning="\n".join(each.reasoning for each in (shared, own) if each.decision != "allow"),
            reminders=own.reminders if both.should_proceed else [],
        )


@dataclass(frozen=True)
class _UnreadRules(Checker):
    """Only those rules. They see the caller's facts and history, and its events get what they find."""

    unread: Sequence[Namespace] = field(kw_only=True)

    def _sources(self) -> list[RuleSource]:
        return [(namespace, rule_indexes) for namespace in self.unread]

    def _record(self, kind: str, verdict: Verdict, *arguments: Any, **options: Any) -> None:
        super()._record(kind, _withheld(verdict, self.on_unchecked), *arguments, **options)


def _withheld(verdict: Verdict, on_unchecked: Severity) -> Verdict:
    """The decision and the rules' ids, without their words, the facts in a reason, or any advice."""
    violations = [
        each.replace(rule=f"{each.memory_id}, which this key can't read", reason=REASONS[each.severity])
        for each in verdict.violations
    ]
    return decide(violations, dict.fromkeys(verdict.unchecked, UNJUDGED), on_unchecked)
