"""Taking in edits to trusted files. An agent may have made them, so nothing here loosens a rule."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from graph.records import Authority, Memory
from graph.view import Draft
from memory.portability.export import is_in_force
from memory.portability.policy_file import FileRule
from memory.repository.candidates import (
    Candidate,
    alike,
    candidates_for,
    disputes,
    extends,
    namesakes,
    stops_as_much,
    twin_of,
)
from memory.repository.ledger import Ledger, Seen, file_of, is_personal, source_of
from memory.repository.results import Waiting
from memory.repository.survey import Line, Survey, words_of
from memory.repository.worktree import Worktree
from memory.tiers.long_term import LongTermMemory
from meta.conflicts import Referee
from meta.conflicts.findings import Comparison
from meta.policies.rules import status_of


def follow(long_term: LongTermMemory, checkout: Worktree, survey: Survey) -> list[Waiting]:
    """Put the new rules into force, and give the changes that have begun to wait."""
    namespace, referee = long_term.namespace, Referee(long_term.namespace.models)
    with namespace.read() as view:
        known = Ledger.of(view, namespace, checkout).lines
    candidates = candidates_for(
        long_term, survey, (each for each in survey.distinct() if each.key not in known)
    )

    def decide(draft: Draft) -> list[Waiting]:
        old = Ledger.of(draft, namespace, checkout)
        new = [each for each in candidates if each.line.key not in old.lines]
        ids = {*old.lines.values()}
        disputed = disputes(draft, (each for each in new if not twin_of(draft, each, ids)), referee)
        if draft.deferred or not old.trusts(checkout):
            return []
        ledger = _with_lines(draft, old, new, disputed, survey)
        ledger = ledger.replace(
            folders=sorted({*old.folders, *(source.folder for source in survey.sources)}),
            checkouts=old.checkouts | {checkout.key: _seen(draft, ledger, checkout, survey)},
        )
        ledger.save(draft)
        told = {(each.rule_id, each.change) for each in old.waiting(draft, checkout.key)}
        return [
            each for each in ledger.waiting(draft, checkout.key) if (each.rule_id, each.change) not in told
        ]

    return namespace.write(decide)


def _with_lines(
    draft: Draft,
    old: Ledger,
    new: Sequence[Candidate],
    disputed: Mapping[str, list[Comparison]],
    survey: Survey,
) -> Ledger:
    lines, against, added = dict(old.lines), dict(old.against), dict[str, Line]()
    lifted = old.lifted(draft)
    for each in new:
        key, ids = each.line.key, [one.other.id for one in disputed.get(each.line.key, ())]
        twin = twin_of(draft, each, {*lines.values()})
        if known := twin.id if twin else lifted.get(words_of(key)):
            lines[key] = known
            continue
        if isinstance(each.line.said, FileRule):
            others = filter(is_in_force, namesakes(draft, each.memory))
            ids += [other.id for other in others if not alike(other, each.memory)]
        lines[key] = _add(draft, each, is_disputed=bool(ids))
        against |= {key: ids} if ids else {}
        added |= {lines[key]: each.line} if lines[key] else {}
    present = {lines.get(line.key) for line in survey.lines}
    gone = [each for each in old.memories(draft).values() if each.id not in present and is_in_force(each)]
    in_place_of = {
        id: [*against.get(line.key, ()), *(each.id for each in gone if file_of(each) == line.file)]
        for id, line in added.items()
    }
    return old.replace(lines=lines, against=against, in_place_of=old.in_place_of | in_place_of)


def _add(draft: Draft, candidate: Candidate, *, is_disputed: bool) -> str:
    """Only a rule is taken. A fact could switch a policy off, and advice against a rule is a permission."""
    memory = candidate.memory.replace(authority=Authority.AGENT)
    if not is_in_force(candidate.memory) or (is_disputed and status_of(memory) == "advice"):
        return ""
    # Even a name tells: a second Acme undoes the guess at what "Acme" is short for.
    analysis = replace(candidate.analysis, mentions=(), claims=(), kinds=())
    return draft.put(memory, analysis, action="remember").id


def _seen(draft: Draft, ledger: Ledger, checkout: Worktree, survey: Survey) -> Seen:
    memories = ledger.memories(draft)
    present = {ledger.lines.get(line.key) for line in survey.lines}
    before = ledger.checkouts.get(checkout.key)
    held = {*before.held} if before else _trusted(memories.values())
    rules = [memory for id, memory in memories.items() if id in held or id in present if is_in_force(memory)]
    waiting: dict[str, str | None] = {
        id: line.place for line in survey.distinct() for id in ledger.against.get(line.key, ())
    }
    gone = [rule for rule in rules if rule.id not in present and source_of(rule) not in survey.unread]
    for rule in gone:
        # To put a reworded line back loosens nothing, unless the rewording was the stricter.
        originals = filter(is_in_force, draft.many(ledger.in_place_of.get(rule.id, ())))
        back = (each for each in originals if each.id in present or each.id not in memories)
        is_extended = any(extends(each, rule) for each in rules if each.id in present)
        if not (is_extended or any(stops_as_much(each, rule) for each in back)):
            waiting[rule.id] = None
    return Seen(held=[rule.id for rule in rules], waiting=waiting)


def _trusted(memories: Collection[Memory]) -> set[str]:
    return {each.id for each in memories if each.authority is Authority.USER and not is_personal(each)}
