"""Whether two claims are about the same person or thing."""

from __future__ import annotations

from dataclasses import replace

from meta.conflicts.reading import lexicon
from meta.conflicts.reading.claims import Claim
from meta.conflicts.reading.cues import NEWS, Cue
from meta.conflicts.reading.lexicon import BE
from meta.conflicts.reading.phrases import TIMES, Phrase


def readings(claim: Claim, *, news: bool) -> list[Claim]:
    """The claim, and where it names the holder of a role, also the claim turned round.

    "Dov is my manager" gives "my manager is Dov". Most roles can be shared, so unless the role
    is known to have one holder, this takes `news`: the word that something has changed.
    """
    if not claim.phrases or not claim.topic or not claim.is_personal or claim.passive:
        return [claim]
    role, *rest = claim.phrases
    if role.preposition or any(each.kind() in TIMES for each in rest):
        return [claim]
    subject = role.words + tuple(word for phrase in rest for word in phrase.words)
    if claim.verb == BE and role.is_definite and (news or role.keys & lexicon.ATTRIBUTE_NOUNS):
        return [claim, replace(claim, subject=subject, phrases=(Phrase("", claim.subject),))]
    named = role.is_definite or role.words[-1].is_name
    if news and named and lexicon.ATTRIBUTES.get(f"{claim.verb} by") == "responsible":
        return [claim, replace(claim, subject=subject, phrases=(Phrase("by", claim.subject),), passive=True)]
    return [claim]


def in_voice_of(claim: Claim, other: Claim) -> Claim:
    """Read what Bo says of Ana as if she had said it, so that it can meet her own "I"."""
    names_speaker = other.owner == other.speaker and other.speaker <= claim.topic
    return replace(claim, speaker=other.speaker) if names_speaker and claim.owner != claim.speaker else claim


def unmentioned(keys: frozenset[str], claim: Claim) -> frozenset[str]:
    """The keys that a claim has no form of. "Linter" is a form of "lint"."""
    found = {
        key for key in keys for term in claim.terms if key == term or _derived(*sorted((key, term), key=len))
    }
    return keys - found - lexicon.GENERAL_NOUNS


def _derived(base: str, word: str) -> bool:
    return len(base) > 2 and word.startswith(base) and word.removeprefix(base) in lexicon.SUFFIXES


def different_owners(old: Claim, new: Claim) -> bool:
    """Whether one is Ana's and the other Bo's, as when two speakers each say "I"."""
    if old.speaker == new.speaker and old.owner == old.speaker and new.owner <= old.topic - {old.head}:
        return False  # "the limit on our road" is "our road's limit"
    return bool(old.owner and new.owner) and old.owner != new.owner


def swapped_roles(old: Claim, new: Claim) -> bool:
    """Whether the one done to is now the doer: "I visit my aunt", "my aunt visits me"."""
    same_deed = old.verb == new.verb and old.verb not in ("", BE) and not (old.passive or new.passive)
    swapped = bool(old.subject and new.topic) and new.topic <= old.values and old.topic <= new.values
    return same_deed and swapped and old.topic != new.topic and (new.denies or not new.has(NEWS))


def old_and_new(old: Claim, new: Claim) -> bool:
    """Whether they are "the old boiler" and "the new boiler", which stand side by side."""
    return "old" in old.topic and "old" not in new.terms and new.has(Cue.NOW)


def same_subject(old: Claim, new: Claim) -> bool:
    """Whether both are about one thing, allowing for another order of words or a shorter name."""
    if old.verb != new.verb and old.terms == new.terms and (old.has(Cue.RULE) or new.has(Cue.RULE)):
        return True
    if not old.subject or not new.subject:
        return _speaks_of(old, new) and _speaks_of(new, old)
    if not old.topic or not new.topic:
        return old.topic == new.topic or _speaker_and_thing(old, new)
    if old.topic.isdisjoint(new.topic):
        bans_its_object = old.has(Cue.RULE) and Cue.RULE | Cue.NOT in new.cues and new.verb == BE
        return (new.has(Cue.ENDED) or bans_its_object) and new.topic <= old.terms
    if (old.owner - old.speaker) - new.terms or (new.owner - new.speaker) - old.terms:
        return False
    missing, added = old.topic - new.terms, new.topic - old.terms
    if added:
        return not missing and (
            _names_attribute(added, old) or (added <= lexicon.GENERAL_NOUNS and new.has(Cue.CHANGED))
        )
    return not missing or _is_short_name(old, new, missing)


def clearly_others(old: Claim, new: Claim) -> bool:
    """Whether no wording could make these two subjects one: "Locker 41" and "Locker 42"."""
    if old.topic and new.topic:
        return True
    return any(claim.topic and (claim.is_personal or claim.owner) for claim in (old, new))


def _speaks_of(claim: Claim, other: Claim) -> bool:
    """For a clause with no subject: whether it mentions the other's."""
    missing = other.topic - claim.terms
    return (
        bool(claim.subject) or not missing or (missing < other.topic and missing <= lexicon.ATTRIBUTE_NOUNS)
    )


def _speaker_and_thing(old: Claim, new: Claim) -> bool:
    """One has "I" or "we" for its subject, and mentions the other's: "we're on Node 22"."""
    spoken, thing = (new, old) if old.topic else (old, new)
    named = thing.topic - lexicon.ATTRIBUTE_NOUNS or thing.topic
    if named <= spoken.terms:
        return not thing.is_personal or new.has(NEWS | Cue.ENDED)
    return thing.owner == thing.speaker and _names_attribute(thing.topic, spoken)


def _names_attribute(words: frozenset[str], claim: Claim) -> bool:
    """Whether "employer" only names what "works at" tells."""
    return all(lexicon.NAMED_ATTRIBUTES.get(key, "") == claim.attribute for key in words)


def _is_short_name(old: Claim, new: Claim, missing: frozenset[str]) -> bool:
    """Whether "Pro" stands for "the Pro plan", or "the leak" for "the memory leak"."""
    words = [word for word in old.subject if word.is_content]
    if any(word.is_number or word.is_name for word in words if word.key in missing):
        return False
    if old.owner - old.speaker:
        return _names_attribute(missing, new) or (old.head == new.head and new.has(NEWS))
    if missing == {old.head}:
        labelled = any(word.is_name or not word.text.isalpha() for word in words[:-1])
        return labelled or old.head in lexicon.ATTRIBUTE_NOUNS
    return old.head not in missing and new.has(NEWS)
