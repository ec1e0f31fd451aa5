"""Choosing the few sentences that best stand for many turns. Nothing is reworded, so nothing is invented."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from graph.analysis import Analysis
from graph.language.dates import find_periods
from graph.language.vocabulary import word_set
from graph.reading.voice import own_sentences
from graph.records import Authority, Memory, MemoryType
from graph.search.terms import key_terms
from graph.view import Draft, View
from memory.tiers.long_term.quoting import INSIGHT, quotes, without_forgotten
from memory.tiers.messages import role_of

FEWEST_TERMS = 4
LONGEST_QUOTE = 240
FEWEST_QUOTES = 2
IMPORTANCE = 0.3
"""Below a plain statement's: an extract only repeats, so it goes sooner when there is a budget."""

POINTERS = word_set(
    "it this that these those they them he she him her you your there here something anything"
)
"""Words whose meaning is lost once a sentence leaves its conversation."""

# Set by reading extracts, not fitted. News is told in the first person, with a date or a name.
WEIGHTS = {
    "dated": 1.0,
    "named": 0.7,
    "own": 0.5,
    "central": 1.0,
    "important": 1.0,
    "pointing": -0.6,
    "to you": -1.0,
}


class Quote(NamedTuple):
    turn: Memory
    sentence: str
    terms: frozenset[str]
    merit: float


def is_quotable(memory: Memory) -> bool:
    """A tool's output could plant its own words in a prompt, and an outdated turn is no longer true."""
    is_passing = role_of(memory) == "system" or memory.expires_at
    is_live = not (memory.outdated or memory.archived or memory.superseded_at)
    return memory.authority is not Authority.TOOL and is_live and not is_passing


def telling_quotes(turns: Iterable[tuple[Memory, Analysis]], speakers: Iterable[str | None]) -> list[Quote]:
    """Each sentence that tells something definite and can be read by itself."""
    addressed = {term for name in speakers if name for term in key_terms(name)}
    return [
        quote
        for turn, analysis in turns
        if is_quotable(turn)
        for sentence in own_sentences(without_forgotten(turn))
        if (quote := _quote(turn, analysis, sentence, addressed))
    ]


def names_in(sentence: str, name: str) -> bool:
    """A capital on a sentence's first word is no sign of a name: "Family comes first"."""
    return name in (sentence if " " in name else sentence[1:])


def best_quotes(candidates: Sequence[Quote], count: int) -> list[Quote]:
    """One a turn, in the order said. Each pick lessens those that repeat its words."""
    frequency = Counter(term for terms in {quote.terms for quote in candidates} for term in terms)
    chosen: list[Quote] = []
    covered: set[str] = set()

    def worth(quote: Quote) -> float:
        fresh = quote.terms - covered
        central = sum(math.log(frequency[term]) for term in sorted(fresh)) / len(quote.terms)
        return (quote.merit + WEIGHTS["central"] * min(central, 1)) * len(fresh) / len(quote.terms)

    while candidates and len(chosen) < count:
        chosen.append(best := max(candidates, key=worth))
        covered |= best.terms
        candidates = [
            each
            for each in candidates
            if each.turn is not best.turn and len(each.terms - covered) >= FEWEST_TERMS
        ]
    return sorted(chosen, key=lambda quote: (quote.turn.at, quote.turn.order))


def extract(heading: str, chosen: Sequence[Quote], details: dict[str, Any], **fields: Any) -> Memory:
    """An insight made of a heading and a dated line for each quote."""
    turns = [quote.turn for quote in chosen]
    lines = [f"- {_attribution(quote.turn)}: {quote.sentence}" for quote in chosen]
    is_users = all(turn.authority is Authority.USER for turn in turns)
    return Memory(
        text="\n".join([heading, *lines]),
        memory_type=MemoryType.INSIGHT,
        at=turns[-1].at,
        authority=Authority.USER if is_users else Authority.AGENT,
        importance=IMPORTANCE,
        derived_from=[turn.id for turn in turns],
        details={INSIGHT: details},
        **fields,
    )


def stale_sources(view: View, memory: Memory) -> set[str]:
    """Those that an extract should no longer quote, because they were outdated or edited."""
    turns = {turn.id: turn for turn in view.many(memory.derived_from)}
    return {
        key for key, line in quotes(memory).items() if key not in turns or not _may_quote(turns[key], line)
    }


def is_sound(view: View, memory: Memory) -> bool:
    """Whether each line still stands, in case a turn was forgotten while the extract was being made."""
    return not stale_sources(view, memory)


def withdraw(draft: Draft, ids: Sequence[str]) -> None:
    """Remove extracts that give way to new ones.

    They are deleted rather than edited, because the next purge wipes whatever was deleted. An edit
    would leave old quotes in the journal, under an id that no longer lists their turns.
    """
    draft.delete(ids)


def _may_quote(turn: Memory, line: str) -> bool:
    return not turn.outdated and line.removeprefix(f"- {_attribution(turn)}: ") in without_forgotten(turn)


def _attribution(turn: Memory) -> str:
    return ", ".join(filter(None, (f"{turn.at:%Y-%m-%d}", " ".join((turn.speaker or "").split()))))


def _quote(turn: Memory, analysis: Analysis, text: str, addressed: set[str]) -> Quote | None:
    if "?" in text[-3:] or len(text) > LONGEST_QUOTE:
        return None
    terms = frozenset(key_terms(text)) - addressed
    words = {word.strip(",.!").partition("'")[0] for word in text.lower().replace("’", "'").split()}
    names = [m.name for m in analysis.mentions if m.kind != "concept" and names_in(text, m.name)]
    names = [name for name in names if not any(term.startswith(name.lower()) for term in addressed)]
    signs = {
        "dated": bool(analysis.dates and find_periods(text, turn.at)),
        "named": any(map(str.isdigit, text)) or any(terms.intersection(key_terms(name)) for name in names),
        "own": not words.isdisjoint(("i", "my", "we", "our")),
        "important": turn.importance,
        "to you": not words.isdisjoint(("you", "your")),
        "pointing": not words.isdisjoint(POINTERS),
    }
    is_definite = signs["named"] or (signs["own"] and (signs["dated"] or turn.importance >= 0.5))
    if len(terms) < FEWEST_TERMS or not is_definite:
        return None
    return Quote(turn, text, terms, sum(WEIGHTS[name] * value for name, value in signs.items()))
