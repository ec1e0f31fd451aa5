"""Entity keys: one spelling for the many ways of writing a name. Keys are stored, so the rule is fixed."""

from __future__ import annotations

import re
import unicodedata

from graph.analysis import Mention
from graph.language.vocabulary import COMPONENTS, HONORIFICS

MAX_NAME_WORDS = 12
MAX_QUERY_WORDS = 1_000

_ACCENT = re.compile("[\u0300-\u036f]")
_POSSESSIVE = re.compile(r"(?<=[\w.])['’ʼ]s\b")
_APOSTROPHE = re.compile("['’ʼʻ]")
# The two ranges are Indic and Thai, whose vowel signs `\w` leaves out. The suffix keeps C, C++ and C# apart.
_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0963\u0966-\u0eff])+(?:(?:\+\+|#)(?!\w))?")
# Letters that Unicode doesn't split into a base and an accent.
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"})


def entity_key(name: str) -> str:
    """A name without its case, accents, punctuation, possessives and leading article.

    >>> entity_key("The Café Müller's")
    'cafe muller'

    A name with no letter or digit gives "".
    """
    words = _words(name)
    start = 0
    while start < len(words) - 1 and _is_article(words[start], words[start + 1]):
        start += 1
    return " ".join(words[start:])


def short_keys(mention: Mention) -> list[str]:
    """What a person, a team or a service may be called for short: "Nadia", "Payments", "ledger"."""
    *first, last = mention.key.split(" ")
    if first and not is_personal(mention.key):
        return [" ".join(first)] if mention.kind != "concept" or not mention.name.islower() else []
    is_name = (
        mention.kind in ("person", "name", "organisation")
        and mention.name.istitle()
        and mention.key.replace(" ", "").isalpha()
    )
    if not is_name or len(first) not in (1, 2):
        return []
    ends = [first[0], last] if mention.kind == "person" else first[:1]
    return [word for word in ends if len(word) > 1 and word not in HONORIFICS]


def is_personal(key: str) -> bool:
    """Whether a name lacks the last word that would make it a team's or a service's."""
    last = key.rpartition(" ")[2]
    return last != "team" and last not in COMPONENTS


def name_candidates(text: str) -> list[str]:
    """The key of every short run of words in a query, longest first, to look up among the stored keys."""
    words = _words(text)[:MAX_QUERY_WORDS]
    runs = (
        words[start : start + length]
        for length in range(min(MAX_NAME_WORDS, len(words)), 0, -1)
        for start in range(len(words) - length + 1)
    )
    return list(dict.fromkeys(" ".join(run) for run in runs if len(run) == 1 or not _is_article(*run[:2])))


def _is_article(word: str, following: str) -> bool:
    """Whether a first word is an article. It isn't in "A/B test", "A-10" or "A. A. Milne"."""
    return word == "the" or (word in ("a", "an") and len(following) > 1 and not following.isdigit())


def _words(text: str) -> list[str]:
    if text.isascii():
        text = text.lower()
    else:
        text = _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())
        text = unicodedata.normalize("NFC", text).translate(_PLAIN)
    return _WORD.findall(_APOSTROPHE.sub("", _POSSESSIVE.sub("", text)).replace("&", " and "))
