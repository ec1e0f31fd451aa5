"""The user's word: the files are in force as they now stand, or no longer at all. Each is one write."""

from __future__ import annotations

import shlex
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
    adjustments_of,
    alike,
    as_read,
    candidates_for,
    disputes,
    namesakes,
    placed,
    twin_of,
)
from memory.repository.ledger import Ledger, Seen, file_of, is_personal, source_of
from memory.repository.results import PlacedRule, TrustReport
from memory.repository.survey import Line, Survey, words_of
from memory.repository.worktree import Worktree
from memory.tiers.long_term import LongTermMemory
from meta.authority import protection
from meta.coherence import Rule, rule_of
from meta.coherence.rule_index import rules_in_force
from meta.conflicts import Referee, settle
from meta.conflicts.findings import Comparison
from meta.conflicts.timeline import open_conflict, supersede


def trust(long_term: LongTermMemory, checkout: Worktree, progress: Progress | None = None) -> TrustReport:
    namespace, referee = long_term.namespace, Referee(long_term.namespace.models)
    namespace.require_writable()
    checkout, survey = checkout.marked(), Survey.of(checkout.real, (), walk=True)
    with namespace.read() as view:
        ledger = Ledger.of(view, namespace, checkout)
        settled = {id for id, memory in ledger.memories(view).items() if memory.authority is Authority.USER}
    unsettled = (line for line in survey.distinct() if ledger.lines.get(line.key) not in settled)
    candidates = {each.line.key: each for each in candidates_for(long_term, survey, unsettled, progress)}

    def decide(draft: Draft) -> TrustReport:
        old = Ledger.of(draft, namespace, checkout)
        change = _Change(draft, old, namespace.name)
        disputed = disputes(draft, candidates.values(), referee, beside=change.before)
        if not draft.deferred:
            for line in survey.distinct():
                change.take(line, candidates.get(line.key))
            change.retire(sparing=_spared(change.before.values(), checkout, survey))
            for line, memory in change.taken():
                change.make_way(line, memory, disputed.get(line.key, ()))
            change.name_leftovers(imported_from=() if old.repositories else survey.sizes)
            held = [id for id in change.lines.values() if id]
            Ledger(
                key=old.key,
                repositories=sorted({*old.repositories} - {*checkout.ids} | {checkout.ids[0]}),
                folders=sorted({source.folder for source in survey.sources}),
                lines=change.lines,
                replaced=change.replaced,
                checkouts={checkout.key: Seen(held=held)},
            ).save(draft)
        notes = (note for each in candidates.values() for note in each.warnings)
        return change.report(checkout).replace(
            files=list(survey.sizes),
            skipped=survey.skipped,
            problems=survey.problems,
            warnings=list(dict.fromkeys([*survey.warnings, *notes, *referee.warnings, *change.warnings])),
        )

    return namespace.write(decide)


def withdraw(namespace: Namespace, checkout: Worktree) -> TrustReport | None:
    """None if there was no trust to withdraw."""

    def decide(draft: Draft) -> TrustReport | None:
        ledger = Ledger.of(draft, namespace, checkout)
        if not ledger.repositories:
            return None
        change = _Change(draft, ledger, namespace.name)
        change.retire(sparing=())
        draft.set_state(ledger.key, None)
        return change.report(checkout)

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
    namespace: str
    lines: dict[str, str] = field(default_factory=dict)
    removed: list[Rule] = field(default_factory=list)
    lifted: list[Rule] = field(default_factory=list)
    restored: list[Rule] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    _firsts: dict[str, Line] = field(default_factory=dict)
    """By memory: the first line that says it."""

    def __post_init__(self) -> None:
        self.before = self.old.memories(self.draft)
        self.replaced, self._lifted = dict(self.old.replaced), self.old.lifted(self.draft)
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
            if words_of(line.key) in self._lifted and memory.id not in self.before and is_in_force(memory):
                self.warnings.append(
                    f"{line.place} was lifted or forgotten, and is back while its file has it."
                )
            if memory != self.draft.find(memory.id):
                is_reworded = not candidate or candidate.memory.text != memory.text
                self.draft.put(
                    memory, None if is_reworded or not candidate else candidate.analysis, action="trust"
                )

    def retire(self, sparing: Collection[str]) -> None:
        """The lines that were not taken. What one of them had replaced comes back."""
        spared = {key: id for key, id in self.old.lines.items() if id in sparing and key not in self.lines}
        self.lines |= spared
        stay = (self.before[id] for id in spared.values() if id not in self._firsts)
        self.warnings += [
            f"The earlier rules of {file_of(each)} stay in force." for each in stay if is_in_force(each)
        ]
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
            is_entry, is_import = isinstance(line.said, FileRule), _was_imported(other, line.file)
            if is_import and (alike(other, memory) if is_entry else alike(as_read(other), as_read(memory))):
                if adjustments := adjustments_of(other):
                    memory = self.draft.put(
                        memory.replace(details=adjustments | memory.details), action="trust"
                    )
                supersede(self.draft, other.id, by=memory.id, at=utc_now())
            elif is_entry and is_in_force(other):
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
            self.warnings.append(f'{line.place} goes against "{other.text}", which stays. {self._way(other)}')

    def name_leftovers(self, imported_from: Collection[str]) -> None:
        """Rules that a reader of the report would take to be gone."""
        removed = {rule.text for rule in self.removed}
        for rule in rules_in_force(self.draft, utc_now()):
            is_import = any(_was_imported(rule, file) for file in imported_from)
            if not self._is_line(rule) and (is_import or rule.text in removed):
                how = f"imported from {rule.source}" if is_import else "also stored apart from the files"
                self.warnings.append(f'"{rule.text}" was {how}, and stays. {self._way(rule)}')

    def report(self, checkout: Worktree) -> TrustReport:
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
            namespace=self.namespace,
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

    def _way(self, rule: Memory) -> str:
        if self._is_line(rule):
            return f"To lift it, delete it from {rule.source}."
        return f"To lift it, run `memory forget {rule.id} --namespace {shlex.quote(self.namespace)}`."

    def _is_line(self, memory: Memory) -> bool:
        return memory.id in self._known or memory.id in self._firsts

    def _replace(self, other: Memory, memory: Memory, *, is_news: bool) -> None:
        self.lifted += [rule_of(other)] if is_news else []
        self.replaced[memory.id] = [*self.replaced.get(memory.id, ()), other.id]
        supersede(self.draft, other.id, by=memory.id, at=utc_now())


def _was_imported(memory: Memory, file: str) -> bool:
    """By `memory import`, from a file of the same name."""
    return f"/{PurePosixPath(file).name}:" in f"/{memory.source}"
