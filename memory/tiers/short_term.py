"""The short-term tier: taking in turns, and the window of them that each session keeps in view."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from graph.records import Event, Memory, MemoryType, Receipt
from graph.validation import Name, Note, Time, checked, time_or_now
from memory.requests import NewMemory
from memory.tiers.cache import CachedMemory
from memory.tiers.importance import importance_of
from memory.tiers.long_term import LongTermMemory
from memory.tiers.long_term.turns import LOOK_BACK, conversation, skimmed
from memory.tiers.long_term.writing import Prepared
from memory.tiers.messages import DETAILS, Turn, turns_of
from meta.policies import tools
from meta.policies.recording import Recorder

NOTHING_NEW = "Nothing was stored: the message held only recalled context or private reasoning."
UNKNOWN_PART = "A part of type {} is not known, so only a placeholder was stored for it."
REACH = 4
"""A turn leaves the window once this many windows of later turns follow it, however much it matters."""
CALL_LOOKBACK = 32
EVENT_CHARACTERS = 200


class ShortTermMemory:
    """Each session's latest and weightiest turns. Get one as `manager.short_term`.

    Every turn is stored as an episode, and the window is worked out from those. So it survives a restart,
    every process sees the same one, and a forgotten turn leaves it.
    """

    def __init__(
        self, long_term: LongTermMemory, cached: CachedMemory, on_new_tool: Callable[[], None] = lambda: None
    ) -> None:
        self._on_new_tool = on_new_tool
        self._long_term = long_term
        self._namespace = long_term.namespace
        self._cached = cached

    def observe(
        self,
        message: Mapping[str, Any],
        *,
        session: str,
        at: datetime | str | None = None,
        idempotency_key: str | None = None,
    ) -> Receipt:
        """Store a message. One with tool results becomes several turns, and the receipt is the last one's."""
        session = checked("session", session, Name)
        said: datetime | None = checked("at", at, Time | None)
        key: str | None = checked("idempotency_key", idempotency_key, Note | None)
        turns = turns_of(message)
        if not turns:
            return Receipt(id="", outcome="duplicate", memory_type=MemoryType.EPISODE, warnings=[NOTHING_NEW])

        with self._cached.session_lock(self._namespace.name, session):
            turns = self._with_tool_names(turns, session)
            batch = [self._prepare(turn, session, said, _key_of_turn(key, n)) for n, turn in enumerate(turns)]
            receipts = self._long_term.writer.write(batch)
            for turn, item, receipt in zip(turns, batch, receipts, strict=True):
                if receipt.outcome == "stored":
                    self._record_calls(turn, item.memory)
        unknown = dict.fromkeys(kind for turn in turns for kind in turn.unknown)
        return receipts[-1].replace(
            redactions=[kind for each in receipts for kind in each.redactions],
            warnings=[*receipts[-1].warnings, *map(UNKNOWN_PART.format, unknown)],
        )

    def window(self, session: str, *, now: datetime | str | None = None) -> list[Memory]:
        """At most `buffer_turns` turns of a session, in the order that they were said."""
        size, moment = self._long_term.settings.buffer_turns, time_or_now("now", now)
        latest = self._latest(checked("session", session, Name), size * REACH)
        return [turn.detached() for turn in retained([t for t in latest if t.is_current(moment)], size)]

    def _record_calls(self, turn: Turn, stored: Memory) -> None:
        recorder = Recorder(self._namespace)
        for call_id, tool in turn.calls.items():
            recorder.asked(stored, call_id, tool, turn.arguments[call_id])
        if turn.role == "tool":
            self._namespace.record(_outcome(stored))
            given = turn.arguments.get("")
            row = recorder.answered(stored, turn.call_id, given, turn.result, ok=not turn.failed)
            if row and tools.learn_from(self._namespace, row):
                self._on_new_tool()

    def _latest(self, session: str, count: int) -> list[Memory]:
        with self._namespace.read() as view:
            return view.many(view.index.session(session, last=count))

    def _with_tool_names(self, turns: list[Turn], session: str) -> list[Turn]:
        """A result often gives only the id of its call, and the call has the tool's name."""
        if all(turn.name or not turn.call_id for turn in turns):
            return turns
        earlier = [m.details.get(DETAILS, {}).get("calls", {}) for m in self._latest(session, CALL_LOOKBACK)]
        tools = {
            key: tool for calls in (*earlier, *(turn.calls for turn in turns)) for key, tool in calls.items()
        }
        return [replace(turn, name=turn.name or tools.get(turn.call_id)) for turn in turns]

    def _prepare(self, turn: Turn, session: str, at: datetime | None, key: str | None) -> Prepared:
        request = NewMemory.of(
            text=turn.text,
            memory_type=MemoryType.EPISODE,
            at=at,
            speaker=turn.name or turn.role,
            session=session,
            authority=turn.authority,
            idempotency_key=key,
        )
        writer = self._long_term.writer
        item = writer.prepare(request, details={DETAILS: turn.details()})
        if turn.role == "user":
            item = skimmed(self._namespace, writer, item, conversation(self._latest(session, LOOK_BACK)))
        return replace(item, memory=item.memory.replace(importance=importance_of(turn, item.reading)))


def retained(turns: Sequence[Memory], size: int) -> list[Memory]:
    """The newest half of a window stays. The rest goes by importance, which halves every `size` turns."""
    older = max(len(turns) - (size + 1) // 2, 0)
    weights = {place: turns[place].importance * 0.5 ** ((older - place) / size) for place in range(older)}
    kept = sorted(weights, key=lambda place: (-weights[place], -place))[: size // 2]
    return [*(turns[place] for place in sorted(kept)), *turns[older:]]


def _key_of_turn(key: str | None, position: int) -> str | None:
    return f"{key}\x1f{position}" if key and position else key


def _outcome(result: Memory) -> Event:
    return Event(
        at=result.at,
        kind="tool",
        text=result.text[:EVENT_CHARACTERS],
        session=result.session,
        memory_ids=[result.id],
        data={"tool": result.speaker, "success": not result.details[DETAILS].get("failed")},
    )
