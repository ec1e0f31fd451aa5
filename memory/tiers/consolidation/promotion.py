"""Promotion: reading each of a user's turns once, in order, and storing what will last."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from graph.namespace import Namespace
from graph.reading.statements import Reading
from graph.records import Authority, Memory, MemoryType, Receipt
from graph.view import Draft, View
from memory.tiers.consolidation.progress import Promoted, arrivals
from memory.tiers.consolidation.report import ConsolidationReport, failures_shown, show_failure
from memory.tiers.long_term import forgetting, quoting
from memory.tiers.long_term.quoting import REREAD, STATED
from memory.tiers.long_term.requests_to_forget import NOTHING_MATCHED, Wishes
from memory.tiers.long_term.turns import REASON, statements_of, utterances_of
from memory.tiers.long_term.writing import TEXTS_A_READING, Admit, Prepared, Writer
from memory.tiers.messages import DETAILS, role_of
from meta.authority import Caller
from meta.conflicts import reinstate
from meta.conflicts.candidates import PROVISIONAL

BATCH = 3 * TEXTS_A_READING
"""The user's turns that one automatic call takes from a backlog."""
SCAN = 500
"""The episodes that it looks through to find them."""
NEWEST = 20
"""The latest episodes, which don't wait behind a backlog."""
AUTOMATIC_TRIES = 3
"""After so many failures, only an explicit `consolidate` reads a turn again."""
AUTOMATIC_RETRIES = 2
"""Failed turns that one automatic run reads again."""


def is_users_turn(memory: Memory) -> bool:
    """Only these can be promoted: what an assistant or a tool says is evidence, never an instruction."""
    return memory.authority is Authority.USER and role_of(memory) == "user" and not memory.revision_of


@dataclass(frozen=True)
class Promoter:
    """It needs no lease: a turn's statements and the bookmark past it are one conditional append."""

    namespace: Namespace
    writer: Writer
    report: ConsolidationReport

    def holds_something(self, turn: Memory) -> bool:
        """By the local reader, which has just seen the turn and so answers at once."""
        if not is_users_turn(turn):
            return False
        reading = self.writer.local_reader.skim(utterances_of(self.namespace, [turn])[0])
        return bool(reading.lasting or reading.to_forget)

    def catch_up(self, *, everything: bool) -> int:
        """Read the unread turns, and give their number. Short of `everything`, one batch and the newest."""
        with self.namespace.read() as view:
            mark = Promoted.of(view)
            unread = arrivals(view, mark.through)
        count = 0
        while unread:
            batch = _first_batch(self._load(unread[:SCAN]))
            self._promote([each for each in batch if _is_unread(each, mark)], in_order=True)
            self._advance(batch)
            count += sum(role_of(episode) is not None for episode in batch)
            unread = unread[unread.index(batch[-1].id) + 1 if batch else SCAN :]
            if not everything:
                break
        newest = (each for each in self._load(unread[-NEWEST:]) if _is_unread(each, mark))
        self._promote(list(filter(self.holds_something, newest)), in_order=False)
        return count

    def enforce_rules(self, turn: Memory) -> None:
        """Store a turn's rules as the local reader has them, to bind until a language model has read it."""
        [reading] = self.writer.local_reader.read(utterances_of(self.namespace, [turn]))
        rules = tuple(each for each in reading.lasting if each.kind is MemoryType.CONSTRAINT)

        def decide(draft: Draft, items: Sequence[Prepared], admit: Admit) -> None:
            if _is_unread(turn, Promoted.of(draft)) and _is_unchanged(draft, turn):
                quoting.ask_to_reread(draft, turn.id)
                for item in items:
                    _admit(draft, turn, item, admit)

        if rules:
            items = statements_of(self.writer, turn, replace(reading, statements=rules))
            marked = [
                each.memory.replace(details=each.memory.details | {PROVISIONAL: True}) for each in items
            ]
            self.writer.commit(
                [replace(each, memory=m) for each, m in zip(items, marked, strict=True)], decide
            )

    def waiting(self, *, everything: bool) -> list[str]:
        """The turns to read again: those that were edited, and those whose reading failed."""
        with self.namespace.read() as view:
            failures, edited = Promoted.of(view).failures, view.state(REREAD) or []
        hopeful = [key for key, tries in failures.items() if tries < AUTOMATIC_TRIES]
        return list(dict.fromkeys([*edited, *(failures if everything else hopeful[:AUTOMATIC_RETRIES])]))

    def retry(self, ids: Sequence[str]) -> None:
        still = set(self.waiting(everything=True))
        self._promote(self._load([key for key in ids if key in still]), in_order=False)

    def _load(self, ids: Sequence[str]) -> list[Memory]:
        with self.namespace.read() as view:
            return view.many(ids)

    def _advance(self, episodes: Sequence[Memory]) -> None:
        ids = {episode.id for episode in episodes}

        def decide(draft: Draft) -> None:
            mark = Promoted.of(draft)
            mark.save(
                draft,
                through=max([mark.through, *(episode.order for episode in episodes)]),
                ahead=[key for key in mark.ahead if key in draft.index and key not in ids],
                failures={key: tries for key, tries in mark.failures.items() if key in draft.index},
            )

        self.namespace.write(decide)

    def _promote(self, turns: Sequence[Memory], *, in_order: bool) -> None:
        for start in range(0, len(turns), TEXTS_A_READING):
            group = turns[start : start + TEXTS_A_READING]
            readings: list[Reading | None] = [None] * len(group)
            with failures_shown(self.namespace, self.report.errors, "Reading turns", [t.id for t in group]):
                readings[:] = self.writer.readings(utterances_of(self.namespace, group))
            for warning in sorted({each for reading in readings if reading for each in reading.warnings}):
                show_failure(self.namespace, self.report.errors, warning, [turn.id for turn in group])
            for turn, reading in zip(group, readings, strict=True):
                errors: list[str] = []
                with failures_shown(self.namespace, errors, f"Promoting turn {turn.id}", [turn.id]):
                    self._store(turn, reading, in_order=in_order)
                if errors:
                    self.report.errors.extend(errors)
                    self._store(turn, None, in_order=in_order)

    def _store(self, turn: Memory, reading: Reading | None, *, in_order: bool) -> None:
        """With no reading, or one that warns, the turn is noted to be read again."""
        failed = reading is None or bool(reading.warnings)
        found = reading or Reading()
        wishes = Wishes.of(self.namespace.models, turn, found)
        if in_order and not (failed or found.lasting or wishes):
            with self.namespace.read() as view:
                if turn.id not in (view.state(REREAD) or ()):
                    return

        def decide(
            draft: Draft, items: Sequence[Prepared], admit: Admit
        ) -> tuple[list[Receipt], list[str] | None]:
            mark = Promoted.of(draft)
            again = turn.id in mark.failures or turn.id in (draft.state(REREAD) or ())
            is_unread = _is_unread(turn, mark)
            if turn.id not in draft.index or not (is_unread or (again and not in_order)):
                return [], []
            # An edit or a `forget` may have come between reading the turn and this append.
            changed = not _is_unchanged(draft, turn)
            _note(draft, turn, in_order=in_order, failed=failed or changed)
            if changed or reading is None:
                return [], []
            if again and not found.reduced:
                self._withdraw(draft, turn, {item.memory.text for item in items})
            forgotten = wishes.obey(self.namespace, draft)
            return [_admit(draft, turn, item, admit) for item in items], forgotten

        receipts, forgotten = self.writer.commit(statements_of(self.writer, turn, found), decide)
        self.report.forgotten.extend(forgotten or ())
        if forgotten is None:
            show_failure(self.namespace, self.report.errors, NOTHING_MATCHED, [turn.id])
        for receipt in receipts:
            (self.report.promoted if receipt.outcome == "stored" else self.report.repeated).append(receipt.id)
            self.report.superseded.extend(receipt.superseded)

    def _withdraw(self, draft: Draft, turn: Memory, kept: set[str]) -> None:
        """Undo what an earlier reading drew from this turn alone, unless this one has the same words."""
        stale = {
            each.id: each
            for each in draft.many(draft.index.referrers([turn.id]))
            if each.derived_from == [turn.id] and each.reason == REASON and STATED not in each.details
            if each.text not in kept or PROVISIONAL in each.details
        }
        for other in draft.many(draft.index.referrers(stale)):
            successor = stale.get(other.superseded_by or "")
            if successor and not (other.revision_of or successor.superseded_at):
                reinstate(draft, other.id)
        forgetting.remove(self.namespace, draft, draft.many(stale), purge=False, caller=Caller())


def _admit(draft: Draft, turn: Memory, item: Prepared, admit: Admit) -> Receipt:
    """A memory that was stored directly is marked so when it gains its first source."""
    receipt = admit(item)
    kept = draft.get(receipt.id)
    is_from_turn = kept.order > turn.order and kept.at == turn.at
    if kept.derived_from == [turn.id] and not is_from_turn:
        draft.put(kept.replace(details=kept.details | {STATED: True}))
    return receipt


def _note(draft: Draft, turn: Memory, *, in_order: bool, failed: bool) -> None:
    mark = Promoted.of(draft)
    failures = {key: tries for key, tries in mark.failures.items() if key != turn.id}
    if failed:
        failures[turn.id] = mark.failures.get(turn.id, 0) + 1
    if in_order:
        mark.save(draft, through=turn.order, failures=failures)
    else:
        mark.save(
            draft, ahead=[*mark.ahead, turn.id] if _is_unread(turn, mark) else mark.ahead, failures=failures
        )
    quoting.ask_to_reread(draft, turn.id, wanted=False)


def _is_unread(turn: Memory, mark: Promoted) -> bool:
    was_imported = turn.details.get(DETAILS, {}).get("read")
    return (
        is_users_turn(turn) and turn.order > mark.through and turn.id not in mark.ahead and not was_imported
    )


def _is_unchanged(view: View, turn: Memory) -> bool:
    stored = view.find(turn.id)
    return stored is not None and quoting.without_forgotten(stored) == quoting.without_forgotten(turn)


def _first_batch(episodes: list[Memory]) -> list[Memory]:
    places = [place for place, episode in enumerate(episodes) if is_users_turn(episode)]
    return episodes[: places[BATCH]] if len(places) > BATCH else episodes
