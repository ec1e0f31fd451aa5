"""Declared relations. Each is a value of the namespace's state, so recall never finds one."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from pydantic import Field

from graph.language.wordings import form_of
from graph.records import Authority, Record

if TYPE_CHECKING:
    from graph.view import View

STATE_PREFIX = "relation:"
End = Literal["subject", "object", "both"]


class Sense(NamedTuple):
    """A wording of some relation."""

    relation: str
    is_turned: bool = False
    """It runs the other way, as "belongs to" does for "owns"."""


class Definition(Record):
    """A relation of your own."""

    relation: str
    subject: str | None = None
    """The kind of entity at that end, as is `object`."""
    object: str | None = None
    one: End | None = None
    """The end that holds one entity at a time, so that a new one there replaces the old."""
    description: str | None = None
    same_as: list[str] = Field(default_factory=list)
    inverse: list[str] = Field(default_factory=list)
    """Wordings that run the other way."""
    authority: Authority = Authority.USER

    @property
    def key(self) -> str:
        """The same for every form of its name. It is a digest, since a purge leaves keys in the journal."""
        return STATE_PREFIX + hashlib.sha256(" ".join(form_of(self.relation).stems).encode()).hexdigest()[:16]

    @property
    def senses(self) -> list[Sense]:
        return [*map(Sense, (self.relation, *self.same_as)), *(Sense(each, True) for each in self.inverse)]

    def turns(self, wording: str) -> list[bool]:
        """For each of its wordings of which this is a form, whether this runs against the relation."""
        form = form_of(wording)
        own = ((form_of(each.relation), each.is_turned) for each in self.senses)
        return [
            is_turned ^ each.is_turned ^ form.is_turned for each, is_turned in own if each.stems == form.stems
        ]

    def governs(self, authority: Authority) -> bool:
        """A tool's or an agent's definition has no say in how its betters' words are read or retired."""
        return not authority.outranks(self.authority)


def definitions_in(view: View) -> list[Definition]:
    return by_authority(map(Definition.model_validate, view.states(STATE_PREFIX).values()))


def by_authority(definitions: Iterable[Definition]) -> list[Definition]:
    """The highest authority's come first, and so win a wording that two of them claim."""
    return sorted(definitions, key=lambda each: (-list(Authority).index(each.authority), each.relation))


def declared(definitions: Sequence[Definition], wording: str) -> tuple[Definition, bool] | None:
    """The definition that names this wording, and whether the wording runs against it."""
    return next(((each, turns[0]) for each in definitions if (turns := each.turns(wording))), None)
