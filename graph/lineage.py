"""The versions of a memory."""

from __future__ import annotations

from graph.records import Memory
from graph.view import View


def versions(view: View, memory_id: str) -> list[Memory]:
    """This memory, and all that it replaced or was replaced by, at any distance."""
    found, seen = [view.get(memory_id)], {memory_id}
    for memory in found:
        referrers = view.many(view.index.referrers([memory.id]))
        earlier = [each.id for each in referrers if memory.id in _successors(each)]
        new = [key for key in dict.fromkeys([*earlier, *_successors(memory)]) if key not in seen]
        seen.update(new)
        found += view.many(new)
    return found


def _successors(memory: Memory) -> list[str]:
    return [key for key in (memory.superseded_by, memory.revision_of) if key]
