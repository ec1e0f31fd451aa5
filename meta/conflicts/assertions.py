"""What a memory still asserts, from its journalled claims, with its entities resolved."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from graph.analysis import ALIAS, Analysis, Claim, Mention
from graph.endings import ended_at, link_alone
from graph.language.extraction import speaker_entity
from graph.reading.analyse import LONGEST_STATEMENT
from graph.reading.notation import is_proper
from graph.records import Memory
from graph.relations import stated_relation

if TYPE_CHECKING:
    from graph.view import View

_FIRST_PERSON = {"i": "{}", "me": "{}", "my": "{}'s", "i'm": "{} is", "i am": "{} is", "i've": "{} has"}
_FIRST_PERSON_WORD = re.compile(r"\b(?a:i(?:['’]m| am|['’]ve)?|me|my)\b(?!['’./-]\w)", re.IGNORECASE)
_NUMBERED = re.compile(r"\b[^\W\d]{0,9}\d\w*")
WILL = "will "
"""How the relation of a link that is still to come begins."""


class Link(NamedTuple):
    """A claim between two entities, each given by its identity."""

    subject: str
    relation: str
    object: str
    negated: bool
    wording: str
    """Its item of a list, or else its statement."""
    alone: str
    """What ends it and none of its statement's other claims."""

    @property
    def ends(self) -> tuple[str, str]:
        return self.subject, self.object

    def turned(self) -> Link:
        return self._replace(subject=self.object, object=self.subject)


@dataclass(frozen=True, slots=True)
class Assertion:
    """One firm statement of a memory, which can be replaced by itself."""

    text: str
    items: tuple[str, ...]
    """If it has a list: the statement about each item that still holds."""
    speaker: Mention
    subject: str
    """The entity that it is about, or "" where that is no named one."""
    names: dict[str, str]
    """What it calls each entity, by that entity's identity."""
    roles: frozenset[str]
    """What it says that someone is to the speaker, such as "sister"."""
    passing: bool
    frame: tuple[str, str] = ("", "")
    """The subject of its first claim, named or not, and the relation."""
    target: str = ""
    """The entity that this claim leads to, if it has one and affirms it."""
    links: tuple[Link, ...] = ()
    proper: frozenset[str] = frozenset()
    """Those of its entities that have a name, and are no common noun."""
    is_stated: bool = False
    """It was given as an edge, with `relate`."""


def assertions_of(view: View, memory: Memory, analysis: Analysis) -> list[Assertion]:
    """A memory of format 1 has no statements, and stands as one."""
    grouped: dict[str, list[Claim]] = {}
    for claim in analysis.claims:
        if claim.text and claim.mood.is_firm and not ended_at(memory, claim):
            grouped.setdefault(claim.text, []).append(claim)
    if not any(claim.text for claim in analysis.claims) and len(memory.text) <= LONGEST_STATEMENT:
        grouped[memory.text] = list(analysis.claims)
    entities = {mention: view.index.identity(mention) for mention in analysis.mentions}
    typed = {each.key for each in analysis.kinds}
    speaker, found = speaker_entity(memory.speaker), []
    for text, claims in grouped.items():
        has_list = any(claim.alone for claim in analysis.claims if claim.text == text)
        items = tuple(dict.fromkeys(claim.alone for claim in claims if claim.alone))
        ends = {key for claim in claims for key in (claim.subject, claim.object)}
        named = [each for each in entities if each.key in ends or each.name in text]
        about = (
            each for each in named if claims and each.key == claims[0].subject and each.kind != "concept"
        )
        subject = next((entities[each] for each in about), "")
        if items or not has_list:
            names = {entities[each]: each.name for each in reversed(named)}
            roles = frozenset(each.relation for each in claims if each.subject == speaker.key) & {*names}
            subjects = {each.key: identity for each, identity in entities.items()}
            frame = (subjects.get(claims[0].subject, ""), claims[0].relation) if claims else ("", "")
            passing = any(claim.passing for claim in claims)
            target = subjects.get(claims[0].object, "") if claims and not claims[0].negated else ""
            links = tuple(_link(each, subjects) for each in claims if _is_link(each, subjects))
            proper = frozenset(entities[each] for each in named if is_proper(each) or each.key in typed)
            told = (text, items, speaker, subject, names, roles, passing, frame, target)
            found.append(Assertion(*told, links, proper, stated_relation(memory) is not None))
    return found


def _is_link(claim: Claim, identities: dict[str, str]) -> bool:
    return claim.subject in identities and claim.object in identities and claim.relation != ALIAS


def _link(claim: Claim, identities: dict[str, str]) -> Link:
    ends = identities[claim.subject], claim.relation, identities[claim.object]
    return Link(*ends, claim.negated, claim.alone or claim.text, link_alone(claim))


def whole_of(memory: Memory) -> Assertion:
    return Assertion(memory.text, (), speaker_entity(memory.speaker), "", {}, frozenset(), passing=False)


def are_apart(older: Assertion, newer: Assertion) -> bool:
    """Whether each is about someone or something by name, and the two have no entity in common."""
    if older.speaker.key == newer.speaker.key and older.speaker.key in (older.subject, newer.subject):
        return False
    if _are_numbered_apart(older, newer):
        return True
    shared = older.names.keys() & newer.names.keys()
    if older.subject and older.roles & shared:  # one sister's news says nothing of another
        return shared <= {older.speaker.key, *older.roles}
    return (bool(older.subject and newer.subject) and not shared) or _differ_at_both_ends(older, newer)


def _are_numbered_apart(older: Assertion, newer: Assertion) -> bool:
    """Ticket 12 and ticket 13. Where one of them is said to be something, it may take the other's place."""
    (first, relation), (second, _) = older.frame, newer.frame
    are_of_a_series = first != second and _NUMBERED.sub("#", first) == _NUMBERED.sub("#", second)
    return are_of_a_series and relation != "be" and first not in newer.names and second not in older.names


def _differ_at_both_ends(older: Assertion, newer: Assertion) -> bool:
    """One relation, another subject and another object: "Ana plays the oboe", "Bo plays the harp"."""
    (first, relation), (second, other) = older.frame, newer.frame
    if not (first and second) or relation != other or relation in ("", "be", "have"):
        return False
    are_strangers = first not in newer.names and second not in older.names
    return (
        are_strangers and older.text.split()[-1] != newer.text.split()[-1] and not _share_a_name(older, newer)
    )


def _share_a_name(older: Assertion, newer: Assertion) -> bool:
    """A capital or a hyphen tells a name from a common noun."""
    shared = (name for entity, name in older.names.items() if entity in newer.names)
    return any(not name.islower() or "-" in name for name in shared)


def in_like_words(text: str, older: Assertion, newer: Assertion) -> tuple[str, str]:
    """One of the older's wordings and the newer's text, with one name for each entity."""
    later = newer.text
    if older.speaker.key != newer.speaker.key or older.speaker.key != speaker_entity(None).key:
        text, later = _in_third_person(text, older, newer), _in_third_person(later, newer, older)
    for entity, name in newer.names.items():
        other = older.names.get(entity, name)
        if name.casefold() not in text.casefold() and other.casefold() not in later.casefold():
            text = name.join(re.split(rf"(?<!\w){re.escape(other)}(?!\w)", text))
    return text, later


def _in_third_person(text: str, own: Assertion, other: Assertion) -> str:
    """The judge hears one "I". So it stays only where both are one speaker's, and neither names them."""
    if own.speaker.key == other.speaker.key and own.speaker.name not in other.text:
        return text
    name = "the user" if own.speaker == speaker_entity(None) else own.speaker.name
    return _FIRST_PERSON_WORD.sub(
        lambda word: _FIRST_PERSON[word[0].lower().replace("’", "'")].format(name), text
    )
