"""What the declared relations say of two statements: which links end, and which stand."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from graph.definitions import Definition, declared
from graph.language.wordings import form_of
from graph.reading.statements import Relation
from graph.reading.tense import Tense
from graph.records import CLAIM_TYPES
from meta.conflicts.assertions import WILL, Assertion, Link, assertions_of
from meta.conflicts.referee import COMPATIBLE, Ruling

if TYPE_CHECKING:
    from graph.view import View

MEMORIES_AN_END = 200
"""How many of the latest memories that mention an entity are searched for its earlier value."""


class Decree(NamedTuple):
    ended: tuple[str, ...] = ()
    standing: frozenset[str] = frozenset()
    """The older's wordings that this newer statement can't end."""
    is_disputed: bool = False
    """The newer gives another value for a single end, but tells of the past."""
    bygone: tuple[str, ...] = ()
    """The newer's wordings that do so, where the older tells of the present."""

    def over(self, ruling: Ruling) -> Ruling:
        """The judge's ruling, less what the definitions forbid."""
        if self.is_disputed:
            return Ruling(Relation.CONFLICTS)
        if not self.standing or ruling.relation in (Relation.SAME, Relation.REFINES):
            return ruling
        ended = tuple(each for each in ruling.ended if each not in self.standing)
        return Ruling(Relation.REPLACES, ended) if ended else COMPATIBLE


def decree(
    definitions: Sequence[Definition], older: Assertion, newer: Assertion, tense_of: Callable[[str], Tense]
) -> Decree:
    """Without `one`, a new value stands beside the old, unless its statement names the old one too."""
    news, plans = list(_declared_links(definitions, newer)), list(_declared_links(definitions, newer, WILL))
    ended, bygone, standing, is_disputed = [], [], set[str](), False
    for definition, old in _declared_links(definitions, older) if news or plans else ():
        rivals = [new for each, new in news if each == definition]
        if old.negated or not (rivals or any(each == definition for each, _ in plans)):
            continue
        again = [new for new in rivals if new.ends == old.ends]
        others = [] if again else [new for new in rivals if _displaces(definition, new, old)]
        if others and all(_only_describes(new, old, newer, tense_of) for new in others):
            continue
        is_challenged = others or (again and all(new.negated for new in again))
        if is_challenged and not _is_of_the_past(definition, newer, tense_of):
            ended.append(old)
        elif again or others or not {*old.ends} <= newer.names.keys() or not rivals:
            standing |= {old.wording, older.text}
            is_disputed |= bool(others)
            bygone += others if others and not _is_of_the_past(definition, older, tense_of) else []
    return Decree(_wordings(older, ended), frozenset(standing), is_disputed, _wordings(newer, bygone))


def bound_by(view: View, definitions: Sequence[Definition], news: Sequence[Assertion]) -> list[str]:
    """The memories that a declared link may end or be ended by, which meaning alone might not find."""
    links = [each for new in news for each in _declared_links(definitions, new)]
    links = [(definition, link) for definition, link in links if definition.one or link.negated]
    keys = {key for each in links for key in _shared_ends(view, *each)}
    ids = {id for key in keys for id in view.index.mentioning(key, MEMORIES_AN_END, CLAIM_TYPES)}
    return [
        memory.id
        for memory in view.many(sorted(ids))
        if any(
            other == definition and (old.ends == new.ends or _displaces(definition, new, old))
            for stored in assertions_of(view, memory, view.analysis(memory.id))
            for other, old in _declared_links(definitions, stored)
            for definition, new in links
        )
    ]


def _shared_ends(view: View, definition: Definition, link: Link) -> tuple[str, ...]:
    """The ends that any rival has too. A new report to a manager is no reason to read all about her."""
    if definition.one is None:
        return (min(link.ends, key=lambda key: view.index.mention_count(key, CLAIM_TYPES)),)
    return {"subject": (link.object,), "object": (link.subject,), "both": link.ends}[definition.one]


def _declared_links(
    definitions: Sequence[Definition], assertion: Assertion, prefix: str = ""
) -> Iterator[tuple[Definition, Link]]:
    """Each in its definition's direction, since a claim may be older than the definition."""
    for link in assertion.links if definitions else ():
        if link.relation.startswith(prefix) and (
            found := declared(definitions, link.relation.removeprefix(prefix))
        ):
            yield found[0], link.turned() if found[1] else link


def _displaces(definition: Definition, new: Link, old: Link) -> bool:
    is_new_subject = definition.one in ("subject", "both") and new.object == old.object
    is_new_object = definition.one in ("object", "both") and new.subject == old.subject
    return not new.negated and (is_new_subject or is_new_object)


def _only_describes(new: Link, old: Link, newer: Assertion, tense_of: Callable[[str], Tense]) -> bool:
    """One who lives in "a flat" may still live in Leeds."""
    values = (newer.names.get(each, "") for each in {*new.ends} - {*old.ends})
    return not newer.is_stated and any(
        value.islower() and value.split()[-1] in tense_of(newer.text).indefinites for value in values
    )


def _is_of_the_past(definition: Definition, told: Assertion, tense_of: Callable[[str], Tense]) -> bool:
    """That Ravi "owned" it says nothing of who does now, where that he "took it over" does."""
    forms = [form_of(each.relation) for each in definition.senses]
    verbs = () if told.is_stated else tense_of(told.text).past_verbs
    return any(
        form_of(verb).stems == form.stems[:1] and (form.is_turned or verb not in form.phrase.split())
        for verb in verbs
        for form in forms
    )


def _wordings(told: Assertion, ended: Sequence[Link]) -> tuple[str, ...]:
    """A link ends alone if its statement also ties two other names together."""
    pairs = [{*each.ends} for each in ended]
    has_others = any({*each.ends} not in pairs and {*each.ends} <= told.proper for each in told.links)
    return tuple(each.alone if has_others and each.wording == told.text else each.wording for each in ended)
