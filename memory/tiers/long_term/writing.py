"""The write path: redact, read, embed, judge outside the lock, then decide and append."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, TypeVar

from graph.analysis import Analysis
from graph.errors import InvalidInput
from graph.language.redaction import redact, redact_json
from graph.namespace import Progress
from graph.reading.analyse import LONGEST_STATEMENT, makes_statements, utterance_of
from graph.reading.local import LocalReader
from graph.reading.statements import Reader, Reading, Rival, Utterance
from graph.records import Authority, Memory, MemoryType, Receipt, utc_now
from graph.relations import stated_relation
from graph.view import Draft
from memory.requests import NewMemory
from meta.authority import MAY_LIFT_RULES
from meta.conflicts import Arrival, Referee, reconcile, rehearse
from meta.conflicts.candidates import MOST_RIVALS, find_rivals
from meta.policies.attaching import vetted, vetted_matcher, with_policy
from meta.policies.rules import NOT_READ, describe, is_rule
from meta.policies.writing import RuleWriter

Result = TypeVar("Result")
Admit = Callable[["Prepared"], Receipt]

REDUCED_EXTRACTION = (
    "Extraction was reduced because a model is missing. Run `memory doctor --fetch`, then `memory reindex`."
)
TEXTS_A_READING = 8
"""How many texts a reader is given at once, with one list of rivals."""
REHEARSED = 16
"""The items of a larger batch mostly bear on one another, which only a draft can show."""
LONGEST_STEP_BACK = timedelta(days=1)
"""Beyond this it was the earlier write whose clock was wrong."""
_FREE_TEXT = ("text", "source", "reason", "speaker", "tags")
_COPIED = {*_FREE_TEXT, "metadata", "session", "importance", "confidence", "stability", "authority"}
_NUMBERED_STEP = re.compile(r"(?:^|\s)(?:[Ss]tep )?([12])[.):]\s")


@dataclass(frozen=True, slots=True)
class Prepared:
    """A memory with its secrets removed, on its way to the store."""

    memory: Memory
    redactions: list[str]
    key: str | None
    needs_type: bool = False
    reading: Reading | None = None
    analysis: Analysis | None = None
    beside: Collection[str] = ()
    """The ids of the memories from the same document."""
    place: str | None = None
    """For a line of a document: what it stands under, if anything."""
    understood: str | None = None
    is_compiled: bool = False
    warnings: tuple[str, ...] = ()


def without_secrets(fields: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """A memory's fields with every secret redacted, and the kind of each secret."""
    clean, kinds = dict(fields), []
    for name in (*_FREE_TEXT, "metadata", "details"):
        if value := fields.get(name):
            clean[name], found = redact(value) if isinstance(value, str) else redact_json(value)
            kinds += found
    return clean, kinds


class Writer:
    """Every door stores through this. With no `reader`, texts are read by the local one."""

    def __init__(self, rules: RuleWriter, *, may_lift_rules: bool, reader: Reader | None = None) -> None:
        self.rules = rules
        self._namespace = namespace = rules.namespace
        self._may_lift_rules = may_lift_rules
        self.local_reader = LocalReader(namespace.models)
        self.lm_reader = reader

    def prepare(self, request: NewMemory, **internal: Any) -> Prepared:
        """It runs no model. `internal` sets fields of `Memory` that callers can't, such as `details`."""
        now = utc_now()
        fields, redactions = without_secrets(
            request.model_dump(include=_COPIED, exclude_none=True) | internal
        )
        if request.session and (found := redact(request.session)[1]):  # redacted, it would be another session
            raise InvalidInput(f"session: must not hold a secret, and seems to ({found[0]})")
        if request.matcher:
            fields["details"] = fields.get("details", {}) | {"matcher": vetted_matcher(request.matcher)}
        if request.policy:
            policy = vetted(request.policy, request.authority, [self._namespace, *self.rules.shared])
            fields["details"] = with_policy(fields.get("details", {}), policy)
        is_exact = request.matcher or request.policy
        kind = request.memory_type or (MemoryType.CONSTRAINT if is_exact else _type_by_form(fields["text"]))
        memory = Memory(
            memory_type=kind or MemoryType.FACT,
            at=request.at or now,
            learned_at=now,
            valid_until=request.valid_until,
            expires_at=request.ttl and (request.at or now) + request.ttl,
            **fields,
        )
        # Callers build keys from their own data, which has no place in the journal.
        key = request.idempotency_key and hashlib.sha256(request.idempotency_key.encode()).hexdigest()[:32]
        return Prepared(memory, redactions, key, needs_type=kind is None)

    def write(self, batch: Sequence[Prepared], progress: Progress | None = None) -> list[Receipt]:
        """Store a batch in one journal append."""
        return self.commit(batch, lambda draft, items, admit: list(map(admit, items)), progress)

    def commit(
        self,
        batch: Sequence[Prepared],
        decide: Callable[[Draft, Sequence[Prepared], Admit], Result],
        progress: Progress | None = None,
    ) -> Result:
        """As `write`, for a caller with changes of its own. `decide` admits each item to the draft."""
        items = self.analysed(batch, progress)
        referee = Referee(self._namespace.models)
        with self._namespace.turn_to_judge(any(makes_statements(item.memory) for item in items)):
            if len(items) <= REHEARSED:
                self._rehearse(items, referee)
            return self._namespace.write(
                lambda draft: decide(draft, items, lambda item: self._admit(draft, item, referee))
            )

    def read(self, batch: Sequence[Prepared]) -> list[Prepared]:
        """Read each text that makes statements and has not been read, which settles its type and its rule."""
        return self._compiled(self._read(batch))

    def _compiled(self, items: list[Prepared]) -> list[Prepared]:
        waiting = [n for n, item in enumerate(items) if not item.is_compiled]
        fresh = [n for n in waiting if not self._written_as(items[n])]
        for writer, places in (
            (self.rules, fresh),
            (replace(self.rules, lm=None), sorted({*waiting} - {*fresh})),
        ):
            found = writer.understand([items[n].memory for n in places], [items[n].place for n in places])
            for n, (memory, warning, is_foreign) in zip(places, found, strict=True):
                understood = describe(memory) if is_rule(memory) else NOT_READ if is_foreign else None
                warnings = (warning,) if warning else ()
                items[n] = replace(
                    items[n], memory=memory, understood=understood, is_compiled=True, warnings=warnings
                )
        return items

    def _read(self, batch: Sequence[Prepared]) -> list[Prepared]:
        items = list(batch)
        unread = [n for n, item in enumerate(items) if _is_unread(item)]
        for n in unread if self.lm_reader else ():
            if self._written_as(items[n]):  # it will be a duplicate, which is worth no call
                [reading] = self.local_reader.read([utterance_of(items[n].memory, self._namespace.zone)])
                items[n] = self._typed(items[n], reading)
        unread = [n for n in unread if items[n].reading is None]
        earlier: list[Rival] = []
        for start in range(0, len(unread), TEXTS_A_READING):
            places = unread[start : start + TEXTS_A_READING]
            utterances = [utterance_of(items[n].memory, self._namespace.zone) for n in places]
            readings = self.readings(utterances, earlier[-MOST_RIVALS:])
            for n, said, reading in zip(places, utterances, readings, strict=True):
                items[n] = self._typed(items[n], reading)
                earlier += [Rival("", each.text, said.speaker, said.at) for each in reading.lasting]
        return items

    def readings(self, utterances: Sequence[Utterance], earlier: Sequence[Rival] = ()) -> list[Reading]:
        """`earlier` are statements that were read before these, and are not stored yet."""
        if self.lm_reader is None:
            return self.local_reader.read(utterances)
        # An agent's description could talk the model into retiring the user's facts.
        definitions = [each for each in self._namespace.definitions() if each.authority is Authority.USER]
        rivals = [*self._rivals([each.text for each in utterances]), *earlier]
        return self.lm_reader.read(utterances, rivals, definitions)

    def _typed(self, item: Prepared, reading: Reading) -> Prepared:
        memory = item.memory.replace(memory_type=reading.kind) if item.needs_type else item.memory
        if item.needs_type and item.place is not None:
            memory = memory.replace(memory_type=self.rules.type_of_line(memory, item.place))
        elif item.needs_type and memory.memory_type is MemoryType.FACT:
            memory = memory.replace(memory_type=self.rules.type_of_fact(memory))
        return replace(item, memory=memory, needs_type=False, reading=reading)

    def _rivals(self, texts: Sequence[str]) -> list[Rival]:
        vectors = list(self._namespace.models.embed(texts))
        with self._namespace.read() as view:
            view.require_embedder()
            return find_rivals(view, texts, vectors)

    def analysed(self, batch: Sequence[Prepared], progress: Progress | None = None) -> list[Prepared]:
        """Read, compiled and embedded: all that comes before the decision."""
        items = self.read(batch)
        fresh = [item for item in items if not self._written_as(item)]
        found = self._namespace.analyse([i.memory for i in fresh], progress, [i.reading for i in fresh])
        analyses = {item.memory.id: analysis for item, analysis in zip(fresh, found, strict=True)}
        return [replace(item, analysis=analyses.get(item.memory.id)) for item in items]

    def _rehearse(self, items: Sequence[Prepared], referee: Referee) -> None:
        claims = [(item, item.analysis) for item in items if item.analysis and makes_statements(item.memory)]
        if claims:
            with self._namespace.read() as view:
                view.require_embedder()
                for item, analysis in claims:
                    rehearse(view, _arrival(item, item.memory, analysis), referee)
            referee.deliberate()

    def _admit(self, draft: Draft, item: Prepared, referee: Referee) -> Receipt:
        memory = _after_the_last(draft, item.memory)
        receipt = Receipt(id=memory.id, memory_type=memory.memory_type)
        if earlier := draft.keys.get(item.key or "") or self._written_as(item):
            kind = (draft.find(earlier) or memory).memory_type
            receipt = Receipt(id=earlier, outcome="duplicate", memory_type=kind)
        elif analysis := item.analysis or self._namespace.analysis_for(draft, memory):
            if self._may_lift_rules and memory.authority is Authority.AGENT:
                memory = memory.replace(details=memory.details | {MAY_LIFT_RULES: True})
            receipt = reconcile(draft, _arrival(item, memory, analysis), referee)
            warnings = [*(item.reading.warnings if item.reading else ()), *item.warnings, *receipt.warnings]
            receipt = receipt.replace(warnings=warnings + [REDUCED_EXTRACTION] * analysis.reduced)
            if item.key:
                draft.note_key(receipt.id, item.key)
        return receipt.model_copy(
            update={"redactions": item.redactions, "understood": item.understood},
            deep=bool(receipt.conflicts),
        )

    def _written_as(self, item: Prepared) -> str | None:
        return item.key and self._namespace.storage.journal.written_under(self._namespace.name, item.key)


def _is_unread(item: Prepared) -> bool:
    return item.reading is None and makes_statements(item.memory) and not stated_relation(item.memory)


def _type_by_form(text: str) -> MemoryType | None:
    if len(text) > LONGEST_STATEMENT:
        return MemoryType.REFERENCE
    return MemoryType.PROCEDURE if _NUMBERED_STEP.findall(text)[:2] == ["1", "2"] else None


def _arrival(item: Prepared, memory: Memory, analysis: Analysis) -> Arrival:
    reading = item.reading or Reading()
    return Arrival(memory, analysis, reading.rulings, item.beside)


def _after_the_last(draft: Draft, memory: Memory) -> Memory:
    """An undated write is the latest, even if the clock has gone back since the one before."""
    last = draft.newest() if memory.at == memory.learned_at else None
    if last is None or not timedelta(0) < last.learned_at - memory.at <= LONGEST_STEP_BACK:
        return memory
    return memory.replace(at=last.learned_at, learned_at=last.learned_at)
