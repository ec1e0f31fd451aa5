"""From the store to the file: which memories get a line."""

from __future__ import annotations

import re
from collections.abc import Collection
from itertools import zip_longest
from textwrap import shorten

from graph.endings import ENDED
from graph.namespace import Namespace
from graph.records import Authority, Memory, MemoryType, utc_now
from graph.search.query import Filters
from graph.view import View
from memory.mirror.notebooks import Notebook
from memory.portability.markdown import one_line
from memory.tiers.context.calibration import found_in
from meta.authority import can_bind, is_hard_rule

CANDIDATES = 200
LONGEST_LINE = 500
_KINDS: tuple[tuple[list[MemoryType], list[str] | None], ...] = (
    ([MemoryType.PREFERENCE], None),
    ([MemoryType.INSIGHT], ["decision"]),
    ([MemoryType.INSIGHT], ["lesson"]),
    ([MemoryType.FACT, MemoryType.CORRECTION], None),
)
_ACTIVE = re.compile(r"(?<!\S)(?=@)|(?<=<)(?=!--|/?memory-context)|(?<=\[cm)(?=:)")
"""Before these a backslash goes: they would import a file, hide what follows, or pass for our own marks."""


def lines_for(namespace: Namespace, notebook: Notebook, rest: str, but: Collection[str]) -> dict[str, Memory]:
    """The kinds take turns at the room, so that many facts don't crowd out a lesson."""
    with namespace.read() as view:
        kinds = [_ranked(view, types, tags, but) for types, tags in _KINDS]
    # The file goes to the model with every message, and health only with those that call for it.
    health = found_in("health", [namespace], [each.id for kind in kinds for each in kind])
    chosen: dict[str, Memory] = {}
    for memory in (each for row in zip_longest(*kinds) for each in row if each and each.id not in health):
        if (line := line_of(memory)) not in chosen and notebook.has_room(rest, [*chosen, line]):
            chosen[line] = memory
    return dict(sorted(chosen.items(), key=lambda pair: pair[1].order))


def line_of(memory: Memory) -> str:
    line = _ACTIVE.sub(r"\\", _said(memory))
    return line if is_whole(memory) else shorten(line, LONGEST_LINE, placeholder=" …")


def is_whole(memory: Memory) -> bool:
    return len(_said(memory)) <= LONGEST_LINE


def is_plain(memory: Memory) -> bool:
    """A line can't say that it is disputed or has partly ended, as a context does. Rules stay there too."""
    return not (memory.conflicts or memory.outdated or ENDED in memory.details or is_hard_rule(memory))


def _said(memory: Memory) -> str:
    """In the agent's file, "I" would be the agent."""
    speaker = memory.speaker or ("user" if memory.authority is Authority.USER else None)
    return one_line(f"{speaker}: {memory.text}" if speaker else memory.text)


def _ranked(
    view: View, types: list[MemoryType], tags: list[str] | None, but: Collection[str]
) -> list[Memory]:
    ids = [
        each
        for each in view.index.select(Filters(utc_now(), memory_types=types, tags=tags))
        if each not in but
    ]
    found = [each for each in view.many(ids[:CANDIDATES]) if is_plain(each) and can_bind(each)]
    return sorted(
        found, key=lambda each: (each.authority is not Authority.USER, -each.importance, -each.order)
    )
