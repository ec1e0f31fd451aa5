"""The user's word: the files are in force as they now stand, or no longer at all. Each is one write."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from graph.namespace import Namespace, Progress
from graph.reading.statements import Relation
from graph.records import Authority, Memory, utc_now
from graph.view import Draft
from memory.portability.export import is_in_force
from memory.portability.policy_file import FileRule
from memory.repository.candidates import (
    Candidate,
    alike,
    candidates_for,
    disputes,
    namesakes,
    placed,
    twin_of,
)
from memory.repository.following import is_personal
from memory.repository.ledger import Ledger, Seen, source_of
from memory.repository.results import PlacedRule, TrustReport
from memory.repository.survey import Line, Survey
from memory.repository.worktree import Worktree
from memory.tiers.long_term import LongTermMemory
from meta.authority import protection
from meta.coherence import Rule, rule_of
from meta.conflicts import Referee, settle
from meta.conflicts.findings import Comparison
from meta.conflicts.timeline import open_conflict, supersede


def trust(long_term: LongTermMemory, checkout: Worktree, progress: Progress | None = None) -> TrustReport:
    namespace, referee = long_term.namespace, Referee(long_term.namespace.models)
    namespace.require_writable()
    repository, survey = checkout.repository(mark=True), Survey.of(checkout.real, (), walk=True)
    with namespace.read() as view:
        ledger = Ledger.of(view, namespace, repository)
        settled = {id for id, memory in ledger.memories(view).items() if memory.authority is Authority.USER}
    unsettled = (line for line in survey.distinct() if ledger.lines.get(line.key) not in settled)
    candidates = {each.line.key: each for each in candidates_for(long_term, survey, unsettled, progress)}

    def decide(draft: Draft) -> TrustReport:
        old = Ledger.of(draft, namespace, repository)
        change = _Change(draft, old)
        disputed = disputes(draft, candidates.values(), referee, beside=change.before)
        if not draft.deferred:
            for line in survey.distinct():
                change.take(line, candidates.get(line.key))
            change.retire(sparing=_spared(change.before.values(), checkout, survey))
            for line, memory in change.taken():
                change.make_way(line, memory, disputed.get(line.key, ()))
            held = [id for id in change.lines.values() if id]
            Ledger(
                key=old.key,
                repositories=sorted({*old.repositories, repository}),
                folders=sorted({source.folder for source in survey.sources}),
                lines=change.lines,
                replaced=change.replaced,
                checkouts={checkout.key: Seen(held=held)},
            ).save(draft)
        notes = (note for each in candidates.values() for note in each.warnings)
        return change.report(namespace, checkout).replace(
            files=list(survey.sizes),
            skipped=survey.skipped,
            problems=survey.problems,
            warnings=list(dict.fromkeys([*survey.warnings, *notes, *referee.warnings, *change.warnings])),
        )

    return namespace.write(decide)


def withdraw(namespace: Namespace, checkout: Worktree) -> TrustReport | None:
    """None if there was no trust to withdraw."""

    def decide(draft: Draft) -> TrustReport | None:
        ledger = Ledger.of(draft, namespace, checkout.repository())
        if not ledger.repositories:
            return None
        change = _Change(draft, ledger)
        change.retire(sparing=())
        draft.set_state(ledger.key, None)
        return change.report(namespace, checkout)

    return namespace.write(decide)


def _spared(memories: Iterable[Memory], checkout: Worktree, survey: Survey) -> set[str]:
    """Those whose absence from this reading shows nothing."""
    is_linked = checkout.is_linked
    return {
        each.id for each in memories if source_of(each) in survey.unread or (is_linked and is_personal(each))
    }


@dataclass
class _Change:
    """One draft's passage from the old ledger to the new."""

    draft: Draft
    old: Ledger
    lines: dict[str, str] = field(default_factory=dict)
    removed: list[Rule] = field(default_factory=list)
    lifted: list[Rule] = field(default_factory=list)
    restored: list[Rule] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    _firsts: dict[str, Line] = field(default_factory=dict)
    """By memory: the first line that says it."""

    def __post_init__(self) -> None:
        self.before = self.old.memories(self.draft)
        self.replaced = dict(self.old.replaced)
        self._known = {id for ledger in Ledger.all(self.draft) for id in ledger.lines.values()}

    def taken(self) -> list[tuple[Line, Memory]]:
        return [(line, self.draft.get(id)) for id, line in self._firsts.items()]

    def take(self, line: Line, candidate: Candidate | None) -> None:
        memory = self.before.get(self.old.lines.get(line.key, ""))
        if candidate:
            memory = memory or twin_of(self.draft, candidate, {*self.before, *self._firsts})
            memory = (memory or candidate.memory).replace(authority=candidate.memory.authority)
        if memory is None:
            return
        is_overridden = not isinstance(line.said, FileRule) and any(
            isinstance(self._firsts[other.id].said, FileRule)
            for other in namesakes(self.draft, memory)
            if other.id in self._firsts
        )
        self.lines[line.key] = "" if is_overridden else memory.id
        if not is_overridden and memory.id not in self._firsts:
            self._firsts[memory.id], memory = line, placed(memory, line)
            if memory != self.draft.find(memory.id):
                is_reworded = not candidate or candidate.memory.text != memory.text
                self.draft.put(
                    memory, None if is_reworded or not candidate else candidate.analysis, action="trust"
                )

    def retire(self, sparing: Collection[str]) -> None:
        """The lines that were not taken. What one of them had replaced comes back."""
        spared = {key: id for key, id in self.old.lines.items() if id in sparing and key not in self.lines}
        self.lines |= spared
        for memory in self.before.values():
            if memory.id in self.lines.values():
                continue
            self.removed += [rule_of(memory)] if is_in_force(memory) else []
            supersede(self.draft, memory.id, by=None, at=utc_now())
            for other in self.draft.many(self.replaced.pop(memory.id, ())):
                if other.superseded_by == memory.id:
                    self.restored.append(rule_of(settle.reinstate(self.draft, other.id)))

    def make_way(self, line: Line, memory: Memory, disputed: Sequence[Comparison]) -> None:
        """Retire what the line replaces. The files' own rules stand together."""
        for other in namesakes(self.draft, memory):
            if self._is_line(other):
                continue
            if _was_imported(other, line) and alike(other, memory):
                supersede(self.draft, other.id, by=memory.id, at=utc_now())
            elif isinstance(line.said, FileRule) and is_in_force(other):
                self._replace(other, memory, is_news=not alike(other, memory))
        relations: Mapping[str, Relation] = {each.other.id: each.relation for each in disputed}
        for other in filter(
            is_in_force, self.draft.many(sorted({*self.old.against.get(line.key, ()), *relations}))
        ):
            is_outside = not self._is_line(other) and not line.scope
            if is_outside and relations.get(other.id) is Relation.REPLACES and not protection(other, memory):
                self._replace(other, memory, is_news=True)
                continue
            if is_outside:
                open_conflict(self.draft, other.id, memory.id)
            way = (
                f"delete it from {other.source}"
                if self._is_line(other)
                else f"run `memory forget {other.id}`"
            )
            self.warnings.append(f'{line.place} goes against "{other.text}", which stays. To lift it, {way}.')

    def report(self, namespace: Namespace, checkout: Worktree) -> TrustReport:
        taken, lifted = self.taken(), {rule.id for rule in self.lifted}
        known = {id for id, memory in self.before.items() if memory.authority is Authority.USER}
        rules = [
            PlacedRule(
                **dict(rule_of(memory)),
                file=line.file,
                line=line.number,
                within=line.scope and str(line.scope),
                is_new=memory.id not in known,
            )
            for line, memory in taken
            if is_in_force(memory)
        ]
        return TrustReport(
            folder=str(checkout.top),
            namespace=namespace.name,
            rules=rules,
            facts=len(taken) - len(rules),
            removed=self.removed,
            lifted=self.lifted,
            restored=[
                rule
                for rule in self.restored
                if rule.id not in lifted and is_in_force(self.draft.get(rule.id))
            ],
        )

    def _is_line(self, memory: Memory) -> bool:
        return memory.id in self._known or memory.id in self._firsts

    def _replace(self, other: Memory, memory: Memory, *, is_news: bool) -> None:
        self.lifted += [rule_of(other)] if is_news else []
        self.replaced[memory.id] = [*self.replaced.get(memory.id, ()), other.id]
        supersede(self.draft, other.id, by=memory.id, at=utc_now())


def _was_imported(memory: Memory, line: Line) -> bool:
    """By `memory import`, from a file of the same name."""
    return f"/{PurePosixPath(line.file).name}:" in f"/{memory.source}"
