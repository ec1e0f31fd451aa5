"""Answers a question with no language model: from the graph's statements, or else by quoting passages."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from datetime import tzinfo

from graph.errors import ModelUnavailable
from graph.namespace import Namespace
from graph.records import Hit, MemoryType
from graph.search.query import Filters
from graph.search.words import ASKS_NAME
from graph.summaries import is_extract
from reasoning import multihop
from reasoning.answer import UNSUPPORTED, Answer, Hop
from reasoning.lookup.entries import is_read
from reasoning.lookup.steps import Lookup, Step
from reasoning.lookup.wording import unsaid_rivals, worded
from reasoning.marks import with_marks_disarmed

LONG_CHAIN = 3
LEARNED_SCORE, NAMING_SCORE = 0.3, 0.42
"""A question about a problem shares few words with its lesson. One that asks for a name must share more."""


def reason(
    namespace: Namespace,
    question: str,
    k: int,
    filters: Filters,
    *,
    max_hops: int,
    shared: Sequence[Namespace] = (),
) -> Answer:
    """The answer and its support, with at most `k` memories as evidence. With no answer there is none."""
    learned = _learned(namespace, question, filters)
    chain = multihop.follow(namespace, question, k, filters, max_hops=max_hops, shared=shared)
    try:
        steps = Lookup([namespace, *shared], filters, namespace.zone).steps(question, max_hops)
    except ModelUnavailable as error:
        return (learned or chain.answer).replace(method=f"{chain.answer.method} (fallback: {error})")
    last = steps[-1]
    only_turns = all(each.entry.memory.memory_type is MemoryType.EPISODE for each in last.answer)
    if learned and only_turns and last.kind not in ("count", "when", "before"):
        return learned
    # With its steps lost, the answerer mostly guesses at the end of a long chain.
    if last.kind == "foreign" or (last.is_nested and chain.length >= LONG_CHAIN):
        return chain.answer
    if last.answer:
        return _answered(steps, chain.answer, k, namespace.zone)
    # A question of several steps that the answerer can't follow may still have its chain.
    is_traced = chain.length >= LONG_CHAIN or (last.is_nested and not chain.gaps.words)
    return chain.answer if is_traced or _holds_the_unread(chain) else Answer(text=UNSUPPORTED)


def _learned(namespace: Namespace, question: str, filters: Filters) -> Answer | None:
    """A lesson, a decision or a command is an answer as it stands, and outranks the turns that led to it."""
    with namespace.read() as view:
        if not view.index.has_learned():
            return None
    bar = NAMING_SCORE if re.search(ASKS_NAME, question, re.IGNORECASE) else LEARNED_SCORE
    for hit in namespace.search(question, 1, filters, min_score=bar):
        if hit.why.get("learned") and is_extract(hit):
            lines = [" ".join(with_marks_disarmed(line).split()) for line in hit.text.splitlines()[1:]]
            return Answer(text="\n".join([f"{line} [1]" for line in lines[:1]] + lines[1:]), evidence=[hit])
    return None


def _holds_the_unread(chain: multihop.Chain) -> bool:
    """Whether its passages may answer, though the answerer doesn't read them."""
    first = next(iter(chain.answer.evidence), None)
    if first is None or is_read(first):
        return False
    return first.memory_type is MemoryType.REFERENCE or not chain.gaps.words


def _answered(steps: list[Step], chain: Answer, k: int, zone: tzinfo) -> Answer:
    """The evidence is what the text cites, and then the rest of the likeliest chain."""
    cited: dict[str, Hit] = {}
    hops: dict[str, Hop] = {}
    lead = Hop(target="")
    for step in steps:
        for each in step.answer:
            hit, chance = each.entry.memory, 1 / (1 + math.exp(-each.odds))
            cited.setdefault(hit.id, hit.replace(score=chance, why={"answer": chance}))
            hops.setdefault(hit.id, lead.replace(target=hit.id, question=step.question))
        lead = Hop(source=step.best.entry.memory.id, target="", entity=step.best.words)
    for hit in [*unsaid_rivals(steps), *(each.hits[-1] for each in steps[-1].further)]:
        cited.setdefault(hit.id, hit)
    if len(cited) > k:  # the answer's own support matters more than the way to it
        kept = list(dict.fromkeys([*(each.entry.memory.id for each in steps[-1].answer), *cited]))[:k]
        cited = {key: hit for key, hit in cited.items() if key in kept}
    evidence = [*cited.values(), *(hit for hit in chain.evidence if hit.id not in cited)][:k]
    numbers = {key: number for number, key in enumerate(cited, 1)}
    within = [hop for hop in hops.values() if {hop.source, hop.target} <= {None, *cited}]
    return Answer(text=worded(steps, numbers, zone), evidence=evidence, hops=within)
