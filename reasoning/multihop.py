"""Answering a question by following entities from memory to memory, with no language model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from graph.namespace import Namespace
from graph.records import Hit, MemoryType
from graph.search.query import Filters, Query
from reasoning.answer import UNSUPPORTED, Answer, Hop
from reasoning.beam import BeamResult, BeamSearch, Step
from reasoning.bridges import relation_of
from reasoning.clues import Clues
from reasoning.gaps import Gaps, find_gaps
from reasoning.quoting import PREFACE, quote
from reasoning.sources import Sources, reading

SEARCHED = 50
LIKELY = 0.25
POSSIBLE = 0.05
"""The score from which a memory is quoted when it holds a word that the chain lacks."""
FIRST_HAND = frozenset(MemoryType) - {MemoryType.INSIGHT}
"""A summary only repeats its sources."""

ONLY_RELATED = "Nothing in memory directly supports an answer."


class Chain(NamedTuple):
    answer: Answer
    gaps: Gaps
    length: int = 0
    """How many memories the likeliest chain has."""


def reason(
    namespace: Namespace,
    question: str,
    k: int,
    filters: Filters,
    *,
    max_hops: int,
    shared: Sequence[Namespace] = (),
) -> Answer:
    """The answer of `follow`."""
    return follow(namespace, question, k, filters, max_hops=max_hops, shared=shared).answer


def follow(
    namespace: Namespace,
    question: str,
    k: int,
    filters: Filters,
    *,
    max_hops: int,
    shared: Sequence[Namespace],
) -> Chain:
    """At most `k` memories that together answer the question, and the hops between them.

    The likeliest chain comes first, in its own order, and is quoted in the text. A chain may cross into
    the `shared` namespaces. With no hops, the evidence is what plain search finds. The text says which
    part of the question the evidence leaves open.
    """
    filters = replace(filters, memory_types=FIRST_HAND)
    query = Query(question, namespace.models.embed_query(question), max(k, SEARCHED), filters)
    with reading([namespace, *shared], filters) as sources:
        clues = Clues(sources, query)
        if not clues.are_in_memory():
            return Chain(Answer(text=UNSUPPORTED), Gaps([], leave_no_answer=True))
        findings = BeamSearch(sources, clues).run(max_hops) if max_hops else BeamResult()
        ranked = list(dict.fromkeys([*findings.ranked(), *clues.matches]))[:k]
        hits = {each: _supported(clues.hit(each), findings) for each in ranked}
        chain = _quoted(clues, findings, hits)
        ids = list(dict.fromkeys([*chain, *hits]))
        hops = [_hop(sources, step, ids) for step in _steps(findings, ids)] or [Hop(target=ids[0])]
        gaps = find_gaps(namespace.models, sources, clues, ids, hops)
    evidence = [hits[each] for each in ids]
    text = _qualified(_text(question, evidence[: len(chain)], hops), gaps)
    return Chain(Answer(text=text, evidence=evidence, hops=hops), gaps, len(findings.best.ids))


def _quoted(clues: Clues, findings: BeamResult, hits: dict[str, Hit]) -> list[str]:
    """The best chain, and what may well belong to it: one that stops a memory short leaves out the answer."""
    quoted = [each for each in findings.best.ids if each in hits] or [next(iter(hits))]
    held = {word for each in quoted for word in clues.held_by(hits[each].text)}
    for hit in hits.values():
        words = clues.held_by(hit.text)
        if hit.id not in quoted and hit.score >= (LIKELY if words <= held else POSSIBLE):
            quoted.append(hit.id)
            held |= words
    return quoted


def _supported(hit: Hit, findings: BeamResult) -> Hit:
    """The hit, scored by the chance that the answer's chain takes it."""
    if not findings.support:
        return hit
    why = findings.support.get(hit.id, {})
    return hit.replace(score=min(sum(why.values(), 0.0), 1.0), why=why)


def _steps(findings: BeamResult, ids: list[str]) -> list[Step]:
    """The best chain's steps, then each hop from one piece of evidence to another."""
    steps = {step.target: step for step in findings.best.steps if step.target in ids}
    for memory_id in ids:
        if memory_id in findings.likeliest:
            _, step = findings.likeliest[memory_id]
            if step.bridge and step.bridge.source in ids:
                steps.setdefault(memory_id, step)
    return list(steps.values())


def _hop(sources: Sources, step: Step, ids: list[str]) -> Hop:
    hop, bridge = Hop(target=step.target, question=" ".join(step.open_words) or None), step.bridge
    if bridge is None or (bridge.source and bridge.source not in ids):
        return hop
    analysis = sources.analysis(step.target)
    name = next((mention.name for mention in analysis.mentions if mention.key == bridge.key), bridge.name)
    return hop.replace(source=bridge.source, entity=name, relation=relation_of(bridge.key, analysis))


def _text(question: str, chain: list[Hit], hops: list[Hop]) -> str:
    lines, members = [PREFACE], {hit.id for hit in chain}
    for number, hit in enumerate(chain, 1):
        onward = [hop.entity for hop in hops if hop.entity and hop.source == hit.id and hop.target in members]
        sought = next((hop.question for hop in hops if hop.target == hit.id), None)
        lines.append(f"{quote(hit, sought or question, onward)} [{number}]")
    return "\n".join(lines)


def _qualified(quotes: str, gaps: Gaps) -> str:
    """The quotes stay even when they seem no answer, since the test can miss a paraphrase."""
    if not gaps.words:
        return quotes
    missing = f"The evidence doesn't mention: {', '.join(gaps.words)}."
    return f"{ONLY_RELATED} {missing}\n{quotes}" if gaps.leave_no_answer else f"{quotes}\n{missing}"
