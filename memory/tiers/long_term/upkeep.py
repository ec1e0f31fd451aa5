"""Counting what a namespace holds, and deriving its vectors and entities again."""

from __future__ import annotations

from dataclasses import replace

from graph.analysis import Analysis
from graph.endings import ENDED
from graph.namespace import Namespace, Progress
from graph.reading.guided import guided
from graph.records import Memory, Record, utc_now
from graph.search.query import Filters
from graph.view import EMBEDDER_STATE, Draft, View
from meta.conflicts.roles import with_roles_resolved


class Stats(Record):
    namespace: str
    memories: int
    """All that are stored, history included."""
    current: int
    by_type: dict[str, int]
    entities: int
    facts: int
    sessions: int
    reduced: int
    """Memories whose extraction ran without one of its models. `reindex` extracts them again."""
    embedder: str | None
    journal_entries: int
    journal_bytes: int


def stats(namespace: Namespace) -> Stats:
    with namespace.read() as view:
        return Stats(
            namespace=namespace.name,
            memories=len(view.index),
            by_type=view.index.count_by_type(),
            embedder=view.state(EMBEDDER_STATE),
            journal_entries=view.head.seq,
            journal_bytes=view.head.size,
            **view.index.counts(utc_now()),
        )


def reindex(namespace: Namespace, progress: Progress | None = None) -> int:
    """Analyse every memory with the present models, then switch to the results in one append.

    It compares nothing, and so retires nothing.
    """
    everything = Filters(utc_now(), include_history=True)
    with namespace.read() as view:
        memories = view.many(view.index.select(everything))
        kept = {(m.id, m.text): old for m in memories if _keeps_claims(m, old := view.analysis(m.id))}
    analysed = zip(memories, namespace.analyse(memories, progress), strict=True)
    ready = {(memory.id, memory.text): result for memory, result in analysed}
    definitions = namespace.definitions()
    for memory in memories:
        if (key := (memory.id, memory.text)) in kept:
            ready[key] = guided(namespace.models, definitions, memory, _with_claims_of(kept[key], ready[key]))

    def decide(draft: Draft) -> int:
        stored = sorted(draft.many(draft.index.select(everything)), key=lambda memory: memory.order)
        found = [
            ready.get((memory.id, memory.text)) or namespace.analysis_for(draft, memory) for memory in stored
        ]
        pairs = [(memory, analysis) for memory, analysis in zip(stored, found, strict=True) if analysis]
        draft.replace_analyses(
            [(m, new if (m.id, m.text) in kept else _carried_over(draft, m, new)) for m, new in pairs]
        )
        return len(stored)

    return namespace.write(decide)


def _keeps_claims(memory: Memory, old: Analysis) -> bool:
    """They are not read again if a language model wrote them, or if some of them have ended."""
    return old.reader == "lm" or bool(old.reader and ENDED in memory.details)


def _with_claims_of(old: Analysis, new: Analysis) -> Analysis:
    return replace(new, mentions=old.mentions, claims=old.claims, reader=old.reader, kinds=old.kinds)


def _carried_over(view: View, memory: Memory, new: Analysis) -> Analysis:
    if _keeps_claims(memory, old := view.analysis(memory.id)):  # it changed while the models ran
        return _with_claims_of(old, new)
    return with_roles_resolved(view, memory, new) if new.reader else new
