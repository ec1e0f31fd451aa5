"""Which pairs are worth the entailment model's opinion when structure finds no clash.

The model calls most pairs of different statements contradictory, so what plainly adds up never reaches it.
"""

from __future__ import annotations

from itertools import product

from meta.conflicts.evidence import Grade
from meta.conflicts.reading.claims import Claim
from meta.conflicts.reading.cues import NEWS, Cue
from meta.conflicts.reading.lexicon import BE
from meta.conflicts.subjects import different_owners


def leaves_doubt(old: list[Claim], new: list[Claim], grade: Grade) -> bool:
    """Structure is trusted to clear two plain statements, but not loose talk of several clauses."""
    if not old or not new or _own_lives(old, new) or _separate_events(old, new):
        return False
    if all(claim.is_directive for claim in old + new) and _add_up(old, new):
        return False
    if len(old) > 1 or len(new) > 1:
        is_vague = any(claim.is_anaphoric or not claim.subject for claim in old + new)
        return grade > Grade.OTHERS or is_vague or _one_denies(old, new)
    both_ended = old[0].has(Cue.ENDED) and new[0].has(Cue.ENDED)
    return grade > Grade.APART and not both_ended and not _other_ties(old[0], new[0])


def _own_lives(old: list[Claim], new: list[Claim]) -> bool:
    """Whether two speakers each tell of themselves, and not of the other. The model hears one "I"."""
    first, second = old[0].speaker, new[0].speaker
    personal = all(any(claim.owner == claim.speaker for claim in claims) for claims in (old, new))
    return (
        first != second
        and personal
        and first.isdisjoint(mentioned(new))
        and second.isdisjoint(mentioned(old))
    )


def _separate_events(old: list[Claim], new: list[Claim]) -> bool:
    """Whether each reports a happening, and none is denied. The model takes any two for one."""
    reports = all(any(claim.has(Cue.PAST) and claim.verb != BE for claim in claims) for claims in (old, new))
    dated = any(claim.has(Cue.WHEN) for claim in old + new)
    return (
        reports
        and dated
        and not any(claim.has(Cue.CORRECTION) for claim in new)
        and not _one_denies(old, new)
    )


def _one_denies(old: list[Claim], new: list[Claim]) -> bool:
    """Whether something is affirmed in one and denied in the other."""
    opposed = ((one, other) for one, other in product(old, new) if one.denies != other.denies)
    return any(one.terms & other.terms and not different_owners(one, other) for one, other in opposed)


def _other_ties(old: Claim, new: Claim) -> bool:
    """Whether they tie the subject to different names by different verbs: "manages Ana", "knows Mei"."""
    objects = [claim.phrase("") for claim in (old, new)]
    named = all(each and all(word.is_name for word in each.content) for each in objects)
    return named and old.verb != new.verb and old.values.isdisjoint(new.values) and not new.has(NEWS)


def _add_up(old: list[Claim], new: list[Claim]) -> bool:
    """Whether two instructions can both be followed: both only forbid, or they have nothing in common."""
    return all(claim.denies for claim in old + new) or mentioned(old).isdisjoint(mentioned(new))


def mentioned(claims: list[Claim]) -> frozenset[str]:
    """All that the claims speak of, the values that they reject included."""
    return frozenset[str]().union(*(claim.terms | claim.rejected for claim in claims))
