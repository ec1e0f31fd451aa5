"""A parsed sentence as a flat run of words, with its cues picked out."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING

from meta.conflicts.reading import lexicon
from meta.conflicts.reading.cues import CUE_PHRASES, Cue
from meta.conflicts.reading.lexicon import stem

if TYPE_CHECKING:
    from spacy.tokens import Span, Token

FINITE = ("VBZ", "VBP", "VBD", "MD")

_JOINERS = frozenset("-+#_")
_QUANTITY = re.compile(r"(\d[\d,.:]*)([a-z]{1,3})")
_AUXILIARY = ("aux", "auxpass")
_EMPHASISED = frozenset({"always", "must", "now", "ok"})
_CANNOT_STAND = ("stand", "bear", "abide")


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    """In lower case."""
    key: str
    """What two words share when they mean the same: a stem, a synonym's class, or digits."""
    tag: str
    """The Penn Treebank tag."""
    is_name: bool = False
    is_root: bool = False
    is_auxiliary: bool = False
    cue: Cue = Cue.NONE
    start: int = field(default=0, compare=False)
    end: int = field(default=0, compare=False)
    """Where it stands in the text, in characters."""

    @property
    def is_number(self) -> bool:
        return self.key.lstrip("v-")[:1].isdigit()

    @property
    def is_verb(self) -> bool:
        return self.tag.startswith("VB") or self.tag == "MD"

    @property
    def is_content(self) -> bool:
        if self.cue or self.tag in ("POS", "RP"):
            return False
        if self.is_name or self.key in lexicon.UNITS:
            return True
        return any(map(str.isalnum, self.text)) and self.text not in _FUNCTION_WORDS


_FUNCTION_WORDS = (
    lexicon.FILLER
    | lexicon.PREPOSITIONS
    | lexicon.SELF
    | lexicon.ADDRESSEE
    | lexicon.PRONOUNS
    | lexicon.INDEFINITE
    | lexicon.CONNECTIVES
    | {"no", "of", "per", "is", "are", "was", "were", "be", "'m", "'re"}
)


def key_of(word: str) -> str:
    if word in lexicon.NUMBER_WORDS:
        return lexicon.NUMBER_WORDS[word]
    # Stemmed, "users" would be taken for "the user", who is the speaker.
    if word == "users" or not word.replace("-", "").isalpha():
        return word.replace(",", "")
    return lexicon.SYNONYMS.get(stem(word), stem(word))


def keys_of(words: Iterable[Word]) -> frozenset[str]:
    return frozenset(word.key for word in words if word.is_content)


def cues_of(words: Iterable[Word]) -> Cue:
    return reduce(or_, (word.cue for word in words), Cue.NONE)


def read_words(sentence: Span) -> list[Word]:
    cues = _find_cues(sentence)
    words: list[Word] = []
    for tokens in _compounds(sentence):
        if _is_honorific(tokens[0]):
            continue
        read = _read(tokens, cues.get(tokens[0].i, Cue.NONE), first=tokens[0].i == sentence.start)
        words += (replace(word, start=tokens[0].idx, end=tokens[-1].idx + len(tokens[-1])) for word in read)
    return words


def _find_cues(sentence: Span) -> dict[int, Cue]:
    """The cue that each token is a part of, by the token's index."""
    text, cues = sentence.text.replace("’", "'"), dict[int, Cue]()
    for cue, pattern in CUE_PHRASES:
        for match in pattern.finditer(text):
            covered = [
                token for token in sentence if match.start() <= token.idx - sentence.start_char < match.end()
            ]
            if not any(token.i in cues or _is_name(token) or _is_title(token) for token in covered):
                cues.update((token.i, cue) for token in covered)
    return cues


def _compounds(sentence: Span) -> Iterator[list[Token]]:
    """Tokens, with "worker-1" and "C#" put back together."""
    run: list[Token] = []
    for token in sentence:
        joined = run and not run[-1].whitespace_ and (token.text in _JOINERS or run[-1].text in _JOINERS)
        if run and not joined:
            yield run
            run = []
        if not token.is_space:
            run.append(token)
    if run:
        yield run


def _is_name(token: Token) -> bool:
    """A capital that the start of the sentence doesn't explain. "NOT" is only emphasis."""
    emphatic = token.is_upper and len(token) > 1 and token.lower_ in lexicon.NEGATIONS | _EMPHASISED
    after_break = token.is_sent_start or token.nbor(-1).text in ':"“'
    return token.text[0].isupper() and token.text != "I" and not emphatic and not after_break


def _is_honorific(token: Token) -> bool:
    """It comes and goes before a name: "Dr Okoye" may be "Ngozi Okoye"."""
    is_last = not any(each.is_alpha for each in token.doc[token.i + 1 : token.i + 3])
    return token.lower_.removesuffix(".") in lexicon.HONORIFICS and not is_last


def _stands_for_is(token: Token) -> bool:
    """Whether "'s" is the verb, as in "the rent's 900". The tagger takes most for possessives."""
    following = token.doc[token.i + 1 : token.i + 2]
    if following.text in lexicon.PREPOSITIONS | {"been"}:
        return True
    opens_predicate = any(each.like_num or each.tag_ in ("DT", "VBG", "VBN", "$") for each in following)
    others = (each for each in token.sent if each.i != token.i)
    return opens_predicate and not any(each.tag_ in FINITE or each.text == ":" for each in others)


def _is_title(token: Token) -> bool:
    """A word that opens a sentence and has something done to it: "Tonight was sung by ..."."""
    following = token.doc[token.i + 1 : token.i + 3]
    is_passive = [each.tag_ for each in following[1:]] == ["VBN"] and following[0].lower_ in ("is", "was")
    return bool(token.is_sent_start) and token.is_title and token.tag_.startswith("NN") and is_passive


def _read(tokens: list[Token], cue: Cue, *, first: bool) -> list[Word]:
    head = tokens[-1]
    text = "".join(token.lower_ for token in tokens).replace("’", "'")
    following = head.doc[head.i + 1 : head.i + 2].text
    if (quantity := _QUANTITY.fullmatch(text)) and quantity[2] not in ("st", "nd", "rd", "th"):
        return [Word(quantity[1], key_of(quantity[1]), "CD"), Word(quantity[2], key_of(quantity[2]), "NN")]
    if text == "'s" and _stands_for_is(head):
        return [Word("is", lexicon.BE, "VBZ", is_auxiliary=True)]
    if text in lexicon.NEGATIONS and not cue and not _is_name(tokens[0]) and (text, following) != ("no", ","):
        cue = Cue.NOT
    key = _key(text, head)
    if first and text.endswith("ed") and key in lexicon.EVENT_VERBS:
        # With no subject before it, the tagger takes such a verb for an adjective or a name.
        return [Word(text, key, "VBD", is_root=True, cue=cue)]
    is_common = text in _FUNCTION_WORDS or key in lexicon.ATTRIBUTE_NOUNS
    is_name = _is_name(tokens[0]) or (first and head.tag_ == "NNP" and not is_common)
    is_nationality = head.tag_ == "JJ" and head.ent_type_ == "NORP"
    is_root = any(token.dep_ == "ROOT" for token in tokens)
    return [Word(text, key, head.tag_, is_name and not is_nationality, is_root, head.dep_ in _AUXILIARY, cue)]


def _key(text: str, token: Token) -> str:
    """A word's key, where that depends on its part in the sentence."""
    if text in lexicon.ORDINAL_WORDS and token.tag_ == "JJ":
        return lexicon.ORDINAL_WORDS[text]
    if text in _CANNOT_STAND and any(child.dep_ == "neg" for child in token.children):
        return key_of("like")
    return key_of(token.lemma_.lower() if token.pos_ == "AUX" else text)
