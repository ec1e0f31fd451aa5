"""Checking what a language model read against the text, and turning it into a `Reading`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from graph.analysis import Claim, Mention, Mood, Span
from graph.language.entities import KINDS_BY_CERTAINTY, distinct
from graph.language.extraction import speaker_entity
from graph.language.names import entity_key
from graph.reading import voice
from graph.reading.claims import with_items_apart
from graph.reading.statements import Reading, Relation, Rival, Rulings, Statement, Utterance
from graph.records import MemoryType
from graph.relations import relation_name
from reasoning.programs.citations import require_support
from reasoning.programs.failures import ProgramFailure
from reasoning.programs.reading import WrittenReading, WrittenStatement

_SPEAKER = frozenset({"i", "me", "we", "us", "user", "speaker"})


def grounded(
    written: Sequence[WrittenReading], utterances: Sequence[Utterance], rivals: Sequence[Rival]
) -> list[Reading | ProgramFailure]:
    """A reading of each utterance, or why the model's can't be trusted."""
    known = {f"S{n}": rival for n, rival in enumerate(rivals, 1)}
    results: list[Reading | ProgramFailure] = []
    for each, utterance in zip(written, utterances, strict=True):
        try:
            results.append(_reading(each, utterance, known))
        except ProgramFailure as failure:
            results.append(failure)
        else:
            known |= {
                s.id: Rival("", s.text, utterance.speaker, utterance.at) for s in each.statements if s.id
            }
    return results


def _reading(written: WrittenReading, utterance: Utterance, known: dict[str, Rival]) -> Reading:
    sources = [
        utterance.text,
        f"{utterance.speaker or ''} {utterance.at:%A %B %Y} {utterance.at.year + 1}",
        *(words for _, words in utterance.before),
        *(rival.text for rival in known.values()),
    ]
    statements = [_statement(each, utterance, sources) for each in written.statements]
    ruled = [
        (known[key], each.text, relation)
        for each in written.statements
        for relation, keys in (
            (Relation.SAME, each.repeats),
            (Relation.CONFLICTS, each.conflicts),
            (Relation.REPLACES, each.replaces),
        )
        for key in keys
        if key in known
    ]
    is_turn = utterance.is_turn
    may_ask = is_turn and not voice.quotations(utterance.text)  # the request may be someone else's
    return Reading(
        statements=tuple(each for each in statements if each),
        unwanted=tuple(known[key] for key in written.forget if key in known and may_ask),
        private=tuple(_place(words, utterance.text) for words in written.private if is_turn),
        rulings=Rulings(list(known.values()), {(older, newer): each for older, newer, each in ruled}),
        reader="lm",
    )


def _statement(written: WrittenStatement, utterance: Utterance, sources: list[str]) -> Statement | None:
    """None for one that a turn only quotes."""
    span = _place(written.quote, utterance.text)
    require_support(written.text, "", sources)
    quoted = voice.quotations(utterance.text) if utterance.is_turn else []
    if any(each.start <= span.start and span.end <= each.end for each in quoted):
        return None
    kind, mood = MemoryType(written.kind), Mood(written.mood)
    mood = Mood.DIRECTIVE if kind is MemoryType.CONSTRAINT and mood is Mood.ASSERTED else mood
    spoken = f" {entity_key(' '.join([written.text, *sources]))} "

    def mention(name: str) -> Mention | None:
        key = entity_key(name)
        if key in _SPEAKER:
            return speaker_entity(utterance.speaker)
        usual = "concept" if name.islower() else "name"
        kind = written.kinds.get(name, usual)
        is_said = key and all(word in spoken for word in key.split())
        return Mention(key, name.strip(), kind if kind in KINDS_BY_CERTAINTY else usual) if is_said else None

    mentions, claims = [*filter(None, map(mention, written.kinds))], []
    for each in written.claims if mood.is_firm or mood is Mood.HEDGED else ():
        subject, target = mention(each.subject), mention(each.object)
        if subject and subject != target and (target or not each.object):
            mentions += filter(None, (subject, target))
            ends = (subject.key, relation_name(each.relation), target.key if target else "")
            claims.append(Claim(*ends, each.negated, mood, each.value, span, written.text))
    claims = claims or [Claim("", "", "", mood=mood, span=span, text=written.text)]
    named = tuple(distinct(mentions))
    return Statement(
        written.text, span, kind, mood, mood.is_firm, named, tuple(with_items_apart(claims, named))
    )


def _place(quote: str, text: str) -> Span:
    """Where a text has these words, whatever its spacing and letter case."""
    found = quote.strip() and re.search(r"\s+".join(map(re.escape, quote.split())), text, re.IGNORECASE)
    if not found:
        raise ProgramFailure("the language model quoted words that the text lacks")
    return Span(*found.span())
