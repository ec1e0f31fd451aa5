"""Writing a batch of entries through the ordinary write path."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from graph.errors import ModelUnavailable
from graph.language.models import Models
from graph.reading.analyse import LONGEST_STATEMENT, utterance_of
from graph.records import RECORD_TYPES, Memory, MemoryType, Receipt, utc_now
from graph.view import Draft
from memory.importers import trust
from memory.importers.items import Entry
from memory.importers.limits import MAX_LISTED
from memory.importers.options import ImportOptions
from memory.importers.report import Tally
from memory.portability.export import is_in_force
from memory.tiers.long_term import LongTermMemory
from memory.tiers.long_term.requests_to_forget import Wishes
from memory.tiers.long_term.turns import LOOK_BACK, conversation, skimmed, statements_of, utterances_of
from memory.tiers.long_term.writing import TEXTS_A_READING, Admit, Prepared, without_secrets
from memory.tiers.messages import DETAILS


@dataclass(frozen=True)
class Storer:
    """Serves one file."""

    long_term: LongTermMemory
    options: ImportOptions
    tally: Tally
    _lines: set[str] = field(default_factory=set)
    """The ids of the file's undated statements, which all hold together."""
    _turns: list[Memory] = field(default_factory=list)
    """Its latest turns."""

    def store(self, entries: Sequence[Entry]) -> None:
        """Entries must have their keys. What users said of lasting worth is stored after their turns."""
        if self.options.dry_run:
            return self._rehearse(entries)
        receipts = self._write([self._prepare(entry) for entry in entries])
        self.tally.counts.update(
            "stored" if each.outcome == "stored" else "already_there" for each in receipts
        )
        said = [
            (entry, receipt)
            for entry, receipt in zip(entries, receipts, strict=True)
            if entry.turn and entry.turn.role == "user"
        ]
        for start in range(0, len(said), TEXTS_A_READING):
            self._promote(said[start : start + TEXTS_A_READING])
        return None

    def _rehearse(self, entries: Sequence[Entry]) -> None:
        namespace = self.long_term.namespace
        for entry in entries:
            item = self.long_term.writer.prepare(entry.request)
            is_known = namespace.storage.journal.written_under(namespace.name, item.key or "")
            self.tally.counts["already_there" if is_known else "stored"] += 1
            self.tally.counts["redactions"] += len(item.redactions)
            if len(self.tally.preview) < MAX_LISTED:
                fields = entry.request.model_dump(mode="json", exclude_none=True, exclude={"idempotency_key"})
                self.tally.preview.append(without_secrets(fields)[0])

    def _prepare(self, entry: Entry) -> Prepared:
        writer, namespace = self.long_term.writer, self.long_term.namespace
        if entry.turn:
            # Consolidation leaves a turn that is marked as read, since `_promote` reads it.
            item = writer.prepare(entry.request, details={DETAILS: entry.turn.details() | {"read": True}})
            if entry.turn.role == "user":
                before = [each for each in self._turns if each.session == item.memory.session]
                item = skimmed(namespace, writer, item, conversation(before))
            self._turns[:] = [*self._turns[-LOOK_BACK:], item.memory]
            return item
        place = (entry.topic or "") if entry.is_line else None
        item = writer.prepare(entry.request)
        if entry.topic:
            skim = item.needs_type and writer.local_reader.skim(utterance_of(item.memory, namespace.zone))
            memory = item.memory.replace(memory_type=skim.kind) if skim else item.memory
            kind = (
                writer.rules.type_of_line(memory, entry.topic)
                if skim and entry.is_line
                else memory.memory_type
            )
            if _needs_topic(memory.replace(memory_type=kind), namespace.models):
                text = f"{entry.topic}: {entry.request.text}"
                item = writer.prepare(entry.request.model_copy(update={"text": text, "memory_type": kind}))
        if entry.request.at is None:
            self._lines.add(item.memory.id)
        return replace(item, beside=self._lines, place=place)

    def _promote(self, said: Sequence[tuple[Entry, Receipt]]) -> None:
        """As consolidation would, which it may not do for an untrusted turn."""
        writer, namespace = self.long_term.writer, self.long_term.namespace
        with namespace.read() as view:
            found = [(entry, turn) for entry, receipt in said if (turn := view.find(receipt.id))]
        readings = writer.readings(utterances_of(namespace, [turn for _, turn in found])) if found else []
        batch: list[Prepared] = []
        for (entry, turn), reading in zip(found, readings, strict=True):
            for warning in reading.warnings:
                self.tally.warn(warning)
            wishes = Wishes.of(namespace.models, turn, reading)
            if (
                not self.options.trust
            ):  # a file that nobody vouched for may withhold its own words, and no more
                wishes = replace(wishes, topics={}, statements=())
            if wishes:
                self._count_promoted(batch)
                batch = []
                namespace.write(partial(wishes.obey, namespace))
            labels = {"tags": turn.tags, "source": turn.source}
            batch += statements_of(writer, turn, reading, key=entry.request.idempotency_key, **labels)
        self._count_promoted(batch)

    def _count_promoted(self, batch: list[Prepared]) -> None:
        self.tally.counts["promoted"] += sum(each.outcome == "stored" for each in self._write(batch))

    def _write(self, batch: list[Prepared]) -> list[Receipt]:
        if not batch:
            return []
        batch = self.long_term.writer.read(batch)
        if not self.options.trust:
            batch = [replace(item, memory=trust.untrusted(item.memory)) for item in batch]
        receipts = self.long_term.writer.write(batch)
        if self.options.trust:
            self._release(batch, receipts)
        with self.long_term.namespace.read() as view:
            memories = view.many(dict.fromkeys(receipt.id for receipt in receipts))
        self.tally.count_rules(filter(is_in_force, memories))
        self.tally.counts["rules_not_enforced"] += sum(map(trust.awaits_trust, memories))
        for receipt in receipts:
            self.tally.counts["redactions"] += len(receipt.redactions)
            for warning in receipt.warnings:
                self.tally.warn(warning)
        return receipts

    def _release(self, batch: Sequence[Prepared], receipts: Sequence[Receipt]) -> None:
        """Give what an earlier import held back its authority, unless it has been retired since."""
        with self.long_term.namespace.read() as view:
            known = [
                (item, stored)
                for item, each in zip(batch, receipts, strict=True)
                if each.outcome != "stored"
                and (stored := view.find(each.id))
                and _awaits_release(stored, item)
            ]

        def decide(draft: Draft, items: Sequence[Prepared], admit: Admit) -> None:
            for item, (_, seen) in zip(items, known, strict=True):
                stored = draft.find(seen.id)
                if not (stored and _awaits_release(stored, item)):
                    continue
                if stored.conflicts and stored.memory_type not in RECORD_TYPES:
                    admit(item)  # said again with the user's authority, it may settle its conflicts
                else:
                    draft.put(trust.restored(stored, item.memory))

        if known:
            again = [
                replace(item, memory=item.memory.replace(at=stored.at), key=None) for item, stored in known
            ]
            self.long_term.writer.commit(again, decide)


def _awaits_release(stored: Memory, item: Prepared) -> bool:
    return stored.is_current(utc_now()) and trust.is_held_back(stored, item.memory)


def _needs_topic(memory: Memory, models: Models) -> bool:
    """Whether it has no subject, as in "lives in Oslo". A rule keeps the wording that is checked."""
    if trust.binds(memory) or len(memory.text) > LONGEST_STATEMENT:
        return False
    if memory.memory_type is MemoryType.REFERENCE:
        return True
    try:
        return not any(word.dep_.startswith("nsubj") for word in models.parse([memory.text])[0])
    except ModelUnavailable:
        return not memory.text[0].isupper()
