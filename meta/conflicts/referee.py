"""Deciding how two memories relate: structure first, entailment second, a language model last."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Literal, TypeAlias

from graph.errors import ModelUnavailable
from graph.records import Memory
from meta.conflicts.compare import compare
from meta.conflicts.denials import affirmations
from meta.conflicts.doubt import leaves_doubt, mentioned
from meta.conflicts.evidence import Evidence, Grade
from meta.conflicts.reading.claims import Claim, Statement
from meta.conflicts.reading.lexicon import BE, PLACES
from meta.conflicts.reading.reader import read_claims
from meta.conflicts.relation import Relation
from meta.conflicts.rewording import Rewording, rewordings

if TYPE_CHECKING:
    from graph.language.models import Entailment, Models

Judge: TypeAlias = Callable[[Memory, Memory], Literal["replaces", "conflicts", "compatible"] | None]
"""A second opinion on an unsure pair, given the older and the newer. None means no opinion."""

# The thresholds were chosen on model-labelled pairs and on a part of DECODE.
CONFIRMS = {Grade.LIKELY: 0.5, Grade.ANNOUNCED: 0.95}
"""The probability of contradiction that confirms what the structure suggests."""
ACCUSES = 0.9
"""The probability of contradiction that opens a conflict by itself."""
ENTAILS = 0.9
SAME_MEANING = 0.8
"""The cosine below which a pair is no paraphrase."""
SAME_SORT = 0.4
"""The cosine from which two values are taken for alternatives, as "red" and "blue" are."""
UNCLEAR_PAIRS = 2
"""How many pairs with no structural evidence one write may spend entailment on."""
REWORDINGS = 2
"""How many rewordings one write may have the entailment model check."""
LONGEST = 2000
"""A text of more characters is too many claims to retire or dispute as one."""
CHARACTERS_A_CODE_MARK = 12
"""Prose has brackets, slashes and operators less often than this."""

_CODE_MARKS = re.compile(r"[(){}\[\]<>=*\\/|]")
_RULINGS = {"replaces": Relation.REPLACES, "conflicts": Relation.CONFLICTS, "compatible": Relation.UNRELATED}


class Referee:
    """Relates the pairs of one write. Ask about the most similar pairs first: entailment is rationed."""

    def __init__(self, models: Models, judge: Judge | None = None) -> None:
        self.warnings: list[str] = []
        self._models = models
        self._judge = judge
        self._unclear_left = UNCLEAR_PAIRS
        self._rewordings_left = REWORDINGS
        self._statements: dict[str, Statement] = {}

    def prepare(self, memories: Iterable[Memory]) -> None:
        """Parse these together, which takes half as long as one by one. `relate` reports any failure."""
        with suppress(ModelUnavailable):
            self._models.parse([memory.text for memory in memories if len(memory.text) <= LONGEST])

    def relate(self, older: Memory, newer: Memory, similarity: float, *, rivals: bool = False) -> Relation:
        """How `newer` stands to `older`. `rivals` says that one has replaced the other's words before."""
        if max(len(older.text), len(newer.text)) > LONGEST:
            return Relation.UNRELATED
        try:
            old, new = self._read(older), self._read(newer)
            relation = _between_rivals(old) if rivals else self._decide(old, new, similarity)
        except ModelUnavailable as error:
            self._warn(f"Conflicts were not fully checked, so earlier memories were kept: {error}")
            return Relation.CONFLICTS if rivals else Relation.UNRELATED
        if relation is Relation.REPLACES and not rivals and _is_history(new, older):
            relation = Relation.CONFLICTS
        if relation is Relation.CONFLICTS and self._judge:
            return _RULINGS.get(self._judge(older, newer) or "", relation)
        return relation

    def _read(self, memory: Memory) -> Statement:
        if memory.id not in self._statements:
            self._statements[memory.id] = self._parse(memory.text, memory.speaker)
        return self._statements[memory.id]

    def _parse(self, text: str, speaker: str | None) -> Statement:
        return Statement(text, read_claims(self._models.parse([text])[0], speaker), speaker)

    def _decide(self, old: Statement, new: Statement, similarity: float) -> Relation:
        grades = self._grades(old, new)
        grade = max(grades, default=Grade.OTHERS)
        if grade >= Grade.ANNOUNCED and (relation := self._confirmed(old, new, grades)):
            return relation
        if grade not in (Grade.ALIKE, Grade.REFINES) and self._replaces_in_other_words(old, new):
            return Relation.REPLACES
        if grade < Grade.RIVAL and self._denies_in_other_words(old, new):
            return Relation.REPLACES
        if grade >= Grade.ANNOUNCED:
            return Relation.UNRELATED
        if grade is Grade.RIVAL:
            return Relation.CONFLICTS
        if grade is Grade.ALIKE and similarity >= SAME_MEANING and self._paraphrases(old, new):
            return Relation.SAME
        if grade is Grade.REFINES and min(grades) is grade:
            return Relation.REFINES
        if _is_code(old.text) or _is_code(new.text):
            return Relation.UNRELATED
        if not self._unclear_left or not self._worth_asking(old.claims, new.claims, grade):
            return Relation.UNRELATED
        self._unclear_left -= 1
        return Relation.CONFLICTS if self._contradicts(old, new, ACCUSES) else Relation.UNRELATED

    def _confirmed(self, old: Statement, new: Statement, grades: list[Grade]) -> Relation | None:
        """What comes of a replacement that structure suggests, or None if entailment doesn't bear it out."""
        grade = max(grades)
        if grade is not Grade.SURE and not self._contradicts(old, new, CONFIRMS[grade]):
            return None
        if grade is Grade.LIKELY and self._may_narrow(old, new):
            return Relation.CONFLICTS
        return Relation.REPLACES if _nothing_survives(old.claims, new.claims, grades) else Relation.CONFLICTS

    def _replaces_in_other_words(self, old: Statement, new: Statement) -> bool:
        for rewording in islice(rewordings(old, new), REWORDINGS):
            if not self._rewordings_left:
                break
            before, after = self._reworded(old, new, rewording)
            grades = self._grades(before, after)
            if max(grades, default=Grade.OTHERS) < Grade.LIKELY:
                continue
            self._rewordings_left -= 1
            if self._is_faithful(rewording, new if rewording.of_newer else old):
                return self._confirmed(before, after, grades) is Relation.REPLACES
        return False

    def _denies_in_other_words(self, old: Statement, new: Statement) -> bool:
        if not self._rewordings_left or not (pair := affirmations(old, new)):
            return False
        self._rewordings_left -= 1
        return all(self._models.entail([each])[0].entails >= ENTAILS for each in (pair, pair[::-1]))

    def _reworded(self, old: Statement, new: Statement, rewording: Rewording) -> tuple[Statement, Statement]:
        if not rewording.of_newer:
            return self._parse(rewording.text, old.speaker), new
        after = self._parse(rewording.text, new.speaker)
        claims = [replace(claim, cues=claim.cues | rewording.news) for claim in after.claims]
        return old, after._replace(claims=claims)

    def _is_faithful(self, rewording: Rewording, original: Statement) -> bool:
        """News may say more than its rewording. Otherwise the extra words might name another thing."""
        pairs = [(original.text, rewording.text), (rewording.text, original.text)]
        asked = pairs[:1] if rewording.news else pairs
        return all(self._models.entail([pair])[0].entails >= ENTAILS for pair in asked)

    def _grades(self, old: Statement, new: Statement) -> list[Grade]:
        return [self._strongest(claim, new.claims) for claim in old.claims]

    def _strongest(self, old: Claim, new: list[Claim]) -> Grade:
        return max((self._weigh(compare(old, claim)) for claim in new), default=Grade.OTHERS)

    def _weigh(self, evidence: Evidence) -> Grade:
        return evidence.grade if evidence.values is None or self._alike(*evidence.values) else Grade.UNCLEAR

    def _may_narrow(self, old: Statement, new: Statement) -> bool:
        """Whether a new name may lie within the old one. The model calls any two names contradictory."""
        names = next(filter(None, (compare(a, b).names for a in old.claims for b in new.claims)), None)
        if names is None:
            return False
        if any(each.contradicts < ACCUSES for each in self._both_ways(old, new)):
            return True
        if old.claims[0].verb != BE or old.claims[0].phrase(*PLACES):
            return False
        first, second = _as_written(names[0], old.text), _as_written(names[1], new.text)
        return self._is_kind_of(second, first) or self._is_kind_of(first, second)

    def _is_kind_of(self, narrower: str, wider: str) -> bool:
        [kind] = self._models.entail([(f"It is {narrower}.", f"It is a kind of {wider}.")])
        return kind.entails > kind.contradicts

    def _worth_asking(self, old: list[Claim], new: list[Claim], grade: Grade) -> bool:
        if not leaves_doubt(old, new, grade):
            return False
        if len(old) > 1 or len(new) > 1:
            return True
        # A shared subject makes any two statements look alike, so the rest must be alike too.
        shared_subject = old[0].topic and old[0].topic == new[0].topic
        return not shared_subject or self._alike(old[0].predicate(new[0]), new[0].predicate(old[0]))

    def _alike(self, first: str, second: str) -> bool:
        vectors = self._models.embed([first, second])
        return bool(vectors[0] @ vectors[1] >= SAME_SORT)

    def _contradicts(self, old: Statement, new: Statement, least: float) -> bool:
        """The model often sees a contradiction from one side only."""
        return any(each.contradicts >= least for each in self._both_ways(old, new))

    def _paraphrases(self, old: Statement, new: Statement) -> bool:
        if [(each.values, each.denies) for each in old.claims] != [
            (each.values, each.denies) for each in new.claims
        ]:
            return False
        return all(each.entails >= ENTAILS for each in self._both_ways(old, new))

    def _both_ways(self, old: Statement, new: Statement) -> Iterator[Entailment]:
        """Lazily, since the first answer usually settles it."""
        for pair in ((old.text, new.text), (new.text, old.text)):
            yield self._models.entail([pair])[0]

    def _warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)


def _between_rivals(old: Statement) -> Relation:
    holds_one_fact = len(old.claims) <= 1 and not any(claim.compound for claim in old.claims)
    return Relation.REPLACES if holds_one_fact else Relation.CONFLICTS


def _is_code(text: str) -> bool:
    """The entailment model knows prose. Its word alone is worth nothing on code."""
    return len(_CODE_MARKS.findall(text)) * CHARACTERS_A_CODE_MARK > len(text)


def _as_written(name: str, text: str) -> str:
    found = re.search(re.escape(name), text, re.IGNORECASE)
    return found[0] if found else name


def _is_history(new: Statement, older: Memory) -> bool:
    """Whether the change is dated before the older memory was said, and so can't have ended it."""
    return any(claim.year and claim.year < older.at.year for claim in new.claims)


def _nothing_survives(old: list[Claim], new: list[Claim], grades: list[Grade]) -> bool:
    """Whether every fact of the older text is replaced or said again."""
    said_again = mentioned(new)
    return all(
        grade in (Grade.ALIKE, Grade.REFINES)
        or (grade >= Grade.ANNOUNCED and (not claim.compound or claim.terms <= said_again))
        for claim, grade in zip(old, grades, strict=True)
    )
