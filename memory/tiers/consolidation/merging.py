"""Folding together near-duplicates that the write path didn't absorb, such as those that an edit made."""

from __future__ import annotations

import re
from datetime import datetime

from graph.language.vocabulary import word_set
from graph.records import CLAIM_TYPES, Memory
from graph.view import Draft
from memory.tiers.long_term.quoting import STATED
from meta.conflicts.repeats import absorb, can_absorb

NEIGHBOURS = 4
LEAST_SIMILARITY = 0.85
FILLERS = word_set("a an the really actually just also very currently still please indeed")
"""Two statements that differ only in these say the same."""
_MARKS = re.compile(r"[,.!;]+(?=\s|$)")


def merge_into_twin(draft: Draft, memory: Memory, now: datetime) -> str | None:
    """If a current claim says the same, fold the newer into the older, and give the newer's id."""
    if memory.memory_type not in CLAIM_TYPES or not memory.is_current(now):
        return None
    near = draft.index.nearest(draft.index.vector(memory.id), NEIGHBOURS, [memory.memory_type])
    for other in draft.many(key for key, cosine in near if key != memory.id and cosine >= LEAST_SIMILARITY):
        kept, folded = sorted((memory, other), key=lambda each: (each.at, each.order))
        if are_duplicates(kept, folded):
            draft.put(_joined(kept, folded), action="merge")
            # Its turns are as true as before, so they pass to the kept one and are not marked outdated.
            draft.put(folded.replace(superseded_by=kept.id, superseded_at=folded.at), action="merge")
            return folded.id
    return None


def are_duplicates(kept: Memory, folded: Memory) -> bool:
    """The same words in the same order but for fillers. Nearness in meaning can't tell 41 from 42."""
    own = {kind: value for kind, value in folded.details.items() if kind not in ("rule", "decay", STATED)}
    return (
        _wording(kept.text) == _wording(folded.text)
        and kept.authority is folded.authority
        and not (kept.conflicts or folded.conflicts)
        and can_absorb(kept, folded.replace(details=own))
    )


def _joined(kept: Memory, folded: Memory) -> Memory:
    for time in (folded.at, *folded.repeated_at):
        kept = absorb(kept, folded.replace(at=time))
    return kept.replace(details=kept.details | {STATED: True}) if folded.details.get(STATED) else kept


def _wording(text: str) -> list[str]:
    first, *rest = _MARKS.sub("", text).split() or [""]
    # Only the first word's capital is free: "plan A" is not "plan".
    return [word for word in (first.lower(), *rest) if word not in FILLERS]
