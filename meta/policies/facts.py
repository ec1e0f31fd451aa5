"""What the graph's current claims say of a name."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from graph.definitions import Definition, declared
from graph.endings import ended_at
from graph.language.names import entity_key
from graph.namespace import Namespace
from graph.records import Authority, MemoryType
from graph.relations import stated_kind
from graph.view import View
from meta.actions.words import stems
from meta.authority import can_bind

MOST_MEMORIES = 2_000
_TYPES = (MemoryType.FACT, MemoryType.CORRECTION)


class Told(NamedTuple):
    """One claim, as it bears on one of its ends."""

    relation: str
    other: str
    """The name or value at its other end."""
    statement: str
    is_subject: bool = True


class Facts:
    """Serves one check. What a tool said doesn't count, since it could then switch a rule off."""

    def __init__(
        self, namespaces: Sequence[Namespace], now: datetime, given: Sequence[tuple[str, str, str]] = ()
    ) -> None:
        self._namespaces, self._now, self._given = namespaces, now, given
        self._told: dict[str, list[Told]] = {}
        self._names: dict[str, list[str]] = {}

    @cached_property
    def _definitions(self) -> list[Definition]:
        found = (each for namespace in self._namespaces for each in namespace.definitions())
        return [each for each in found if each.authority is Authority.USER]

    def is_a(self, name: str, kind: str) -> bool:
        wanted = stems(kind)
        for told in self.about(name) if wanted else ():
            if told.is_subject:
                said = stems(f"{told.relation} {told.other}") | (stems(told.statement) - stems(name))
            elif told.relation == "be":  # "Our competitors are Acme and Globex"
                said = stems(told.other)
            else:  # "My dentist is Ana"
                said = stems(told.relation) if told.relation == kind.casefold() else frozenset()
            if wanted <= said:
                return True
        return False

    def related(self, name: str, relation: str) -> list[str]:
        if own := declared(self._definitions, relation):
            definition, is_turned = own
            turns = ((each, definition.turns(each.relation)) for each in self.about(name) if each.other)
            return list(
                dict.fromkeys(each.other for each, turn in turns if (each.is_subject == is_turned) in turn)
            )
        wanted = stems(relation)
        found = (each for each in self.about(name) if each.is_subject and each.other)
        fitting = (
            each.other
            for each in found
            if each.relation == relation or (wanted and wanted <= stems(f"{each.relation} {each.statement}"))
        )
        return list(dict.fromkeys(fitting))

    def names_in(self, text: str) -> list[str]:
        """The stored entities that a text names. An address names the firm of its domain too."""
        if text not in self._names:
            self._names[text] = self._names_in(text)
        return self._names[text]

    def _names_in(self, text: str) -> list[str]:
        spelled = f"{text} {' '.join(text.rpartition('@')[2].split('.')[:-1]) if '@' in text else ''}"
        found = [name for name, _, _ in self._given if stems(name) and stems(name) <= stems(spelled)]
        for namespace in self._namespaces:
            with namespace.read() as view:
                found += view.index.entities_in(spelled)
        return found

    def about(self, name: str) -> list[Told]:
        key = entity_key(name[:200])
        if key not in self._told:
            given = (each for each in self._given if entity_key(each[0]) == key)
            self._told[key] = [Told(each[1], each[2], " ".join(each)) for each in given]
            for namespace in self._namespaces if key else ():
                with namespace.read() as view:
                    self._told[key] += _stored(view, key, self._now)
        return self._told[key]


def _stored(view: View, key: str, now: datetime) -> Iterator[Told]:
    keys = view.index.names(key)
    for memory in view.many(view.index.mentioning(key, MOST_MEMORIES, [MemoryType.REFERENCE])):
        if (typed := stated_kind(memory)) and memory.is_current(now) and can_bind(memory):
            yield Told("be", typed.kind, memory.text)
    for memory in view.many(view.index.mentioning(key, MOST_MEMORIES, _TYPES)):
        if not (memory.is_current(now) and can_bind(memory)):
            continue
        analysis = view.analysis(memory.id)
        names = {mention.key: mention.name for mention in analysis.mentions}
        for claim in analysis.claims:
            if claim.negated or not claim.mood.is_firm or ended_at(memory, claim):
                continue
            statement = claim.alone or claim.text or memory.text
            if claim.subject in keys:
                yield Told(claim.relation, names.get(claim.object, claim.value), statement)
            elif claim.object in keys:
                yield Told(claim.relation, names.get(claim.subject, ""), statement, is_subject=False)
