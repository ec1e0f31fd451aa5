"""The claim: what one clause says, and how."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from meta.conflicts.reading import lexicon
from meta.conflicts.reading.cues import NEWS, Cue
from meta.conflicts.reading.phrases import MEASURES, Kind, Phrase, split_phrases
from meta.conflicts.reading.words import Word, keys_of


@dataclass(frozen=True)
class Claim:
    """One clause, in keys that can be compared with another's."""

    speaker: frozenset[str]
    """The keys that "I" stands for."""
    subject: tuple[Word, ...] = ()
    """Empty for a command or a fragment."""
    verb: str = ""
    phrases: tuple[Phrase, ...] = ()
    rejected: frozenset[str] = frozenset()
    """The old value, where the claim names it: "not X", "from X", "instead of X"."""
    cues: Cue = Cue.NONE
    passive: bool = False
    compound: bool = False
    """It holds a second fact, in a list or an aside."""

    def has(self, cues: Cue) -> bool:
        return bool(self.cues & cues)

    def phrase(self, *prepositions: str) -> Phrase | None:
        """Its first phrase with one of these prepositions. "" stands for the object."""
        return next((each for each in self.phrases if each.preposition in prepositions), None)

    @cached_property
    def topic(self) -> frozenset[str]:
        """The keys of the subject, without "I" and "my"."""
        return keys_of(self.subject) - self.speaker

    @cached_property
    def owner(self) -> frozenset[str]:
        """Whose it is: the speaker for "I" and "my", and "Ana" in "Ana's car"."""
        texts = [word.text for word in self.subject]
        if "'s" in texts:
            return keys_of(self.subject[: texts.index("'s")]) or self.speaker
        named = self.speaker <= {word.key for word in self.subject}
        return self.speaker if named or lexicon.SELF.intersection(texts) else frozenset()

    @cached_property
    def head(self) -> str:
        """The key of the subject's main noun."""
        phrases = split_phrases(list(takewhile(lambda word: word.text != "of", self.subject)))
        return phrases[0].content[-1].key if phrases else ""

    @property
    def is_indefinite(self) -> bool:
        return bool(self.subject) and self.subject[0].text in lexicon.INDEFINITE

    @property
    def is_described(self) -> bool:
        """Whether the subject is a part or role of something else: "the capital of Peru"."""
        return any(word.text in ("of", "'s", "that", "where") for word in self.subject)

    @cached_property
    def values(self) -> frozenset[str]:
        return frozenset().union(*(phrase.keys for phrase in self.phrases))

    @property
    def deed(self) -> str:
        """Its verb, or for "stopped taking cards" the verb that ended."""
        ended = (word.key for phrase in self.phrases[:1] for word in phrase.content[:1] if word.tag == "VBG")
        return self.verb or next(ended, "")

    @property
    def words(self) -> tuple[Word, ...]:
        """Those of its subject and its phrases."""
        return self.subject + tuple(word for phrase in self.phrases for word in phrase.words)

    def predicate(self, other: Claim) -> str:
        """What it says of its subject, in bare words, without the names that `other` has too."""
        words = (word for phrase in self.phrases for word in phrase.content)
        own = (word.text for word in words if not (word.is_name and word.key in other.terms))
        return " ".join(own) or self.verb

    @cached_property
    def terms(self) -> frozenset[str]:
        """All that it is about."""
        is_light = not self.verb or self.verb in lexicon.LIGHT_VERBS or self.has(Cue.CHANGED)
        return self.topic | self.values | (frozenset() if is_light else {self.verb})

    @property
    def is_personal(self) -> bool:
        """Whether the subject is "I" or a bare name, rather than a description."""
        return bool(self.subject) and (not self.topic or all(word.is_name for word in self.subject))

    def said_by(self, other: Claim) -> frozenset[str]:
        """The words of `other` to hold this claim's values against. A value may echo its subject."""
        return other.values if (self.topic, self.verb) == (other.topic, other.verb) else other.terms

    @property
    def is_anaphoric(self) -> bool:
        return bool(self.subject) and not self.topic and not self.owner

    @property
    def is_directive(self) -> bool:
        return self.has(Cue.RULE) or not (self.subject or self.has(Cue.PAST | Cue.CHANGED | Cue.ENDED))

    @property
    def denies(self) -> bool:
        """Its polarity. "Never merge without review" asks for review, so it doesn't deny."""
        return self.has(Cue.NOT) != any(phrase.preposition == "without" for phrase in self.phrases)

    @property
    def may_add(self) -> bool:
        """Whether its news may be one more value, and not another in place of the old."""
        is_open = self.attribute is None and self.verb != "use"
        is_measure = any(phrase.kind() in MEASURES for phrase in self.phrases)
        return self.has(Cue.LAUNCH) and self.cues & NEWS == Cue.NOW and is_open and not is_measure

    @property
    def joins_a_group(self) -> bool:
        """Joining Acme is taken for a new job. Joining "a choir" ends nothing."""
        is_one_of_many = self.values & lexicon.MANY_VALUED_NOUNS
        return self.verb == "join" and any(is_one_of_many or each.is_indefinite for each in self.phrases[:1])

    @cached_property
    def attribute(self) -> str | None:
        """The one-valued attribute that it gives a value for, if it is a well-known one."""
        if not self.phrases or self.joins_a_group:
            return None
        first, *rest = self.phrases
        frames = [f"{self.verb} {first.preposition}".strip()]
        if rest and (self.verb in lexicon.LIGHT_VERBS | {"take"} or first.is_indefinite):
            frames.append(f"{first.content[-1].key} {rest[0].preposition}")
        return next(filter(None, map(lexicon.ATTRIBUTES.get, frames)), None)

    @property
    def year(self) -> int | None:
        """The year in which it says that a change came about."""
        years = (each for each in self.phrases if each.preposition == "in" and each.kind() is Kind.YEAR)
        return (
            next((int(each.content[0].text) for each in years), None)
            if self.has(Cue.CHANGED | Cue.ENDED)
            else None
        )


class Statement(NamedTuple):
    text: str
    claims: list[Claim]
    speaker: str | None
