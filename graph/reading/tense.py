"""Whether a statement tells how things stand, or of something that happened. Its claims don't say."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from graph.language.extraction import prepare
from graph.language.models import Models
from graph.reading.claims import with_names_whole

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token


class Tense(NamedTuple):
    is_plain: bool = False
    """In the simple present, with no adverb or denial that could tell of a change."""
    past_verbs: frozenset[str] = frozenset()
    indefinites: frozenset[str] = frozenset()
    """The nouns that describe something and don't say which: "a flat"."""
    demanded: frozenset[str] = frozenset()
    """The acts that it orders, forbids or allows: "use" in "Never use FTP" and in "It must use TLS"."""
    reported: frozenset[str] = frozenset()
    """The acts that its main clauses say are done, or are not: "use" in "It doesn't use TLS"."""
    is_denial: bool = False
    is_own_news: bool = False
    """The speaker is its subject, and an adverb may tell of a change: "We use pnpm now"."""


def tenses(models: Models, statements: Sequence[str]) -> list[Tense]:
    return list(map(_tense, models.parse([with_names_whole(prepare(each).to_parse) for each in statements])))


def _tense(doc: Doc) -> Tense:
    past = [word.head if word.dep_ in ("aux", "auxpass") else word for word in doc if word.tag_ == "VBD"]
    has_news = any(
        word.tag_ in ("VBG", "MD") or word.dep_ in ("aux", "neg", "advmod", "npadvmod") for word in doc
    )
    is_present = any(word.tag_ in ("VBZ", "VBP") for word in doc)
    verbs = [word for word in doc if word.pos_ in ("VERB", "AUX") and word.dep_ not in ("aux", "auxpass")]
    main = [word for word in verbs if word.dep_ in ("ROOT", "conj")]
    subjects = [word for verb in main for word in _under(verb, "nsubj")]
    is_own = any("1" in word.morph.get("Person", []) for word in subjects)
    return Tense(
        is_present and not (past or has_news),
        frozenset(word.lower_ for word in past),
        frozenset(word.head.lower_ for word in doc if "Ind" in word.morph.get("Definite", [])),
        frozenset(_act(word) for word in verbs if _is_demanded(word)),
        frozenset(_act(word) for word in main if not _is_demanded(word) and not _under(word, "xcomp")),
        any(_under(word, "neg") for word in main),
        is_own and any(word.dep_ == "advmod" for word in doc),
    )


def _is_demanded(verb: Token) -> bool:
    """Under a modal, an infinitive, or an imperative."""
    has_modal = any(word.tag_ in ("MD", "TO") for word in _under(verb, "aux"))
    if not has_modal and verb.dep_ == "conj" and not _under(verb, "nsubj", "nsubjpass"):
        return _is_demanded(verb.head)
    return has_modal or (verb.dep_ == "ROOT" and not _under(verb, "nsubj", "nsubjpass", "csubj", "expl"))


def _act(verb: Token) -> str:
    """A copula says nothing by itself, so its complement stands for it."""
    complements = _under(verb, "acomp", "attr", "prep") if verb.pos_ == "AUX" else []
    return (complements or [verb])[0].lemma_.lower()


def _under(word: Token, *relations: str) -> list[Token]:
    return [child for child in word.children if child.dep_ in relations]
