"""Removing secrets before anything is stored or logged."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

from graph.analysis import Span
from graph.errors import InvalidInput
from graph.language import secret_values
from graph.language.private_tags import private_spans
from graph.language.secret_forms import FORMS, KEY_NAME, KEY_VARIABLE, PASSWORD_NAME, Form
from graph.language.secret_values import MARK, Candidate

_KEY_EDGE = re.compile(r"-{4,5} ?(BEGIN|END) [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}")
_KEY_BODY = re.compile(
    r"(?:(?:\s|\\[nr])*+(?:[A-Za-z\d+/=]{16,}+|(?:Proc-Type|DEK-Info): \S++))*+(?:\s[\w+/]*+=+)?"
)
_COOKIE_PAIR = r"""[\w.%-]{1,100}+=(?:"[^\s";]++"|[^\s;"'`\\]*+)"""
_COOKIE_HEADER = re.compile(
    rf"""(?:(?P<set>set-)?cookie\\?["']?: ?|--cookie[ =]|\bcurl\b[^\n|;]{{0,160}}? -b )\\?["']?"""
    rf"(?P<pairs>{_COOKIE_PAIR}(?:; ?{_COOKIE_PAIR})*+)",
    re.IGNORECASE,
)
_COOKIE_VALUE = re.compile(r'="?([^\s;"]*)')
_VARIABLE_FIELD = re.compile(rf"{KEY_VARIABLE}\Z")
_PASSWORD_FIELD = re.compile(rf"(?:{PASSWORD_NAME})s?\Z", re.IGNORECASE)
_KEY_FIELD = re.compile(rf"(?:{KEY_NAME}|authorization|cookie|secrets|api_?keys)\Z", re.IGNORECASE)
_VAGUE_FIELDS = ("token", "secret", "credential", "authorization", "cookie")
"""Alone, these name ordinary things too, so the value has to look like a key."""
_CLOSING_PUNCTUATION = ".,;:?)]}\"'`\\"
_MAX_PASSES = 5


def redact(text: str) -> tuple[str, list[str]]:
    """The text with `[REDACTED:kind]` in place of each secret, and the kind of each. Idempotent.

    >>> redact("Log in with --password hunter2")
    ('Log in with --password [REDACTED:password]', ['password'])
    """
    kinds: list[str] = []
    for _ in range(_MAX_PASSES):  # removing one secret can uncover the edge of another
        known = len(kinds)
        text = _replace(text, private_spans(text), "private", kinds)
        text = _replace(text, _private_keys(text), "private_key", kinds)
        lowered = text.lower()
        for form in FORMS:
            if any(hint in lowered for hint in form.hints):
                text = _replace(text, _values(text, form), form.kind, kinds)
        if "cookie" in lowered or "curl" in lowered:
            text = _replace(text, _cookies(text), "token", kinds)
        if len(kinds) == known:
            break
    return text, kinds


def redact_json(value: Any) -> tuple[Any, list[str]]:
    """A copy of a JSON value without the secrets in its strings, or under keys such as "password"."""
    kinds: list[str] = []
    try:
        return _clean(value, "", kinds), kinds
    except RecursionError:
        raise InvalidInput("The value nests too deep.") from None


def _clean(value: Any, field: str, kinds: list[str]) -> Any:
    if isinstance(value, dict):
        clean: dict[Any, Any] = {}
        for key, item in value.items():
            name = _clean(key, "", kinds)
            if name in clean:  # two secret keys must not become one
                name = f"{name} {len(clean)}"
            clean[name] = _clean(item, _label(value, key), kinds)
        return clean
    if isinstance(value, list | tuple):
        return [_clean(item, field, kinds) for item in value]
    if kind := _secret_field(field, value):
        kinds.append(kind)
        return f"{MARK}{kind}]"
    if isinstance(value, str):
        value, found = redact(value)
        kinds.extend(found)
    return value


def _label(record: dict[Any, Any], key: Any) -> str:
    """What a field holds: in `{"name": "DB_PASSWORD", "value": ...}`, its neighbour says.

    Only an identifier does. A name of several words is a product's or a button's.
    """
    if str(key).lower() == "value":
        for other, label in record.items():
            if str(other).lower() in ("name", "key") and isinstance(label, str) and " " not in label:
                return label
    return str(key)


def _secret_field(field: str, value: Any) -> str | None:
    """The kind of secret that a value is, going by the name of its field."""
    if isinstance(value, bool) or not isinstance(value, str | int):
        return None
    candidate = Candidate(str(value), quoted=True)
    if _PASSWORD_FIELD.search(field):
        is_count = isinstance(value, int) and value < 1000
        return "password" if secret_values.is_literal(candidate) and not is_count else None
    if isinstance(value, str) and _KEY_FIELD.search(field) and secret_values.is_literal(candidate):
        test = secret_values.is_random if field.lower() == "token" else secret_values.is_opaque
        looks_secret = any(test(Candidate(word)) for word in value.split()[:4])
        is_cookie = field.lower() == "cookie" and "=" in value and MARK not in value
        return "token" if looks_secret or is_cookie or field.lower() not in _VAGUE_FIELDS else None
    if isinstance(value, str) and _VARIABLE_FIELD.search(field) and secret_values.is_assigned_key(candidate):
        return "token"
    return None


def _replace(text: str, spans: Iterable[Span], kind: str, kinds: list[str]) -> str:
    parts = []
    position = 0
    for start, end in spans:
        parts += [text[position:start], f"{MARK}{kind}]"]
        kinds.append(kind)
        position = end
    return "".join([*parts, text[position:]])


def _values(text: str, form: Form) -> Iterator[Span]:
    for match in form.pattern.finditer(text):
        quoted = match.groupdict().get("quoted")
        value = quoted or match["bare"].rstrip(_CLOSING_PUNCTUATION)
        start = match.start("quoted" if quoted else "bare")
        end = start + len(value)
        # A final "!" may belong to a password, so it goes too, but it doesn't make a word one.
        candidate = Candidate(value.rstrip("!"), bool(quoted), secret_values.ends_clause(text, end))
        if form.is_secret(candidate):
            yield Span(start, end)


def _cookies(text: str) -> Iterator[Span]:
    """Every value of a `Cookie` header, since any name can hold a session. `Set-Cookie` has one."""
    for header in _COOKIE_HEADER.finditer(text):
        values = list(_COOKIE_VALUE.finditer(text, *header.span("pairs")))
        for value in values[:1] if header["set"] else values:
            if secret_values.is_literal(Candidate(value[1])):
                yield Span(*value.span(1))


def _private_keys(text: str) -> Iterator[Span]:
    """Each PEM private key. One that was cut short runs as far as its base64 does."""
    edges = list(_KEY_EDGE.finditer(text))
    for edge, following in zip(edges, [*edges[1:], None], strict=False):
        if edge[1] != "BEGIN":
            continue
        if following and following[1] == "END":
            yield Span(edge.start(), following.end())
        elif (body := _KEY_BODY.match(text, edge.end())) and body[0]:
            yield Span(edge.start(), body.end())
