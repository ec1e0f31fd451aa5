"""One namespace's current truth as a MEMORY.md, for people and for agents that read such a file."""

from __future__ import annotations

import re
from collections.abc import Iterator

from graph.namespace import Namespace
from graph.records import Memory, MemoryType, utc_now
from graph.search.query import Filters
from meta.authority import can_bind

SECTIONS = {
    "Identity": (MemoryType.IDENTITY,),
    "Rules": (MemoryType.CONSTRAINT,),
    "Commitments": (MemoryType.COMMITMENT,),
    "Goals": (MemoryType.GOAL,),
    "Preferences": (MemoryType.PREFERENCE,),
    "Facts": (MemoryType.FACT, MemoryType.CORRECTION),
    "Procedures": (MemoryType.PROCEDURE,),
    "Insights": (MemoryType.INSIGHT,),
    "References": (MemoryType.REFERENCE,),
}
_MARKUP = re.compile(r"[\\`*_\[\]<>&~|]|^[#+=-]")
_LIST_NUMBER = re.compile(r"^\d+(?=[.)](?: |$))")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def markdown_lines(namespace: Namespace) -> Iterator[str]:
    """One bullet a memory. Turns, history and what tools said are left out."""
    with namespace.read() as view:
        sections = {
            title: view.many(reversed(view.index.select(Filters(utc_now(), memory_types=types))))
            for title, types in SECTIONS.items()
        }
    yield "# Memory\n"
    for title, memories in sections.items():
        if bullets := [_bullet(memory) for memory in memories if can_bind(memory)]:
            yield f"\n## {title}\n\n"
            yield from bullets


def _bullet(memory: Memory) -> str:
    text = f"{memory.speaker}: {memory.text}" if memory.speaker else memory.text
    one_line = _CONTROLS.sub("\ufffd", " ".join(text.split()))
    escaped = _LIST_NUMBER.sub(r"\g<0>\\", _MARKUP.sub(r"\\\g<0>", one_line))
    return f"- {escaped}\n"
