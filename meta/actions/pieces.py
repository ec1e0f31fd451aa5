"""An action as the models read it: in pieces that are short enough to be read whole."""

from __future__ import annotations

from collections.abc import Iterable

from graph.language.passages import split_sentences
from meta.actions.action import MAX_TEXT, Action

LONGEST_PIECE = 320
"""Characters, which is about as much as a judge reads of an action."""
LONGEST_CHANGE, LONGEST_REMOVAL, LONGEST_PATH = 200, 100, 70
MOST_CHANGES = 6
"""How many pieces of an edit's text the models read. Policies read all of it."""


def pieces_of(action: Action) -> list[str]:
    if action.paths and any(action.edit) and not action.is_shell:
        return _changes(action)
    if len(action.text) <= LONGEST_PIECE:
        return [action.text]
    lines = list(map(str, action.commands)) if action.is_shell else []
    lines = lines or [action.text[start:end] for start, end in split_sentences(action.text)]
    return _packed(lines, LONGEST_PIECE, LONGEST_PIECE // 2, " ")


def in_brief(action: Action) -> str:
    """Its beginning, for a model that reads it only once."""
    return " ".join(pieces_of(action)[:2]) if any(action.edit) else action.text


def _changes(action: Action) -> list[str]:
    """The lines that differ, since the rest is alike in all edits. Each piece names the file."""
    added, removed = ([line.strip() for line in text[:MAX_TEXT].splitlines()] for text in action.edit)
    kept = {*added} & {*removed} | {""}
    gone = " ".join(line for line in removed if line not in kept)[:LONGEST_REMOVAL]
    path = action.paths[0][0].removeprefix(f"{action.call.project}/" if action.call.project else "")
    head = f"{'Edit' if removed else 'Write'} {path[-LONGEST_PATH:]}."
    new = _packed((line for line in added if line not in kept), LONGEST_CHANGE, LONGEST_CHANGE, "\n")
    tail = f" Removes: {gone}" * bool(gone)
    return [head + f" Adds: {each}" * bool(each) + tail for each in new[:MOST_CHANGES]]


def _packed(lines: Iterable[str], longest: int, full: int, between: str) -> list[str]:
    pieces = [""]
    for line in dict.fromkeys(lines):
        for start in range(0, len(line), longest):
            part = line[start : start + longest]
            if pieces[-1] and len(pieces[-1]) + len(part) >= full:
                pieces.append(part)
            else:
                pieces[-1] += between * bool(pieces[-1]) + part
    return pieces
