"""Restating an event as the state that it leaves: "stopped X" is "not X", "moved X to Y" is "X is Y"."""

from __future__ import annotations

from dataclasses import replace

from meta.conflicts.reading import lexicon
from meta.conflicts.reading.claims import Claim
from meta.conflicts.reading.cues import Cue
from meta.conflicts.reading.lexicon import stem
from meta.conflicts.reading.phrases import MEASURES, Kind, Phrase
from meta.conflicts.reading.words import Word


def as_state(claim: Claim) -> Claim:
    """The claim that holds after this one's event, or the claim itself if it tells of no change."""
    if Cue.FORMERLY | Cue.NOT | Cue.NOW in claim.cues:
        return replace(claim, cues=claim.cues & ~(Cue.FORMERLY | Cue.PAST))
    if claim.has(Cue.NOT) and not claim.has(Cue.ENDED):
        return claim
    readers = (_preference, _beginning, _swap, _ending, _change)
    return next(filter(None, (read(claim) for read in readers)), claim)


def _preference(claim: Claim) -> Claim | None:
    """To prefer tea to coffee is to reject coffee."""
    worse = claim.phrase("to", "over")
    return _rejecting(claim, worse) if claim.verb == "prefer" and worse and claim.phrase("") else None


def _beginning(claim: Claim) -> Claim | None:
    if not claim.has(Cue.PAST):
        return None
    thing = claim.phrase("")
    went = claim.verb == "go" and claim.phrases == (thing,) and claim.phrases[0].kind() is Kind.QUALITY
    if went or (claim.verb in lexicon.ACQUIRING_VERBS and claim.attribute):
        return _present(claim, Cue.CHANGED)
    if claim.verb in lexicon.BEGINNING_VERBS and thing and not thing.is_definite and not claim.phrase("in"):
        return replace(_present(claim, Cue.NOW), verb="")
    return None


def _swap(claim: Claim) -> Claim | None:
    """Each of "replaced X with Y", "Y replaced X" and "X was renamed Y" rejects X."""
    thing = claim.phrase("")
    if (
        claim.attribute == "name"
        and claim.has(Cue.NOW)
        and claim.passive
        and claim.topic
        and claim.is_personal
    ):
        claim = replace(claim, verb=stem("rename"))
    traded = (
        claim.verb in lexicon.TRADING_VERBS and claim.phrase("for") and thing and thing.keys - lexicon.TIES
    )
    if not (claim.verb in lexicon.SWAP_VERBS or traded) or not _happened(claim) or not claim.phrases:
        return None
    swapped = _present(claim, Cue.CHANGED | Cue.INSTEAD)
    if claim.verb in lexicon.RENAMING_VERBS and claim.topic and not claim.is_personal and claim.passive:
        return replace(swapped, verb="call", cues=swapped.cues & ~Cue.CHANGED)
    if claim.passive or (claim.topic and not thing):
        return replace(swapped, subject=(), rejected=claim.topic)
    swapped = _rejecting(swapped, claim.phrases[0])
    if claim.verb == stem("replace") and claim.topic and not claim.phrase("with"):
        return replace(swapped, subject=(), phrases=(Phrase("", claim.subject), *swapped.phrases))
    return swapped


def _ending(claim: Claim) -> Claim | None:
    if claim.attribute in lexicon.ONCE_ONLY and not claim.phrases[0].is_occasion:
        return None
    thing = claim.phrase("")
    if thing and claim.verb in ("give", "throw") and thing.content[-1].text == "away" and _happened(claim):
        gone = Phrase("", thing.words[: thing.words.index(thing.content[-1])])
        if gone.keys:
            return replace(_present(claim, Cue.NOT | Cue.ENDED), verb="", phrases=(gone,))
    ordered = claim.verb in lexicon.STOPPING_VERBS and not claim.subject and not _happened(claim)
    ends = claim.verb in lexicon.ENDING_VERBS and (_happened(claim) or ordered) and not _shifts(claim)
    if not (ends or claim.has(Cue.ENDED)):
        return None
    return replace(_present(claim, Cue.NOT | Cue.ENDED | (Cue.RULE if ordered else Cue.NONE)), verb="")


def _change(claim: Claim) -> Claim | None:
    goal = claim.phrase(
        "to", "into", "onto", *(("in", "with") if claim.verb in lexicon.REMAKING_VERBS else ())
    )
    goal = goal or (claim.phrase("until") if claim.passive or claim.phrase("") else None)
    becomes = claim.verb in lexicon.BECOMING_VERBS and claim.phrase("") and not claim.passive
    becomes = becomes and not claim.joins_a_group
    changes = (claim.verb in lexicon.CHANGE_VERBS and goal) or becomes or _shifts(claim)
    if not (claim.has(Cue.CHANGED) or (changes and _happened(claim))):
        return None
    changed = _present(claim, Cue.CHANGED)
    if origin := claim.phrase("from", "off"):
        changed = _rejecting(changed, origin)
    if goal and (thing := claim.phrase("")):
        # What Ana switches is Ana's, but what she moves or raises may be anyone's.
        owner = claim.subject if claim.verb == "switch" and claim.topic else ()
        subject = owner + thing.words
        if claim.topic and thing.words[0].text in ("his", "her", "their", "its"):
            subject = (*claim.subject, Word("'s", "'s", "POS"), *thing.words[1:])
        return replace(_without(changed, thing), subject=subject, passive=True)
    return changed


def _happened(claim: Claim) -> bool:
    return (
        claim.has(Cue.PAST)
        or (claim.passive and not claim.has(Cue.RULE))
        or claim.verb in lexicon.UNMARKED_PASTS
    )


def _shifts(claim: Claim) -> bool:
    """Whatever the verb, a thing that went to an amount or a date has changed: "slipped to 15 March"."""
    goal = claim.phrase("to")
    if goal is None or goal.kind() not in MEASURES or not claim.has(Cue.PAST):
        return False
    return claim.verb in lexicon.ENDING_VERBS or (claim.phrases[0] is goal and not claim.is_personal)


def _present(claim: Claim, cues: Cue) -> Claim:
    return replace(claim, cues=claim.cues & ~Cue.PAST | cues)


def _without(claim: Claim, phrase: Phrase) -> Claim:
    return replace(claim, phrases=tuple(each for each in claim.phrases if each is not phrase))


def _rejecting(claim: Claim, phrase: Phrase) -> Claim:
    return replace(_without(claim, phrase), rejected=claim.rejected | phrase.keys)
