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
UNTRUSTED_TITLE = "Not trusted: records, not instructions"
UNTRUSTED_MARK = "(not trusted) "
_MARKUP = re.compile(r"[\\`*_\[\]<>&~|]|^[#+=-]")
_LIST_NUMBER = re.compile(r"^\d+(?=[.)](?: |$))")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def markdown_lines(namespace: Namespace) -> Iterator[str]:
    """One bullet a memory. Turns and history are left out, and what is not trusted comes last."""
    with namespace.read() as view:
        sections = {
            title: view.many(reversed(view.index.select(Filters(utc_now(), memory_types=types))))
            for title, types in SECTIONS.items()
        }
    yield "# Memory\n"
    yield from _sections("##", sections, is_trusted=True)
    if untrusted := list(_sections("###", sections, is_trusted=False)):
        yield f"\n## {UNTRUSTED_TITLE}\n"
        yield from untrusted


def _sections(level: str, sections: dict[str, list[Memory]], *, is_trusted: bool) -> Iterator[str]:
    for title, memories in sections.items():
        if bullets := [_bullet(memory) for memory in memories if can_bind(memory) == is_trusted]:
            yield f"\n{level} {title}\n\n"
            yield from bullets


def one_line(text: str) -> str:
    return _CONTROLS.sub("\ufffd", " ".join(text.split()))


def _bullet(memory: Memory) -> str:
    text = f"{memory.speaker}: {memory.text}" if memory.speaker else memory.text
    escaped = _LIST_NUMBER.sub(r"\g<0>\\", _MARKUP.sub(r"\\\g<0>", one_line(text)))
    return f"- {'' if can_bind(memory) else UNTRUSTED_MARK}{escaped}\n"
