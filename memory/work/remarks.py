"""The sentences in which an agent tells what it did, chose, found or left."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from graph.language.passages import split_sentences
from graph.records import Memory
from memory.work.fitted import Label, label_of

MOST_SENTENCES = 40
SURE = {"decision": 0.6, "cause": 0.6, "symptom": 0.6, "left": 0.5, "done": 0.5}
"""What is kept for good has the higher bar."""

_FENCED = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)", re.DOTALL | re.MULTILINE)
_BULLET = re.compile(r"\s*(?:[-*+•]|\d{1,2}[.)])\s+")
_LEAD = re.compile(r"#+ .*|.*:\**|\*\*[^*]+\*\*")
_MARKUP = re.compile(r"\*\*|\[([^\]\n]{1,200})\]\([^)\s]{1,300}\)")


class Sentence(NamedTuple):
    text: str
    lead: str
    """The heading or the lead-in above it."""


class Remark(NamedTuple):
    turn: Memory
    text: str
    label: Label


def sentences_in(message: str) -> list[Sentence]:
    """Its prose, without Markdown's marks. Of a long one, both ends, since what is left comes last."""
    found, half = list(_sentences(message)), MOST_SENTENCES // 2
    return found if len(found) <= MOST_SENTENCES else [*found[:half], *found[-half:]]


def labelled(sentence: Sentence) -> Label:
    label, chance = label_of(*sentence)
    return label if chance >= SURE.get(label, 0) else "other"


def _sentences(message: str) -> Iterator[Sentence]:
    lead, under = "", 0
    for line in _FENCED.sub("", message).splitlines():
        bullet = _BULLET.match(line)
        text = line[bullet.end() if bullet else 0 :].strip()
        if not text or text.startswith(("|", ">")):
            continue
        if not bullet and under:
            lead = ""
        plain = _MARKUP.sub(lambda found: found[1] or "", text)
        parts = [] if text.startswith("#") else [plain[start:end] for start, end in split_sentences(plain)]
        yield from (Sentence(part, lead) for part in parts if any(map(str.isalpha, part)))
        lead, under = ((parts or [plain])[-1], 0) if not bullet and _LEAD.fullmatch(text) else (lead, 1)
