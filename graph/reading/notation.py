"""Links that a note makes by its layout, where the parse finds no sentence: "owner: Ana", "A -> B"."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from graph.analysis import Claim, Mention
from graph.language.entities import Occurrence
from graph.language.extraction import Extraction
from graph.language.names import is_personal

if TYPE_CHECKING:
    from spacy.tokens import Doc

MOST_WORDS = 5
"""Of a relation that is read off the words between two names."""

COMPOUND = re.compile(r"\b[a-z]{2,}(?:-[a-z]{2,})+\b")
SEPARATOR = re.compile(
    r"[`'\"]?(?:\s*[,/+&]\s*|\n *[-*•] +|,? (?:and also|and|or|plus) )(?:the |an? )?[`'\"]?", re.IGNORECASE
)
"""What stands between the items of a list."""
LABEL_END = re.compile(r"\s*(?::\s|[-=]+>|→|\s[-–—=]\s)\s*")


def with_loose_names(text: str, found: Extraction, doc: Doc) -> list[Claim]:
    """The parsed claims, and one that ties each name that they leave out to the statement's subject."""
    claims, things = list(found.claims), _outermost(found.occurrences)
    is_unreal = not claims and any(word.tag_ == "MD" or word.lower_ == "if" for word in doc)
    if is_unreal or not things:
        return claims
    role, label = "", LABEL_END.search(text)
    has_verb = label and any(word.tag_ in ("VBZ", "VBP", "VBD") for word in doc if word.idx < label.start())
    if label and things[0].end <= label.start() and not has_verb:
        names = (each for each in _names_first(things, found.occurrences) if each.end <= label.start())
        head = next(names)
        # The label's other words say what the value is: "composer for Tides: Ana".
        role = _words_between(text, doc, 0, head.start)[0].rpartition(" ")[0]
        claims = [claim for claim in claims if claim.span.start > label.start() and claim.relation != "be"]
    else:
        subject = found.subject or things[0].mention
        places = (each for each in found.occurrences if each.mention.key == subject.key)
        head = next(places, Occurrence(0, 0, subject))
    loose = _loose(text, head, things, claims, doc, is_value=bool(label) and not has_verb)
    return [
        *claims,
        *(each._replace(relation=role) if role and each.relation == "have" else each for each in loose),
    ]


def _loose(
    text: str,
    head: Occurrence,
    things: Sequence[Occurrence],
    claims: Sequence[Claim],
    doc: Doc,
    *,
    is_value: bool,
) -> list[Claim]:
    linked = {key for claim in claims if claim.relation != "have" for key in (claim.subject, claim.object)}
    own = {claim.object: claim for claim in claims if claim.subject == head.mention.key}
    is_unlinked = is_value or not claims
    previous, anchor, relation, negated = head, head, "", False
    found: list[Claim] = []
    for thing in things:
        key = thing.mention.key
        if thing.start < head.end or key == head.mention.key:
            continue
        is_next_item = previous is not head and SEPARATOR.fullmatch(text, previous.end, thing.start)
        if key in own:
            relation, negated = own[key].relation, own[key].negated
        elif not is_next_item:
            relation, negated = _words_between(text, doc, anchor.end, thing.start)
        has_amount = any(map(str.isdigit, text[anchor.end : thing.start]))  # "£19 a sack" names no sack
        is_last_word = is_unlinked and thing is things[-1] and not (found or has_amount)
        is_listed = is_next_item and previous.mention.key in linked
        if key not in linked and (is_name(thing) or is_last_word or is_listed):
            linked.add(key)
            subject, words = _described(thing, things, doc) or (head.mention.key, relation or "have")
            found.append(Claim(subject, words, key, negated))
        previous, anchor = thing, thing if key in linked else anchor
    return found


def _words_between(text: str, doc: Doc, start: int, end: int) -> tuple[str, bool]:
    """Those that tell a relation, and whether it is denied."""
    words = [word for word in doc if start <= word.idx < end and word.text[0].isalpha()]
    telling = [word for word in words if word.pos_ in ("VERB", "NOUN", "PROPN", "ADP", "ADJ")][-MOST_WORDS:]
    forms = (
        word.lemma_ if word.pos_ == "VERB" else text[word.idx : word.idx + len(word)] for word in telling
    )
    return " ".join(forms).lower(), any(word.dep_ == "neg" or word.lower_ == "no" for word in words)


def _described(thing: Occurrence, things: Sequence[Occurrence], doc: Doc) -> tuple[str, str] | None:
    """For the last name of "Ana, a vet in Oslo" or "a farm near Oslo": whom it tells of, and how."""
    word = next(word for word in reversed(doc) if word.idx < thing.end)
    noun = word.head.head
    if word.dep_ != "pobj" or noun.pos_ not in ("NOUN", "PROPN"):
        return None
    is_aside = noun.dep_ == "appos"
    owner = next(
        (each for each in things if each.start <= (noun.head if is_aside else noun).idx < each.end), thing
    )
    relation = f"{noun.lower_} {word.head.lower_}" if is_aside else word.head.lower_
    return None if owner.mention.key == thing.mention.key else (owner.mention.key, relation)


def _names_first(things: Sequence[Occurrence], occurrences: Sequence[Occurrence]) -> list[Occurrence]:
    whole = [each for each in things if is_name(each)]
    return [*whole, *filter(is_name, occurrences), *things]


def is_name(thing: Occurrence) -> bool:
    return is_proper(thing.mention)


def is_proper(mention: Mention) -> bool:
    is_team = not (mention.name.islower() or is_personal(mention.key))
    return mention.kind != "concept" or is_team or bool(COMPOUND.fullmatch(mention.name))


def _outermost(occurrences: Sequence[Occurrence]) -> list[Occurrence]:
    kept: list[Occurrence] = []
    for each in occurrences:
        if not kept or each.start >= kept[-1].end:
            kept.append(each)
    return kept
