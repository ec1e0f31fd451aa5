"""From the file to the store. Nobody knows who wrote a line, so none has more than an agent's authority."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from graph.records import RECORD_TYPES, Authority, Memory, MemoryStability, Receipt, utc_now
from graph.view import Draft
from memory.importers.options import ImportOptions
from memory.importers.report import Tally
from memory.importers.storing import Storer
from memory.mirror import FROM_NOTES
from memory.mirror.changes import Changes
from memory.mirror.ledger import Ledger, Link, all_ledgers, ledger_of
from memory.mirror.reading import Note, Sheet
from memory.tiers.long_term import LongTermMemory
from memory.tiers.long_term.quoting import STATED
from memory.tiers.long_term.writing import REHEARSED, Admit, Prepared
from meta.authority import can_bind
from meta.conflicts.labels import are_labelled_apart
from meta.conflicts.settle import reinstate
from meta.conflicts.timeline import supersede
from meta.policies.rules import is_rule


def take_in(long_term: LongTermMemory, ledger: Ledger, changes: Changes) -> Counter[str]:
    """Each append holds its part of the ledger, so a round that is cut short repeats nothing."""
    counts = long_term.namespace.write(partial(_take_deletions, ledger, changes))
    added, storer = list(changes.added.values()), Storer(long_term, ImportOptions(), Tally())
    # In small batches, since a prompt that may hold a rule waits for the one under way.
    for batch in (added[start : start + REHEARSED] for start in range(0, len(added), REHEARSED)):
        entries = [
            note.entry.with_request(source=_source(sheet), authority=_authority(note))
            for sheet, note in batch
        ]
        items = [replace(each, memory=_noting(each.memory, FROM_NOTES)) for each in storer.prepared(entries)]
        counts.update(long_term.writer.commit(items, partial(_take_lines, ledger.path, changes, batch)))
    return counts


def _take_deletions(ledger: Ledger, changes: Changes, draft: Draft) -> Counter[str]:
    """A retired memory is archived, which `reinstate` undoes."""
    others = [each for each in all_ledgers(draft) if each.path != ledger.path]
    still_said = {link.id for each in others for link in each.lines.values() if link.file}
    ours = {link.id for link in ledger.shown.values()}
    counts, dismissed = Counter[str](), {each for each in ledger.dismissed if each in draft.index}
    for memory in draft.many(sorted(changes.deleted)):
        is_its_own = FROM_NOTES in memory.details or memory.id in ours
        if is_its_own and _may_retire(memory) and memory.id not in still_said:
            draft.put(memory.replace(archived=True), action="retire")
            counts["retired"] += 1
        else:
            dismissed.add(memory.id)
            counts["kept"] += 1
    withdrawn = changes.deleted - dismissed - set(changes.edits.values())
    for memory in draft.many({link.id for link in changes.lines.values() if link.file and withdrawn}):
        if memory.superseded_by in withdrawn:  # its line has outlasted the one that replaced it
            reinstate(draft, memory.id)
    ledger.replace(lines=changes.lines, shown=changes.shown, dismissed=sorted(dismissed)).save(draft)
    return counts


def _take_lines(
    path: str,
    changes: Changes,
    batch: Sequence[tuple[Sheet, Note]],
    draft: Draft,
    items: Sequence[Prepared],
    admit: Admit,
) -> Counter[str]:
    counts, links = Counter[str](), {}
    if (ledger := ledger_of(draft, path)) is None:  # the namespace has just been erased
        return counts
    for (sheet, note), item in zip(batch, items, strict=True):
        receipt = _as_repeat(draft, item.memory) or admit(item)
        old = draft.find(changes.edits.get(note.key, ""))
        if draft.deferred:
            continue
        for each in {*receipt.superseded, *receipt.partly_superseded}.intersection(item.beside):
            reinstate(draft, each)  # lines that were written together hold together, like a table's rows
        new = draft.get(receipt.id)
        links[note.key] = Link.to(new, sheet.path.name)
        if old and old.archived and old.id != new.id and old.memory_type not in RECORD_TYPES:
            draft.put(old.replace(archived=False))
            supersede(draft, old.id, by=new.id, at=utc_now())
            counts.update(updated=1, retired=-1)
        else:
            counts["remembered"] += receipt.outcome == "stored"
    ledger.replace(lines=ledger.lines | links).save(draft)
    return counts


def _as_repeat(draft: Draft, line: Memory) -> Receipt | None:
    """A line that copies a memory stands for it, so it is shown once, and forgotten with it."""
    for twin in draft.many(draft.index.same_text(line.text)):
        is_alike = twin.speaker in (None, "user") and not are_labelled_apart(twin, line)
        is_lasting = (
            twin.is_current(utc_now()) and not twin.expires_at and twin.memory_type not in RECORD_TYPES
        )
        if is_alike and is_lasting and can_bind(twin) and FROM_NOTES not in twin.details:
            if twin.derived_from:  # or a second reading of its turn could withdraw it, and the line too
                draft.put(_noting(twin, STATED))
            return Receipt(id=twin.id, outcome="duplicate", memory_type=twin.memory_type)
    return None


def _may_retire(memory: Memory) -> bool:
    is_guarded = memory.stability is MemoryStability.CORE or (is_rule(memory) and can_bind(memory))
    return memory.authority is not Authority.USER and not is_guarded


def _authority(note: Note) -> Authority:
    return Authority.TOOL if note.entry.request.authority is Authority.TOOL else Authority.AGENT


def _source(sheet: Sheet) -> str:
    return sheet.path.name.encode(errors="replace").decode()


def _noting(memory: Memory, detail: str) -> Memory:
    return memory.replace(details=memory.details | {detail: True})
