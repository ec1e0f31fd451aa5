"""Whether a statement tells how things stand, or of something that happened. Its claims don't say."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from graph.language.extraction import prepare
from graph.language.models import Models
from graph.reading.claims import with_names_whole

if TYPE_CHECKING:
    from spacy.tokens import Doc


class Tense(NamedTuple):
    is_plain: bool = False
    """In the simple present, with no adverb or denial that could tell of a change."""
    past_verbs: frozenset[str] = frozenset()
    indefinites: frozenset[str] = frozenset()
    """The nouns that describe something and don't say which: "a flat"."""


def tenses(models: Models, statements: Sequence[str]) -> list[Tense]:
    return list(map(_tense, models.parse([with_names_whole(prepare(each).to_parse) for each in statements])))


def _tense(doc: Doc) -> Tense:
    past = [word.head if word.dep_ in ("aux", "auxpass") else word for word in doc if word.tag_ == "VBD"]
    has_news = any(
        word.tag_ in ("VBG", "MD") or word.dep_ in ("aux", "neg", "advmod", "npadvmod") for word in doc
    )
    is_present = any(word.tag_ in ("VBZ", "VBP") for word in doc)
    return Tense(
        is_present and not (past or has_news),
        frozenset(word.lower_ for word in past),
        frozenset(word.head.lower_ for word in doc if "Ind" in word.morph.get("Definite", [])),
    )
