"""Keeping the truth current: duplicates, refinements, replacements and open conflicts."""

from meta.conflicts.reconcile import Arrival, reconcile, rehearse
from meta.conflicts.referee import Referee
from meta.conflicts.settle import Conflict, open_conflicts, reinstate, resolve

__all__ = [
    "Arrival",
    "Conflict",
    "Referee",
    "open_conflicts",
    "reconcile",
    "rehearse",
    "reinstate",
    "resolve",
]
