"""Lines with no subject of their own, which are stored after a label: "Ines Prado: Born in 1990"."""

from __future__ import annotations

from graph.language.names import entity_key
from graph.records import Memory

LABEL = "label"
"""The key in `Memory.details` of the heading or the name that a text was stored after."""
IS_SUBJECT = "label_is_subject"
"""The key that says the text is about its label, and not about the user."""
FILE_LINE = "file_line"
"""The key that says a trusted file has this line. It doesn't fade, and absorbs no repeat."""


def are_labelled_apart(one: Memory, other: Memory) -> bool:
    """The judge reads such lines as if both were about the user, so it must not be asked."""
    first, second = (_words(each.details.get(LABEL)) for each in (one, other))
    if first and second:
        return not (first <= second or second <= first)
    labelled, plain = (one, other) if first else (other, one)
    return IS_SUBJECT in labelled.details and (first or second).isdisjoint(_words(plain.text))


def _words(text: object) -> set[str]:
    return set(entity_key(text).split()) if isinstance(text, str) else set()
