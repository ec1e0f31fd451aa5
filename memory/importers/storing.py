"""Writing a batch of entries through the ordinary write path."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial

from graph.reading.analyse import utterance_of
from graph.records import RECORD_TYPES, Memory, MemoryType, Receipt, utc_now
from graph.view import Draft
from memory.importers import subjects, trust
from memory.importers.items import Entry
from memory.importers.keys import plain_text
from memory.importers.limits import MAX_LISTED
from memory.importers.options import ImportOptions
from memory.importers.report import Tally
from memory.portability.export import is_in_force
from memory.requests import NewMemory
from memory.tiers.long_term import LongTermMemory
from memory.tiers.long_term.requests_to_forget import Wishes
from memory.tiers.long_term.turns import LOOK_BACK, conversation, skimmed, statements_of, utterances_of
from memory.tiers.long_term.writing import TEXTS_A_READING, Admit, Prepared, without_secrets
from memory.tiers.messages import DETAILS
from memory.work.learning import learn
from meta.conflicts.labels import IS_SUBJECT

FORGOTTEN = "because it was forgotten"
_OF_ONESELF = (MemoryType.FACT, MemoryType.PREFERENCE, MemoryType.CORRECTION)


@dataclass(frozen=True)
class Storer:
    """Serves one file."""

    long_term: LongTermMemory
    options: ImportOptions
    tally: Tally
    _lines: defaultdict[datetime | None, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The ids of the file's statements that hold together: the undated ones, and a note's of each date."""
    _turns: list[Memory] = field(default_factory=list)
    """Its latest turns."""
    _someone: set[str] = field(default_factory=set)
    """Those of its titles that are someone's name."""
    _worked_in: dict[str, None] = field(default_factory=dict)
    """Its sessions in which tools were called."""

    def store(self, entries: Sequence[Entry]) -> None:
        """Entries must have their keys. What users said of lasting worth is stored after their turns."""
        known = [(entry, self._stored_as(entry)) for entry in map(self._as_known, entries)]
        gone = self._forgotten(key for _, key in known)
        self.tally.skipped.update(FORGOTTEN for _, key in known if key in gone)
        known = [(entry, key) for entry, key in known if key not in gone]
        if self.options.dry_run:
            return self._rehearse(known)
        entries = [entry for entry, _ in known]
        self._worked_in.update(
            (e.request.session, None)
            for e in entries
            if e.turn and e.turn.role == "tool" and e.request.session
        )
        self._someone.update(subjects.described(entries, self.long_term.namespace.models))
        receipts = self._write([self.prepare(entry) for entry in entries])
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

    def finish(self) -> None:
        """Learn what its work teaches, as if it had been observed."""
        for session in self._worked_in:
            self.tally.counts["learned"] += len(
                learn(self.long_term.namespace, session, self.long_term.reviewer)
            )

    def prepared(self, entries: Sequence[Entry]) -> list[Prepared]:
        """A document's lines, read and ready, for a caller that writes them with changes of its own."""
        self._someone.update(subjects.described(entries, self.long_term.namespace.models))
        return self._read([self.prepare(entry) for entry in entries])

    def _read(self, batch: list[Prepared]) -> list[Prepared]:
        batch = list(map(_as_labelled, self.long_term.writer.read(batch)))
        if self.options.trust:
            return batch
        return [replace(item, memory=trust.untrusted(item.memory)) for item in batch]

    def _stored_as(self, entry: Entry) -> str | None:
        """The id that an earlier import gave it."""
        with_subject = self._written_under(_key_with_subject(entry)) if entry.subject else None
        return with_subject or self._written_under(entry.request.idempotency_key)

    def _written_under(self, key: str | None) -> str | None:
        namespace = self.long_term.namespace
        hashed = self.long_term.writer.prepare(NewMemory(text="-", idempotency_key=key)).key
        return namespace.storage.journal.written_under(namespace.name, hashed or "")

    def _forgotten(self, ids: Iterable[str | None]) -> set[str]:
        with self.long_term.namespace.read() as view:
            return {each for each in ids if each and each not in view.index}

    def _as_known(self, entry: Entry) -> Entry:
        """A better reading of a record neither repeats a turn nor brings back what was forgotten."""
        if not entry.formerly or not (stored := self._stored_as(entry.formerly)):
            return entry
        if entry.request.memory_type in RECORD_TYPES or self._forgotten([stored]):
            return replace(
                entry.with_request(idempotency_key=entry.formerly.request.idempotency_key), subject=None
            )
        return entry

    def _rehearse(self, known: Sequence[tuple[Entry, str | None]]) -> None:
        for entry, stored in known:
            self.tally.counts["already_there" if stored else "stored"] += 1
            self.tally.counts["redactions"] += len(self.long_term.writer.prepare(entry.request).redactions)
            if len(self.tally.preview) < MAX_LISTED:
                fields = entry.request.model_dump(mode="json", exclude_none=True, exclude={"idempotency_key"})
                self.tally.preview.append(without_secrets(fields)[0])

    def prepare(self, entry: Entry) -> Prepared:
        return self._prepare_turn(entry) if entry.turn or entry.person else self._prepare_statement(entry)

    def _prepare_turn(self, entry: Entry) -> Prepared:
        writer, namespace = self.long_term.writer, self.long_term.namespace
        # Consolidation leaves a turn that is marked as read, since `_promote` reads it.
        # Another person's has no role, and must still be marked as a turn, or it would fade.
        item = writer.prepare(
            entry.request, details={DETAILS: (entry.turn.details() if entry.turn else {}) | {"read": True}}
        )
        if entry.turn and entry.turn.role == "user":
            before = [each for each in self._turns if each.session == item.memory.session]
            item = skimmed(namespace, writer, item, conversation(before))
        self._turns[:] = [*self._turns[-LOOK_BACK:], item.memory]
        return item

    def _prepare_statement(self, entry: Entry) -> Prepared:
        details = subjects.details_of(entry.about, is_subject=True) if entry.about else {}
        item = self.long_term.writer.prepare(entry.request, details=details)
        if entry.topic or entry.subject:
            item = self._with_subject(entry, item)
        together = self._lines[entry.request.at if entry.is_line else None]
        if entry.is_line or entry.request.at is None:
            together.add(item.memory.id)
        return replace(item, beside=together, place=(entry.topic or "") if entry.is_line else None)

    def _with_subject(self, entry: Entry, item: Prepared) -> Prepared:
        writer, namespace, memory = self.long_term.writer, self.long_term.namespace, item.memory
        if item.needs_type:
            kind = writer.local_reader.skim(utterance_of(memory, namespace.zone)).kind
            memory = memory.replace(memory_type=kind)
            if entry.is_line:
                memory = memory.replace(memory_type=writer.rules.type_of_line(memory, entry.topic or ""))
        if not (worded := subjects.worded(entry, memory, self._someone, namespace.models)):
            return item
        key = entry.request.idempotency_key
        # Two notes may hold the same words, each of its own subject.
        if subjects.label_of(entry) != entry.topic and not (
            worded.memory_type in RECORD_TYPES and self._written_under(key)
        ):
            key = _key_with_subject(entry)
        request = entry.with_request(
            text=worded.text, memory_type=worded.memory_type, idempotency_key=key
        ).request
        return writer.prepare(request, details=worded.details)

    def _promote(self, said: Sequence[tuple[Entry, Receipt]]) -> None:
        """As consolidation would, which it may not do for an untrusted turn."""
        writer, namespace = self.long_term.writer, self.long_term.namespace
        with namespace.read() as view:
            found = [(entry, turn) for entry, receipt in said if (turn := view.find(receipt.id))]
        # In a chat between people the user has a name, and their "I" is still the user.
        found = [(entry, turn.replace(speaker="user") if entry.person else turn) for entry, turn in found]
        readings = writer.readings(utterances_of(namespace, [turn for _, turn in found])) if found else []
        batch: list[Prepared] = []
        for (entry, turn), reading in zip(found, readings, strict=True):
            for warning in reading.warnings:
                self.tally.warn(warning)
            wishes = Wishes.of(namespace.models, turn, reading)
            # A file that nobody vouched for may withhold its own words, and no more.
            if entry.person or not self.options.trust:
                wishes = replace(wishes, topics={}, statements=())
            if entry.person:  # what the user asks of other people is no order to an agent
                told = tuple(each for each in reading.statements if each.kind in _OF_ONESELF)
                reading = replace(reading, statements=told)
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
        batch = self._read(batch)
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


def _key_with_subject(entry: Entry) -> str:
    return f"{entry.request.idempotency_key}:{plain_text(entry.subject or '')}"


def _as_labelled(item: Prepared) -> Prepared:
    return (
        replace(item, reading=subjects.not_of_the_user(item.reading))
        if item.reading and IS_SUBJECT in item.memory.details
        else item
    )
