"""The tags around a context block, by which it is known when it comes back inside a message."""

from __future__ import annotations

import re

OPENING = "<memory-context>"
CLOSING = "</memory-context>"

# The line break tells a block from a mention of its tag. Inside a tool's JSON, the break is escaped.
_START = re.compile(re.escape(OPENING) + r"(?:\r?\n|\\n)")
_BLOCK_LINES = re.compile(r"(?:(?:#{2,3} |- |<(?!memory-context>))[^\n]*+\n?)*+")


def without_context(text: str, *, keep_lines: bool = False) -> str:
    """The text with every context block taken out, so that what was recalled is never stored again."""
    kept, position, last_closing = [], 0, text.rfind(CLOSING)
    while start := _START.search(text, position):
        kept.append(text[position : start.start()])
        if start.end() <= last_closing:
            position = text.index(CLOSING, start.end()) + len(CLOSING)
        else:  # a block that was cut off ends with the last line that looks like one of its own
            lines = _BLOCK_LINES.match(text, start.end())
            position = lines.end() if lines else start.end()
        kept.append("\n" * text.count("\n", start.start(), position) * keep_lines)
    return "".join([*kept, text[position:]])
