"""Which of the agent's own lines leave a file, and how one that was wrongly retired gets back."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from shlex import quote

from graph.language.redaction import redact
from graph.records import Authority, Memory, Record
from graph.view import Draft, View
from memory.mirror import FROM_NOTES, REMOVED_LINES
from memory.mirror.ledger import Ledger, Link, ledger_of
from memory.mirror.pages import Cut, Layout, digest
from memory.mirror.reading import Sheet
from meta.authority import can_bind
from meta.conflicts.settle import LOST_TO

MOST_TOLD = 10


class Outdated(Record):
    """A line that left its file when its memory was superseded. `reinstate(id)` brings it back."""

    id: str
    text: str


def leaving(view: View, ledger: Ledger, sheet: Sheet, layout: Layout) -> dict[str, Cut | None]:
    """By their keys, with the copies to keep. A superseded line leaves only if it can be given back."""
    found: dict[str, Cut | None] = {}
    said = {link.id for link in ledger.lines.values() if link.file}
    for note in sheet.notes:
        if (link := ledger.lines.get(note.key)) and link.is_stale(view):
            if (memory := _as_linked(view, link)) is None:
                found[note.key] = None
            elif _is_overruled(view, memory, said):
                cut = layout.cut(sheet.page.rest, note.entry)
                if cut and not redact(cut.text)[1]:  # the store keeps no secret
                    found[note.key] = cut
    return found


def returning(view: View, ledger: Ledger, sheet: Sheet) -> dict[str, Cut]:
    """The lines that left this file, and whose memories hold again."""
    return {
        key: Cut(*cut)
        for key, link in ledger.lines.items()
        if link.file is None and (memory := _as_linked(view, link)) and not memory.superseded_at
        if (cut := memory.details.get(REMOVED_LINES, {}).get(_place(sheet.path, key)))
    }


def keep_copies(draft: Draft, ledger: Ledger, file: Path, cuts: Mapping[str, Cut | None]) -> None:
    """None drops a copy. Each is kept with its memory, where a purge reaches it."""
    for key, cut in cuts.items():
        if memory := _as_linked(draft, ledger.lines[key]):
            details = dict(memory.details)
            copies = details.pop(REMOVED_LINES, {}) | {_place(file, key): cut and list(cut)}
            copies = {place: each for place, each in copies.items() if each}
            draft.put(memory.replace(details=details | {REMOVED_LINES: copies} if copies else details))


def outdated_in(view: View, ledger: Ledger) -> list[Outdated]:
    ids = (link.id for link in ledger.lines.values() if not link.file)
    found = (each for each in view.many(dict.fromkeys(ids)) if each.superseded_at)
    return [Outdated(id=each.id, text=each.text) for each in found if REMOVED_LINES in each.details]


def listed(lines: Iterable[Outdated], namespace: str) -> list[str]:
    rows = [f"  {each.id}  {' '.join(each.text.split())}" for each in lines]
    title = (
        f"Removed as outdated. `memory conflicts reinstate ID --namespace {quote(namespace)}` puts one back:"
    )
    return [title, *rows] if rows else []


def news_of(view: View, path: Path, namespace: str) -> tuple[list[str], str]:
    """The removals that the user has not heard of, and a notice that quotes nothing that was forgotten."""
    if not (ledger := ledger_of(view, path)) or not ledger.untold:
        return [], ""
    outdated = [each for each in outdated_in(view, ledger) if each.id in ledger.untold]
    told = f"notes that no longer hold were removed from {path.parent}: {len(ledger.untold)}."
    return ledger.untold, "\n".join([told, *listed(outdated[:MOST_TOLD], namespace)])


def mark_told(path: Path, ids: Collection[str], draft: Draft) -> None:
    if ledger := ledger_of(draft, path):
        ledger.replace(untold=[each for each in ledger.untold if each not in ids]).save(draft)


def _as_linked(view: View, link: Link) -> Memory | None:
    """None if it was forgotten or reworded, which somebody asked for."""
    memory = view.find(link.id)
    return memory if memory and digest(memory.text) == link.wording else None


def _is_overruled(view: View, memory: Memory, said: set[str]) -> bool:
    """The judge errs most between a document's lines, so one line never removes another."""
    if (newer := view.find(memory.superseded_by or "")) is None:
        return False
    is_a_line = newer.id in said or FROM_NOTES in newer.details
    return (
        LOST_TO in memory.details or newer.authority is Authority.USER or (can_bind(newer) and not is_a_line)
    )


def _place(file: Path, key: str) -> str:
    return digest(f"{str(file)!a} {key}")
