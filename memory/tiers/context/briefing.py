"""The items that are worked out and not stored: pinned answers, and where the last session left off."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from datetime import datetime

from graph.errors import Error
from graph.records import Authority, Memory, MemoryType
from graph.search.query import Filters
from graph.summaries import INSIGHT, quotes
from memory.questions import PinnedQuestion, Questions
from memory.tiers.cache import CachedMemory
from memory.tiers.consolidation.extracts import FROM_CLAIMS
from memory.tiers.context.items import ContextItem, Section, item_of, standing_section
from memory.tiers.long_term import LongTermMemory
from memory.tiers.messages import DETAILS
from memory.work.handoff import hand_off
from memory.work.keeping import known
from memory.work.offering import lessons_for
from memory.work.records import COMMAND, DECISION, LESSON
from reasoning.marks import cited_in, without_marks

log = logging.getLogger("memory")

OPENING = {COMMAND: 5, DECISION: 4, LESSON: 2}
"""How many of the latest of each kind a session opens with."""


def pinned_answers(
    long_term: LongTermMemory, cached: CachedMemory, now: datetime | None
) -> list[ContextItem]:
    """Those that something supports. A failure is told in the prompt, which still gets its rules."""
    try:
        pins = Questions(long_term, cached).list(now=now)
    except Error as error:
        log.warning("The pinned questions were not answered: %s", error)
        notice = Memory(id="pinned", text="The pinned questions could not be answered just now.")
        return [ContextItem(Section.PINNED, notice, stored=False)]
    return [_answered(pin) for pin in pins if pin.answer.evidence]


def last_session(long_term: LongTermMemory, session: str | None, now: datetime) -> list[ContextItem]:
    """The lines that still hold of the latest summary of another session. A rule stays among the rules."""
    with long_term.namespace.read() as view:
        latest = next((name for name in view.index.latest_sessions() if name != session), None)
        ids = (
            view.index.select(Filters(now, memory_types=[MemoryType.INSIGHT], session=latest))
            if latest
            else []
        )
        summaries = (each for each in view.many(ids) if FROM_CLAIMS in each.details.get(INSIGHT, {}))
        lines = next(map(quotes, summaries), {})
        sources = view.many(lines)
    return [
        ContextItem(Section.LAST, Memory(id=each.id, text=lines[each.id].removeprefix("- ")), stored=False)
        for each in sources
        if each.is_current(now) and not standing_section(each)
    ]


def handed_off(long_term: LongTermMemory, session: str | None, now: datetime) -> list[ContextItem]:
    """When room is short, the last task and what is left come before the earlier tasks."""
    if (last := hand_off(long_term.namespace, session, now)) is None:
        return []
    lines = list(enumerate(last.lines()))
    earlier = len(last.tasks) - 1
    return [
        ContextItem(
            Section.LAST,
            Memory(id=f"hand-off {place}", text=line, order=place - len(lines)),
            () if place > earlier else (f"{last.at:%Y-%m-%d}",),
            stored=False,
        )
        for place, line in (*lines[earlier:], *reversed(lines[:earlier]))
    ]


def from_work(
    long_term: LongTermMemory, query: str | None, window: Sequence[Memory], now: datetime, *, general: bool
) -> list[ContextItem]:
    """The lessons for an error in the message or the last turn. `general` adds what is always of use."""
    failures = [turn.text for turn in window[-1:] if turn.details.get(DETAILS, {}).get("failed")]
    namespaces = [long_term.namespace, *long_term.shared]
    found = [each for text in filter(None, (query, *failures)) for each in lessons_for(namespaces, text)]
    with long_term.namespace.read() as view:
        latest = (each for kind, count in OPENING.items() if general for each in known(view, kind, count))
        found += [each for each in latest if not each.outdated]
    return [item_of(Section.WORK, each, now) for each in found]


def _answered(pin: PinnedQuestion) -> ContextItem:
    numbers = cited_in(pin.answer.text)
    cited = [hit for number, hit in enumerate(pin.answer.evidence, 1) if number in numbers]
    notes = ["tool output"] * any(hit.authority is Authority.TOOL for hit in cited)
    notes += ["disputed"] * any(hit.conflicts for hit in cited)
    memory = Memory(id=pin.id, text=f"{pin.question} {without_marks(pin.answer.text)}")
    return ContextItem(Section.PINNED, memory, tuple(notes), stored=False)
