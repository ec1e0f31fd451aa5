"""What a purge means for the captures that still wait to be stored."""

from __future__ import annotations

from datetime import datetime
from pathlib import Path

from graph.changes import REINDEX
from graph.errors import PermissionDenied
from graph.journal.entries import Entry
from graph.journal.log import Journal
from graph.records import Authority
from graph.storage import Storage
from memory.capturing import spool
from memory.tiers.consolidation.progress import Swept

TOMBSTONES_READ = 100


def sweep_spool(storage: Storage, namespace: str) -> None:
    """Delete the captures from before the last purge that somebody asked for, which may hold its text.

    The journal decides, because sweepers also run after upkeep, and again in each process that
    learns of an old purge.
    """
    if spool.holds_any(storage.path, namespace) and (purge := _last_asked_for(storage.journal, namespace)):
        spool.sweep(storage.path, namespace, before=datetime.fromisoformat(purge.written_at).timestamp())


def require_right_to_purge(store: Path, namespace: str, authority: Authority) -> None:
    """A waiting prompt may hold a rule, so only the user may drop one."""
    if authority is not Authority.USER and spool.waiting(store, "prompt", namespace):
        raise PermissionDenied(
            "purge: a prompt of the user's is not yet stored, and a purge would drop it. "
            "Try again in a moment, or forget without purging."
        )


def _last_asked_for(journal: Journal, namespace: str) -> Entry | None:
    tombstones = journal.trail(namespace, subject="", before=None, limit=TOMBSTONES_READ)
    return next((each for each in tombstones if not _is_upkeep(journal, namespace, each)), None)


def _is_upkeep(journal: Journal, namespace: str, tombstone: Entry) -> bool:
    """Whether it ends a reindex, or a pass that purged the expired. Neither takes words out of a turn."""
    return any(
        last.written_at == tombstone.written_at and (last.action == REINDEX or last.subject == Swept.key)
        for last in journal.trail(namespace, subject=None, before=tombstone.seq, limit=1)
    )
