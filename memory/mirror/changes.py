"""What was done to a notebook since it was last seen. It only reads."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from graph.records import utc_now
from graph.view import View
from memory.mirror.ledger import Ledger, Link, all_ledgers
from memory.mirror.pages import TAG_CHARACTERS, digest
from memory.mirror.reading import Note, Sheet, words_in


@dataclass
class Changes:
    lines: dict[str, Link]
    shown: dict[str, Link]
    """Both are the ledger's, without what was deleted."""
    added: dict[str, tuple[Sheet, Note]] = field(default_factory=dict)
    deleted: set[str] = field(default_factory=set)
    """The ids of the memories whose lines are gone."""
    edits: dict[str, str] = field(default_factory=dict)
    """For an added line, the deleted memory that it is a new wording of."""


def changes_in(view: View, ledger: Ledger, sheets: Sequence[Sheet]) -> Changes:
    present = {note.key: (sheet, note) for sheet in sheets for note in sheet.notes}
    changes, filled = (
        Changes({}, dict(ledger.shown)),
        {each.path.name for each in sheets if not each.is_blank},
    )
    moved = {words_in(key): link for key, link in ledger.lines.items() if link.file and key not in present}
    for key, link in ledger.lines.items():
        if key in present:
            changes.lines[key] = link._replace(file=present[key][0].path.name)
        elif link.file not in filled or link.is_stale(view):
            changes.lines[key] = link._replace(file=None)
        else:
            changes.deleted.add(link.id)
    elsewhere = {key: link for each in all_ledgers(view) for key, link in each.lines.items()}
    for key, (sheet, note) in present.items():
        known = changes.lines.get(key) or ledger.shown.get(words_in(key))
        others = (elsewhere.get(key), elsewhere.get(words_in(key)), moved.get(words_in(key)))
        known = known or next((each for each in others if each and each.is_stale(view)), None)
        is_insisted_on = _is_latest(ledger, sheets) and _left_as_outdated(view, ledger.lines.get(key))
        if known is None or (known.is_stale(view) and (is_insisted_on or _holds_again(view, note))):
            changes.added[key] = sheet, note
        else:
            changes.lines[key] = known._replace(file=sheet.path.name)
    _follow_ours(view, ledger, sheets, changes)
    changes.deleted -= {"", *(link.id for link in changes.lines.values() if link.file)}
    _pair_edits(view, changes)
    return changes


def _is_latest(ledger: Ledger, sheets: Sequence[Sheet]) -> bool:
    """Whether the files are as we wrote them last, or edited since, and not an older copy."""
    return any(each.page.revision and each.page.revision == ledger.revision for each in sheets)


def _left_as_outdated(view: View, link: Link | None) -> bool:
    return bool(link and not link.file and (memory := view.find(link.id)) and memory.superseded_at)


def _holds_again(view: View, note: Note) -> bool:
    return any(
        each.is_current(utc_now()) for each in view.many(view.index.same_text(note.entry.request.text))
    )


def _follow_ours(view: View, ledger: Ledger, sheets: Sequence[Sheet], changes: Changes) -> None:
    """A missing line counts as deleted only in the revision that we wrote last, and not in an older copy."""
    is_latest = _is_latest(ledger, sheets)
    still_there = {digest(line) for each in sheets for line in each.page.ours}
    edited = {tag: words for each in sheets for tag, words in each.page.edited.items()}
    texts = {note.entry.request.text: key for key, (_, note) in changes.added.items()}
    for key, link in ledger.shown.items():
        words = edited.get(key[:TAG_CHARACTERS])
        if link.is_stale(view):
            changes.lines.setdefault(key, link)
        elif key not in still_there and (is_latest or words is not None):
            del changes.shown[key]
            changes.deleted.add(link.id)
            changes.edits |= {texts[each]: link.id for each in get_close_matches(words or "", texts, 1)}


def _pair_edits(view: View, changes: Changes) -> None:
    texts = {note.entry.request.text: key for key, (_, note) in changes.added.items()}
    for memory in view.many(sorted(changes.deleted - set(changes.edits.values()))):
        free = [text for text, key in texts.items() if key not in changes.edits]
        changes.edits |= {texts[each]: memory.id for each in get_close_matches(memory.text, free, 1)}
