"""Telling a speaker's prose from the code, tagged documents and quotations in it, by their layout."""

from __future__ import annotations

import re
from collections.abc import Iterator

from graph.analysis import Span

LONGEST_MESSAGE = 2_000
"""Few people type more. Of a longer stretch only the opening paragraph is taken as the speaker's."""
SHORTEST_QUOTATION = 5

# Written from the conventions of Markdown, email and chat.
_OPENING = re.compile(r'(```|~~~|""")|<([A-Za-z][\w:-]{0,40})(?:\s[^<>]{0,200})?>')
_QUOTED = re.compile(r"""\"[^"]*"|“[^”]*”|«[^»]*»|(?<!\w)['‘](?:[^'‘’]|(?<=\w)['’](?=\w))*['’](?!\w)""")
_NOT_PROSE = re.compile(r"\s*(?:[>|$]|#+ |//|/\*|[{}\]]|\[\s*(?:$|[\"{\[]))|(?: {4}|\t)\s*[^-*\s]|.*[{;]\s*$")
_TIME_STAMP = re.compile(r"\s*\[[^\]]{0,40}\d:\d\d[^\]]{0,40}\]\s+")


def prose(text: str) -> Iterator[tuple[int, str]]:
    """The offset and text of each stretch between enclosed blocks. Lines of code or quotation are blank."""
    start, budget = 0, LONGEST_MESSAGE
    while start < len(text):
        end, following = _next_block(text, start, start + budget) or (len(text), len(text))
        stretch = text[start:end]
        if len(stretch) > budget:
            stretch, following = stretch[: max(stretch.find("\n\n", 0, budget), 0)], len(text)
        if stretch.strip():
            yield start, "\n".join(map(_blanked, stretch.split("\n")))
        start, budget = following, budget - max(len(stretch), 1)


def only_prose(text: str) -> str:
    """The text with spaces for all that is not its speaker's prose, so that offsets still hold."""
    kept = ""
    for start, stretch in prose(text):
        kept = kept.ljust(start) + stretch
    return kept


def quotations(text: str) -> list[Span]:
    """Those that are long enough to be someone's words, and not a name or a term."""
    return [
        Span(*each.span()) for each in _QUOTED.finditer(text) if len(each[0].split()) >= SHORTEST_QUOTATION
    ]


def _next_block(text: str, start: int, limit: int) -> Span | None:
    """The first that opens before the limit. A fence that is never closed runs to the end."""
    for opening in _OPENING.finditer(text, start, limit):
        closing = opening[1] or f"</{opening[2]}>"
        if (end := text.find(closing, opening.end())) >= 0 or opening[1]:
            return Span(opening.start(), end + len(closing) if end >= 0 else len(text))
    return None


def _blanked(line: str) -> str:
    stamp = _TIME_STAMP.match(line)
    hidden = len(line) if _NOT_PROSE.match(line) else stamp.end() if stamp else 0
    return " " * hidden + line[hidden:]
