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
from graph.reading.statements import Reading, Relation, Rival, Statement, Utterance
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
    return Reading(
        statements=tuple(each for each in statements if each),
        to_forget=tuple(known[key].text for key in written.forget if key in known and is_turn),
        private=tuple(_place(words, utterance.text) for words in written.private if is_turn),
        rulings={(older.text, newer): relation for older, newer, relation in ruled},
        rivals=tuple(dict.fromkeys(older.memory_id for older, _, _ in ruled if older.memory_id)),
        reader="lm",
    )


def _statement(written: WrittenStatement, utterance: Utterance, sources: list[str]) -> Statement | None:
    """None for one that a turn only holds in a pasted block, which is no word of the speaker's."""
    span = _place(written.quote, utterance.text)
    require_support(written.text, "", sources)
    own = ((start, stretch) for start, stretch in voice.prose(utterance.text))
    if utterance.is_turn and not any(
        stretch[max(span.start - start, 0) : max(span.end - start, 0)].strip() for start, stretch in own
    ):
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
