"""Checking an action against what is remembered, before it happens."""

from meta.coherence.checker import Checker
from meta.coherence.guarding import guard
from meta.coherence.listing import Rule, list_rules, rule_of
from meta.coherence.replay import Replayed, replay
from meta.coherence.verdict import ActionBlocked, Reminder, Verdict, Violation

__all__ = [
    "ActionBlocked",
    "Checker",
    "Reminder",
    "Replayed",
    "Rule",
    "Verdict",
    "Violation",
    "guard",
    "list_rules",
    "replay",
    "rule_of",
]
