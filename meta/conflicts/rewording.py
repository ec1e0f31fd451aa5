"""Putting two claims into one wording, so that their values can be compared by structure.

"The orchestra's conductor is Ilse" and "Mateo conducts the orchestra now" share no frame. Putting the new
value into the old sentence gives "The orchestra's conductor is Mateo", which does. This module only
proposes such sentences. The entailment model must agree that each says what its original did.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from meta.conflicts.reading import lexicon
from meta.conflicts.reading.claims import Claim, Statement
from meta.conflicts.reading.cues import NEWS, Cue
from meta.conflicts.reading.phrases import MEASURES, TIMES, Kind, Phrase
from meta.conflicts.reading.words import Word, keys_of
from meta.conflicts.subjects import different_owners, unmentioned

MOST_WORDS = 20
"""A longer claim says too much to be one fact with one value."""
OTHER_WORDS = 1
"""How many words the two may differ in, apart from their values."""
OTHER_WORDS_OF_NEWS = 3
"""The same where a change is announced, which takes a verb of its own."""


class Rewording(NamedTuple):
    text: str
    of_newer: bool
    """Whether it is the newer fact in the older one's words, and not the other way round."""
    news: Cue
    """How the newer claim announces a change, if it does."""


class Value(NamedTuple):
    """The words of a phrase that the other claim lacks."""

    words: Sequence[Word]
    kind: Kind
    phrase: Phrase
    is_subject: bool


def rewordings(old: Statement, new: Statement) -> Iterator[Rewording]:
    """The ways in which the two may be one fact with different values."""
    if len(old.claims) != 1 or any(claim.has(Cue.ALSO) for claim in new.claims):
        return
    [before] = old.claims
    for after in new.claims:
        if not _comparable(before, after):
            continue
        for was, now in product(_values(before, after), _values(after, before)):
            news = _news(after, now) or _result(before, after, now)
            if not _rivals(was, now, news) or not _agree_otherwise(before, after, was, now, news):
                continue
            if was.is_subject:
                yield Rewording(_with_value(new.text, now, old.text, was), False, news)
            elif (text := _with_value(old.text, was, new.text, now)) != new.text:
                yield Rewording(text, True, news)


def _comparable(old: Claim, new: Claim) -> bool:
    """Whether both plainly say how things are, and of the same party."""
    if any(claim.denies or claim.has(Cue.HEDGE | Cue.FORMERLY | Cue.RULE) for claim in (old, new)):
        return False
    if old.is_directive or old.is_anaphoric or old.compound or new.may_add or different_owners(old, new):
        return False
    if max(len(old.words), len(new.words)) > MOST_WORDS:
        return False
    narrower = old.head == new.head and old.topic < new.topic
    acts_on_it = new.has(Cue.PAST) and old.verb == lexicon.BE and bool(old.topic) and old.topic <= new.values
    return not narrower and (new.has(NEWS) or acts_on_it or not new.has(Cue.WHEN))


def _values(claim: Claim, other: Claim) -> Iterator[Value]:
    is_doer = claim.is_personal or len(claim.subject) == 1 or (other.passive and other.phrase("by"))
    subject = [Phrase("", claim.subject)] if claim.topic and is_doer else []
    for phrase in (*claim.phrases, *subject):
        if own := [word for word in phrase.content if word.key not in other.terms | claim.speaker]:
            kind = phrase.kind(other.terms)
            names = [word for word in own if word.is_name or word.is_number] if kind is Kind.NAME else []
            yield Value(names or own, kind, phrase, phrase in subject)


def _news(new: Claim, value: Value) -> Cue:
    """A verb of change doesn't survive rewording, so it counts as "now". So does "slashed it to 5"."""
    went_to = new.has(Cue.PAST) and value.phrase.preposition == "to" and value.kind in MEASURES
    return new.cues & NEWS & ~Cue.CHANGED | (Cue.NOW if went_to or new.has(Cue.CHANGED) else Cue.NONE)


def _result(old: Claim, new: Claim, value: Value) -> Cue:
    """So does a deed that leaves its object in a state: "painted the door blue"."""
    acts_on_it = old.topic and old.topic <= value.phrase.keys and not value.phrase.preposition
    ends_with_value = len(value.words) == 1 and value.words[0] is value.phrase.content[-1]
    is_result = new.has(Cue.PAST) and old.verb == lexicon.BE and acts_on_it and ends_with_value
    return Cue.NOW if is_result and not old.has(Cue.PAST) else Cue.NONE


def _rivals(was: Value, now: Value, news: Cue) -> bool:
    if was.is_subject or now.is_subject:
        return was.is_subject != now.is_subject and not {was.kind, now.kind} & MEASURES
    if all(each.words[0].is_number and each.kind not in TIMES for each in (was, now)):
        return True
    if {was.kind, now.kind} <= {Kind.THING, Kind.QUALITY}:
        return bool(news)
    return was.kind is now.kind or (bool(news) and {was.kind, now.kind} == {Kind.NAME, Kind.THING})


def _agree_otherwise(old: Claim, new: Claim, was: Value, now: Value, news: Cue) -> bool:
    """Whether what remains could be two wordings of one thing. It spares the model most pairs."""
    if new.has(Cue.PAST) and not news:
        return False
    lacking = unmentioned(old.terms - keys_of(was.words), new)
    added = unmentioned(new.terms - keys_of(now.words), old)
    others = (each for each in new.phrases if each.preposition and each is not now.phrase)
    for phrase in others:
        if phrase.is_occasion and new.has(Cue.CHANGED | Cue.PAST):
            added -= phrase.keys
        elif phrase.keys & added:
            return False  # another setting: "on Sundays", "for children"
    if any(_identifies(word) and word.key in lacking | added for word in old.words + new.words):
        return False
    return len((lacking | added) - lexicon.COUNTING_VERBS) <= (OTHER_WORDS_OF_NEWS if news else OTHER_WORDS)


def _identifies(word: Word) -> bool:
    return word.is_name or word.is_number or word.key in lexicon.PEOPLE


def _with_value(frame: str, replaced: Value, source: str, value: Value) -> str:
    written = source[value.words[0].start : value.words[-1].end]
    return frame[: replaced.words[0].start] + written + frame[replaced.words[-1].end :]
