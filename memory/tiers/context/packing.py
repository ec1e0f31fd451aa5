"""Choosing the items that fit a budget. Pure: it reads no store."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from graph.records import MemoryType
from memory.tiers.context.items import STANDING, ContextItem, Section
from memory.tiers.context.layouts import Frame, Layout, render
from memory.tiers.context.profile import is_vital
from memory.tiers.fence import CLOSING, OPENING
from memory.tiers.long_term.repeats import RESTATED_SHARE

Counter = Callable[[str], int]
Candidates = Mapping[Section, Sequence[ContextItem]]

# Shares of the budget, chosen by judgement. What one section leaves passes to the next.
CROWDED_RULES_SHARE = 0.7
"""When the rules can't all fit anyway, they leave some room for the conversation."""
RULES_RESERVE = 1000
"""Tokens that rules may take before they have to leave any."""
VITAL_SHARE = 0.5
"""For core memories and safety facts, before the rest of the profile."""
PINNED_SHARE = 0.5
WORK_SHARE = 0.5
PROFILE_SHARE = 0.25
RECENT_SHARE = 0.5
BACKGROUND_SHARE, BEFORE_BACKGROUND = 0.25, 15
WITH_IDS = 3
"""An id costs more tokens than most statements. When room is short, only the best recalled keep theirs."""
CLIP_CHARACTERS = range(200, 1201)
"""A text other than a rule is cut at as many characters as the budget has tokens, within this range."""


def pack(
    candidates: Candidates,
    layout: Layout,
    budget: int,
    count: Counter,
    background: Sequence[ContextItem] = (),
) -> tuple[str, list[ContextItem]]:
    """The block and its items. Each section's candidates come best first.

    `background` is more of the profile, which gives way to the best recalled items.
    """
    standing = [item for section in STANDING for item in candidates[section]]
    page = _ContextPage(layout, budget, count)
    left_out = page.fill(standing)
    if left_out:
        page = _ContextPage(layout, budget - count(layout.left_out(len(standing)) + "\n"), count)
        page.open(Section.RULES)
        left_out = page.fill(standing, min(max(CROWDED_RULES_SHARE, RULES_RESERVE / budget), 1))

    recalled, recent = candidates[Section.RECALLED], candidates[Section.RECENT]
    page.fill([item for item in candidates[Section.PROFILE] if is_vital(item.memory)], VITAL_SHARE)
    page.fill(candidates[Section.PINNED], PINNED_SHARE)
    page.fill(candidates[Section.LAST], WORK_SHARE)
    page.fill(candidates[Section.WORK], WORK_SHARE)
    page.fill(candidates[Section.PROFILE], PROFILE_SHARE)
    page.fill(recent, RECENT_SHARE, unbroken=True)
    if not page.has_room_for(recalled[:BEFORE_BACKGROUND]):
        recalled = [replace(item, has_id=rank < WITH_IDS) for rank, item in enumerate(recalled)]
    page.fill(recalled[:BEFORE_BACKGROUND])
    page.fill(background, BACKGROUND_SHARE)
    page.fill(recalled[BEFORE_BACKGROUND:])
    page.fill(recent)
    left_out = page.fill(left_out)
    if not recalled:
        page.fill(candidates[Section.PROFILE])

    # A tokenizer may count the whole as more than its lines, so the last word is its own.
    items = page.items
    while items:
        text = render(layout, sorted(items, key=_place), len(left_out))
        if count(text) <= budget:
            return text, items
        if (dropped := items.pop()).section in STANDING:
            left_out.append(dropped)
    return "", []


def _place(item: ContextItem) -> int:
    """Recalled items stay best first. The rest go by arrival, so that a new one changes only the end."""
    return 0 if item.section in (Section.WORK, Section.RECALLED) else item.memory.order


class _ContextPage:
    def __init__(self, layout: Layout, budget: int, count: Counter) -> None:
        self.items: list[ContextItem] = []
        self._layout, self._count = layout, count
        self._clip = min(max(budget, CLIP_CHARACTERS[0]), CLIP_CHARACTERS[-1])
        self._room = budget - self._cost((OPENING, CLOSING))
        self._frames: set[tuple[Section, Frame]] = set()
        self._ids: set[str] = set()
        self._wordings: set[tuple[str, str, str]] = set()
        self._drawn: dict[str, int] = {}
        """For a source turn, how many of its characters the shown statements carry."""

    def open(self, section: Section) -> None:
        frame = self._layout.section(section)
        self._frames.add((section, frame))
        self._room -= self._cost(frame)

    def fill(
        self, items: Sequence[ContextItem], share: float = 1.0, *, unbroken: bool = False
    ) -> list[ContextItem]:
        """Add what fits in a share of the room, and give the rest. `unbroken` stops at the first misfit."""
        floor, misfits = self._room * (1 - share), list[ContextItem]()
        for item in items:
            if self._repeats(item):
                continue
            if (misfits and unbroken) or not self._add(item, floor):
                misfits.append(item)
        return misfits

    def has_room_for(self, items: Sequence[ContextItem]) -> bool:
        return self._cost([self._layout.line(_clipped(item, self._clip)) for item in items]) <= self._room

    def _add(self, item: ContextItem, floor: float) -> bool:
        shown = item if item.section in STANDING else _clipped(item, self._clip)
        frames = [self._layout.section(item.section), *([self._layout.day(item.day)] if item.is_turn else [])]
        fresh = {(item.section, frame) for frame in frames} - self._frames
        lines = map(self._layout.line, shown.apart())
        cost = self._cost([*lines, *(line for _, frame in fresh for line in frame)])
        if self._room - cost < floor:
            return False
        self._room -= cost
        self._frames |= fresh
        self.items.append(shown)
        self._ids.add(item.memory.id)
        self._wordings.add(_wording(item))
        for source in _restated(item):
            self._drawn[source] = self._drawn.get(source, 0) + len(item.memory.text)
        return True

    def _repeats(self, item: ContextItem) -> bool:
        memory, (speaker, words, day) = item.memory, _wording(item)
        if memory.id in self._ids or {(speaker, words, day), (speaker, words, "")} & self._wordings:
            return True
        if item.section is not Section.RECALLED:
            return False
        if item.is_turn:
            return self._drawn.get(memory.id, 0) >= RESTATED_SHARE * len(memory.text)
        return not item.notes and not self._ids.isdisjoint(_restated(item))

    def _cost(self, lines: Sequence[str]) -> int:
        return sum(self._count(line + "\n") for line in lines if line)


def _wording(item: ContextItem) -> tuple[str, str, str]:
    """The same words from another speaker, or in a turn of another day, are news."""
    words = " ".join(item.memory.text[: 2 * CLIP_CHARACTERS[-1]].casefold().split()).rstrip(".!")
    return item.memory.speaker or "user", words, item.day if item.is_turn else ""


def _restated(item: ContextItem) -> Sequence[str]:
    return () if item.memory.memory_type is MemoryType.INSIGHT else item.memory.derived_from


def _clipped(item: ContextItem, limit: int) -> ContextItem:
    text = item.memory.text
    if len(text) <= limit:
        return item
    return replace(item, memory=item.memory.replace(text=text[:limit].rstrip() + "…"))
