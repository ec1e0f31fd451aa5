"""A denial in other words: "Cheques are no longer taken here" against "We accept cheques".

The entailment model finds contradictions everywhere, but it is a fair judge of paraphrase. So the denial is
turned into what it denies, and the model is asked whether that says the same as the other statement.
"""

from __future__ import annotations

import re

from meta.conflicts.reading.claims import Claim, Statement
from meta.conflicts.reading.cues import CUE_PHRASES, NEWS, Cue
from meta.conflicts.subjects import different_owners, swapped_roles, unmentioned

_DENIALS = [
    (r"\bno longer |\bnot |\bnever |n['’]t\b(?<!can.t)(?<!won.t)| at all\b", ""),
    (r"(?<=there['’]s )no\b|(?<=\bis )no\b|(?<=\bhas )no\b|(?<=\bhave )no\b", "a"),
    (r"\b(?:stopped|quit|given up|gave up)(?= \w+ing\b)", "kept"),
]
_UNSURE = Cue.HEDGE | Cue.FORMERLY | Cue.WHEN | Cue.ALSO | Cue.PAST


def affirmations(old: Statement, new: Statement) -> tuple[str, str] | None:
    """Both as plain affirmations, if one denies what may be the other. Then they clash if these agree."""
    if len(old.claims) != 1 or len(new.claims) != 1 or not _may_reverse(old.claims[0], new.claims[0]):
        return None
    denial, other = (old, new) if old.claims[0].denies else (new, old)
    plain = _without_news(denial.text)
    for pattern, replacement in _DENIALS:
        affirmed = re.sub(pattern, replacement, plain, flags=re.IGNORECASE)
        if affirmed != plain:
            return _tidy(affirmed), _tidy(_without_news(other.text))
    return None


def _may_reverse(old: Claim, new: Claim) -> bool:
    if old.denies == new.denies or not new.has(NEWS | Cue.ENDED) or (old.cues | new.cues) & _UNSURE:
        return False
    if old.compound or old.is_anaphoric or different_owners(old, new) or swapped_roles(old, new):
        return False
    names = frozenset(word.key for word in old.words + new.words if word.is_name or word.is_number)
    if unmentioned(names, old) or unmentioned(names, new) or old.terms.isdisjoint(new.terms):
        return False
    return new.is_directive or not old.is_directive  # a report of what happens lifts no rule


def _without_news(text: str) -> str:
    for cue, pattern in CUE_PHRASES:
        if cue in NEWS:
            text = pattern.sub("", text)
    return text


def _tidy(text: str) -> str:
    text = " ".join(text.split()).strip(" ,:;.!")
    return f"{text[:1].upper()}{text[1:]}."
