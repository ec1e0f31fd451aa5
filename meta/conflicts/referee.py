"""How one statement stands to another, by the fitted judge. It is asked outside the namespace's lock."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from graph.errors import ModelUnavailable
from graph.language.extraction import speaker_entity
from graph.language.fitted.sources import LARGE
from graph.language.numbers import in_digits, numbers_in
from graph.language.wordings import meanings
from graph.reading.statements import Relation, Rulings
from graph.reading.tense import Tense, tenses
from graph.search.terms import key_terms
from meta.conflicts.assertions import Assertion, in_like_words
from meta.conflicts.bearing import are_all_links, are_other_matters, is_about_others

if TYPE_CHECKING:
    from graph.language.models import Models

# Chosen on the held-out examples, with `python -m training.score`.
REPLACES = 0.6
BEYOND_DOUBT, DISAGREES = 0.985, 0.05
"""Below the first, a replacement needs the second from the rule judge too."""
LIFTS_RULE = 0.9
"""A rule that is wrongly retired stops guarding, so it takes more. So does another relation."""
RULE_WORDS = 0.33
EXCLUDES = 0.8
"""Of contradiction, in both directions, before one rule ends another. Also chosen on pairs of limits."""
CONFLICTS = 0.8
"""Of contradiction and replacement together, where neither is sure."""
CONTRADICTS = 0.09
"""Of contradiction alone, in one speaker's loose talk. It is rare, so a little says much."""
OTHER_VALUE = 0.1
"""Of both together, where a subject has the same relation to something else."""
OTHER_RELATION = 0.97
"""Where two links have different relations, which seldom contradict."""
SAME = 0.8
ENOUGH = 0.6
"""For a relation that retires nothing."""
TOUCHES_LIST = 0.15
"""From here, each item of a list is judged alone."""
ALIKE, UNLIKENESS = 0.35, 9.0
"""Below this cosine, the log-odds of a replacement fall at this rate."""
LEAST_LATIN = 0.7
"""The judge knows English. It isn't asked about a text with fewer of these letters."""


class Ruling(NamedTuple):
    relation: Relation
    ended: tuple[str, ...] = ()
    """The older's wordings that no longer hold: its text, or some of its items."""


COMPATIBLE = Ruling(Relation.COMPATIBLE)


class Referee:
    """Serves one write. `rule` only looks up, and notes what it lacks; `deliberate` runs the model."""

    def __init__(self, models: Models) -> None:
        self.warnings: list[str] = []
        self._models = models
        self._weighed: dict[tuple[str, str], Mapping[str, float]] = {}
        self._tenses: dict[str, Tense] = {}
        self._wanted: dict[tuple[str, str], tuple[Assertion, Assertion]] = {}
        self._unparsed: set[str] = set()
        self._exclusive: dict[tuple[str, str], bool] = {}
        self._rivals: set[tuple[str, str]] = set()

    @property
    def is_undecided(self) -> bool:
        """Whether some ruling was given without the model's opinion, and so must not be acted on."""
        return bool(self._wanted or self._unparsed or self._rivals)

    def deliberate(self) -> None:
        wanted, texts, rivals = self._wanted, sorted(self._unparsed), sorted(self._rivals)
        self._wanted, self._unparsed, self._rivals = {}, set(), set()
        self._exclusive.update(dict.fromkeys(rivals, False))
        self._weighed.update({pair: {} for pair in wanted})
        self._tenses.update(dict.fromkeys(texts, Tense()))
        try:
            self._tenses.update(zip(texts, tenses(self._models, texts), strict=True))
            pairs = [pair for pair, statements in wanted.items() if not self._stand_together(*statements)]
            self._weighed.update(zip(pairs, weighed(self._models, pairs), strict=True))
            self._exclusive.update({pair: _exclude_each_other(self._models, pair) for pair in rivals})
        except ModelUnavailable as error:
            self.warnings = [f"Conflicts were not fully checked, so earlier memories were kept: {error}"]

    def tense(self, statement: str) -> Tense:
        if statement not in self._tenses:
            self._unparsed.add(statement)
        return self._tenses.get(statement, Tense())

    def rule(self, older: Assertion, newer: Assertion, *, is_rule: bool) -> Ruling:
        if is_rule and newer.passing:  # that a rule was broken once doesn't lift it
            return COMPATIBLE
        if not is_rule and is_about_others(older.text, older, newer):
            return COMPATIBLE
        least = LIFTS_RULE if is_rule or _are_of_other_relations(older, newer) else REPLACES
        whole = self._weigh(older.text, older, newer)
        relation = relation_of(whole, least)
        if older.items and whole.get("replaces", 0) + whole.get("partly", 0) >= TOUCHES_LIST:
            items = [item for item in older.items if is_rule or not is_about_others(item, older, newer)]
            relations = {item: relation_of(self._weigh(item, older, newer), least) for item in items}
            named_again = {name for entity, name in older.names.items() if entity in newer.names}
            ended = tuple(item for item, each in relations.items() if each is Relation.REPLACES)
            if relation is Relation.PARTLY and len(ended) > 1:
                ended = _best_named(ended, named_again)
            return Ruling(Relation.REPLACES, ended) if ended else COMPATIBLE
        if is_rule and relation is Relation.REPLACES and not _speaks_of(newer.text, older.text):
            return Ruling(Relation.CONFLICTS) if whole["replaces"] >= OTHER_RELATION else COMPATIBLE
        if relation in (Relation.COMPATIBLE, Relation.CONFLICTS):
            return Ruling(Relation.CONFLICTS) if _clash(older, newer, whole, relation) else COMPATIBLE
        if relation is Relation.SAME and _adds_details(older, newer):
            return COMPATIBLE
        return Ruling(relation, (older.text,) if relation is Relation.REPLACES else ())

    def is_breach(self, rule: Assertion, newer: Assertion, *, reads_as_rule: bool) -> bool:
        """Whether it reports on the very act that a rule governs. What lifts a rule speaks of the duty.

        A denial is a report even if it reads as a rule, as "Backups aren't encrypted" does.
        """
        demanded, told = self.tense(rule.text).demanded, self.tense(newer.text)
        is_report = not told.is_own_news and (told.is_denial or not reads_as_rule)
        return is_report and not demanded.isdisjoint(told.reported)

    def may_both_hold(self, rule: str, older: Assertion, newer: Assertion) -> bool:
        """Of two rules. The judge takes a second limit on one thing for a new value of the first."""
        pair = in_like_words(rule, older, newer)
        if pair not in self._exclusive:
            self._rivals.add(pair)
        return not self._exclusive.get(pair)

    def disagree(self, older: Assertion, newer: Assertion) -> bool:
        """Whether two whole texts contradict each other. That is never ground to retire one."""
        return self._weigh(older.text, older, newer).get("conflicts", 0) >= CONTRADICTS

    def _weigh(self, text: str, older: Assertion, newer: Assertion) -> Mapping[str, float]:
        pair = in_like_words(text, older, newer)
        if pair not in self._weighed and all(map(_is_latin, pair)):
            self._wanted[pair] = older, newer
        return self._weighed.get(pair, {})

    def _stand_together(self, older: Assertion, newer: Assertion) -> bool:
        """That Bo reports to Ana is no ground to end what Bo manages, where that he has moved may be."""
        if not are_all_links(older, newer):
            return False
        relations = sorted({link.relation for link in (*older.links, *newer.links)})
        known = dict(zip(relations, meanings(self._models, relations), strict=True))
        if not are_other_matters(older, newer, known):
            return False
        return newer.is_stated or tenses(self._models, [newer.text])[0].is_plain


def weighed(models: Models, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
    """Each relation's probability. The judge is too ready to link unlike statements, so they need more."""
    weights = models.relate([(in_digits(older), in_digits(newer)) for older, newer in pairs])
    for pair, each in zip(pairs, weights, strict=True):
        if each["replaces"] >= TOUCHES_LIST:
            older, newer = models.embed(pair)
            odds = math.exp(-UNLIKENESS * max(ALIKE - float(older @ newer), 0))
            each["replaces"] *= odds / (1 - each["replaces"] * (1 - odds))
        if REPLACES <= each["replaces"] < BEYOND_DOUBT and not _may_disagree(models, pair):
            each["compatible"], each["replaces"] = each["compatible"] + each["replaces"], 0
    return weights


def _may_disagree(models: Models, pair: tuple[str, str]) -> bool:
    """By the larger rule judge. In idle talk the small one takes two remarks on one topic for a change."""
    return any(models.judge_actions([each])[0][0] >= DISAGREES for each in (pair[::-1], pair))


def _exclude_each_other(models: Models, pair: tuple[str, str]) -> bool:
    """By the default entailment model, for which the threshold was chosen. It is the rule judge's base."""
    default = replace(models, entailment=LARGE.name)
    return all(each.contradicts >= EXCLUDES for each in default.entail([pair, pair[::-1]]))


def relation_of(weights: Mapping[str, float], least: float = REPLACES) -> Relation:
    """What the judge's probabilities warrant. In doubt, both statements stay."""
    if not weights:
        return Relation.COMPATIBLE
    if weights["replaces"] >= least:
        return Relation.REPLACES
    if weights["replaces"] + weights["conflicts"] >= CONFLICTS:
        return Relation.CONFLICTS
    if weights["same"] >= SAME:
        return Relation.SAME
    return next(
        (each for each in (Relation.PARTLY, Relation.REFINES) if weights[each] >= ENOUGH), Relation.COMPATIBLE
    )


def _clash(older: Assertion, newer: Assertion, weights: Mapping[str, float], relation: Relation) -> bool:
    """Whether to open a conflict. Their claims say how much of the judge's doubt that takes."""
    conflicts, replaces = weights.get("conflicts", 0), weights.get("replaces", 0)
    if weights.get("same", 0) > 0.5:
        return False
    if _are_of_other_relations(older, newer):
        return conflicts + replaces >= OTHER_RELATION
    is_new_value = _are_links(older, newer) and older.frame == newer.frame
    if is_new_value and conflicts + replaces >= OTHER_VALUE:
        return True
    is_loose_talk = older.subject in ("", older.speaker.key) or newer.subject in ("", newer.speaker.key)
    enough = CONTRADICTS if is_loose_talk and older.speaker.key == newer.speaker.key else ENOUGH
    return relation is Relation.CONFLICTS or conflicts >= enough


def _speaks_of(newer: str, rule: str) -> bool:
    """Whether it has a good part of the rule's words. The judge takes any two limits for one."""
    wanted = {term for term in key_terms(rule) if term.isalpha()}
    return len(wanted.intersection(key_terms(newer))) >= RULE_WORDS * len(wanted)


def _are_links(*assertions: Assertion) -> bool:
    """Whether each joins two entities, and leaves its speaker out."""
    return all(each.target and each.speaker.key not in each.names for each in assertions)


def _are_of_other_relations(older: Assertion, newer: Assertion) -> bool:
    return _are_links(older, newer) and older.frame[1] != newer.frame[1]


def ruled_by_reader(rulings: Rulings, older_id: str, older: Assertion, newer: Assertion) -> Ruling | None:
    """The ruling of a reader that judged as it read, or None if it never saw the older statement."""
    seen = [
        rival
        for rival in rulings.shown
        if rival.text in (older.text, *older.items) and rival.memory_id in (older_id, "")
        if speaker_entity(rival.speaker).key == older.speaker.key
    ]
    if not seen:
        return None
    relations = {older.text: Relation.COMPATIBLE}
    relations |= {
        each.text: rulings.relations[each, newer.text]
        for each in seen
        if (each, newer.text) in rulings.relations
    }
    if ended := tuple(text for text, each in relations.items() if each is Relation.REPLACES):
        return Ruling(Relation.REPLACES, ended)
    return Ruling(Relation.CONFLICTS if Relation.CONFLICTS in relations.values() else relations[older.text])


def _best_named(items: tuple[str, ...], names: set[str]) -> tuple[str, ...]:
    """Only a part has ended, so it is those items that the newer statement names."""
    counts = {item: sum(name in item for name in names) for item in items}
    best = tuple(item for item in items if counts[item] == max(counts.values()))
    return best if len(best) < len(items) else ()


def _adds_details(older: Assertion, newer: Assertion) -> bool:
    """A repeat is folded into the older, so it must bring no number or name of its own."""
    names = (name for entity, name in newer.names.items() if entity not in older.names)
    return numbers_in(newer.text) != numbers_in(older.text) or any(not name.islower() for name in names)


def _is_latin(text: str) -> bool:
    letters = [letter for letter in text if letter.isalpha()]
    return sum(map(str.isascii, letters)) >= LEAST_LATIN * len(letters)
