"""An action as the models read it: in pieces that are short enough to be read whole."""

from __future__ import annotations

from collections.abc import Iterable

from graph.language.passages import split_sentences
from meta.actions.action import MAX_TEXT, Action
from meta.actions.edits import NEW_TEXT_KEY, OLD_TEXT_KEY
from meta.actions.paths import normal
from meta.actions.words import tidy

LONGEST_PIECE = 320
"""Characters, which is about as much as a judge reads of an action."""
LONGEST_CHANGE, LONGEST_REMOVAL, LONGEST_PATH = 200, 100, 70
MOST_CHANGES = 6
"""How many pieces of an edit's text the models read. Policies read all of it."""


def pieces_of(action: Action) -> list[str]:
    if not (action.paths and any(action.edit)) or action.is_shell:
        return _whole(action)
    if action.recipients:
        return _whole(action, action.edit.added)
    return _changes(action) + (_whole(action) if _does_more(action) else [])


def in_brief(action: Action) -> str:
    """Its beginning, for a model that reads it only once."""
    return " ".join(pieces_of(action)[:2]) if any(action.edit) else action.text


def changed_lines(action: Action) -> tuple[list[str], list[str]]:
    """The lines that an edit adds and those that it removes, since the rest is alike in all edits."""
    added, removed = ([line.strip() for line in text[:MAX_TEXT].splitlines()] for text in action.edit)
    kept = {*added} & {*removed} | {""}
    return [line for line in added if line not in kept], [line for line in removed if line not in kept]


def _does_more(action: Action) -> bool:
    """It names several files, or has an argument such as a branch or a bucket."""
    texts = (each for each in action.arguments if isinstance(each.value, str))
    others = [key for key, _ in texts if not (NEW_TEXT_KEY.fullmatch(key) or OLD_TEXT_KEY.fullmatch(key))]
    return len(action.paths) > 1 or len(others) > 1 + bool(action.operation)


def _whole(action: Action, body: str = "") -> list[str]:
    """`body` is that of a message with a file attached, which its text leaves out."""
    text = f"{action.text}, content: {tidy(body[:MAX_TEXT])}" if body else action.text
    if len(text) <= LONGEST_PIECE:
        return [text]
    lines = list(map(str, action.commands)) if action.is_shell else []
    lines = lines or [text[start:end] for start, end in split_sentences(text)]
    return _packed(lines, LONGEST_PIECE, LONGEST_PIECE // 2, " ")


def _changes(action: Action) -> list[str]:
    """Each piece names the file."""
    added, removed = changed_lines(action)
    gone = " ".join(removed)[:LONGEST_REMOVAL]
    path = action.paths[0][0].removeprefix(f"{normal(action.call.project)}/" if action.call.project else "")
    head = f"{'Edit' if action.edit.removed else 'Write'} {path[-LONGEST_PATH:]}."
    new = _packed(added, LONGEST_CHANGE, LONGEST_CHANGE, "\n")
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
