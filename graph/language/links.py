"""Subject, relation and object, read from a dependency parse."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from graph.analysis import Mention
from graph.language.entities import Occurrence
from graph.language.phrases import phrase_start
from graph.language.vocabulary import UNREAL_MARKERS, UNREAL_VERBS

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token

FIRST_PERSON = frozenset({"i", "me", "my", "myself", "we", "us", "our"})
THIRD_PERSON = frozenset({"he", "she", "his", "her", "him"})
MAX_CONJUNCTS = 12


class Link(NamedTuple):
    """A fact between two words of a sentence."""

    subject: Token
    relation: str
    object: Token
    negated: bool = False


class Referents:
    """Which entity each word of a parse stands for."""

    def __init__(
        self, doc: Doc, occurrences: list[Occurrence], speaker: Mention, title: Mention | None
    ) -> None:
        self._speaker = speaker
        self._title = title
        length = len(doc.text)
        parsed = [each for each in occurrences if each.start < length]
        self._names = [each for each in parsed if each.mention.kind not in ("concept", "technical")]
        by_preference = sorted(
            parsed, key=lambda each: (each.mention.kind != "concept", each.end - each.start)
        )
        self._at = {
            position: each.mention for each in by_preference for position in range(each.start, each.end)
        }

    def of(self, token: Token) -> Mention | None:
        if token.idx in self._at:
            return self._at[token.idx]
        if token.lower_ in FIRST_PERSON:
            return self._speaker
        if token.lower_ in THIRD_PERSON:
            return self._title or self._only_name_before(token)
        return self._title if token.lower_ in ("it", "its") else None

    def _only_name_before(self, token: Token) -> Mention | None:
        """A pronoun is resolved only when there is no choice to get wrong."""
        earlier = {each.mention.key: each.mention for each in self._names if each.end <= token.idx}
        places = {each.mention.key for each in self._names if each.mention.kind == "place"}
        people = [mention for key, mention in earlier.items() if key not in places]
        return people[0] if len(people) == 1 else None


def find_links(doc: Doc, *, any_mood: bool = False) -> Iterator[Link]:
    """What a text asserts. Questions, wishes, conditions and orders give nothing."""
    for sentence in doc.sents:
        if is_question(sentence):
            continue
        for token in sentence:
            is_verb = token.pos_ in ("VERB", "AUX") and token.dep_ not in ("aux", "auxpass")
            if (is_verb or token.pos_ in ("NOUN", "PROPN")) and (any_mood or is_asserted(token)):
                yield from _clause_links(token) if is_verb else _noun_links(token)


def is_question(sentence: Span) -> bool:
    return "?" in sentence.text[-4:] or _is_inverted(sentence.root)


def main_subject(doc: Doc) -> Token | None:
    return next(iter(_subjects(next(doc.sents).root)), None)


def _clause_links(verb: Token) -> Iterator[Link]:
    for subject in _subjects(verb):
        links = _copula_links(verb, subject) if verb.lemma_ == "be" else _verb_links(verb, subject)
        for link in links:
            is_future = any(
                aux.tag_ == "MD" and aux.lower_ in ("will", "'ll", "’ll", "wo") for aux in verb.lefts
            )
            relation = f"will {link.relation}" if is_future else link.relation
            negated = _is_negated(verb) or _is_denied(link.object) or _is_denied(link.subject)
            yield link._replace(relation=relation, negated=negated)


def _verb_links(verb: Token, subject: Token) -> Iterator[Link]:
    particles = [particle.lower_ for particle in _children(verb, "prt")]
    active = " ".join([verb.lemma_.lower(), *particles])
    is_passive = verb.tag_ == "VBN" and (
        verb.dep_ == "acl" or subject.dep_ == "nsubjpass" or _children(verb, "auxpass")
    )
    stem = " ".join([verb.lower_, *particles]) if is_passive else active
    for target in _each(_children(verb, "dobj", "attr", "oprd")):
        yield Link(subject, stem, target)
    for agent in _children(verb, "agent"):
        yield from (Link(actor, active, subject) for actor in _each(_children(agent, "pobj")))
    yield from _prepositions(subject, stem, verb)
    if subject.lower_ == "we" and verb.tag_ in ("VBD", "VBN"):  # "we moved X to Y" tells of X
        for target in _each(_children(verb, "dobj")):
            yield from _prepositions(target, verb.lower_, verb)


def _copula_links(verb: Token, subject: Token) -> Iterator[Link]:
    for value in _each(_children(verb, "attr")):
        if (owner := _owner(subject)) and not _is_indefinite(value) and not _names_itself(subject):
            yield Link(owner, _role(subject), value)  # the capital of X is Y
        elif owner := _owner(value):
            yield Link(owner, _role(value), subject)  # Bo is Ana's manager
        else:
            yield Link(subject, "be", value)
            yield from _prepositions(subject, _role(value), value)
    for adjective in _each(_children(verb, "acomp")):
        yield from _prepositions(subject, adjective.lower_, adjective)
    yield from _prepositions(subject, "be", verb)


def _noun_links(noun: Token) -> Iterator[Link]:
    """What a noun phrase takes for granted: "my sister", "my sister Ana", "Bo, Ana's manager"."""
    if noun.pos_ == "PROPN" or not (owner := _owner(noun)):
        return
    names = [token for token in _children(noun, "appos") if token.pos_ == "PROPN"]
    if noun.dep_ in ("appos", "compound") and noun.head.pos_ == "PROPN":
        names.append(noun.head)
    yield from (Link(owner, _role(noun), name) for name in _each(names))
    if not names and owner.dep_ == "poss" and not _is_equated(noun):
        yield Link(owner, "have", noun)


def _prepositions(subject: Token, stem: str, head: Token) -> Iterator[Link]:
    for preposition in _each(_children(head, "prep", "dative")):
        for target in _each(_children(preposition, "pobj")):
            yield Link(subject, f"{stem} {preposition.lower_}", target)


def _subjects(verb: Token) -> list[Token]:
    own = _children(verb, "nsubj", "nsubjpass")
    is_relative = verb.dep_ == "relcl" and any(word.lower_ in ("who", "which", "that") for word in own)
    if is_relative or (verb.dep_ == "acl" and verb.tag_ in ("VBN", "VBG") and not own):
        described = verb.head  # in "X is a film directed by Y", X is what was directed
        if described.dep_ == "appos" and described.head.pos_ == "PROPN":
            return [described.head]
        return (described.dep_ == "attr" and _children(described.head, "nsubj")) or [described]
    if not own and verb.dep_ == "conj":
        first = next(
            ancestor for ancestor in verb.ancestors if ancestor.dep_ != "conj" or _has_subject(ancestor)
        )
        return _subjects(first)
    return _each([_named(subject) for subject in own])


def _has_subject(verb: Token) -> bool:
    return bool(_children(verb, "nsubj", "nsubjpass"))


def _named(noun: Token) -> Token:
    """The name in "my sister Ana", or the noun itself."""
    names = [word for word in _children(noun, "appos") if word.pos_ == "PROPN"]
    return names[0] if names and noun.pos_ == "NOUN" else noun


def _owner(noun: Token) -> Token | None:
    """The X of "X's manager" or "the manager of X"."""
    if owners := _children(noun, "poss"):
        return owners[0]
    if noun.pos_ == "PROPN" or not any(word.lower_ == "the" for word in _children(noun, "det")):
        return None
    links = (link for link in _children(noun, "prep") if link.lower_ == "of")
    return next((owner for link in links for owner in _children(link, "pobj")), None)


def _role(noun: Token) -> str:
    return noun.doc[phrase_start(noun).i : noun.i + 1].text.lower()


def _names_itself(noun: Token) -> bool:
    return noun.pos_ == "PROPN" and not noun.is_lower


def _is_equated(noun: Token) -> bool:
    return noun.dep_ in ("nsubj", "attr") and any(
        not _is_indefinite(each) for each in _children(noun.head, "attr")
    )


def _is_indefinite(noun: Token) -> bool:
    return any(word.lower_ in ("a", "an") for word in _children(noun, "det"))


def _is_denied(noun: Token) -> bool:
    """Whether it is denied, as in "no car" or "neither Ana nor Bo"."""
    words = [
        *_children(noun, "det", "neg", "preconj"),
        *(_children(noun.head, "preconj") if noun.dep_ == "conj" else ()),
    ]
    return any(word.lower_ in ("no", "not", "neither") for word in words)


def _is_negated(verb: Token) -> bool:
    for child in verb.children:
        if child.dep_ == "neg" and child.doc[child.i + 1 : child.i + 2].text not in ("only", "just"):
            return True
        if child.lower_ == "longer" and any(word.lower_ == "no" for word in child.children):
            return True
    # "doesn't eat or drink" shares its negation; "doesn't eat meat but eats fish" doesn't.
    shares = verb.dep_ == "conj" and verb.tag_ == "VB" and not _children(verb, "nsubj", "aux")
    return (
        shares
        and any(word.lower_ in ("or", "nor") for word in verb.head.children)
        and bool(_children(verb.head, "neg"))
    )


def is_asserted(token: Token) -> bool:
    """Whether neither a word nor anything that it depends on is a wish, a guess or a condition."""
    for word in (token, *token.ancestors):
        if word.pos_ == "VERB" and word.lemma_.lower() in UNREAL_VERBS:
            return False
        if _is_hedged(word) or any(_is_hedged(clause, "mark") for clause in _children(word, "advcl")):
            return False
        if word.dep_ == "ccomp" and _children(word.head, "neg"):  # "I don't think that ..."
            return False
        if word.dep_ == "conj" and _has_subject(word):  # a clause of its own
            break
    return True


def _is_hedged(word: Token, *roles: str) -> bool:
    markers = _children(word, *(roles or ("aux", "mark", "advmod")))
    return any(marker.lower_ in UNREAL_MARKERS or marker.norm_ in ("would", "'d") for marker in markers)


def _is_inverted(root: Token) -> bool:
    """Whether a sentence is a question that lacks its question mark."""
    first = root.sent[0]
    return first.pos_ == "AUX" or (first.tag_ in ("WP", "WRB") and (first == root or first.head == root))


def _children(token: Token, *roles: str) -> list[Token]:
    return [child for child in token.children if child.dep_ in roles]


def _each(tokens: list[Token]) -> list[Token]:
    """The tokens, and those joined to them by "and"."""
    joined = (each for token in tokens for each in (token, *token.conjuncts) if each.i >= token.i)
    return [each for each in joined if each in tokens or each.pos_ not in ("VERB", "AUX")][:MAX_CONJUNCTS]
