"""The advice that bears on an action."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime

from graph.errors import ModelUnavailable
from graph.language.models import Models
from graph.language.warming import is_on_its_way
from meta.actions import Action
from meta.actions.pieces import changed_lines, in_brief
from meta.actions.words import LIGHT, stems
from meta.coherence.rule_index import IndexedRule, RuleIndex
from meta.coherence.verdict import Reminder

MOST, MOST_JUDGED, MOST_READ = 2, 4, 40
NEAR = 0.15
"""Of the cosine and what shared words add. Below it the judge is not asked."""
SHARED_WORD, SHARED_LITERAL, PER_LOG_ODDS = 0.04, 0.15, 0.1
BEARS, CROWDING = 0.04, 0.1
"""The score that a reminder needs. It rises with the log of the rules' number."""
BEARS_UNJUDGED, CROWDING_UNJUDGED = 0.3, 0.052
SHOWN = 300


def reminders_for(
    action: Action, indexes: Sequence[RuleIndex], models: Models, now: datetime, *, is_late: bool = False
) -> list[Reminder]:
    """The nearest advice, ranked again by how likely the judge finds it that the action goes against it.

    Where the judge is missing, or would keep the verdict waiting, nearness alone decides. A server that has
    yet to load the embedder gives none.
    """
    count = sum(len(index.advice) for index in indexes)
    if action.only_looks or not count or is_on_its_way(models, "embedder"):
        return []
    found = (each for each in _near(action, indexes, models) if each[1].memory.is_current(now))
    scored = sorted(found, key=lambda each: -each[0])[:MOST_JUDGED]
    least = BEARS_UNJUDGED + CROWDING_UNJUDGED * math.log(count)
    if not (is_late or is_on_its_way(models, "rule_judge")):
        with suppress(ModelUnavailable):
            scored, least = _judged(action, scored, models), BEARS + CROWDING * math.log(count)
    bearing = (entry.memory for score, entry in scored[:MOST] if score >= least)
    return [Reminder(memory_id=rule.id, rule=rule.text) for rule in bearing]


def _judged(
    action: Action, near: Sequence[tuple[float, IndexedRule]], models: Models
) -> list[tuple[float, IndexedRule]]:
    answers = models.judge_actions([(in_brief(action), entry.wording) for _, entry in near])
    scored = (
        (nearness + PER_LOG_ODDS * math.log((breaks + 1e-4) / (1 - breaks + 1e-4)), entry)
        for (nearness, entry), (breaks, _) in zip(near, answers, strict=True)
    )
    return sorted(scored, key=lambda each: -each[0])


def _near(
    action: Action, indexes: Sequence[RuleIndex], models: Models
) -> Iterator[tuple[float, IndexedRule]]:
    text = _in_words(action)
    vector, terms = models.embed_query(text[:SHOWN]), stems(text) - LIGHT
    for index in indexes:
        rows = sorted({*index.advice} - index.elsewhere(action))
        cosines = (index.vectors[rows] @ vector).tolist() if rows else []
        for cosine, row in sorted(zip(cosines, rows, strict=True), reverse=True)[:MOST_READ]:
            rule = index.entries[row].memory.text[:2_000]
            has_literal = any(each in text for each in re.findall(r"`([^`]{3,80})`", rule))
            shared = SHARED_WORD * min(len(stems(rule) & terms), 3) + SHARED_LITERAL * has_literal
            if cosine + shared >= NEAR:
                yield cosine + shared, index.entries[row]


def _in_words(action: Action) -> str:
    """An edit by the end of its path and the lines that are new."""
    if action.is_shell or not action.edit.added:
        return action.text[:2_000]
    added, _ = changed_lines(action)
    path = "/".join(action.paths[0][0].split("/")[-2:]) if action.paths else ""
    return f"{path}: {' '.join(added)}"[:2_000]
