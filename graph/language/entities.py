"""Merging what the patterns and the parse find into one list of entities."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, NamedTuple

from graph.analysis import Mention
from graph.language.names import entity_key
from graph.language.patterns import Found, numbered_names, quoted_titles, technical_names
from graph.language.phrases import AMOUNTS, concepts, recognised_names
from graph.language.proper_names import proper_names
from graph.language.vocabulary import CALENDAR, OPENERS, VAGUE_NOUNS

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

MAX_NAME_CHARACTERS = 160
KINDS_BY_CERTAINTY = ("technical", "work", "person", "place", "organisation", "name", "concept")


class Occurrence(NamedTuple):
    start: int
    end: int
    mention: Mention


def find_entities(text: str, doc: Doc | None) -> list[Occurrence]:
    """Each place that names an entity, in order, the longer first. `doc` parses the text or its beginning."""
    tags = {token.idx: token.pos_ for token in doc or ()}
    numbered = list(numbered_names(text))
    technical = list(technical_names(text))
    quoted = list(quoted_titles(text))
    proper = list(proper_names(text, tags))
    recognised = list(recognised_names(doc)) if doc else []

    # A fragment of "Locker 41" or "/etc/hosts" would join things that have nothing in common.
    unbreakable = [*numbered, *technical, *quoted, *(name for name in proper if text[name.end - 1].isdigit())]
    names = [*numbered, *technical, *quoted, *_not_inside(proper, unbreakable)]
    # spaCy's span may be a whole name within a longer run, but a single word of one seldom is.
    single = [name for name in recognised if " " not in text[name.start : name.end]]
    exact = {name[:2] for name in names}
    fragments = {name for name in set(single) - set(_not_inside(single, names)) if name[:2] not in exact}
    names += [name for name in _not_inside(recognised, unbreakable) if name not in fragments]
    found = [*names, *(_not_ending_in(list(concepts(doc)), names) if doc else ())]

    found.sort(key=lambda each: (each.start, -each.end, KINDS_BY_CERTAINTY.index(each.kind)))
    occurrences = (_occurrence(text, each) for each in found if each.end - each.start <= MAX_NAME_CHARACTERS)
    return [occurrence for occurrence in occurrences if occurrence.mention.key]


def with_words(occurrences: list[Occurrence], words: list[Token], text: str) -> list[Occurrence]:
    """The occurrences, and one for each of these words that names a thing and lies in none of them."""
    found = list(occurrences)
    for word in words:
        start, end = word.idx, word.idx + len(word)
        is_thing = (
            text[start].isalpha() and word.pos_ not in ("PRON", "NUM") and word.ent_type_ not in AMOUNTS
        )
        is_vague = word.lower_ in OPENERS or word.lower_ in CALENDAR or word.lemma_.lower() in VAGUE_NOUNS
        if is_thing and not is_vague and not any(each.start <= start < each.end for each in found):
            kind = "name" if text[start].isupper() and (start or word.pos_ != "NOUN") else "concept"
            found.append(_occurrence(text, Found(start, end, kind)))
    return sorted((each for each in found if each.mention.key), key=lambda each: (each.start, -each.end))


def distinct(mentions: list[Mention]) -> list[Mention]:
    """Each entity once, under its first spelling and the most telling kind that it was given."""
    kinds = defaultdict(list)
    first: dict[str, Mention] = {}
    for mention in mentions:
        first.setdefault(mention.key, mention)
        kinds[mention.key].append(mention.kind)
    return [each._replace(kind=min(kinds[key], key=KINDS_BY_CERTAINTY.index)) for key, each in first.items()]


def _occurrence(text: str, found: Found) -> Occurrence:
    name = " ".join(text[found.start : found.end].split())
    return Occurrence(found.start, found.end, Mention(entity_key(name), name, found.kind))


def _not_inside(candidates: list[Found], covers: list[Found]) -> list[Found]:
    """The candidates that aren't a smaller part of one of the covers."""
    covering = defaultdict(list)
    for cover in covers:
        for position in range(cover.start, min(cover.end, cover.start + MAX_NAME_CHARACTERS)):
            covering[position].append(cover)
    return [
        each
        for each in candidates
        if not any(each.end <= cover.end and each[:2] != cover[:2] for cover in covering.get(each.start, ()))
    ]


def _not_ending_in(phrases: list[Found], names: list[Found]) -> list[Found]:
    """The phrases whose noun isn't already part of a name."""
    reach = max((phrase.end for phrase in phrases), default=0)
    named = {position for name in names if name.start < reach for position in range(name.start, name.end)}
    return [phrase for phrase in phrases if phrase.end - 1 not in named]
