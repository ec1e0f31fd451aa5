"""Declaring relations, and taking a declaration back."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field, StrictBool

from graph.analysis import ALIAS, DISTINCT
from graph.definitions import Definition, End, definitions_in
from graph.errors import InvalidInput, NotFound, PermissionDenied
from graph.language.models import Models
from graph.language.wordings import form_of, has_one_subject
from graph.namespace import Namespace
from graph.records import Authority
from graph.relations import relation_name
from graph.validation import Name, Names, Note, Request
from graph.view import Draft
from memory.entity_graph.stating import require_no_secret, require_words

MOST_DEFINITIONS = 200
"""Each is shown to a language model with every reading."""
Wordings = Annotated[Names, Field(max_length=50)]


class NewDefinition(Request):
    relation: Name
    subject: Name | None = None
    """The kind of entity at that end, as is `object`."""
    object: Name | None = None
    one: StrictBool | End = False
    """The end that holds one entity at a time. With true, the relation's meaning chooses it."""
    description: Note | None = None
    same_as: Wordings = Field(default_factory=list)
    """Other wordings of it."""
    inverse: Wordings = Field(default_factory=list)
    """Wordings that run the other way."""


def define(namespace: Namespace, request: NewDefinition, authority: Authority) -> Definition:
    namespace.require_writable()
    new = _definition(namespace.models, request, authority)

    def decide(draft: Draft) -> Definition:
        stored = definitions_in(draft)
        _require_right([each for each in stored if each.key == new.key], authority)
        others = [each for each in stored if each.key != new.key]
        if len(others) >= MOST_DEFINITIONS:
            raise InvalidInput(f"A namespace can declare at most {MOST_DEFINITIONS} relations.")
        for other in (each for each in others if each.governs(authority)):
            if shared := [each.relation for each in new.senses if other.turns(each.relation)]:
                raise InvalidInput(f"{shared[0]!r} is already a wording of the relation {other.relation!r}.")
        if new not in stored:
            draft.set_state(new.key, new.model_dump(mode="json"))
        return new

    return namespace.write(decide)


def undefine(namespace: Namespace, relation: str, authority: Authority, *, purge: bool) -> Definition:
    def decide(draft: Draft) -> Definition:
        key = Definition(relation=relation).key
        if not (found := [each for each in definitions_in(draft) if each.key == key]):
            raise NotFound(f"No relation {relation!r} is declared in this namespace.")
        _require_right(found, authority)
        draft.set_state(key, None, purge=purge)
        return found[0]

    return namespace.write(decide)


def _require_right(definitions: Sequence[Definition], authority: Authority) -> None:
    for each in definitions:
        if each.authority.outranks(authority):
            raise PermissionDenied(
                f"The relation {each.relation!r} was declared with {each.authority} authority, "
                f"so {authority} authority can't change it."
            )


def _definition(models: Models, request: NewDefinition, authority: Authority) -> Definition:
    words = [request.relation, *request.same_as, *request.inverse]
    kinds = [each for each in (request.subject, request.object) if each]
    require_words(*words, *kinds)
    require_no_secret(*words, *kinds, request.description or "")
    if {form_of(each).stems for each in words} & {form_of(each).stems for each in (ALIAS, DISTINCT)}:
        raise InvalidInput(f"The relations {ALIAS!r} and {DISTINCT!r} are the library's own.")
    one = request.one
    if one is True:
        one = "subject" if has_one_subject(models, request.relation) else "object"
    return Definition(
        relation=relation_name(request.relation),
        subject=request.subject and relation_name(request.subject),
        object=request.object and relation_name(request.object),
        one=one or None,
        description=request.description,
        same_as=list(dict.fromkeys(map(relation_name, request.same_as))),
        inverse=list(dict.fromkeys(map(relation_name, request.inverse))),
        authority=authority,
    )
