"""The claims of a statement: its links between entities, or else its subject and a value."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from graph.analysis import ALIAS, Claim, Mention, Mood
from graph.errors import ModelUnavailable
from graph.language.entities import Occurrence, distinct
from graph.language.extraction import Extraction, Source, extract, prepare
from graph.language.models import Models
from graph.language.numbers import in_digits
from graph.language.patterns import technical_names
from graph.reading.statements import Statement

if TYPE_CHECKING:
    from spacy.tokens import Doc

MOST_WORDS = 5
"""Of a relation that is read off the words between two names."""

_COMPOUND = re.compile(r"\b[a-z]{2,}(?:-[a-z]{2,})+\b")
_SEPARATOR = re.compile(r"[`'\"]?(?:\s*[,/+&]\s*|,? (?:and|or|plus) )(?:the |an? )?[`'\"]?")
_LABEL = re.compile(r"\s*(?::\s|[-=]+>|→|\s[-–—=]\s)\s*")
_WORD = re.compile(r"[^\W\d_]+(?:['’]\w+)?")


def with_claims(
    models: Models, statements: Sequence[Statement], speaker: str | None
) -> tuple[list[Statement], bool]:
    """The statements with their mentions and claims, and whether there was a parser to find them."""
    sources = [prepare(each.text) for each in statements]
    docs: Sequence[Doc | None]
    try:
        docs = models.parse([_with_names_whole(source.to_parse) for source in sources])
    except ModelUnavailable:  # reported through Reading.reduced
        docs = [None] * len(sources)
    read = [_read(*each, speaker) for each in zip(statements, sources, docs, strict=True)]
    return read, all(doc is not None for doc in docs)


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
        if gaps and places[0][0] >= 0 and all(map(_SEPARATOR.fullmatch, gaps)):
            head, tail = text[: places[0][0]], text[places[-1][1] :]
            return [
                each._replace(alone=head + group[each] + tail) if each in group else each for each in claims
            ]
    return list(claims)


def _read(statement: Statement, source: Source, doc: Doc | None, speaker: str | None) -> Statement:
    found = extract(source, doc, speaker, any_mood=statement.mood is Mood.HEDGED)
    claims = list(found.claims)
    if statement.mood in (Mood.ASSERTED, Mood.HEDGED) and doc is not None:
        claims = _with_unparsed_names(source.body, found, doc)
    if statement.mood in (Mood.IMAGINED, Mood.RELAYED, Mood.ASKED):
        claims = []
    if all(claim.relation == "have" for claim in claims):  # as "my car" gives, whatever is said of it
        valued = _valued(found, doc)
        claims = [valued, *claims] if valued.value or not claims else claims
    claims = [each._replace(mood=statement.mood, text=statement.text, span=statement.span) for each in claims]
    mentions = tuple(distinct(list(found.mentions)))
    return replace(statement, mentions=mentions, claims=tuple(with_items_apart(claims, mentions)))


def _with_names_whole(text: str) -> str:
    """The parser cuts "billing-api" in three. It gets a plain word of the same length in its place."""
    technical = [(each.start, each.end) for each in technical_names(text)]
    text = _COMPOUND.sub(lambda found: found[0].replace("-", "o"), text)
    for start, end in technical:
        word = text[start:end]
        if " " not in word:
            text = text[:start] + re.sub(r"[^A-Za-z]", "o", word).capitalize() + text[end:]
    return text


def _with_unparsed_names(text: str, found: Extraction, doc: Doc) -> list[Claim]:
    """Notes are often no sentences. A name that the parse left loose is tied to the statement's subject."""
    claims = list(found.claims)
    things = _outermost(found.occurrences)
    label = _LABEL.search(text)
    is_unreal = any(word.tag_ == "MD" or word.lower_ == "if" for word in doc) and not claims
    if is_unreal or not things:
        return claims
    if (
        label
        and things[0].end <= label.start()
        and not any(word.tag_ in ("VBZ", "VBP", "VBD") for word in doc if word.idx < label.start())
    ):
        labelled = [each for each in things if each.end <= label.start()]
        head = next((each for each in labelled if each.mention.kind != "concept"), labelled[0])
        claims = [claim for claim in claims if claim.span.start > label.start() and claim.relation != "be"]
    else:
        head = things[0]
        if found.subject is not None and found.subject.key != head.mention.key:
            head = next(
                (each for each in things if each.mention == found.subject), Occurrence(0, 0, found.subject)
            )
    return [*claims, *_loose(text, head, things, claims, doc)]


def _loose(
    text: str, head: Occurrence, things: list[Occurrence], claims: list[Claim], doc: Doc
) -> Iterator[Claim]:
    linked = {key for claim in claims if claim.relation != "have" for key in (claim.subject, claim.object)}
    own = {claim.object: claim for claim in claims if claim.subject == head.mention.key}
    previous, anchor, relation, negated = head, head, "", False
    for thing in things:
        key = thing.mention.key
        if thing.start < head.end or key == head.mention.key:
            continue
        is_next_item = previous is not head and _SEPARATOR.fullmatch(text, previous.end, thing.start)
        is_name = thing.mention.kind != "concept" or _COMPOUND.fullmatch(thing.mention.name)
        if key in own:
            relation, negated = own[key].relation, own[key].negated
        elif not (is_next_item and relation):
            words = [
                word for word in doc if anchor.end <= word.idx < thing.start and _WORD.fullmatch(word.text)
            ]
            negated = any(word.dep_ == "neg" or word.lower_ == "no" for word in words)
            telling = [word for word in words if word.pos_ in ("VERB", "NOUN", "PROPN", "ADP", "ADJ")]
            relation = " ".join(
                word.lemma_.lower() if word.pos_ == "VERB" else text[word.idx : word.idx + len(word)].lower()
                for word in telling[-MOST_WORDS:]
            )
        if key not in linked and (is_name or (is_next_item and previous.mention.key in linked)):
            linked.add(key)
            yield Claim(head.mention.key, relation or "have", key, negated)
        previous, anchor = thing, thing if is_name else anchor


def _outermost(occurrences: Sequence[Occurrence]) -> list[Occurrence]:
    kept: list[Occurrence] = []
    for each in occurrences:
        if not kept or each.start >= kept[-1].end:
            kept.append(each)
    return kept


def _valued(found: Extraction, doc: Doc | None) -> Claim:
    """A statement with no second entity: "Ana is 34", "I'm vegan". Failing that, only its subject."""
    subject = found.subject.key if found.subject else ""
    for sentence in doc.sents if doc and subject else ():
        verb = sentence.root
        if value := next((each for each in verb.rights if each.dep_ in ("attr", "acomp", "dobj")), None):
            words = in_digits(sentence.doc[value.left_edge.i : value.i + 1].text)
            negated = any(each.dep_ == "neg" for each in verb.children)
            return Claim(subject, verb.lemma_.lower(), "", negated, value=words)
    return Claim(subject, "", "")
