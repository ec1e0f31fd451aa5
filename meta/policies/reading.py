"""A rule's kind and parts, as the fitted rule tagger sees them."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from graph.language.fitted.layout import Token
from graph.language.fitted.roles import GOES_ON, KINDS, OPENS_CLAUSE, ROLES
from graph.language.models import Models
from graph.language.passages import split_passages, split_sentences
from graph.namespace import FORGETTERS
from meta.actions.quantities import find_quantities

Clause: TypeAlias = dict[str, list[str]]
"""The words that have each role. A literal keeps its backticks."""

MAX_CHARACTERS = 8_000
LONGEST_PLACE = 200
LEAST_ROLE = 0.45

_UNIT = re.compile(r"`[^`\n]{1,300}`|[^\s`,;]+(?:,\d{3}[^\s`,;]*)*")
"""A code span is one unit, and so is any other run of characters between spaces."""
_AMOUNTS = ("max", "min", "from")
_NAMES = ("if", "unless", "field", "other")
_BANNED = frozenset({"cmd", "code", "msg", "path", "hidden", "uncommitted", "act"})
_BETWEEN_ITEMS = re.compile(r"[,;`]|[.!?:]\s")


class RuleReading(NamedTuple):
    kinds: dict[str, float]
    """The probability of each of `KINDS`."""
    clauses: list[Clause]

    @property
    def kind(self) -> str:
        """The kinds of instruction are first set against "none" together."""
        told = {kind: share for kind, share in self.kinds.items() if kind != "none"}
        return "none" if self.kinds["none"] > 0.5 else max(told, key=told.__getitem__)


@lru_cache(512)
def read_rule(models: Models, text: str, place: str = "") -> RuleReading:
    """A long text has the kind of its most binding passage, and the clauses of all."""
    head = text[:MAX_CHARACTERS]
    found = [_read(models, place[:LONGEST_PLACE], head[start:end]) for start, end in split_passages(head)]
    firmest = max(found, key=lambda each: each.kinds["rule"] - each.kinds["none"])
    return RuleReading(firmest.kinds, [clause for each in found for clause in each.clauses])


def _read(models: Models, place: str, text: str) -> RuleReading:
    texts = [place, text] if place else [text]
    tokens, (kinds, roles, openings) = models.tag_rule(texts)
    clauses: list[Clause] = [{}]
    for number, each in enumerate(texts):
        parts: list[tuple[str, int, int, bool]] = []
        last = ""
        for unit in _UNIT.finditer(each):
            inside = [
                n
                for n, (_, text_number, span) in enumerate(tokens)
                if text_number == number and span.start < unit.end() and span.end > unit.start()
            ]
            inside = [n for n in inside if any(map(str.isalnum, each[slice(*tokens[n].span)]))] or inside
            shares = np.exp(roles[inside]).mean(axis=0) if inside else np.eye(len(ROLES))[0]
            role = ROLES[int(shares[1:].argmax()) + 1] if 1 - shares[0] >= LEAST_ROLE else ""
            opening = (
                int(openings[_first(inside, tokens, unit.start() + (unit[0][0] == "`"))].argmax())
                if role
                else GOES_ON
            )
            is_joined = parts and not _BETWEEN_ITEMS.search(each, parts[-1][2] - 1, unit.start() + 1)
            is_unit = role in _AMOUNTS and last in _AMOUNTS and not find_quantities(unit[0])
            is_name = role in _NAMES and "`" not in unit[0] and unit[0] not in ("or", "and")
            if role and is_joined and (is_unit or (role == last and (opening == GOES_ON or is_name))):
                role = last
                parts[-1] = (role, parts[-1][1], unit.end(), parts[-1][3])
            elif role:
                parts.append((role, unit.start(), unit.end(), opening == OPENS_CLAUSE))
            last = role
        openers = _openers(models, each, parts)
        for role, start, end, opens_clause in parts:
            if (opens_clause or start in openers) and clauses[-1]:
                clauses.append({})
            if words := _trimmed(each[start:end]):
                clauses[-1].setdefault(role, []).append(words)
    return RuleReading(dict(zip(KINDS, np.exp(kinds).tolist(), strict=True)), list(filter(None, clauses)))


def _openers(models: Models, text: str, parts: list[tuple[str, int, int, bool]]) -> list[int]:
    """Where a second rule starts. If the tagger missed that, two bans would share their conditions."""
    banning = {}
    for start, end in split_sentences(text):
        own = [each for each in parts if start <= each[1] < end]
        if any(role in _BANNED for role, *_ in own):
            banning[own[0][1]] = text[start:end]
    if len(banning) < 2:
        return []
    return [start for start, sentence in banning.items() if _read(models, "", sentence).kind == "rule"][1:]


def _first(inside: list[int], tokens: list[Token], start: int) -> int:
    """A literal's mark opens at its first sign, which may be a dash or a dot."""
    first = inside[0]
    while tokens[first - 1].text == tokens[first].text and tokens[first - 1].span.start >= start:
        first -= 1
    return first


def _trimmed(words: str) -> str:
    if words.startswith("`"):
        return words
    words = words.rstrip(".:!?") if not words.endswith("..") else words
    words = words.removesuffix(")") if words.count(")") > words.count("(") else words
    words = words.removeprefix("(") if words.count("(") > words.count(")") else words
    return words.strip("\"“”'‘’").rstrip(".")


FORGETTERS.append(read_rule.cache_clear)
