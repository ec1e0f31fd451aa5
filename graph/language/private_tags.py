"""The text that its writer marked `<private>`, as against talk about the tag."""

from __future__ import annotations

import re
from collections.abc import Iterator

from graph.analysis import Span

_TAG = re.compile(r"<(/?)private\s{0,8}>", re.IGNORECASE)
_QUOTES = ("``", '""', "''", "“”", "‘’")
_AFTER_A_MENTION = re.compile(r" (?:tag|element|marker)s?\b|[.,;?!)]{1,3}(?:\s|\Z)|\s{0,80}\Z")
_NOTHING_HIDDEN = re.compile(r"[\s.…/]{0,20}|\s(?:and|or)\s")


def private_spans(text: str) -> Iterator[Span]:
    """Each outermost span. A tag that is never closed hides the rest, unless it is plainly only named."""
    opened: list[re.Match[str]] = []
    spans: list[Span] = []
    for tag in _TAG.finditer(text):
        if not tag[1]:
            opened.append(tag)
        elif opened and not _is_an_example(opening := opened.pop(), tag):
            spans.append(Span(opening.start(), tag.end()))
    spans += [Span(tag.start(), len(text)) for tag in opened if not _is_a_mention(tag)]
    position = 0
    for start, end in sorted(spans):
        if start >= position:
            yield Span(start, end)
            position = end


def _is_an_example(opening: re.Match[str], closing: re.Match[str]) -> bool:
    is_empty = _NOTHING_HIDDEN.fullmatch(opening.string, opening.end(), closing.start())
    return bool(is_empty) or (_is_quoted(opening) and _is_quoted(closing))


def _is_a_mention(tag: re.Match[str]) -> bool:
    return _is_quoted(tag) or bool(_AFTER_A_MENTION.match(tag.string, tag.end()))


def _is_quoted(tag: re.Match[str]) -> bool:
    before, after = tag.string[tag.start() - 1 : tag.start()], tag.string[tag.end() : tag.end() + 2]
    return before + after[:1] in _QUOTES and not after[1:].isalnum()
