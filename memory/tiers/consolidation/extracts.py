"""Choosing the statements that a summary or an insight tells. Nothing is reworded, so nothing is invented."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from graph.analysis import Analysis, Claim, Mention
from graph.language.extraction import speaker_entity
from graph.records import CLAIM_TYPES, Authority, Memory, MemoryType
from graph.search.terms import key_terms
from graph.summaries import INSIGHT, line_of, may_tell
from graph.view import View

TOLD_TYPES = CLAIM_TYPES | {MemoryType.GOAL}
LONGEST = 300
"""In characters."""
DEFINITE = 3
"""The merit that takes a name, a number or a date."""
SHORT = 5
IMPORTANCE = 0.3
"""Below a plain statement's: an extract only repeats, so it goes sooner when there is a budget."""
FROM_CLAIMS = "from_claims"
"""In an extract's own details. Those of earlier releases, which quote turns, lack it."""

_OF_CONDUCT = (MemoryType.CONSTRAINT, MemoryType.COMMITMENT, MemoryType.IDENTITY, MemoryType.CORRECTION)


class Line(NamedTuple):
    source: Memory
    text: str
    merit: int


def lines_of(view: View, statements: Iterable[Memory]) -> list[Line]:
    """A line for each statement that tells something definite."""
    found = []
    for memory in statements:
        if may_tell(view, memory) and not memory.archived and len(memory.text) <= LONGEST:
            analysis = view.analysis(memory.id)
            if merit := merit_of(memory, analysis):
                found.append(Line(memory, line_of(memory, analysis.claims), merit))
    return found


def merit_of(memory: Memory, analysis: Analysis) -> int:
    """How much a statement tells, by what was read in it. It is 0 for one that is vague or of the moment.

    A name, a number or a date makes it definite. So does a claim about its speaker that is sure to last.
    """
    if memory.memory_type in _OF_CONDUCT or "rule" in memory.details:
        return 5
    claims = [claim for claim in analysis.claims if claim.mood.is_firm]
    me = speaker_entity(memory.speaker).key
    has_name = any(
        is_name(each) and each.key != me and _is_claimed(each, claims) for each in analysis.mentions
    )
    has_figure = bool(analysis.dates) or any(map(str.isdigit, memory.text))
    lasts = any(not claim.passing for claim in claims)
    is_own = any(claim.subject == me and (claim.object or claim.value) for claim in claims)
    merit = 2 * has_name + has_figure + is_own + lasts
    return merit if merit >= 2 and len(key_terms(memory.text)) > 1 - is_own else 0


def is_name(mention: Mention) -> bool:
    return mention.kind != "concept"


def best(lines: Sequence[Line], count: int) -> list[Line]:
    """The most telling, in the order said. The rest only fill out a short extract, what still holds first."""
    ranked = sorted(lines, key=_rank, reverse=True)[:count]
    chosen = [each for place, each in enumerate(ranked) if each.merit >= DEFINITE or place < SHORT]
    return sorted(chosen, key=lambda each: (each.source.at, each.source.order))


def extract(heading: str, lines: Sequence[Line], details: dict[str, Any], **fields: Any) -> Memory:
    sources = [each.source for each in lines]
    is_users = all(source.authority is Authority.USER for source in sources)
    return Memory(
        text="\n".join([heading, *(each.text for each in lines)]),
        memory_type=MemoryType.INSIGHT,
        at=sources[-1].at,
        authority=Authority.USER if is_users else Authority.AGENT,
        importance=IMPORTANCE,
        derived_from=[source.id for source in sources],
        details={INSIGHT: details | {FROM_CLAIMS: True}},
        **fields,
    )


def _rank(line: Line) -> tuple[object, ...]:
    source = line.source
    return (
        line.merit >= DEFINITE,
        not source.superseded_at,
        line.merit,
        source.importance,
        source.at,
        -source.order,
    )


def _is_claimed(mention: Mention, claims: Sequence[Claim]) -> bool:
    """A name that no claim is about is mostly that of the person addressed."""
    return any(mention.key in (claim.subject, claim.object) for claim in claims)
