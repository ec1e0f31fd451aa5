"""The server's shared rules bind every key, even one that may not read the namespaces that hold them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from graph.namespace import Namespace
from memory.interfaces.keys import Key
from memory.interfaces.views import view_for
from memory.manager import MemoryManager
from memory.tiers.long_term import LongTermMemory
from meta.coherence import Checker, Verdict
from meta.coherence.inquiry import Inquiry
from meta.coherence.verdict import Severity, decide
from meta.policies.history import RecordedHistory

REASONS = {"block": "The action breaks a shared rule.", "warn": "The action may break a shared rule."}
UNJUDGED = "they are shared rules, and only a key that can read them is told why."


def bound_view(manager: MemoryManager, key: Key, namespace: str | None) -> MemoryManager:
    """As `view_for`, and its checks also meet the rules of the shared namespaces that it can't read."""
    view = view_for(manager, key, namespace)
    if unread := [name for name in manager.settings.shared_namespaces if not key.reaches(name)]:
        view.long_term = _BoundMemory(view.long_term, unread)
    return view


class _BoundMemory(LongTermMemory):
    def __init__(self, plain: LongTermMemory, unread: Sequence[str]) -> None:
        super().__init__(plain.namespace, plain.settings)
        self._unread = [replace(self.namespace, name=name, read_only=True) for name in dict.fromkeys(unread)]

    def checker(self) -> Checker:
        return _BoundChecker(**vars(super().checker()), unread=self._unread)


@dataclass(frozen=True)
class _BoundChecker(Checker):
    """It makes two checks. In one, a key's own policy could ask what the unread namespaces know."""

    unread: Sequence[Namespace] = field(kw_only=True)

    def check(self, action: object, **options: Any) -> Verdict:
        own = super().check(action, **options)
        if own.decision == "block":
            return own
        settings = {name: value for name, value in vars(self).items() if name != "unread"}
        caller = Checker(**settings | {"shared": [*self.shared, *self.unread]})
        rules = _UnreadRules(
            **settings | {"namespace": self.unread[0], "shared": self.unread[1:]}, caller=caller
        )
        history = options.get("history") or RecordedHistory(self.namespace, options.get("session"))
        found = rules.check(action, **options | {"extra_rules": (), "history": history})
        return own if found.decision == "allow" else self._joined(own, _withheld(found, self.on_unchecked))

    def _joined(self, own: Verdict, shared: Verdict) -> Verdict:
        unchecked = dict.fromkeys(own.unchecked + shared.unchecked, "")
        both = decide(own.violations + shared.violations, unchecked, self.on_unchecked)
        return both.replace(
            reasoning="\n".join(each.reasoning for each in (shared, own) if each.decision != "allow"),
            reminders=own.reminders if both.should_proceed else [],
        )


@dataclass(frozen=True)
class _UnreadRules(Checker):
    """They see the caller's facts beside their own, and what they find goes to the caller's events."""

    caller: Checker = field(kw_only=True)

    def inquiry(self, *arguments: Any, **options: Any) -> Inquiry:
        return self.caller.inquiry(*arguments, **options)

    def _record(self, kind: str, verdict: Verdict, *arguments: Any, **options: Any) -> None:
        self.caller._record(kind, _withheld(verdict, self.on_unchecked), *arguments, **options)


def _withheld(verdict: Verdict, on_unchecked: Severity) -> Verdict:
    """The decision and the rules' ids, without their words, the facts in a reason, or any advice."""
    violations = [
        each.replace(rule=f"{each.memory_id}, which this key can't read", reason=REASONS[each.severity])
        for each in verdict.violations
    ]
    return decide(violations, dict.fromkeys(verdict.unchecked, UNJUDGED), on_unchecked)
