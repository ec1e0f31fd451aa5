"""Wording a marked statement so that it makes sense alone. It adds only words that were said, and grammar."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from graph.analysis import Span
from graph.errors import ModelUnavailable
from graph.language.models import Models
from graph.language.passages import split_sentences
from graph.language.vocabulary import OPENERS
from graph.reading.marks import ANSWERS, Mark, Tagging

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_SWAPPED = {"your": "my", "yours": "mine", "yourself": "myself", "i": "you", "me": "you", "my": "your"}
_AGREEING = {("you", "are"): "am", ("you", "were"): "was", ("i", "am"): "are", ("i", "was"): "were"}
_OWNING = frozenset({"his", "its", "their"})
_CONTRACTED = frozenset({"hes", "shes"})


def standalone(models: Models, texts: Sequence[str], tagging: Tagging, mark: Mark) -> str:
    """A statement of the last of the texts, as a sentence."""
    words = resolved(texts[-1], mark.span, tagging.referents[-1])
    if mark.lead not in ANSWERS:
        words = f"{mark.lead} {words}" if mark.lead else words
    elif len(texts) > 1 and (asked := _last_question(texts[-2])):
        question = resolved(texts[-2], asked, tagging.referents[-2])
        try:
            words = _answered(models.parse([question])[0], mark.lead, words)
        except ModelUnavailable:  # reported when its claims are parsed
            words = f"{question} {words}"
    return as_sentence(words)


def as_sentence(words: str) -> str:
    """Only a word of grammar gains a capital: any other may be a command or a name."""
    if re.split(r"[\s'’,]", words, maxsplit=1)[0] in OPENERS:
        words = words[0].upper() + words[1:]
    return words if words.endswith((".", "!", "?", "。")) else f"{words}."


def resolved(text: str, span: Span, referents: Mapping[Span, str]) -> str:
    """The words of a span, with a name for the first pronoun that stands for it."""
    words, position = "", span.start
    for (start, end), name in sorted(referents.items()):
        before = words + text[position:start]
        if span.start <= start < span.end and name.lower() not in before.lower():
            words, position = before + _in_place_of(text[start:end].lower(), name, text[end : span.end]), end
    return words + text[position : span.end]


def _in_place_of(pronoun: str, name: str, rest: str) -> str:
    following = re.match(r" (\w+)", rest)
    owns = following is not None and following[1].lower() not in OPENERS
    if pronoun in _OWNING or (pronoun == "her" and owns) or pronoun in _CONTRACTED:
        return f"{name} is" if pronoun == "its" and not owns else f"{name}'s"
    return f"at {name}" if pronoun == "there" else name


def _last_question(text: str) -> Span | None:
    questions = (each for each in reversed(split_sentences(text)) if text[each.end - 1] == "?")
    return next((each for each in questions if any(map(str.isalpha, text[slice(*each)]))), None)


def _answered(question: Doc, lead: str, answer: str) -> str:
    """A question and its answer as one statement: "Where do you work?", "Oslo" gives "I work: Oslo"."""
    words = [word for word in question if word.text != "?"]
    if words[0].pos_ == "CCONJ":
        words = words[1:]
    verb = next((word for word in words if word.pos_ == "AUX"), None)
    subject = verb and _subject_after(verb)
    if verb is None or subject is None:
        return f"{_as_the_answerer(words)}? {answer}"
    fronted, named = words[: words.index(verb)], list(subject.subtree)
    rest = [word for word in words if word.i > verb.i and word not in named]
    if lead == "?" and (some := next((word for word in rest if word.lower_ == "any"), None)):
        rest = [word for word in rest if word.i <= some.head.i and word != some]  # "any allergies ...?"
    elif lead == "?" and not any(word.tag_.startswith("W") for word in fronted):
        return f"{_as_the_answerer(words)}? {answer}"
    auxiliary = _AGREEING.get((subject.lower_, verb.norm_))
    middle = [auxiliary or verb.norm_.replace("'s", "is"), *["not"] * (lead == "no")]
    topic = [word for word in fronted if not word.tag_.startswith("W") and not word.is_punct]
    offered = (
        next((n for n, word in enumerate(rest) if word.text in (",", ":")), None) if lead == "?" else None
    )
    parts = [_as_the_answerer(named), *(middle if middle != ["do"] else []), _as_the_answerer(rest[:offered])]
    statement = " ".join(filter(None, parts))
    if lead != "?":
        return statement
    is_open = (not rest and verb.lemma_ == "be") or (bool(rest) and rest[-1].pos_ == "ADP")
    nouns = _as_the_answerer(topic) if any(word.pos_ == "NOUN" for word in topic) else ""
    nouns = nouns.removeprefix("many ").removeprefix("much ")
    return f"{statement} ({nouns}): {answer}" if nouns else f"{statement}{' ' if is_open else ': '}{answer}"


def _subject_after(verb: Token) -> Token | None:
    head = verb.head if verb.dep_ in ("aux", "auxpass") else verb
    subjects = (word for word in head.children if word.dep_ in ("nsubj", "nsubjpass", "attr"))
    return next((word for word in subjects if word.left_edge.i == verb.i + 1), None)


def _as_the_answerer(words: Sequence[Token]) -> str:
    """With "you" and "I" changed round."""

    def swapped(word: Token) -> str:
        if word.lower_ == "you":
            return "I" if word.dep_.startswith("nsubj") else "me"
        neighbours = word.doc[max(word.i - 1, 0) : word.i + 2]
        if agreeing := [
            _AGREEING[key] for each in neighbours if (key := (each.lower_, word.norm_)) in _AGREEING
        ]:
            return agreeing[0] if word.is_alpha else f"'{agreeing[0][1:]}"
        return _SWAPPED.get(word.lower_, word.text)

    return "".join(swapped(word) + word.whitespace_ for word in words).strip()
