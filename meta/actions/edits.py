"""The text that a call puts into files, or takes out of them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from graph.patches import patched_paths
from meta.actions.words import pattern

NEW_TEXT_KEY = pattern(r"contents?|code edit|(?:new|file|insert) ?(?:string|str|source|text)")
OLD_TEXT_KEY = pattern(r"old ?(?:string|str|source|text)")

_COMMENT = re.compile(
    r"""("(?:[^"\\\n]|\\.){0,400}+"|'(?:[^'\\\n]|\\.){0,400}+')"""
    r"|/\*(?:[^*]|\*(?!/))*+(?:\*/)?|(?<!\S)(?://|#(?![\[!\w])|-- ).*"
)
"""A string, which is kept, or a comment in the syntax of most languages."""
_FIRST_WORD = re.compile(r"^[^\w\n]*+(\w+)", re.MULTILINE)


class Edit(NamedTuple):
    added: str = ""
    removed: str = ""


def edit_in(arguments: Iterable[tuple[str, object]], *, has_path: bool) -> Edit:
    """From a file tool's arguments, and from any argument that is a patch."""
    added, removed = [], []
    for key, value in arguments:
        if not isinstance(value, str):
            continue
        if has_path and NEW_TEXT_KEY.fullmatch(key):
            added.append(value)
        elif has_path and OLD_TEXT_KEY.fullmatch(key):
            removed.append(value)
        elif patched_paths(value):
            lines = [line for line in value.splitlines() if not line.startswith(("+++ ", "--- "))]
            added += [line[1:] for line in lines if line.startswith("+")]
            removed += [line[1:] for line in lines if line.startswith("-")]
    return Edit("\n".join(added), "\n".join(removed))


def without_comments(code: str) -> str:
    return _COMMENT.sub(lambda found: found[1] or "", code)


def with_markers(code: str) -> str:
    """Of each comment only the first word of each line, which is where a marker such as TODO stands."""
    return _COMMENT.sub(lambda found: found[1] or " ".join(["", *_FIRST_WORD.findall(found[0]), ""]), code)


def count_of(literal: str, code: str) -> int:
    """How often code has a literal, as a rule would write one: `*`, `...` and `<name>` stand for any text."""
    pieces = re.split(r"\*+(?!\W*$)(?<=\w\*)|(?<=\w)\*$|\.\.\.|…|(?<= )<\w+>", literal.replace("()", "(..."))
    source = r"[^\n]{0,200}?".join(r"\s*".join(map(re.escape, piece.split())) for piece in pieces if piece)
    before = r"(?<![\w$])" if re.match(r"\w", literal) else ""
    after = r"(?!\w)" if re.search(r"\w$", literal) else ""
    return len(re.findall(before + source + after, code)) if source else 0
