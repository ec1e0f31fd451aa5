"""Which wordings of relations mean the same: by their form, by declaration, and by the fitted map."""

from __future__ import annotations

import logging
from collections.abc import Collection, Sequence

from graph.definitions import Definition, Sense, declared
from graph.errors import ModelUnavailable
from graph.language.models import Models
from graph.language.wordings import form_of, meanings

log = logging.getLogger("memory")


def same_meaning(
    models: Models | None, asked: str, stored: Collection[str], definitions: Sequence[Definition] = ()
) -> list[Sense]:
    """Those of the stored relations that mean what is asked. It runs the embedder, so hold no view.

    With no models, only forms and declarations count. Two relations that are declared apart stay apart.

    >>> same_meaning(None, "is owned by", ["own", "use"])
    [Sense(relation='own', is_turned=True)]
    """
    own, is_turned = declared(definitions, asked) or (Definition(relation=asked), False)
    found = [Sense(each, turn ^ is_turned) for each in stored for turn in dict.fromkeys(own.turns(each))]
    others = [
        each
        for each in stored
        if each and not own.turns(each) and not (own in definitions and declared(definitions, each))
    ]
    for wording, matches in by_meaning(models, others, [own]).items() if models else ():
        found.append(Sense(wording, matches[0][1] ^ is_turned))
    return found


def with_its_words(asked: str, stored: Collection[str]) -> list[Sense]:
    """Those that have all its words in some form: "lives" finds "live in" and "live with"."""
    form = form_of(asked)
    forms = {each: form_of(each) for each in stored}
    return [
        Sense(relation, each.is_turned != form.is_turned)
        for relation, each in forms.items()
        if {*form.stems} <= {*each.stems}
    ]


def by_meaning(
    models: Models, wordings: Sequence[str], definitions: Sequence[Definition]
) -> dict[str, list[tuple[Definition, bool]]]:
    """For each wording: the definitions that it is like, likest first, and whether it runs against each."""
    known = [(each, sense) for each in definitions for sense in each.senses]
    if not (wordings and known):
        return {}
    try:
        targets, theirs = meanings(models, [sense.relation for _, sense in known]), meanings(models, wordings)
    except ModelUnavailable as error:
        log.warning("Relations were matched by their words alone: %s", error)
        return {}
    found: dict[str, list[tuple[Definition, bool]]] = {}
    for wording, meaning in zip(wordings, theirs, strict=True):
        ranked = sorted(zip(targets, known, strict=True), key=lambda each: -meaning.likeness(each[0]))
        for target, (definition, sense) in ranked:
            if meaning.likeness(target):
                is_turned = meaning.is_turned_from(target) != sense.is_turned
                found.setdefault(wording, []).append((definition, is_turned))
    return found
