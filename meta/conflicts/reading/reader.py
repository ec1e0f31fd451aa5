"""From a parsed text to its claims."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from meta.conflicts.reading import lexicon
from meta.conflicts.reading.claims import Claim
from meta.conflicts.reading.clauses import Clause, split_clauses
from meta.conflicts.reading.cues import Cue
from meta.conflicts.reading.events import as_state
from meta.conflicts.reading.lexicon import BE, stem
from meta.conflicts.reading.words import Word, cues_of, key_of, read_words

if TYPE_CHECKING:
    from spacy.tokens import Doc


# A stored fact is a candidate of many writes. Its claims last as long as its parse, so a purge drops both.
_known: WeakKeyDictionary[Doc, dict[str | None, list[Claim]]] = WeakKeyDictionary()


def read_claims(doc: Doc, speaker: str | None) -> list[Claim]:
    """One claim for each clause. A correction covers the rest of the text, a hedge its sentence."""
    by_speaker = _known.setdefault(doc, {})
    if speaker not in by_speaker:
        by_speaker[speaker] = _read_text(doc, speaker)
    return list(by_speaker[speaker])


def _read_text(doc: Doc, speaker: str | None) -> list[Claim]:
    me = frozenset(map(key_of, (speaker or "user").lower().split()))
    claims: list[Claim] = []
    corrected = Cue.NONE
    for sentence in doc.sents:
        words = read_words(sentence)
        corrected |= cues_of(words) & (Cue.CORRECTION | Cue.INSTEAD)
        hedged = Cue.HEDGE if _is_question(words) else Cue.NONE
        for position, clause in enumerate(split_clauses(words)):
            claim = _read_clause(clause, me, corrected | hedged)
            if claims:
                claim = _inherit_subject(claim, claims[-1], same_sentence=position > 0)
            claim = as_state(claim)
            if claims and _only_ends(claim, claims[-1]):
                claims[-1] = replace(claims[-1], cues=claims[-1].cues & ~Cue.PAST | claim.cues)
            hedged |= claim.cues & Cue.HEDGE
            if claim.terms or claim.rejected:
                claims.append(claim)
    return claims


def _is_question(words: list[Word]) -> bool:
    if any(word.text == "?" for word in words[-3:]):
        return True
    return (
        len(words) > 2 and words[0].text in lexicon.QUESTION_OPENERS and words[1].tag in ("PRP", "PRP$", "DT")
    )


def _read_clause(clause: Clause, speaker: frozenset[str], inherited: Cue) -> Claim:
    verb = clause.verb
    return Claim(
        speaker=speaker,
        subject=clause.subject,
        verb=_verb_key(clause),
        phrases=clause.phrases,
        rejected=clause.rejected,
        cues=inherited | _polarity(clause) | _tense(clause) | _modality(clause) | _launch(clause),
        passive=verb is not None and verb.tag == "VBN" and any(word.key == BE for word in clause.verbs),
        compound=_is_compound(clause),
    )


def _verb_key(clause: Clause) -> str:
    verb = clause.verb
    if not clause.verbs or (verb and verb.tag == "MD"):
        return ""
    return BE if verb is None or verb.text == ":" else verb.key


def _polarity(clause: Clause) -> Cue:
    """The clause's cues. Two negatives, as in "not banned" or "never gave up", make no denial."""
    cues = cues_of(clause.words)
    denied = any(word.cue in (Cue.NOT, Cue.NOT | Cue.NOW) for word in clause.words)
    if denied and any(word.cue == Cue.NOT | Cue.RULE for word in clause.words):
        return cues & ~Cue.NOT
    dislikes = clause.verb is not None and stem(clause.verb.text) in lexicon.DISLIKES
    if denied and (dislikes or Cue.ENDED in cues):
        return cues | Cue.HEDGE
    return cues | Cue.NOT if dislikes else cues


def _tense(clause: Clause) -> Cue:
    verb, been = clause.verb, any(word.text == "been" for word in clause.verbs)
    if verb is None:
        return Cue.NONE
    if been and verb.key != BE:
        return Cue.NOW
    perfect = verb.tag == "VBN" and not any(word.key == BE for word in clause.verbs[:-1])
    return Cue.PAST if been or perfect or any(word.tag == "VBD" for word in clause.verbs) else Cue.NONE


def _modality(clause: Clause) -> Cue:
    """Modals permit, except in "may change" and "can't stand". A condition hedges all but a rule."""
    texts, key = {word.text for word in clause.verbs}, _verb_key(clause)
    addressed = ("you", "may") in pairwise(word.text for word in clause.words)
    if "may" in texts and not addressed and key in lexicon.EVENT_VERBS | {BE, "go"}:
        return Cue.HEDGE
    if texts & {"can", "ca", "may"} and key != "like":
        return Cue.RULE
    conditional = clause.subject and any(word.text == "if" for word in clause.words)
    return Cue.HEDGE if conditional and Cue.RULE not in cues_of(clause.words) else Cue.NONE


def _launch(clause: Clause) -> Cue:
    pairs = pairwise(clause.words)
    precedes = any(word.text == "now" and following is clause.verb for word, following in pairs)
    return Cue.LAUNCH if precedes and len(clause.verbs) == 1 and _verb_key(clause) != BE else Cue.NONE


def _is_compound(clause: Clause) -> bool:
    has_aside = any(word.tag in ("WP", "WDT") or word.text == "(" for word in clause.words)
    has_several_subjects = any(word.text in ("and", ",") for word in clause.subject)
    return has_aside or has_several_subjects or any(phrase.is_list for phrase in clause.phrases)


def _inherit_subject(claim: Claim, previous: Claim, *, same_sentence: bool) -> Claim:
    """Resolve a pronoun, or a subject that is left out, from the clause before."""
    if claim.is_anaphoric:
        if claim.subject[0].text in ("it", "that", "they") and not previous.topic and previous.phrases:
            return replace(claim, subject=previous.phrases[0].words)
        return replace(claim, subject=previous.subject or claim.subject)
    if same_sentence and not claim.subject and not claim.has(Cue.RULE):
        return replace(claim, subject=previous.subject)
    return claim


def _only_ends(claim: Claim, previous: Claim) -> bool:
    """Whether it reads like "gave it up" after "haven't touched coffee"."""
    same_subject = claim.subject == previous.subject
    return same_subject and claim.has(Cue.ENDED) and not claim.values and previous.has(Cue.NOT)
