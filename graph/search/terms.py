"""Turn text into the terms that keyword search matches."""

from __future__ import annotations

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import Stemmer

from graph.language.passages import split_sentences
from graph.search.words import FIRST_PERSON, IRREGULAR, SECOND_PERSON, STOP_WORDS

# Scripts that are written without spaces: Thai, Lao, Myanmar, Khmer, kana, Han, Hangul.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0002ffff"
)
# `\w` leaves out the vowel signs of Indic scripts, which would cut their words apart.
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"
_TOKEN = re.compile(
    rf"(?P<word>{_LETTER}++(?:(?:[-_./\\:@']{{1,3}}+){_LETTER}++)*+(?:\+\+|#)?)"
    rf"|(?P<unspaced>[{_UNSPACED}]++)"
    r"|(?P<symbol>[^\w\s.,;:!?'\"()\[\]-])"
)
_PART = re.compile(rf"{_LETTER}++(?:\+\+|#)?")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_CLITIC = re.compile(r"(?:n't|'(?:s|m|d|re|ve|ll))$", re.IGNORECASE)
_ACCENT = re.compile("[\u0300-\u036f\ufe0f]")
_LONGEST_TERM = 80

MINOR = " "
"""Starts the term of a stop word or a symbol. Such terms count only in a query that has no others."""

_PERSON = {MINOR + word: 1 for word in FIRST_PERSON} | {MINOR + word: -1 for word in SECOND_PERSON}

_stemmers = threading.local()  # a Stemmer must not be shared between threads


def terms(text: str) -> list[str]:
    """The terms of a text, in order. A path or an identifier gives its parts, and itself whole."""
    found: list[str] = []
    for word, unspaced, symbol in _TOKEN.findall(_plain(text)):
        if word:
            found += _word_terms(word) if len(word) <= _LONGEST_TERM else _word_terms.__wrapped__(word)
        elif unspaced:
            found += unspaced
            found += map(str.__add__, unspaced, unspaced[1:])
        else:
            found.append(MINOR + symbol)
    return found or [MINOR + mark for mark in text if not mark.isspace()]


class Sentence(NamedTuple):
    terms: list[str]
    is_question: bool
    is_about_speaker: bool
    """It says "I" or "we" more than "you"."""


def sentences(text: str) -> Iterator[Sentence]:
    for start, end in split_sentences(text):
        found = terms(text[start:end])
        is_question = text[start:end].rstrip('!"”)').endswith(("?", "？"))
        yield Sentence(found, is_question, sum(filter(None, map(_PERSON.get, found))) > 0)


def key_terms(text: str) -> list[str]:
    """The distinct terms that a query is matched on."""
    found = list(dict.fromkeys(terms(text)))
    return [term for term in found if not term.startswith(MINOR)] or found


def forget_words() -> None:
    """Drop the words that this process has cached, after a purge."""
    _word_terms.cache_clear()


def _plain(text: str) -> str:
    if text.isascii():
        return text
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).replace("’", "'")


@lru_cache(maxsize=50_000)
def _word_terms(token: str) -> tuple[str, ...]:
    if token.lower().endswith("n't"):
        return (MINOR + "not",)
    token = _CLITIC.sub("", token)
    words = _PART.findall(token)
    found = [_term(word) for word in words]
    for word in words:
        humps = _CAMEL_HUMP.split(word)
        if len(humps) > 1:
            found += map(_term, humps)
    if len(words) > 1 and not re.fullmatch(r"[a-z'-]+", token.lower()):
        found.append(token.casefold().replace("\\", "/")[-_LONGEST_TERM:])
    return tuple(found)


def _term(word: str) -> str:
    word = word.casefold()[:_LONGEST_TERM]
    if word in STOP_WORDS:
        return MINOR + word
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english", 0)
    return str(_stemmers.english.stemWord(IRREGULAR.get(word, word)))
