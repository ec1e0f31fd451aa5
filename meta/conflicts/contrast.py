"""Two claims that differ in one phrase, and how closely the rest of them agrees."""

from __future__ import annotations

from dataclasses import dataclass

from meta.conflicts.evidence import LIKELY, Evidence, Grade
from meta.conflicts.reading import lexicon
from meta.conflicts.reading.claims import Claim
from meta.conflicts.reading.cues import NEWS, Cue
from meta.conflicts.reading.phrases import TIMES, Kind, Phrase


@dataclass(frozen=True, slots=True)
class Contrast:
    """Two claims, and the one phrase in which they differ."""

    old: Claim
    new: Claim
    before: Phrase
    after: Phrase

    @property
    def kinds(self) -> set[Kind]:
        return {self.before.kind(self.old.said_by(self.new)), self.after.kind(self.new.said_by(self.old))}

    @property
    def same_verb(self) -> bool:
        return self.old.verb == self.new.verb

    @property
    def same_frame(self) -> bool:
        """Whether only the value was reworded."""
        same_preposition = self.before.preposition == self.after.preposition
        return self.same_verb and same_preposition and self.old.topic == self.new.topic

    @property
    def same_slot(self) -> bool:
        """Whether both phrases answer one question, as "in Leeds" and "with Tom" don't."""
        if self.new.has(Cue.CHANGED) or (self.old.attribute and self.old.attribute == self.new.attribute):
            return True
        first, second = self.before.preposition, self.after.preposition
        if self.new.has(NEWS) and {first, second} <= lexicon.POSITIONS | (
            {""} if self.kinds <= TIMES else set()
        ):
            return True
        return first == second or not (
            (self.same_verb and self.old.topic == self.new.topic) or (first and second)
        )

    @property
    def shares_word(self) -> bool:
        return bool(self.before.keys & self.after.keys)

    def if_alike(self) -> Evidence:
        """A likely replacement, provided that the two values are the same sort of thing."""
        is_news = self.new.has(NEWS if self.kinds == {Kind.NAME} else Cue.CORRECTION)
        if self.same_frame and is_news and len(self.kinds) == 1:
            return LIKELY  # the speaker's word counts for more than the embedder's, which knows few names
        old_value = " ".join(word.text for word in self.before.content if word.key not in self.after.keys)
        new_value = " ".join(word.text for word in self.after.content if word.key not in self.before.keys)
        return Evidence(Grade.LIKELY, (old_value, new_value))
