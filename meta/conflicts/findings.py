"""How a new memory stands to each stored one that it might bear on, statement by statement."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from graph.analysis import Analysis
from graph.definitions import definitions_in
from graph.endings import ENDED
from graph.reading.statements import Relation, Rulings
from graph.records import Memory, MemoryType
from graph.relations import PROPERTIES_KEY, properties_of
from graph.search.terms import key_terms
from meta.authority import is_hard_rule, protection
from meta.conflicts.assertions import Assertion, are_apart, assertions_of, whole_of
from meta.conflicts.candidates import PROVISIONAL, find_candidates
from meta.conflicts.declared import bound_by, decree
from meta.conflicts.labels import IS_SUBJECT, are_labelled_apart
from meta.conflicts.referee import Referee, Ruling, ruled_by_reader
from meta.conflicts.repeats import same_validity
from meta.policies.rules import is_advice

if TYPE_CHECKING:
    from graph.view import View

PAIRS_A_STATEMENT = 8
MOST_PAIRS = 32
"""How many pairs of statements the judge is asked about, which is most of a write's cost."""
READ_WHOLE = 2
"""With so many of the nearest memories, the whole texts are compared too."""


@dataclass(frozen=True)
class Arrival:
    """A memory that is about to be stored."""

    memory: Memory
    analysis: Analysis
    rulings: Rulings | None = None
    """They stand in place of the fitted judge's, for the pairs that their reader saw."""
    beside: Collection[str] = ()
    """The ids of the memories that came from the same document. Its rules stand together."""


class Comparison(NamedTuple):
    other: Memory
    relation: Relation
    ended: tuple[str, ...] = ()
    """With `PARTLY`: the statements of the older memory that no longer hold."""
    bygone: tuple[str, ...] = ()
    """The statements of the newer memory that tell of a time before the older's."""


def examine(view: View, arrival: Arrival, twins: Sequence[Memory], referee: Referee) -> list[Comparison]:
    memory, rulings = arrival.memory, arrival.rulings
    ruled = (rival for rival, text in (rulings.relations if rulings else ()) if _says(arrival, text))
    ids = [id for rival in ruled for id in (rival.memory_id, *view.index.same_text(rival.text))]
    ours, definitions = assertions_of(view, memory, arrival.analysis), definitions_in(view)
    ids += bound_by(view, definitions, ours)
    candidates = [] if PROVISIONAL in memory.details else find_candidates(view, memory, arrival.analysis, ids)
    twin_ids, successors = {twin.id for twin in twins}, {twin.superseded_by for twin in twins}
    theirs = {
        other.id: assertions_of(view, other, view.analysis(other.id))
        for other, _ in candidates
        if other.id not in twin_ids and not _are_told_together(arrival, other)
        if not are_labelled_apart(memory, other)
    }
    chosen = _worth_judging(ours, theirs, {other.id: nearness for other, nearness in candidates})
    found, nearest = [], list(theirs)[:READ_WHOLE]
    for other, _ in candidates:
        is_older = other.at <= memory.at
        older, newer = (other, memory) if is_older else (memory, other)
        if other.id in twin_ids:
            found.append(Comparison(other, _between_twins(older, newer)))
        elif other.id in successors and len(ours) == len(theirs.get(other.id, ())) == 1:
            found.append(Comparison(other, Relation.REPLACES))  # one has replaced the other's words before
        elif other.id in theirs:
            olds, news = (theirs[other.id], ours) if is_older else (ours, theirs[other.id])
            binding = [each for each in definitions if each.governs(older.authority)]
            verdicts, is_decreed, bygone = {}, False, list[str]()
            for own, stored in ((a, b) for a in range(len(ours)) for b in range(len(theirs[other.id]))):
                old, new = (stored, own) if is_older else (own, stored)
                ruling = rulings and is_older and ruled_by_reader(rulings, other.id, olds[old], news[new])
                decreed = decree(binding, olds[old], news[new], referee.tense)
                is_decreed |= bool(decreed.standing)
                if decreed.ended and not is_hard_rule(older):  # one breach doesn't lift a rule
                    verdicts[old, new] = Ruling(Relation.REPLACES, decreed.ended)
                elif decreed.bygone and not protection(newer, older):
                    bygone += decreed.bygone
                elif ruling:
                    verdicts[old, new] = ruling
                elif (own, other.id, stored) in chosen or decreed.is_disputed:
                    verdicts[old, new] = decreed.over(_judged(referee, older, olds[old], newer, news[new]))
            relation, ended = summed_up(olds, len(news), verdicts)
            if relation is Relation.REPLACES and is_older and _is_history(arrival, other, view):
                relation = Relation.CONFLICTS
            elif relation is Relation.COMPATIBLE and other.id in nearest and not (rulings or is_decreed):
                wholes = _as_wholes(older, olds, newer, news)
                relation = Relation.CONFLICTS if wholes and referee.disagree(*wholes) else relation
            if relation is Relation.CONFLICTS and other.id in arrival.beside:
                relation = Relation.COMPATIBLE  # one document's lines only seem to disagree
            found.append(Comparison(other, relation, ended, tuple(bygone)))
    return found


def _judged(referee: Referee, older: Memory, old: Assertion, newer: Memory, new: Assertion) -> Ruling:
    """A rule is lifted neither by a report of its breach, nor by a rule that can hold beside it."""
    ruling = referee.rule(old, new, is_rule=is_hard_rule(older))
    is_breach = _may_breach(newer, older) and referee.is_breach(old, new, reads_as_rule=is_hard_rule(newer))
    if is_breach and ruling.ended:
        return Ruling(Relation.CONFLICTS)
    if _adds_a_rule(newer, older) and any(referee.may_both_hold(rule, old, new) for rule in ruling.ended):
        return Ruling(Relation.CONFLICTS)
    return ruling


def summed_up(
    olds: Sequence[Assertion], new_count: int, rulings: Mapping[tuple[int, int], Ruling]
) -> tuple[Relation, tuple[str, ...]]:
    """A memory is replaced only when each of its statements has ended or is said again."""
    ended = tuple(dict.fromkeys(text for ruling in rulings.values() for text in ruling.ended))
    relations = {ruling.relation for ruling in rulings.values()}
    repeats = [pair for pair, ruling in rulings.items() if ruling.relation is Relation.SAME]
    covered = {
        old for (old, _), ruling in rulings.items() if ruling.relation in (Relation.SAME, Relation.REFINES)
    }
    gone = {n for n, old in enumerate(olds) if old.text in ended or (old.items and {*old.items} <= {*ended})}
    if ended:
        return (Relation.REPLACES, ()) if len(gone | covered) == len(olds) else (Relation.PARTLY, ended)
    if relations & {Relation.CONFLICTS, Relation.PARTLY}:
        return Relation.CONFLICTS if Relation.CONFLICTS in relations else Relation.PARTLY, ()
    if not olds or len(covered) < len(olds):
        return Relation.COMPATIBLE, ()
    return Relation.SAME if len({new for _, new in repeats}) == new_count else Relation.REFINES, ()


def _worth_judging(
    ours: Sequence[Assertion], theirs: Mapping[str, Sequence[Assertion]], nearness: Mapping[str, float]
) -> set[tuple[int, str, int]]:
    """For each new statement, the likeliest stored ones: by their memory's nearness, then by shared words."""
    chosen: list[tuple[int, tuple[int, str, int]]] = []
    for own, new in enumerate(ours):
        words = set(key_terms(new.text))
        scores = {
            (own, id, stored): nearness[id] + (len(ours) + len(olds) > 2) * _shared(words, old.text)
            for id, olds in theirs.items()
            for stored, old in enumerate(olds)
            if not are_apart(old, new)
        }
        chosen += enumerate(sorted(scores, key=lambda pair: -scores[pair])[:PAIRS_A_STATEMENT])
    return {pair for _, pair in sorted(chosen)[:MOST_PAIRS]}


def _as_wholes(
    older: Memory, olds: Sequence[Assertion], newer: Memory, news: Sequence[Assertion]
) -> tuple[Assertion, Assertion] | None:
    """Loose talk often contradicts itself between its statements. None if that adds nothing to judge."""
    are_single = [each.text for each in (*olds, *news)] == [older.text, newer.text]
    are_single |= len(olds) == len(news) == 1 and bool(olds[0].target and news[0].target)
    is_settled = ENDED in older.details or is_hard_rule(older) or is_hard_rule(newer)
    if are_single or is_settled or older.derived_from or newer.derived_from:
        return None
    if olds and news and all(are_apart(old, new) for old in olds for new in news):
        return None
    return whole_of(older), whole_of(newer)


def _is_history(arrival: Arrival, older: Memory, view: View) -> bool:
    """Whether the change is dated years before the older was said, and so can't have ended it."""
    memory, dates = arrival.memory, arrival.analysis.dates
    if arrival.rulings or not dates or memory.memory_type is MemoryType.CORRECTION:
        return False
    years = {period.last.year for period in dates}
    is_past = all(year < older.at.year - 1 and str(year) in memory.text for year in years)
    return is_past and not view.analysis(older.id).dates


def _may_breach(newer: Memory, older: Memory) -> bool:
    """A correction is meant to take the rule's place."""
    return older.memory_type is MemoryType.CONSTRAINT and newer.memory_type is not MemoryType.CORRECTION


def _adds_a_rule(newer: Memory, older: Memory) -> bool:
    """Actions are checked against a preference too."""
    is_checked = older.memory_type in (MemoryType.CONSTRAINT, MemoryType.PREFERENCE)
    return is_checked and is_hard_rule(newer) and newer.memory_type is not MemoryType.CORRECTION


def _says(arrival: Arrival, statement: str) -> bool:
    return any(claim.text == statement for claim in arrival.analysis.claims)


def _shared(words: set[str], text: str) -> float:
    return len(words.intersection(key_terms(text))) / (2 * len(words) + 1) - 0.1


def _are_told_together(arrival: Arrival, other: Memory) -> bool:
    memory = arrival.memory
    if other.id in arrival.beside:
        return _stands_with_siblings(memory) or _stands_with_siblings(other)
    return other.at == memory.at and not set(memory.derived_from).isdisjoint(other.derived_from)


def _stands_with_siblings(line: Memory) -> bool:
    """A document's rules and advice all hold at once, as does what a note says of its subject."""
    return is_advice(line) or line.memory_type is MemoryType.CONSTRAINT or IS_SUBJECT in line.details


def _between_twins(older: Memory, newer: Memory) -> Relation:
    """The same words with another end date or other properties are news about those."""
    restated = (older.memory_type, older.metadata) == (newer.memory_type, newer.metadata)
    has_news = PROPERTIES_KEY in newer.details and properties_of(older) != properties_of(newer)
    if restated and (has_news or not same_validity(older, newer)) and not protection(older, newer):
        return Relation.REPLACES
    return Relation.SAME
