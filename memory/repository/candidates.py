"""Lines on their way to the store, and what each would do to the rules that are there."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from graph.analysis import Analysis
from graph.errors import InvalidInput
from graph.language.passages import split_sentences
from graph.namespace import Progress
from graph.reading.statements import Reading, Relation, Rulings
from graph.records import Memory, utc_now
from graph.validation import MAX_NOTE_CHARACTERS
from graph.view import Draft, View
from memory.importers.options import ImportOptions
from memory.importers.report import Tally
from memory.importers.storing import Storer
from memory.portability.export import is_in_force
from memory.portability.policy_file import FileRule
from memory.portability.policy_import import prepared_alone
from memory.repository.ledger import file_of
from memory.repository.survey import Line, Survey
from memory.repository.tree import POLICY_FILES
from memory.tiers.long_term import LongTermMemory
from memory.tiers.long_term.writing import Prepared
from meta.conflicts import Arrival, Referee
from meta.conflicts.candidates import is_compared
from meta.conflicts.findings import Comparison, examine
from meta.conflicts.labels import FILE_LINE
from meta.policies.examples import outcome_of
from meta.policies.rules import is_hard, policies_of, status_of
from meta.policies.scope import WITHIN, scope_of

SAME_SUBJECT = 0.55
"""The cosine from which the judge is believed. It finds fault between many unrelated lines of a long file."""
_ADJUSTMENTS = {"policy", "matcher", "added_policies", "corrections", "watch"}
_AGAINST = (Relation.REPLACES, Relation.PARTLY, Relation.CONFLICTS)


@dataclass(frozen=True)
class Candidate:
    line: Line
    memory: Memory
    analysis: Analysis
    rulings: Rulings | None
    warnings: Sequence[str]


def candidates_for(
    long_term: LongTermMemory, survey: Survey, lines: Iterable[Line], progress: Progress | None = None
) -> list[Candidate]:
    """The write path, up to its decision. A rule of the policy file that is refused becomes a problem."""
    storer, batch = Storer(long_term, ImportOptions(trust=True), Tally()), list[tuple[Line, Prepared]]()
    for line in lines:
        try:
            if not isinstance(line.said, FileRule):
                # A date in a heading must not make the line older than the rules that it meets.
                item = storer.prepare(line.said.with_request(at=None))
            elif line.said.valid_until and line.said.valid_until <= utc_now():
                continue
            else:
                item = prepared_alone(long_term, line.said)
        except InvalidInput as error:
            survey.fail(line.source, line.file, line.number, str(error))
        else:
            batch.append((line, replace(item, memory=placed(item.memory, line), key=None)))
    items = long_term.writer.analysed([item for _, item in batch], progress) if batch else []
    return [
        Candidate(line, item.memory, item.analysis, (item.reading or Reading()).rulings, item.warnings)
        for (line, _), item in zip(batch, items, strict=True)
        if item.analysis
    ]


def placed(memory: Memory, line: Line) -> Memory:
    details = {FILE_LINE: {"file": line.file, "source": line.source.path, "is_personal": line.is_personal}}
    details |= {WITHIN: line.scope.model_dump(mode="json")} if line.scope else {}
    return memory.replace(source=line.place[-MAX_NOTE_CHARACTERS:], details=memory.details | details)


def disputes(
    draft: Draft, candidates: Iterable[Candidate], referee: Referee, beside: Collection[str] = ()
) -> dict[str, list[Comparison]]:
    """By line: the rules in force that it goes against. The draft is deferred if the judge is needed."""
    found = {}
    for each in candidates:
        if is_compared(each.memory):
            met = examine(draft, Arrival(each.memory, each.analysis, each.rulings, beside), (), referee)
            rules = (one for one in met if one.relation in _AGAINST and is_in_force(one.other))
            found[each.line.key] = [one for one in rules if _is_near(draft, each, one.other)]
    if referee.is_undecided:
        draft.defer(referee.deliberate)
    return found


def _is_near(view: View, candidate: Candidate, other: Memory) -> bool:
    cosine = float(view.index.vector(other.id) @ candidate.analysis.vectors[0])
    return cosine >= SAME_SUBJECT and other.text != candidate.memory.text


def namesakes(view: View, memory: Memory) -> list[Memory]:
    """The other current memories with its words and its scope."""
    now, found = utc_now(), view.many(view.index.same_text(memory.text))
    same = (each for each in found if (each.speaker, scope_of(each)) == (memory.speaker, scope_of(memory)))
    return [each for each in same if each.id != memory.id and each.is_current(now)]


def twin_of(view: View, candidate: Candidate, among: Collection[str]) -> Memory | None:
    """One of these that can stand for it, as when a heading was renamed or two files say the same."""
    found = (each for each in namesakes(view, candidate.memory) if each.id in among)
    return next((each for each in found if _stands_for(each, candidate)), None)


def _stands_for(other: Memory, candidate: Candidate) -> bool:
    new = candidate.memory
    if isinstance(candidate.line.said, FileRule) or file_of(other) in POLICY_FILES:
        return alike(other, new)
    other = as_read(other)
    # Under another file's heading the same words may be read a little differently. The stricter counts.
    is_repeat = file_of(other) != candidate.line.file and _force(other) >= _force(new)
    return alike(other, new) or (is_repeat and stops_as_much(other, new))


def adjustments_of(memory: Memory) -> dict[str, Any]:
    """What has been set on a line of Markdown since it was read."""
    return {key: value for key, value in memory.details.items() if key in _ADJUSTMENTS}


def as_read(memory: Memory) -> Memory:
    kept = {key: value for key, value in memory.details.items() if key not in _ADJUSTMENTS}
    return memory.replace(details=kept)


def _force(memory: Memory) -> tuple[int, bool]:
    status = status_of(memory) if is_in_force(memory) else None
    return (None, "advice", "judged", "enforced").index(status), status != "advice" and is_hard(memory)


def stops_as_much(rule: Memory, other: Memory) -> bool:
    """As far as the other's own examples show."""
    examples = [example for policy in policies_of(other) for example in policy.blocks]
    breaches = [policy.breach for policy in policies_of(rule)]
    return all(any(outcome_of(breach, example).is_breach for breach in breaches) for example in examples)


def extends(longer: Memory, rule: Memory) -> bool:
    """It is the rule with more sentences, and has all of its tests: a line was added to its paragraph."""
    if not longer.text.startswith(rule.text) or scope_of(longer) != scope_of(rule):
        return False
    is_whole = any(end == len(rule.text) for _, end in split_sentences(longer.text)[:-1])
    return is_whole and _force(longer) >= _force(rule) and _tests(rule) <= _tests(longer)


def _tests(memory: Memory) -> set[str]:
    return {test for policy in policies_of(memory) for test in policy.breach.split("\n|| ")}


def alike(one: Memory, other: Memory) -> bool:
    """Whether they are checked in the same way."""
    first, second = (FileRule.from_memory(each).model_dump(exclude={"heading"}) for each in (one, other))
    return first == second and is_in_force(one) == is_in_force(other)
