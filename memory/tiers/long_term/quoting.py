"""Where one memory holds another's words, and how to take them out."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterable

from graph.analysis import Span
from graph.language.passages import split_sentences
from graph.records import Memory
from graph.search.terms import key_terms
from graph.view import Draft

FORGOTTEN = "forgotten"
"""In a turn's details: for each forgotten memory that it said, digests of the sentences that said it."""
STATED = "stated"
"""In the details of a memory that was stored directly, and that turns also said."""
REREAD = "consolidation.reread"
"""A state key: turns that were edited or only skimmed, so that what was drawn from them may be wrong."""
BLANK = "[forgotten]"
SAME_SHARE = 2 / 3
"""A sentence with this share of a statement's terms says it too."""


def holds(text: str, statement: str) -> bool:
    """Whether a text has a statement word for word, but for case, spacing and its final stop."""
    return " ".join(statement.casefold().split()).rstrip(".!") in " ".join(text.casefold().split())


def saying(text: str, statement: str, names: Iterable[str] = ()) -> list[str]:
    """The sentences of a text that say a statement in any wording or hold one of its names, closest first.

    When none shares a word with it, any of them may have said it, so all are given.
    """
    wanted, named = set(key_terms(statement)), [set(key_terms(name)) for name in names]
    terms = {text[start:end]: set(key_terms(text[start:end])) for start, end in split_sentences(text)}
    shared = {sentence: len(wanted & each) for sentence, each in terms.items()}
    enough = min(max(shared.values(), default=0), SAME_SHARE * len(wanted))
    found = [s for s, each in terms.items() if shared[s] >= enough or any(name <= each for name in named)]
    return sorted(found, key=lambda sentence: -shared[sentence])


def marked(turn: Memory, forgotten_id: str, sentences: Iterable[str]) -> Memory:
    """A turn with a note that these sentences are not to be promoted or quoted again."""
    marks = turn.details.get(FORGOTTEN, {})
    digests = sorted({*marks.get(forgotten_id, ()), *map(_digest, sentences)})
    return turn.replace(details=turn.details | {FORGOTTEN: marks | {forgotten_id: digests}})


def without_forgotten(turn: Memory) -> str:
    """A turn's text, less the sentences that were marked or blanked."""
    if FORGOTTEN not in turn.details:
        return turn.text
    return _replaced(turn, turn.details[FORGOTTEN], "").replace(BLANK, "")


def blanked(turn: Memory, forgotten_id: str) -> Memory:
    """A turn without the sentences that were marked for this memory, and without their digests."""
    marks = turn.details.get(FORGOTTEN, {})
    gone = set(marks.get(forgotten_id, ()))
    left = {key: kept for key, digests in marks.items() if (kept := sorted(set(digests) - gone))}
    return turn.replace(text=_replaced(turn, [forgotten_id], BLANK), details=turn.details | {FORGOTTEN: left})


def withheld(turn: Memory, spans: Collection[Span]) -> Memory:
    """A turn with these parts blanked."""
    text = turn.text
    for start, end in sorted(spans, reverse=True):
        text = text[:start] + BLANK + text[end:]
    return turn.replace(text=text, details={FORGOTTEN: {}} | turn.details) if spans else turn


def without_words(turn: Memory, phrases: Iterable[str]) -> Memory:
    for phrase in phrases:
        if (start := turn.text.find(phrase)) >= 0:
            turn = withheld(turn, [Span(start, start + len(phrase))])
    return turn


def ask_to_reread(draft: Draft, turn_id: str, *, wanted: bool = True) -> None:
    others = [key for key in draft.state(REREAD) or () if key != turn_id and key in draft.index]
    if (value := [*others, *[turn_id] * wanted] or None) != draft.state(REREAD):
        draft.set_state(REREAD, value)


def _replaced(turn: Memory, forgotten_ids: Iterable[str], filler: str) -> str:
    marks = turn.details.get(FORGOTTEN, {})
    digests = {digest for key in forgotten_ids for digest in marks.get(key, ())}
    pieces, position = [], 0
    for start, end in split_sentences(turn.text):
        if _digest(turn.text[start:end]) in digests:
            pieces += [turn.text[position:start], filler]
            position = end
    return "".join([*pieces, turn.text[position:]])


def _digest(sentence: str) -> str:
    return hashlib.sha256(sentence.encode()).hexdigest()[:16]
