"""Where the claims of two statements show that one can't bear on the other, so that the judge isn't asked."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import product

from graph.language.wordings import Meaning, form_of
from meta.conflicts.assertions import WILL, Assertion, Link

AKIN = 0.4
"""Relations with a lower cosine are about different matters."""
_VAGUE = ("", "be", "have")


def is_about_others(wording: str, older: Assertion, newer: Assertion) -> bool:
    """Whether this wording of the older ties two names together, and the newer is about other names.

    That A no longer depends on B is news of A, and says nothing of B's other links.
    """
    third_parties = older.proper - {older.speaker.key}
    if (
        not newer.proper
        or _is_of_speaker(newer)
        or not any({*each.ends} <= third_parties for each in older.links)
    ):
        return False
    named = {entity for entity, name in older.names.items() if name in wording}
    links = [each for each in newer.links if newer.proper.intersection(each.ends)]
    if links and all(each.negated and each.subject in newer.proper for each in links):
        return named.isdisjoint(each.subject for each in links)
    return named.isdisjoint(newer.names)


def are_all_links(older: Assertion, newer: Assertion) -> bool:
    """Whether both tell only of definite relations among third parties.

    A plan is left out, since the present tense changes one: "the launch moves to Leeds".
    """
    return not any(link.relation.startswith(WILL) for link in older.links) and all(
        not _is_of_speaker(each)
        and any(link.object in each.proper or each.is_stated for link in each.links)
        and not any(link.negated or link.relation in _VAGUE for link in each.links)
        for each in (older, newer)
    )


def are_other_matters(older: Assertion, newer: Assertion, meanings: Mapping[str, Meaning]) -> bool:
    """Whether no link of the newer gives a value for one of the older. Only a change could then end it."""
    if older.names.keys() <= newer.names.keys():  # it may be a repeat that was parsed another way
        return False
    return not any(_compete(old, new, meanings) for old, new in product(older.links, newer.links))


def _compete(old: Link, new: Link, meanings: Mapping[str, Meaning]) -> bool:
    first, second = meanings[old.relation], meanings[new.relation]
    if {*old.ends} == {*new.ends} or {*old.ends}.isdisjoint(new.ends):
        return {*old.ends} == {*new.ends} or old.relation == new.relation
    if first.likeness(second):  # that Ana reports to Bo is no news of who reports to Ana
        new = new.turned() if first.is_turned_from(second) else new
        return old.subject == new.subject or old.object == new.object
    ends_alike = form_of(old.relation).stems[-1:] == form_of(new.relation).stems[-1:]
    return float(first.vector @ second.vector) >= AKIN or (ends_alike and old.subject == new.subject)


def _is_of_speaker(assertion: Assertion) -> bool:
    """An aside such as "Ana, our director" doesn't make a statement about its speaker."""
    me = assertion.speaker.key
    is_aside = assertion.subject not in ("", me) and all(each.object != me for each in assertion.links)
    return me in assertion.names and not is_aside
