"""Copies journals between databases, entry for entry. Backup, restore and migration all rest on this."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import xxhash

from graph.errors import StoreError
from graph.journal.entries import Diverged, Entry, Head
from graph.journal.log import PAGE_ROWS, Journal, delete_namespace, insert_rows, set_head

TRIES = 5
EVERY_EVENT = 2**62


def copy_namespace(source: Journal, target: Journal, namespace: str) -> Head:
    """Replace the target's namespace with the source's as it stood at one head, in one transaction.

    Writers of the source go on undisturbed. The copy is read back and compared before this returns.
    """
    for _ in range(TRIES):
        try:
            head, digest = _copy(source, target, namespace)
        except Diverged:
            continue
        if _digest_of(target.between(namespace, Head(), head)) != digest:
            raise StoreError(f"The copy of namespace {namespace!r} differs from its source.")
        return head
    raise StoreError(f"Namespace {namespace!r} was purged each time that it was being copied.")


def _copy(source: Journal, target: Journal, namespace: str) -> tuple[Head, str]:
    head, digest = source.head(namespace), xxhash.xxh3_128()
    with target.database.writing(namespace) as db:
        delete_namespace(db, namespace)
        entries = source.between(namespace, Head(), head)
        while page := list(islice(entries, PAGE_ROWS)):
            insert_rows(db, namespace, page)
            for entry in page:
                _feed(digest, entry)
        set_head(db, namespace, head)
        target.activity.add_usage(namespace, source.activity.usage(namespace))
        target.activity.add_events(namespace, source.activity.events(namespace, limit=EVERY_EVENT))
        target.calls.put(namespace, source.calls.latest(namespace, EVERY_EVENT))
        if source.head(namespace).epoch != head.epoch:  # a purge blanked rows on both sides of our place
            raise Diverged(namespace)
    return head, digest.hexdigest()


def _digest_of(entries: Iterator[Entry]) -> str:
    digest = xxhash.xxh3_128()
    for entry in entries:
        _feed(digest, entry)
    return digest.hexdigest()


def _feed(digest: xxhash.xxh3_128, entry: Entry) -> None:
    digest.update(repr(entry._replace(payload=None)).encode())
    digest.update(entry.payload or b"")
