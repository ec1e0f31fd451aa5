"""The advice that bears on an action."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from datetime import datetime

from graph.language.models import Models
from meta.actions import Action
from meta.actions.words import LIGHT, stems
from meta.coherence.rule_index import RuleIndex
from meta.coherence.verdict import Reminder

MOST = 2
BEARS, CROWDING = 0.3, 0.052
"""Of the cosine and what shared words add. It rises with the log of the rules' number."""
SHARED_WORD, SHARED_LITERAL = 0.04, 0.15
SHOWN = 300


def reminders_for(
    action: Action, indexes: Sequence[RuleIndex], models: Models, now: datetime
) -> list[Reminder]:
    if action.only_looks or not any(index.advice for index in indexes):
        return []
    text = _in_words(action)
    vector, terms, scored = models.embed_query(text[:SHOWN]), stems(text) - LIGHT, []
    least = BEARS + CROWDING * math.log(sum(len(index.advice) for index in indexes))
    for index in indexes:
        cosines = (index.vectors[index.advice] @ vector).tolist() if index.advice else []
        for cosine, row in sorted(zip(cosines, index.advice, strict=True), reverse=True)[:40]:
            rule = index.entries[row].memory
            literals = (each for each in re.findall(r"`([^`]{3,80})`", rule.text) if each in text)
            shared = SHARED_WORD * min(len(stems(rule.text[:2_000]) & terms), 3) + SHARED_LITERAL * any(
                literals
            )
            if cosine + shared >= least and rule.is_current(now):
                scored.append((cosine + shared, Reminder(memory_id=rule.id, rule=rule.text)))
    return [reminder for _, reminder in sorted(scored, key=lambda each: -each[0])[:MOST]]


def _in_words(action: Action) -> str:
    """An edit by the end of its path and the lines that are new, since the rest is alike in all."""
    if action.is_shell or not action.edit.added:
        return action.text[:2_000]
    old = set(action.edit.removed.splitlines())
    new = " ".join(line.strip() for line in action.edit.added[:20_000].splitlines() if line not in old)
    path = "/".join(action.paths[0][0].split("/")[-2:]) if action.paths else ""
    return f"{path}: {new}"[:2_000]
