"""The local reader: the fitted tagger finds the statements, and the spaCy parse gives their claims."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from graph.analysis import Mood, Span
from graph.errors import ModelUnavailable
from graph.language.loading import well_formed
from graph.language.models import Models
from graph.language.passages import split_sentences
from graph.reading import voice
from graph.reading.claims import with_claims
from graph.reading.finishing import finished
from graph.reading.marks import Mark, tag
from graph.reading.standalone import resolved, standalone
from graph.reading.statements import Reading, Rival, Statement, Utterance
from graph.records import MemoryType

CHUNK = 500
"""The most characters that the tagger reads at once, where sentences allow."""
EARLIER_CHARACTERS = 400
LEAST_TO_ERASE = 0.75
"""How sure the tagger must be before words are forgotten or withheld."""
SURE = 0.5
"""Below this a statement lifts no rule, and one said in conversation makes only a preference."""

_MOODS = {"hedged": Mood.HEDGED, "imagined": Mood.IMAGINED, "relayed": Mood.RELAYED}
_REQUESTS = ("forget", "private")
_POINTS_BACK = re.compile(r"(?:all (?:of )?)?(?:that|this|it)", re.IGNORECASE)


class _Said(NamedTuple):
    mark: Mark
    """Its span is within the whole utterance."""
    text: str


@dataclass(frozen=True)
class LocalReader:
    models: Models

    def read(self, utterances: Sequence[Utterance], rivals: Sequence[Rival] = ()) -> list[Reading]:
        """It needs no rivals, since the fitted judge compares statements afterwards."""
        return [self._with_claims(each, self.skim(each)) for each in utterances]

    def skim(self, utterance: Utterance) -> Reading:
        """The statements and requests, with no parse for their claims."""
        try:
            said = list(self._marked(utterance))
        except ModelUnavailable as error:
            return Reading(reduced=True, warnings=(f"The text was stored but not read: {error}",))
        sure = [each for each in said if each.mark.sureness >= LEAST_TO_ERASE and utterance.is_turn]
        topics = [each.text for each in sure if each.mark.label == "forget"]
        to_forget = ["" if _POINTS_BACK.fullmatch(topic) else topic for topic in topics]
        private = [each.mark.span for each in sure if each.mark.label == "private"]
        statements = [_statement(each, utterance) for each in said if each.mark.label not in _REQUESTS]
        if "" in to_forget:  # "that" is what this turn has said so far, if anything
            request = next(each.mark.span for each in sure if each.mark.label == "forget")
            taken_back = [each.span for each in statements if each.lasting and each.span < request]
            statements = [each for each in statements if each.span not in taken_back]
            private, to_forget = private + taken_back, [each for each in to_forget if each or not taken_back]
        return Reading(tuple(statements), to_forget=tuple(to_forget), private=tuple(private))

    def _marked(self, utterance: Utterance) -> Iterator[_Said]:
        text = well_formed(utterance.text)
        turns = tuple(well_formed(words[-EARLIER_CHARACTERS:]) for _, words in utterance.before)
        stretches = list(voice.prose(text)) if utterance.is_turn else [(0, text)]
        if (
            not stretches and len(text) > voice.LONGEST_MESSAGE
        ):  # a document, though it may open with a secret
            marks = tag(self.models, (text[:CHUNK],)).marks
            yield from (_Said(mark, "") for mark in marks if mark.label == "private")
        for offset, stretch in stretches:
            before, quoted = turns if offset == 0 else (), voice.quotations(stretch)
            is_pasted = False
            for start, end in _chunks(stretch):
                texts = (*before, stretch[start:end])
                tagging = tag(self.models, texts)
                for mark in finished(self.models, texts[-1], tagging.marks, is_turn=utterance.is_turn):
                    first, last = start + mark.span.start, start + mark.span.end
                    if is_pasted or any(each.start <= first and last <= each.end for each in quoted):
                        mark = mark._replace(label="relayed") if utterance.is_turn else mark
                    # A document that follows a colon and a line break runs to the end of the message.
                    is_pasted |= mark.label == "relayed" and bool(re.search(r":\s*\n", stretch[:first]))
                    if mark.label == "forget":
                        words = resolved(texts[-1], mark.span, tagging.referents[-1])
                    else:
                        words = standalone(self.models, texts, tagging, mark)
                    yield _Said(mark._replace(span=Span(offset + first, offset + last)), words)
                before = texts[-1:]

    def _with_claims(self, utterance: Utterance, reading: Reading) -> Reading:
        statements = (
            reading.statements if utterance.is_turn else _covering(utterance.text, reading.statements)
        )
        wanted = [each for each in statements if each.lasting or not utterance.is_turn]
        parsed, has_parse = with_claims(self.models, wanted, utterance.speaker)
        if utterance.is_turn:
            parsed += [each for each in statements if not each.lasting]
        # What the tagger left unmarked is a statement only if it says something of something.
        marked = {each.span for each in reading.statements}
        kept = [each for each in parsed if each.span in marked or any(c.relation for c in each.claims)]
        if (
            not utterance.is_turn
            and len(kept) <= 1 < len(parsed)
            and not (kept and kept[0].mood in _MOODS.values())
        ):
            kept = [_as_whole(utterance.text, kept[0] if kept else None, parsed)]
        return replace(
            reading,
            statements=tuple(kept or parsed),
            mentions=tuple(mention for each in parsed for mention in each.mentions),
            reduced=reading.reduced or not has_parse,
        )


def _statement(said: _Said, utterance: Utterance) -> Statement:
    mark = said.mark
    if mark.label in _MOODS:
        return Statement(said.text, mark.span, mood=_MOODS[mark.label], lasting=False)
    kind = MemoryType(mark.label)
    is_doubtful = mark.sureness < SURE
    if kind is MemoryType.CONSTRAINT and utterance.is_turn and is_doubtful:
        kind = MemoryType.PREFERENCE
    mood = Mood.DIRECTIVE if kind is MemoryType.CONSTRAINT else Mood.ASSERTED
    return Statement(said.text, mark.span, kind, mood, is_doubtful=is_doubtful)


def _covering(text: str, statements: Sequence[Statement]) -> list[Statement]:
    """The statements, and one for each sentence or part of a sentence that lies between them."""
    found, position = list(statements), 0
    for start, end in [*(each.span for each in statements), Span(len(text), len(text))]:
        gap = text[position:start]
        for first, last in split_sentences(gap):
            words = gap[first:last].lstrip(",;.:-–— ")
            if any(map(str.isalnum, words)):
                mood = Mood.ASKED if words.endswith("?") else Mood.ASSERTED
                span = Span(position + last - len(words), position + last)
                found.append(Statement(well_formed(words), span, mood=mood, lasting=False))
        position = end
    return sorted(found, key=lambda each: each.span)


def _as_whole(text: str, only: Statement | None, parts: Sequence[Statement]) -> Statement:
    """A text that says one thing is judged in all its words, since an aside may tell of a change."""
    only = only or next((each for each in parts if each.mood is Mood.ASSERTED), parts[0])
    claims = tuple(claim._replace(text=well_formed(text)) for claim in only.claims)
    return replace(only, text=well_formed(text), claims=claims)


def _chunks(text: str) -> list[Span]:
    chunks: list[Span] = []
    for start, end in split_sentences(text):
        if chunks and end - chunks[-1].start <= CHUNK:
            chunks[-1] = Span(chunks[-1].start, end)
        else:
            chunks += [Span(at, min(at + 2 * CHUNK, end)) for at in range(start, end, 2 * CHUNK)]
    return chunks
