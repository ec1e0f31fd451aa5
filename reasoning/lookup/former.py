"""Which words of an answer's line name the value that it replaced."""

from __future__ import annotations

import re
from collections.abc import Sequence

from graph.analysis import Span
from graph.language.names import entity_key
from reasoning.lookup.entries import Entry
from reasoning.lookup.finding import Found


def with_former_values(found: Found, question: str, read: Sequence[Entry]) -> Found:
    """To the answerer's own marks it adds the ends of the claims that this memory ended."""
    by = found.entry.memory.id
    ended = (part for entry in read for part in entry.parts if part.ending and part.ending.by == by)
    ends = {end for part in ended for c in part.claims for end in (c.subject, c.object, entity_key(c.value))}
    standing = set(entity_key(f"{question} {found.words}").split())
    gone = {word for end in ends if standing.isdisjoint(end.split()) for word in end.split()}
    words = re.finditer(r"\w+", found.entry.text)
    spans = [Span(*word.span()) for word in words if entity_key(word[0]) in gone]
    return found._replace(former=[*found.former, *spans])
