"""Whether a value that stands where a secret could is one, or is a word, a name or a variable."""

from __future__ import annotations

import re
from typing import NamedTuple

from graph.language.vocabulary import word_set

MARK = "[REDACTED:"

# Words that English and code put where a password could stand. Endings catch most other adjectives.
ORDINARY_WORDS = word_set("""
    a an the my your his her its our their this that it not no none null nil true false yes ok okay str
    string text int bool bytes varchar any wrong right correct incorrect valid invalid weak strong long
    short simple easy hard safe unsafe secure insecure secret private public empty blank unknown known
    set unset reset new old same different good bad fine here there gone lost stolen forgotten hidden
    broken kept sent given written shown unique random complex optional mandatory necessary important
    ready due below above elsewhere what which in on at for to with from too very also still now only
    just never always case-sensitive plaintext enough mine yours crucial essential critical common
""")
_ORDINARY_ENDING = re.compile(r"[a-z-]{2,}(?:ed|ing|ly|[ai]ble|ive|ous|less)")
_REFERENCE = re.compile(
    r"\$[A-Z_]+\d?\Z|\$[a-z_]+\Z|\$[{(]|%[\w(]+[%)]|\{|<[\w -]+>|[*x.•_-]+\Z|(?i:your)[_ -]|[~.]?/[a-z.]+/"
    r"|/Users/|[A-Za-z_][A-Za-z_.]*[(\[](?:['\"]|[\w.]*[)\],]*\Z)|(?:os|self|this|process|config|settings|env|args|req|request)\."
    r"|[A-Za-z_]+(?:\.[A-Za-z_]+[(\[]|\(\))|[a-z_.]*[_.](?:password|token|secret|key)\Z"
)
_TYPE = re.compile(
    r"(?:[a-z]+\.)?(?:[A-Z][a-z]+){0,4}(?:Str|String|Bytes|Field|Type|Input|Hash)(?:[<\[?].*)?"
)
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|\d+|[A-Z]+")
_WORD = re.compile(r"(?=.*[aeiouy])[A-Z]?[a-z]{3,20}")
_SHORT_PART = re.compile(r"\d{1,4}|[a-z]{1,4}|Id")
_CONSTANT = re.compile(r"[A-Z]{2,20}(?:_[A-Z]{2,20})+")
_MEASURE = re.compile(r"\d{1,3}(?:[-+][a-z\d-]*)?")
_CLAUSE_END = re.compile(r"""[.,;!)}"']|[ \t]{0,8}(?:\r?\n|\Z|(?:and|but|so|now|for|on|if)\b|[(#—-])""")


class Candidate(NamedTuple):
    """A value that stands where a secret could."""

    value: str
    quoted: bool = False
    ends_clause: bool = True


def ends_clause(text: str, position: int) -> bool:
    return _CLAUSE_END.match(text, position) is not None


def is_literal(candidate: Candidate) -> bool:
    """Whether it is a value, rather than a variable, a placeholder or our own mark."""
    value = candidate.value
    return bool(value.strip()) and not value.startswith(MARK) and not _REFERENCE.match(value[:200])


def is_opaque(candidate: Candidate) -> bool:
    """Whether it could be a key: long, and neither a word nor a number."""
    value = candidate.value[:200]
    if len(value) < 8 or " " in value or value.startswith(("http:", "https:")) or not is_literal(candidate):
        return False
    if not value.isascii() or _MEASURE.fullmatch(value):
        return False
    has_letters = any(map(str.isalpha, value))
    return (has_letters and any(map(str.isdigit, value))) or len(value) >= (20 if has_letters else 16)


def is_name(candidate: Candidate) -> bool:
    """Whether it is words and short numbers joined, as people name things: `color-primary-500`."""
    if _CONSTANT.fullmatch(candidate.value[:200]):
        return True
    parts = _NAME_PART.findall(candidate.value[:200])
    words = [part for part in parts if _WORD.fullmatch(part)]
    rest = [part for part in parts if part not in words]
    is_readable = all(_SHORT_PART.fullmatch(part) for part in rest)
    return len(words) >= 2 and len(rest) <= len(words) + 1 and is_readable and _has_clean_joints(candidate)


def _has_clean_joints(candidate: Candidate) -> bool:
    """Random letters hold syllables too, but there a digit runs straight into the next one."""
    return not re.search(r"\d[A-Za-z]{3}|[+=@!]", candidate.value[:200])


def is_random(candidate: Candidate) -> bool:
    """The test for a label that names ordinary things too, as "token" does."""
    return is_opaque(candidate) and not is_name(candidate)


def always(candidate: Candidate) -> bool:
    return True


def is_assigned(candidate: Candidate) -> bool:
    is_keyword = candidate.value.lower() in ("none", "null", "nil", "true", "false", "password")
    return is_literal(candidate) and (candidate.quoted or not is_keyword)


def is_assigned_key(candidate: Candidate) -> bool:
    value = candidate.value
    return is_opaque(candidate) or (is_literal(candidate) and len(value) >= 6 and not value.isdigit())


def is_long_and_random(candidate: Candidate) -> bool:
    return len(candidate.value) >= 20 and is_random(candidate)


def is_quoted(candidate: Candidate) -> bool:
    return candidate.quoted and is_literal(candidate)


def is_labelled(candidate: Candidate) -> bool:
    """Whether the X of "password: X" is the password, rather than its type or a remark."""
    is_type = not candidate.quoted and _TYPE.fullmatch(candidate.value[:200])
    return not is_type and is_told(candidate)


def is_argument(candidate: Candidate) -> bool:
    """Whether the word after `--password` is its value, rather than prose about the flag."""
    is_prose = candidate.value.lower() in ("flag", "option", "argument", "parameter", "switch")
    return not is_prose and is_told(candidate._replace(ends_clause=True))


def is_unlike_a_word(candidate: Candidate) -> bool:
    value = candidate.value[:200]
    if len(value) < 4 or _MEASURE.fullmatch(value) or not is_literal(candidate):
        return False
    return re.search(r"[\d@#$%^&+]|[a-z][!?*_]\w", value) is not None


def is_told(candidate: Candidate) -> bool:
    """Whether the X of "the password is X" is the password, rather than something said about it."""
    if not is_literal(candidate):
        return False
    if candidate.quoted or is_unlike_a_word(candidate):
        return True
    word = candidate.value[:200].lower()
    is_ordinary = word in ORDINARY_WORDS or _ORDINARY_ENDING.fullmatch(word) or _MEASURE.fullmatch(word)
    return candidate.ends_clause and len(word) >= 4 and not is_ordinary
