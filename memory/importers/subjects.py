"""Giving a line the subject that it leaves to its heading or to its note's name."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from graph.errors import ModelUnavailable
from graph.language.extraction import DEFAULT_SPEAKER
from graph.language.models import Models
from graph.language.names import entity_key
from graph.language.vocabulary import PARTICLES
from graph.reading.analyse import LONGEST_STATEMENT
from graph.reading.statements import Reading
from graph.records import Memory, MemoryType
from graph.search.words import FIRST_PERSON
from memory.importers import trust
from memory.importers.items import Entry
from meta.conflicts.labels import IS_SUBJECT, LABEL

LONGEST_NAME = 4
"""In words."""
LONGEST_FRAGMENT = 300
"""In characters."""


class Worded(NamedTuple):
    text: str
    memory_type: MemoryType | None
    details: dict[str, object]


class _Shape(NamedTuple):
    """What the parser finds in a line."""

    has_subject: bool = True
    is_of_someone: bool = False
    """It starts with "she" or "his", or with a verb that "she" would fit: "Lives in Porto"."""
    is_predicate: bool = False
    is_adjective: bool = False
    stands_alone: bool = True
    """It is an order, or its subject is "I", "you" or a name."""


def label_of(entry: Entry) -> str | None:
    """A name in lower case is only a file's, and yields to a heading."""
    subject, topic = entry.subject, entry.topic
    if not (subject and topic):
        return subject or topic
    return topic if subject[0].islower() or subject in topic else f"{subject}, {topic}"


def described(entries: Iterable[Entry], models: Models) -> set[str]:
    """The labels that are someone's name, as the lines under them show. Capitals alone don't tell."""
    named = (
        (label, each) for each in entries if each.in_note and (label := label_of(each)) and _is_name(label)
    )
    return {label for label, each in named if _shape(each.request.text, models).is_of_someone}


def worded(entry: Entry, memory: Memory, someone: set[str], models: Models) -> Worded | None:
    """The line with its subject, or None if it needs none. A rule keeps the wording that is checked."""
    label, text, kind = label_of(entry), entry.request.text, memory.memory_type
    if not label or len(text) > LONGEST_STATEMENT:
        return None
    is_titled = _is_name(label) or bool(entry.subject and entry.subject in label)
    is_subject = (
        entry.in_note and is_titled and FIRST_PERSON.isdisjoint(entity_key(f"{label} {text}").split())
    )
    labelled = Worded(f"{label}: {text}", kind, details_of(label, is_subject=is_subject))
    if kind is MemoryType.REFERENCE:
        return labelled
    is_of_them = is_subject and label in someone and entity_key(label) not in entity_key(text)
    if trust.binds(memory) and not is_of_them:
        return None
    shape = _shape(text, models)
    # In a note of its own, even "Manager is Tom" is about them, unless it is a rule.
    is_theirs = shape.is_of_someone or (
        entry.subject and not shape.stands_alone and kind is not MemoryType.CONSTRAINT
    )
    if is_of_them and is_theirs:
        # Their tastes are facts about them, and no wishes of the user's.
        if label == entry.subject and (shape.is_predicate or shape.is_adjective):
            return Worded(f"{label} {'is ' * shape.is_adjective}{_lowered(text)}", MemoryType.FACT, {})
        return labelled._replace(memory_type=entry.request.memory_type or MemoryType.FACT)
    return None if shape.has_subject or trust.binds(memory) else labelled


def details_of(label: str, *, is_subject: bool) -> dict[str, object]:
    return {LABEL: label, IS_SUBJECT: True} if is_subject else {LABEL: label}


def not_of_the_user(reading: Reading) -> Reading:
    """The reader takes a line with no subject for the speaker's, even after a label."""
    statements = tuple(
        replace(
            each,
            claims=tuple(
                claim._replace(subject="", relation="", object="", value="")
                if DEFAULT_SPEAKER in (claim.subject, claim.object)
                else claim
                for claim in each.claims
            ),
            mentions=tuple(mention for mention in each.mentions if mention.key != DEFAULT_SPEAKER),
        )
        for each in reading.statements
    )
    mentions = tuple(mention for mention in reading.mentions if mention.key != DEFAULT_SPEAKER)
    return replace(reading, statements=statements, mentions=mentions)


def _is_name(label: str) -> bool:
    words = label.partition(", ")[0].split()
    is_capitalised = all(word[0].isupper() or word in PARTICLES for word in words)
    return (
        len(words) <= LONGEST_NAME and is_capitalised and FIRST_PERSON.isdisjoint(entity_key(label).split())
    )


def _shape(text: str, models: Models) -> _Shape:
    try:
        alone, after_she = models.parse([text, f"She {_lowered(text)[:LONGEST_FRAGMENT]}"])
    except ModelUnavailable:
        return _Shape(has_subject=text[0].isupper())
    if not len(alone) or len(after_she) < 2:
        return _Shape()
    subjects = [word for word in alone if word.dep_.startswith("nsubj")]
    opening = next((word for word in after_she[1:] if word.tag_ != "RB"), after_she[1])
    # "Kids: Rui and Eva" is a label and its value, and "Tests run nightly" has a verb of its own.
    is_label = ":" in text.partition(" ")[0]
    has_own_verb = any(word.i > opening.i and word.dep_ == "ROOT" and word.tag_ != "VB" for word in after_she)
    has_own_verb &= opening.dep_ != "aux"
    is_predicate = opening.tag_ == "VBZ" and " " in text and not is_label and not has_own_verb
    is_adjective = alone[0].tag_ == "JJ" and alone[0].dep_ == "ROOT" and not is_label
    is_pronoun = bool({"Fem", "Masc"}.intersection(alone[0].morph.get("Gender", [])))
    is_order = not subjects and any(word.dep_ == "ROOT" and word.tag_ == "VB" for word in alone)
    is_named = any(word.ent_type_ or "2" in word.morph.get("Person", []) for word in subjects[:1])
    is_of_someone = is_predicate or is_pronoun
    return _Shape(
        bool(subjects),
        is_of_someone,
        is_predicate,
        is_adjective,
        not is_of_someone and (is_order or is_named),
    )


def _lowered(text: str) -> str:
    return text[0].lower() + text[1:] if text[1:2].islower() else text
