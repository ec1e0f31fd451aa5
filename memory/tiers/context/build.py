"""The steps of `context`: gather, recall, pack, reinforce."""

from __future__ import annotations

import math
from collections.abc import Sequence, Set
from dataclasses import replace
from datetime import datetime
from numbers import Real
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BeforeValidator, TypeAdapter

from graph.errors import InvalidInput
from graph.records import Memory, Usage, utc_now
from graph.validation import Count, Name, Request, Text, Time
from memory.tiers.context import briefing, gathering
from memory.tiers.context.discretion import discreet
from memory.tiers.context.items import STANDING, ContextItem, Section, item_of, standing_section
from memory.tiers.context.layouts import LAYOUTS
from memory.tiers.context.packing import Counter, pack
from memory.tiers.context.profile import profile
from memory.tiers.context.recalling import Recalled, recall
from memory.tiers.context.tokens import estimate_tokens
from memory.tiers.fence import without_context

if TYPE_CHECKING:
    from memory.tiers.cache import CachedMemory
    from memory.tiers.long_term import LongTermMemory
    from memory.tiers.short_term import ShortTermMemory

TOKENS_PER_HIT = 25
HITS = range(20, 401)
REINFORCED = 5
"""Only the best recalled memories count as used. The rest are there because there was room."""

Built = tuple[str, list[tuple[str, str]]]
"""The text, and the namespace and id of each memory to reinforce."""
_BUILT: TypeAdapter[Built] = TypeAdapter(Built)


def _own_words(query: object) -> object:
    return (without_context(query).strip() or None) if isinstance(query, str) else query


class ContextRequest(Request):
    query: Annotated[Text | None, BeforeValidator(_own_words)] = None
    """What to recall memories for, usually the user's latest message."""
    session: Name | None = None
    """The conversation whose recent turns are shown."""
    budget: Count = 2000
    """The most tokens that the text may have."""
    format: Literal["markdown", "xml"] = "markdown"
    now: Time | None = None
    """Anchors relative dates and expiry."""


def build_context(
    long_term: LongTermMemory,
    short_term: ShortTermMemory,
    cached: CachedMemory,
    request: ContextRequest,
    count_tokens: Counter | None = None,
    *,
    extra_rules: Sequence[Memory] = (),
    general: bool = True,
    leave_out: Set[str] = frozenset(),
) -> str:
    """`extra_rules` are shown beside the stored ones. With no query, `general` adds the latest knowledge."""
    count = estimate_tokens if count_tokens is None else _checked_counter(count_tokens)

    def build() -> Built:
        now = request.now or utc_now()
        window = short_term.window(request.session, now=now) if request.session else []
        recalled = _recall(long_term, request, now, window)
        candidates = _gather(long_term, now, general=general and request.query is None)
        candidates[Section.PINNED] = briefing.pinned_answers(long_term, cached, request.now)
        is_opening = general and request.query is None
        candidates[Section.WORK] = briefing.from_work(
            long_term, request.query, window, now, general=is_opening
        )
        if is_opening:
            candidates[Section.LAST] = briefing.handed_off(long_term, request.session, now)
            candidates[Section.LAST] += briefing.last_session(long_term, request.session, now)
        background: list[ContextItem] = []
        if request.query is not None and long_term.settings.relevance_floor:
            candidates[Section.PROFILE], background = discreet(
                long_term, candidates[Section.PROFILE], recalled
            )
        for rule in extra_rules:
            if section := standing_section(rule):
                candidates[section].append(ContextItem(section, rule, stored=False))
        candidates[Section.RECENT] = [item_of(Section.RECENT, turn, now) for turn in reversed(window)]
        _add_hits(candidates, recalled, long_term.namespace.name, now)
        for section_items in (*candidates.values(), background):
            section_items[:] = [item for item in section_items if item.memory.id not in leave_out]
        text, items = pack(candidates, LAYOUTS[request.format], request.budget, count, background)
        shown = {item.memory.id for item in items}
        return text, [(hit.namespace, hit.id) for hit in recalled.shown[:REINFORCED] if hit.id in shown]

    if count_tokens is None:
        passed_in = [(rule.memory_type, rule.text, rule.authority) for rule in extra_rules]
        question = f"context {request.model_dump_json()} {passed_in!r} {general} {sorted(leave_out)}"
        text, used = cached.answer(long_term, question, request.now, _BUILT, build)
    else:  # a function can't be part of a key
        text, used = build()
    for name in {name for name, _ in used}:
        ids = [key for owner, key in used if owner == name]
        use = Usage(recalls=1, last_used=request.now or utc_now())
        replace(long_term.namespace, name=name).reinforce(ids, use)
    return text


def _recall(
    long_term: LongTermMemory, request: ContextRequest, now: datetime, window: Sequence[Memory]
) -> Recalled:
    if request.query is None:
        return Recalled([], [])
    k = min(max(request.budget // TOKENS_PER_HIT, HITS[0]), HITS[-1])
    return recall(long_term, request.query, k, now, [turn.id for turn in window])


def _gather(long_term: LongTermMemory, now: datetime, *, general: bool) -> dict[Section, list[ContextItem]]:
    candidates: dict[Section, list[ContextItem]] = {section: [] for section in Section}
    for namespace in (long_term.namespace, *long_term.shared):
        shared_from = None if namespace is long_term.namespace else namespace.name
        with namespace.read() as view:
            standing, known = gathering.standing(view, now), profile(view, now, general=general)
        for memory in standing:
            if section := standing_section(memory):
                candidates[section].append(item_of(section, memory, now, shared_from))
        candidates[Section.PROFILE] += [item_of(Section.PROFILE, each, now, shared_from) for each in known]
    return candidates


def _add_hits(
    candidates: dict[Section, list[ContextItem]], recalled: Recalled, own: str, now: datetime
) -> None:
    """A rule that the query recalls stays among the rules, and goes first if they can't all fit."""
    ranks = {hit.id: rank for rank, hit in enumerate(recalled.ranked)}
    for section in STANDING:
        candidates[section].sort(key=lambda item: ranks.get(item.memory.id, len(ranks)))
    candidates[Section.RECALLED] = [
        item_of(Section.RECALLED, hit, now, None if hit.namespace == own else hit.namespace)
        for hit in recalled.shown
        if standing_section(hit) is None
    ]


def _checked_counter(count_tokens: Counter) -> Counter:
    if not callable(count_tokens):
        raise InvalidInput("count_tokens: must be a function from text to its number of tokens")

    def count(text: str) -> int:
        tokens: object = count_tokens(text)
        if not isinstance(tokens, Real) or not math.isfinite(tokens):
            raise InvalidInput(f"count_tokens: must give a number, not {type(tokens).__name__}")
        return math.ceil(float(tokens))

    return count
