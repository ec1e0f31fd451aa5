"""The claims of a statement: its links between entities, or else its subject and a value."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from graph.analysis import ALIAS, Claim, Mention, Mood
from graph.errors import ModelUnavailable
from graph.language.extraction import Extraction, Source, extract, prepare
from graph.language.fitted.layout import is_everyday_word
from graph.language.given_names import given_names
from graph.language.links import is_asserted, is_question
from graph.language.models import Models
from graph.language.numbers import in_digits
from graph.language.patterns import technical_names
from graph.reading.bridging import bridged
from graph.reading.notation import COMPOUND, SEPARATOR, with_loose_names
from graph.reading.statements import Statement

if TYPE_CHECKING:
    from spacy.tokens import Doc

_PLAIN_NAMES = ("", "", "Al", "Tom", "John", "David", "Robert", "Michael", "Jonathan", "Elizabeth")
"""One of each length, which the parser knows well."""
_FIRST_WORD = re.compile(r"[^\W\d_]{2,9}(?=[ '’])")


def with_claims(
    models: Models, statements: Sequence[Statement], speaker: str | None
) -> tuple[list[Statement], bool]:
    """The statements with their mentions and claims, and whether there was a parser to find them."""
    sources = [prepare(each.text) for each in statements]
    docs: Sequence[Doc | None]
    try:
        docs = models.parse([with_names_whole(source.to_parse) for source in sources])
    except ModelUnavailable:  # reported through Reading.reduced
        docs = [None] * len(sources)
    read = [_read(*each, speaker) for each in zip(statements, sources, docs, strict=True)]
    return _with_places_checked(models, read), all(doc is not None for doc in docs)


def with_items_apart(claims: Sequence[Claim], mentions: Sequence[Mention]) -> list[Claim]:
    """Give each item of a list its own wording, so that it can be ended alone."""
    names = {mention.key: mention.name for mention in mentions}
    groups: dict[tuple[str, ...], dict[Claim, str]] = {}
    for claim in claims:
        if claim.object and claim.relation != ALIAS:
            groups.setdefault(("objects", claim.subject, claim.relation), {})[claim] = names[claim.object]
            groups.setdefault(("subjects", claim.relation, claim.object), {})[claim] = names[claim.subject]
    for group in sorted(groups.values(), key=len, reverse=True):
        text = next(iter(group)).text
        places = sorted((text.rfind(name), text.rfind(name) + len(name)) for name in group.values())
        gaps = [text[end:start] for (_, end), (start, _) in pairwise(places)]
        if gaps and places[0][0] >= 0 and all(map(SEPARATOR.fullmatch, gaps)):
            head, tail = text[: places[0][0]], text[places[-1][1] :]
            return [
                each._replace(alone=head + group[each] + tail) if each in group else each for each in claims
            ]
    return list(claims)


def _read(statement: Statement, source: Source, doc: Doc | None, speaker: str | None) -> Statement:
    if doc and not statement.lasting and statement.mood is Mood.ASSERTED and is_question(next(doc.sents)):
        statement = replace(statement, mood=Mood.ASKED)
    if doc and statement.mood is Mood.IMAGINED and is_asserted(next(doc.sents).root):
        statement = replace(statement, mood=Mood.ASSERTED)  # it is unlikely, but it was given to be kept
    found = extract(source, doc, speaker, mood=statement.mood)
    claims = list(found.claims) if statement.mood.is_firm or statement.mood is Mood.HEDGED else []
    if statement.mood in (Mood.ASSERTED, Mood.HEDGED) and doc is not None:
        claims = with_loose_names(source.body, found, doc)
        claims += bridged(source.body, list(claims), found.occurrences)
    if all(claim.relation == "have" for claim in claims):  # as "my car" gives, whatever is said of it
        valued = _valued(found, doc)
        claims = [valued, *claims] if valued.value or not claims else claims
    # What it is about comes first.
    claims.sort(key=lambda claim: found.subject is None or claim.subject != found.subject.key)
    passing = statement.is_doubtful or not statement.lasting
    told = {
        each[:3]: each._replace(
            mood=statement.mood, text=statement.text, span=statement.span, passing=passing
        )
        for each in claims
    }
    mentions = tuple(map(_with_kind_checked, found.mentions))
    return replace(statement, mentions=mentions, claims=tuple(with_items_apart([*told.values()], mentions)))


def with_names_whole(text: str) -> str:
    """The parser cuts "billing-api" in three, and takes an unknown first word for a verb or an adjective.

    Each gets a plain word of the same length in its place.
    """
    if (first := _FIRST_WORD.match(text)) and first[0].istitle() and not is_everyday_word(first[0]):
        rest = text[first.end() :]
        text = text if rest[1:2].isupper() else _PLAIN_NAMES[first.end()] + rest
    technical = [(each.start, each.end) for each in technical_names(text)]
    text = COMPOUND.sub(lambda found: found[0].replace("-", "o"), text)
    for start, end in technical:
        word = text[start:end]
        if " " not in word:
            text = text[:start] + re.sub(r"[^A-Za-z]", "o", word).capitalize() + text[end:]
    return text


def _with_kind_checked(mention: Mention) -> Mention:
    """The parser misses many people, or takes them for firms or places, which end in an everyday word."""
    words = mention.name.split()
    if len(words) != 2 or not mention.name.istitle() or is_everyday_word(words[1]):
        return mention
    kinds = {"name": "person", "organisation": "name", "place": "name"}
    return mention._replace(kind=kinds.get(mention.kind, mention.kind))


def _with_places_checked(models: Models, statements: list[Statement]) -> list[Statement]:
    """The parser takes a given name for a place after "to" or "from", which parts it from its full name."""
    places = {m.name for each in statements for m in each.mentions if m.kind == "place" and " " not in m.name}
    try:
        people = given_names(models, sorted(places))
    except ModelUnavailable:  # a store with an embedder of its own may lack the default one
        return statements

    def checked(mention: Mention) -> Mention:
        return mention._replace(kind="name") if mention.name in people else mention

    return [replace(each, mentions=tuple(map(checked, each.mentions))) for each in statements]


def _valued(found: Extraction, doc: Doc | None) -> Claim:
    """A statement with no second entity: "Ana is 34", "I'm vegan". Failing that, only its subject."""
    subject = found.subject.key if found.subject else ""
    for sentence in doc.sents if doc and subject else ():
        verb = sentence.root
        if value := next((each for each in verb.rights if each.dep_ in ("attr", "acomp", "dobj")), None):
            words = in_digits(sentence.doc[value.left_edge.i : value.i + 1].text)
            negated = any(each.dep_ == "neg" for each in verb.children)
            if words[0].isalnum() or len(words) > 1:
                return Claim(subject, verb.lemma_.lower(), "", negated, value=words)
    return Claim(subject, "", "")
