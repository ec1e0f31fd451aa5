"""One round: read the files, take in what changed, and write back what has changed in the store."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from functools import reduce
from pathlib import Path

from filelock import FileLock

from graph.errors import InvalidInput
from graph.namespace import Namespace
from graph.records import Record
from graph.view import Draft
from memory.locations import make_private, run_folder
from memory.mirror import files, outward, removals
from memory.mirror.changes import changes_in
from memory.mirror.inward import take_in
from memory.mirror.ledger import Ledger, Link, ledger_of
from memory.mirror.notebooks import Agent, Notebook, notebook_at
from memory.mirror.pages import digest, revision_of
from memory.mirror.reading import Sheet, left_alone, sheet_of, sheets_of
from memory.tiers.long_term import LongTermMemory

TRIES = 4
TOMBSTONES_READ = 10_000


class Mirrored(Record):
    """What was done to one notebook and to the store."""

    path: Path
    remembered: int = 0
    updated: int = 0
    retired: int = 0
    kept: int = 0
    """Memories whose lines were deleted, and that the file may not retire, such as the user's."""
    removed: int = 0
    """The agent's lines that left the file, since their memories no longer hold."""
    restored: int = 0
    """Those that came back, since their memories were reinstated."""
    outdated: list[removals.Outdated]
    """Each that can come back, from this round or an earlier one."""
    shown: int = 0
    """Our lines in the file."""
    problems: list[str]


def keep_in_step(long_term: LongTermMemory, notebook: Notebook, *, withdraw: bool = False) -> Mirrored:
    """With `withdraw`, our part is left out."""
    namespace, counts = long_term.namespace, Counter[str]()
    namespace.require_writable()
    make_private(locks := run_folder(long_term.settings.store) / "mirror")
    with FileLock(locks / digest(ascii(str(notebook.path)))):
        for _ in range(TRIES):
            sheets, problems = sheets_of(notebook)
            ledger = _ledger(namespace, notebook, sheets, problems)
            with namespace.read() as view:
                changes = changes_in(view, ledger, sheets)
            counts.update(take_in(long_term, ledger, changes))
            raced = []
            for sheet in reversed(sheets):  # our part comes last, when the other files are done
                try:
                    done = _write(namespace, notebook, sheet, withdraw=withdraw)
                except OSError as error:
                    problems.append(left_alone(sheet.path, error))
                else:
                    raced += [sheet.path] * (done is None)
                    counts.update(done or {})
            if not raced:
                break
    problems += [f"{path} kept changing, and was left as it is." for path in raced]
    with namespace.read() as view:
        ledger = ledger_of(view, notebook.path) or ledger
        outdated = removals.outdated_in(view, ledger)
    return Mirrored(
        path=notebook.path, problems=problems, shown=len(ledger.shown), outdated=outdated, **counts
    )


def given_by(namespace: Namespace, path: Path, agent: Agent) -> list[Link]:
    """The memories that an agent gets whole by loading the file now. A rule is still told as one."""
    try:
        notebook = notebook_at(path, agent)
        sheet = sheet_of(notebook, notebook.path)
    except (InvalidInput, OSError):  # the round that follows reports it
        return []
    with namespace.read() as view:
        ledger = ledger_of(view, notebook.path)
    if not (ledger and notebook.is_loaded and notebook.holds(sheet.text or "")):
        return []
    own = [ledger.lines[each.key] for each in sheet.notes if each.key in ledger.lines]
    ours = [ledger.shown[key] for key in map(digest, sheet.page.ours) if key in ledger.shown]
    with namespace.read() as view:
        return [
            link
            for link in (*own, *ours)
            if (memory := view.find(link.id)) and outward.is_plain(memory)
            if link in own or outward.is_whole(memory)
        ]


def _ledger(namespace: Namespace, notebook: Notebook, sheets: Sequence[Sheet], problems: list[str]) -> Ledger:
    """An erase takes the ledger too, and what a file said before it must not come back."""
    with namespace.read() as view:
        if ledger := ledger_of(view, notebook.path):
            return ledger.replace(agent=notebook.agent)
    tombstones = namespace.storage.journal.trail(
        namespace.name, subject="", before=None, limit=TOMBSTONES_READ
    )
    erased = [datetime.fromisoformat(each.written_at).timestamp() for each in tombstones if each.is_erasure]
    older = [
        each
        for each in sheets
        if erased and each.notes and (each.page.revision or each.path.stat().st_mtime <= erased[0])
    ]
    problems += [f"{each.path} is older than the erase, so its notes were not taken in." for each in older]
    lines = {note.key: Link("", "", each.path.name) for each in older for note in each.notes}
    return Ledger(path=str(notebook.path), agent=notebook.agent, lines=lines)


def _write(namespace: Namespace, notebook: Notebook, sheet: Sheet, *, withdraw: bool) -> Counter[str] | None:
    """What became of the agent's lines, or None if someone else wrote to the file first."""
    layout, is_main = notebook.layout, sheet.path == notebook.path
    with namespace.read() as view:
        if (ledger := ledger_of(view, notebook.path)) is None:
            return None
        gone, back = removals.leaving(view, ledger, sheet, layout), removals.returning(view, ledger, sheet)
    if gone:  # before the file loses them
        namespace.write(lambda draft: removals.keep_copies(draft, ledger, sheet.path, gone))
    rest = layout.without(sheet.page.rest, [each.entry for each in sheet.notes if each.key in gone])
    rest = reduce(layout.put_back, sorted(back.values(), key=lambda cut: cut.number), rest)
    moved = {
        key: ledger.lines[key]._replace(file=sheet.path.name if key in back else None) for key in gone | back
    }
    but = {*ledger.dismissed, *(link.id for link in (ledger.lines | moved).values() if link.file)}
    lines = outward.lines_for(namespace, notebook, rest, but) if is_main and not withdraw else {}
    text = layout.join(rest, list(lines))
    if text != (sheet.text or "") and not files.replace(
        sheet.path, sheet.text, text, notebook.lock_of(sheet.path)
    ):
        return None

    def note(draft: Draft) -> None:
        if current := ledger_of(draft, notebook.path):
            removals.keep_copies(draft, ledger, sheet.path, dict.fromkeys(back))
            untold = sorted({*current.untold, *(moved[key].id for key in gone)})
            current = current.replace(lines=current.lines | moved, untold=untold)
            if is_main:
                shown = {digest(line): Link.to(memory) for line, memory in lines.items()}
                current = current.replace(shown=shown, revision=revision_of(list(lines)))
            current.save(draft)

    if is_main or moved:
        namespace.write(note)
    return Counter(removed=len(gone), restored=len(back))
