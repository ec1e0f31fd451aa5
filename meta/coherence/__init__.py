"""Checking an action against what is remembered, before it happens."""

from meta.coherence.checker import Checker
from meta.coherence.guarding import guard
from meta.coherence.rule_index import Rule, list_rules
from meta.coherence.verdict import ActionBlocked, Verdict, Violation

__all__ = ["ActionBlocked", "Checker", "Rule", "Verdict", "Violation", "guard", "list_rules"]
