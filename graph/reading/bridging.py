"""Links that pass through a common noun, given between the names at their two ends."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from graph.analysis import Claim
from graph.language.entities import Occurrence
from graph.language.names import is_personal
from graph.reading.notation import is_name

_PLAIN = ("be", "have")
_BELONGS = ("for", "at", "of", "on")


def bridged(text: str, claims: Sequence[Claim], occurrences: Sequence[Occurrence]) -> Iterator[Claim]:
    """Who sits in "the Leeds office" is tied to Leeds, and who wrote "the score for Tides" to Tides."""
    names = {each.mention.key for each in occurrences if is_name(each)}
    for phrase in occurrences:
        key = phrase.mention.key
        if key in names or not is_personal(key):
            continue
        for name, noun, within in _names_of(text, phrase, claims, occurrences, names):
            for claim in claims:
                if claim.object == key and claim.subject != name and (within or claim.subject in names):
                    yield claim._replace(relation=f"{claim.relation} {noun}", object=name)
                elif claim.subject == key and claim.object != name and (within or claim.object in names):
                    role = noun if within else key
                    if claim.relation not in _BELONGS:
                        relation = role if claim.relation in _PLAIN else f"{role} {claim.relation}"
                        yield claim._replace(subject=name, relation=relation)


def _names_of(
    text: str, phrase: Occurrence, claims: Sequence[Claim], occurrences: Sequence[Occurrence], names: set[str]
) -> Iterator[tuple[str, str, bool]]:
    """Each name that a noun belongs to, the words for that, and whether the name is within its phrase."""
    key = phrase.mention.key
    for inner in occurrences:
        if inner.start == phrase.start and inner.end < phrase.end and is_name(inner):
            yield inner.mention.key, text[inner.end : phrase.end].strip().lower(), True
            break
    for claim in claims:
        if claim.subject == key and claim.relation in _BELONGS and claim.object in names:
            yield claim.object, f"{key} {claim.relation}", False
        elif claim.object == key and claim.relation == "have" and claim.subject in names:
            yield claim.subject, f"{key} of", False
