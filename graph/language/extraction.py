"""The entities of one text, and the links that its parse shows between them."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from graph.analysis import ALIAS, Claim, Mention, Mood, Span
from graph.language.aliases import find_aliases
from graph.language.entities import Occurrence, distinct, find_entities, with_words
from graph.language.links import Link, Referents, find_links, main_subject
from graph.language.loading import well_formed
from graph.language.names import entity_key
from graph.language.passages import split_sentences
from graph.language.patterns import split_title
from graph.language.secret_values import MARK

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

DEFAULT_SPEAKER = "user"
PARSED_CHARACTERS = 2_000
"""Parsing is the slow step, so beyond this much of a text only the patterns run."""
MAX_MENTIONS = 2_000

_MODIFIERS = ("amod", "compound", "nmod", "acomp", "advmod")
_ONE_WORD_LABEL = re.compile(r"\w+ ?(?::|[-=]>|→) ")
_OVERRUN = re.compile(r", | (?:[a-z]{4,}|to)\b")
_REDACTION = re.compile(rf"{re.escape(MARK)}\w{{1,20}}\]")
_FIRST_PERSON = re.compile(r"\b(?:I\b(?![/.]\w)|i(?=['’ ])|[Mm]y\b|me\b|myself\b)")


class Source(NamedTuple):
    """A text, ready for extraction."""

    titles: list[str]
    body: str
    to_parse: str
    """The beginning of the body, in whole sentences where it has any."""
    offset: int = 0
    """Where the body starts in the text."""


class Extraction(NamedTuple):
    mentions: tuple[Mention, ...]
    """The title comes first."""
    claims: tuple[Claim, ...]
    occurrences: list[Occurrence]
    subject: Mention | None
    """Of its first sentence."""


def prepare(text: str) -> Source:
    titles, body = split_title(_REDACTION.sub(lambda mark: "…".ljust(len(mark[0])), well_formed(text)))
    offset = len(text) - len(body)
    if len(body) <= PARSED_CHARACTERS:
        return Source(titles, body, body, offset)
    sentences = split_sentences(body[:PARSED_CHARACTERS])
    end = sentences[-2].end if len(sentences) > 1 else body.rfind(" ", 0, PARSED_CHARACTERS)
    return Source(titles, body, body[: max(end, 0)], offset)


def extract(text: Source, doc: Doc | None, speaker: str | None, *, mood: Mood | None = None) -> Extraction:
    """With no parse, only patterns run. A `mood` is given for a single statement.

    Its subject and objects are entities whatever the parser takes them for, and a guess keeps its links.
    """
    me = speaker_entity(speaker)
    titles = [Mention(entity_key(title), title, "name") for title in text.titles]
    occurrences = find_entities(text.body, doc)
    links = list(find_links(doc, any_mood=mood is Mood.HEDGED)) if doc else []
    if doc and mood:
        occurrences = with_words(_without_overruns(occurrences), _things(text.body, doc, links), text.body)
    aliases = list(find_aliases(text.body, occurrences, me))
    claims = {Claim(one.key, ALIAS, other.key): Span(0, len(text.body)) for one, other in aliases}
    linked = [mention for alias in aliases for mention in alias]
    topic = None
    if doc:
        referents = Referents(doc, occurrences, me, titles[0] if titles else None)
        aliased = {(one.key, other.key) for one, other in aliases}
        for link in links:
            subject, target = referents.of(link.subject), referents.of(link.object)
            if subject and target and (subject.key, target.key) not in aliased:
                first, last = sorted((link.subject, link.object))
                claim = Claim(subject.key, link.relation, target.key, link.negated)
                claims.setdefault(claim, Span(first.idx, last.idx + len(last)))
                linked += [subject, target]
        word = main_subject(doc)
        topic = None if word is None else referents.of(word)

    speaks_of_self = not titles and _speaks_of_self(text.body, occurrences)
    mentions = [*titles, *([me] if speaks_of_self else []), *(each.mention for each in occurrences), *linked]
    kept = distinct(mentions)[:MAX_MENTIONS]
    keys = {mention.key for mention in kept}
    sound = tuple(
        claim._replace(span=Span(text.offset + start, text.offset + end))
        for claim, (start, end) in claims.items()
        if claim.subject != claim.object and {claim.subject, claim.object} <= keys
    )
    return Extraction(tuple(kept), sound, occurrences, topic if topic and topic.key in keys else None)


def _things(text: str, doc: Doc, links: list[Link]) -> list[Token]:
    """The words that stand for something: a link's ends, a compound such as "event-sink", and a label."""
    compounds = (word for word in doc if "-" in text[word.idx + 1 : word.idx + len(word)])
    words = [
        main_subject(doc),
        *(word for link in links for word in (link.subject, link.object)),
        *(word for word in compounds if word.dep_ not in _MODIFIERS),
        doc[0] if _ONE_WORD_LABEL.match(text) else None,
    ]
    return [word for word in words if word is not None]


def _without_overruns(occurrences: list[Occurrence]) -> list[Occurrence]:
    """The recogniser at times runs a name on, over a comma or into the next lower-case word."""
    return [
        each
        for each in occurrences
        if each.mention.kind in ("concept", "technical", "work") or not _OVERRUN.search(each.mention.name)
    ]


def _speaks_of_self(text: str, occurrences: list[Occurrence]) -> bool:
    """Whether a first-person word stands on its own, unlike those of "Paul I of Russia" and "my-service"."""
    in_names = {
        each.start + word.start()
        for each in occurrences
        if each.mention.kind != "concept"
        for word in _FIRST_PERSON.finditer(text[each.start : each.end + 1])
    }
    return any(word.start() not in in_names for word in _FIRST_PERSON.finditer(text))


def speaker_entity(name: str | None) -> Mention:
    name = name if name and entity_key(name) else DEFAULT_SPEAKER
    return Mention(entity_key(name), name, "person")
