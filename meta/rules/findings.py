"""What a check is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import NamedTuple

from graph.language.models import Entailment
from meta.rules.action import Action


class Breach(NamedTuple):
    reason: str
    judged_by: str
    sure: bool


@dataclass(frozen=True)
class Case:
    """An action, as it stands before one rule."""

    action: Action
    now: datetime
    zone: tzinfo
    similarity: float
    """The cosine between the action and the rule."""
    entail: Callable[[str, str], Entailment]
    """Premise and hypothesis. It may raise, to put the rule off or to give it up."""
    names: frozenset[str] = frozenset()
    """The people that the rule names."""
    is_taste: bool = False
    """Whether the rule is a preference."""
    rule: str = ""
    """The whole of the rule's text."""
