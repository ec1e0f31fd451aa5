"""Comparing two claims by structure alone: same subject, same scope, then polarity or value."""

from __future__ import annotations

from itertools import product, starmap

from meta.conflicts.evidence import (
    ALIKE,
    ANNOUNCED,
    APART,
    LIKELY,
    OTHERS,
    REFINES,
    RIVAL,
    SURE,
    UNCLEAR,
    Evidence,
    Grade,
)
from meta.conflicts.reading import lexicon
from meta.conflicts.reading.claims import Claim
from meta.conflicts.reading.cues import NEWS, Cue
from meta.conflicts.reading.lexicon import BE
from meta.conflicts.reading.phrases import MEASURES, TIMES, Kind
from meta.conflicts.subjects import (
    clearly_others,
    different_owners,
    in_voice_of,
    old_and_new,
    readings,
    same_subject,
    swapped_roles,
    unmentioned,
)
from meta.conflicts.values import compare_values


def compare(old: Claim, new: Claim) -> Evidence:
    """What `new`, said later, does to `old`."""
    old, new = in_voice_of(old, new), in_voice_of(new, old)
    pairs = product(readings(old, news=new.has(NEWS)), readings(new, news=new.has(NEWS)))
    evidence = max(starmap(_compare, pairs), key=lambda each: each.grade)
    if evidence.grade > Grade.OTHERS and (old.cues | new.cues) & (Cue.HEDGE | Cue.FORMERLY):
        return APART
    if new.has(Cue.ALSO) and evidence.grade not in (Grade.OTHERS, Grade.REFINES, Grade.ALIKE):
        return UNCLEAR if old.denies != new.denies else APART
    if evidence.grade > Grade.RIVAL and not _may_replace(old, new):
        return UNCLEAR
    return evidence


def _may_replace(old: Claim, new: Claim) -> bool:
    """An event stays true unless it is corrected, and a report of what happens lifts no rule."""
    if old.has(Cue.PAST) or new.has(Cue.PAST):
        once_only = old.attribute in lexicon.ONCE_ONLY and old.attribute == new.attribute
        undone = not old.has(Cue.PAST) and not old.is_directive and _opposites(old, new)
        renewed = (
            new.has(Cue.NOW) and not old.is_directive and (not old.has(Cue.PAST) or old.attribute is not None)
        )
        return (
            once_only
            or undone
            or renewed
            or new.has(Cue.CORRECTION)
            or bool(new.rejected and new.has(Cue.PAST))
        )
    if new.has(Cue.WHEN) and not new.has(NEWS | Cue.ENDED):
        return False
    return not old.is_directive or _may_amend_rule(old, new)


def _may_amend_rule(old: Claim, new: Claim) -> bool:
    """Breaking a rule doesn't lift it. That takes another rule, or "we no longer ..."."""
    if new.is_directive or new.verb == "need":
        return True
    if old.denies == new.denies:
        return new.has(NEWS)
    return new.denies and new.has(Cue.NOW) and not new.has(Cue.ENDED)


def _compare(old: Claim, new: Claim) -> Evidence:
    if different_owners(old, new) or old_and_new(old, new) or swapped_roles(old, new):
        return OTHERS
    if _rejects(old, new):
        return LIKELY
    if old.is_anaphoric or new.is_anaphoric:
        # A pronoun could be anyone, so it retires nothing unless it corrects the very same wording.
        corrects = new.has(Cue.CORRECTION) and not old.is_anaphoric and bool(old.values & new.values)
        return ANNOUNCED if corrects and compare_values(old, new).grade >= Grade.LIKELY else UNCLEAR
    if not same_subject(old, new):
        if _announces(old, new):
            return ANNOUNCED
        return OTHERS if clearly_others(old, new) else UNCLEAR
    evidence = _compare_predicates(old, new)
    return ANNOUNCED if evidence == UNCLEAR and _announces(old, new) else evidence


def _compare_predicates(old: Claim, new: Claim) -> Evidence:
    if old.denies != new.denies:
        return _compare_polarity(old, new)
    before, after = new.said_by(old), old.said_by(new)
    if before == after:
        return UNCLEAR if _crossed(old, new) else ALIKE
    if before < after:
        return REFINES if old.verb == new.verb or new.verb in lexicon.LIGHT_VERBS else UNCLEAR
    if before > after:
        return UNCLEAR if new.has(Cue.CORRECTION) else APART
    if _opposites(old, new):
        return UNCLEAR if old.has(Cue.NOT) or _crossed(old, new) else SURE if old.is_directive else LIKELY
    if old.values and (old.topic, old.values) == (new.topic, new.values):
        return ALIKE
    return compare_values(old, new)


def _rejects(old: Claim, new: Claim) -> bool:
    """Whether `new` names the old value as the one that no longer holds, in the same setting."""
    rejected = new.rejected - lexicon.TIES
    if not rejected or old.denies or new.denies or not rejected <= old.terms - old.rejected:
        return False
    if old.verb in lexicon.ATTITUDES and new.verb not in (old.verb, "prefer"):
        return False
    if rejected <= old.topic:
        # "Otto took over from Hana as treasurer" ends that role of Hana's, and no more.
        return bool(old.values) and old.values <= new.terms
    if new.verb in lexicon.RENAMING_VERBS and old.attribute != "name" and old.verb != BE:
        return False
    if old.topic and not new.is_anaphoric and not _reaches(old, new):
        return False
    if new.topic and new.is_personal and not new.topic <= old.topic | old.values - new.rejected:
        return False
    setting = new.topic.union(*(phrase.keys for phrase in new.phrases[1:] if phrase.kind() not in TIMES))
    same_place = setting - lexicon.ATTRIBUTE_NOUNS <= old.terms
    return same_place or (not new.topic and old.terms - rejected <= new.terms)


def _reaches(old: Claim, new: Claim) -> bool:
    """Whether a rejection applies to the old claim's subject. A swap does wherever the thing was used."""
    if old.is_personal or old.head in lexicon.PEOPLE:
        return old.topic <= new.terms
    if old.owner - old.speaker:
        return old.topic <= new.terms or (new.topic == {old.head} and new.subject[0].text == "the")
    return (
        new.has(Cue.INSTEAD | Cue.CORRECTION)
        or not old.topic.isdisjoint(new.terms)
        or old.owner == new.owner == old.speaker
    )


def _announces(old: Claim, new: Claim) -> bool:
    """A change or correction, in other words, that speaks of the old claim's subject and no other."""
    if not new.has(NEWS) or old.denies or new.denies or old.verb in lexicon.ATTITUDES:
        return False
    if new.may_add:
        return False
    if new.attribute and old.attribute != new.attribute and (old.attribute or new.is_personal):
        return False
    if unmentioned(new.topic, old) or (old.owner - old.speaker) - new.terms:
        return False
    missing = unmentioned(old.topic, new)
    if missing and not (missing == {old.head} and old.head not in lexicon.PEOPLE and old.topic & new.terms):
        return False
    if any(word.is_name or word.is_number for word in old.subject if word.key in missing):
        return False
    if any(
        each.preposition in lexicon.SCOPES and each.keys.isdisjoint(old.terms) for each in new.phrases[1:]
    ):
        return False
    shared = old.terms - unmentioned(old.terms, new) - (lexicon.GENERAL_NOUNS - new.terms) - {old.verb}
    other_deed = old.verb != new.verb and {old.verb, new.verb} <= old.terms | new.terms
    shared -= old.topic if old.is_personal or (other_deed and new.cues & NEWS == Cue.NOW) else frozenset()
    return bool(shared) and _kinds(old, new) & MEASURES == _kinds(new, old) & MEASURES


def _kinds(claim: Claim, other: Claim) -> set[Kind]:
    return {phrase.kind(other.terms) for phrase in claim.phrases if not phrase.keys <= other.terms}


def _compare_polarity(old: Claim, new: Claim) -> Evidence:
    """One affirms and one denies. They clash only if the denial covers what is affirmed."""
    denial, affirmation = (old, new) if old.denies else (new, old)
    denied = _denied(denial)
    if not denied or (_crossed(old, new) and not denial.has(Cue.ENDED)):
        return APART
    if beyond := denied - affirmation.terms:
        reworded = beyond == {denial.deed} and denial.values - beyond
        if reworded and affirmation.verb not in lexicon.ATTITUDES and denial.verb not in lexicon.ATTITUDES:
            if new.has(NEWS):
                return ANNOUNCED
            reverses = new.has(Cue.ENDED) or (old.is_directive and new.is_directive)
            return Evidence(Grade.ANNOUNCED, (old.deed, new.deed)) if reverses else UNCLEAR
        unrelated = denial.values.isdisjoint(affirmation.values) and (old.verb == new.verb or not denial.verb)
        narrower = affirmation.terms <= denied or (old.verb == new.verb and len(denial.phrases) > 1)
        return APART if unrelated or narrower else UNCLEAR
    if denial.has(Cue.ENDED):
        if affirmation.verb in lexicon.ATTITUDES and affirmation.verb not in denied:
            return APART
        return LIKELY if denial is new or new.has(NEWS) else UNCLEAR
    if denied == affirmation.terms:
        return SURE if old.verb == new.verb or old.is_directive else LIKELY
    excepts = any(each.preposition and each.keys.isdisjoint(denied) for each in affirmation.phrases)
    if denial is new or (new.has(NEWS) and not (excepts and old.is_directive)):
        return LIKELY
    # An exception to a wider denial leaves the rest of it standing.
    return RIVAL if old.is_directive and new.is_directive else UNCLEAR


def _denied(claim: Claim) -> frozenset[str]:
    """What a denial denies. For an ending, that leaves out when it ended."""
    if not claim.has(Cue.ENDED):
        return claim.terms
    times = (each.keys for each in claim.phrases if each.preposition and each.is_occasion)
    adverbs = {word.key for each in claim.phrases for word in each.content[1:] if word.tag == "RB"}
    return claim.terms.difference(*times) - adverbs - lexicon.TIES - lexicon.LIGHT_VERBS


def _crossed(old: Claim, new: Claim) -> bool:
    """Whether one noun plays two parts: "before nine" and "after nine", "from prod" and "to prod"."""
    first, second = ({each.keys: each.preposition for each in claim.phrases} for claim in (old, new))
    return any(
        first[keys] != second[keys] and {first[keys], second[keys]} <= lexicon.DIRECTIONS
        for keys in first.keys() & second.keys()
    )


def _opposites(old: Claim, new: Claim) -> bool:
    """Whether the claims differ in one word, and that by its antonym."""
    first, second = (one.terms - other.terms for one, other in ((old, new), (new, old)))
    if new.has(Cue.PAST):
        second = second.difference(*(each.keys for each in new.phrases if each.is_occasion))
    if len(first) != 1 or len(second) != 1 or (old.verb == new.verb != BE and old.verb in lexicon.ATTITUDES):
        return False
    short, long = sorted(first | second, key=len)
    return {short, long} in lexicon.OPPOSITES or any(
        long == each + short for each in lexicon.NEGATIVE_PREFIXES
    )
