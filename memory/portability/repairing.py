"""Saving all that is sound in a damaged store, as a new store. The damaged one is only read."""

from __future__ import annotations

import os
from collections import defaultdict
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from graph.changes import Put, SetState, decode, encode
from graph.errors import DamagedStore, InvalidInput, StoreError
from graph.files import put_in_place
from graph.folder import raw_journal
from graph.journal.calls import CallRow
from graph.journal.entries import Entry, Head
from graph.journal.log import Journal, insert_rows, lineage_in, set_head
from graph.journal.names import is_alias
from graph.journal.raw import RawJournal
from graph.journal.sqlite import FILE_NAME
from graph.namespace import Namespace
from graph.reading.analyse import analyse
from graph.records import Event, Memory, Usage, new_id, utc_now
from graph.search.query import Filters
from graph.storage import Storage
from graph.survey import LOST_STATE, Damage, Sound, Survey
from graph.validation import Location, checked
from graph.view import EMBEDDER_STATE, Draft
from memory.portability.backup import Transfer
from memory.portability.scratch import scratch_folder
from memory.settings import Settings

if TYPE_CHECKING:
    from memory.manager import MemoryManager


class Repair(Transfer):
    path: Path
    """The new store's folder."""
    lost: list[Damage]


def repair(path: str | os.PathLike[str] | None, to: str | os.PathLike[str], **settings: Any) -> Repair:
    """Copy what is sound in the store at `path` into the new folder `to`, and list what is not.

    The store need not be one that opens. `settings` are a manager's, such as `postgres_url`.

    >>> for damage in repair("./agent-memory", "./repaired").lost:
    ...     print(damage, damage.reads)
    """
    source, folder = Settings.load(store=path, **settings), checked("to", to, Location)
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.glob("[!.]*"))):
            raise InvalidInput(f"to: {folder} must be a new or empty folder")
        if folder.resolve().is_relative_to(source.store.resolve()):
            raise InvalidInput("to: must be outside the store, where a purge would not reach it")
        with raw_journal(source.store, source.postgres_url) as raw:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with scratch_folder(folder) as scratch:
                with closing(Storage(scratch, engine=source.engine)) as storage:
                    survey = _copy_what_is_sound(raw, storage.journal, source)
                    if survey.damage and not (survey.entries or storage.journal.namespaces()):
                        raise StoreError("No row is sound, so nothing was saved. Restore a backup.")
                    names = _note_losses(storage, survey.damage, source)
                put_in_place(scratch / FILE_NAME, folder / FILE_NAME)
    except DamagedStore as error:
        raise StoreError(
            "The journal's tables can't be found, so nothing was saved. Restore a backup."
        ) from error
    except OSError as error:
        raise StoreError(f"Can't write the repaired store in {folder}: {error}.") from error
    return Repair(path=folder, namespaces=len(names), entries=survey.entries, lost=survey.damage)


def accept_losses(mem: MemoryManager) -> list[str]:
    """Let a repaired namespace's checks give `allow` again, and give what it had lost.

    Call it once you have stated again any rule that was lost.
    """

    def decide(draft: Draft) -> list[str]:
        if lost := draft.state(LOST_STATE):
            draft.set_state(LOST_STATE, None)
        return list(lost or ())

    return mem.long_term.namespace.write(decide)


@dataclass
class _Copied:
    """One namespace's entries in the new journal."""

    settings: Settings
    head: Head = field(default_factory=Head)
    embedder: str | None = None
    analysed: dict[str, int] = field(default_factory=dict)
    """For each memory, a hash of the text that its analysis is of."""

    def next(self, entry: Entry) -> Entry:
        """The entry as it is to be stored. After a gap each gets a new id, so that no old graph is reused."""
        if entry.seq != self.head.seq + 1 and not (entry.is_erasure and not self.head.seq):
            entry = entry._replace(seq=self.head.seq + 1, entry_id=new_id())
        match decode(entry):
            case SetState(key, value) if key == EMBEDDER_STATE:
                self.embedder = value
            case Put(memory, analysis):
                if analysis is None and self.analysed.get(memory.id) != hash(memory.text):
                    entry = entry._replace(payload=self._with_analysis(memory))
                self.analysed[memory.id] = hash(memory.text)
        self.head = self.head.after(entry)
        return entry

    def _with_analysis(self, memory: Memory) -> bytes | None:
        """This entry holds the whole record, and relied on a lost one for its vectors and claims."""
        models = replace(self.settings.models, embedder=self.embedder or self.settings.embedder)
        (analysis,) = analyse(models, [memory], ZoneInfo(self.settings.timezone), None, None)
        return encode(Put(memory, analysis), "").payload


def _copy_what_is_sound(raw: RawJournal, target: Journal, settings: Settings) -> Survey:
    copied: defaultdict[str, _Copied] = defaultdict(lambda: _Copied(settings))
    with target.database.writing("") as db:

        def keep(namespace: str, sound: Sound) -> None:
            if isinstance(sound, Event):
                target.activity.add_events(namespace, [sound])
            elif isinstance(sound, CallRow):
                target.calls.put(namespace, [sound])
            else:
                insert_rows(db, namespace, [copied[namespace].next(sound)])

        survey = Survey(raw, keep)
        for namespace, each in copied.items():
            set_head(db, namespace, each.head)
        for row in filter(None, raw.rows("usage")):
            if row["namespace"] in copied and row["memory_id"] in copied[row["namespace"]].analysed:
                with suppress(ValueError):  # a count of recalls is not worth a report
                    usage = Usage(**{name: row[name] for name in Usage.model_fields})
                    target.activity.add_usage(row["namespace"], {row["memory_id"]: usage})
        target.add_lineage(lineage_in((row["key"], row["value"]) for row in filter(None, raw.rows("store"))))
    return survey


def _note_losses(storage: Storage, damage: list[Damage], settings: Settings) -> list[str]:
    """Mend and mark each namespace that lost something, and give the names of all."""
    serious = [each for each in damage if each.affects_checks]
    named = {each.namespace for each in serious if each.namespace and not is_alias(each.namespace)}
    if any(each.namespace is None for each in serious):  # these may have been lost whole, with their names
        named |= {settings.namespace, *settings.shared_namespaces}
    names = sorted({*storage.journal.namespaces(), *named})
    for name in names:
        if lost := [each.what for each in serious if each.namespace in (None, name)]:
            Namespace(storage, name, settings.models).write(partial(_mend, lost))
    return names


def _mend(lost: list[str], draft: Draft) -> None:
    draft.set_state(LOST_STATE, [*(draft.state(LOST_STATE) or ()), *lost])
    for memory in draft.many(draft.index.select(Filters(utc_now(), include_history=True))):
        lists = ("conflicts", "refines", "derived_from", "depends_on")
        links: dict[str, Any] = {
            name: [id for id in vars(memory)[name] if id in draft.index] for name in lists
        }
        links |= {name: None for name in ("superseded_by", "parent") if vars(memory)[name] not in draft.index}
        if (mended := memory.replace(**links)) != memory:
            draft.put(mended, action="repair")
