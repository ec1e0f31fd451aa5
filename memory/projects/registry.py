"""Deciding which namespace a checkout uses, when it is new, has moved, or has a new remote."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

from graph.folder import open_journal
from graph.journal.log import Journal
from memory.capturing import spool
from memory.projects import cache, history, records, unlinked
from memory.projects.checkout import Checkout, checkout_at
from memory.projects.records import Known
from memory.settings import Settings


@contextmanager
def open_registry(store: Path) -> Iterator[Registry]:
    """One process decides at a time, so first hooks that run together agree."""
    journal = open_journal(store, Settings.load(store=store).postgres_url)
    with closing(journal.database), nullcontext() if journal.database.read_only else journal.locked(""):
        registry = Registry(store, journal)
        yield registry
        registry.save()


class Registry:
    def __init__(self, store: Path, journal: Journal) -> None:
        self._store, self._journal = store, journal
        self._known = records.read(journal)
        self._changed: set[str] = set()
        self._settled: dict[Checkout, cache.Cached] = {}
        self._settling: set[Checkout] = set()

    def settle(self, checkout: Checkout, namespace: str | None = None) -> str:
        """Record the checkout under the namespace given, or else the one that it belongs to."""
        self._settling.add(checkout)
        if self._journal.database.read_only and namespace is None:
            return self._choose(checkout, self._describe(checkout))
        checkout.ensure_mark()
        stamp, seen = checkout.stamp(), self._describe(checkout)
        namespace = namespace or self._choose(checkout, seen)
        # The path alone gives a plain folder its first name, so that needs no record.
        is_implied = not checkout.git and namespace == next(checkout.names()) and namespace not in self._known
        self._record(seen, None if is_implied else namespace)
        self._settled[checkout] = cache.Cached(namespace, stamp, bool(history.program()))
        return namespace

    def save(self) -> None:
        for namespace in sorted(self._changed):
            records.write(self._journal, namespace, self._known[namespace])
        for checkout, cached in self._settled.items():
            cache.write(self._store, checkout, cached)

    def namespaces(self) -> list[str]:
        return sorted({*self._known, *self._journal.namespaces()})

    def unused_name(self, checkout: Checkout) -> str:
        return next(name for name in checkout.names() if name not in self._known and not self._holds(name))

    def folders_of(self, namespace: str) -> list[Path]:
        return [each.root for each in self._known.get(namespace, ()) if each.present()]

    def _choose(self, checkout: Checkout, seen: Known) -> str:
        if namespace := self._own(checkout, seen):
            return namespace
        name = next(name for name in checkout.names() if name not in self._known)
        if self._holds(name) or checkout.git is None:  # it had memories before it had a record
            return name
        return self._of_source(checkout, seen) or self._of_sibling(checkout, seen) or name

    def _own(self, checkout: Checkout, seen: Known) -> str | None:
        """By the record of this very checkout, of its former place, or of the folder before `git init`."""
        known = self._oldest_first()
        exact = [name for name, each in known if each.is_of(checkout)]
        moved = [(each, name) for name, each in known if seen.mark and each.mark == seen.mark]
        moved.sort(key=lambda pair: pair[0].present() is not None)  # a copy has the mark too, and stays
        plain = [name for name, each in known if each.path == seen.path and not each.is_repository]
        return next(iter([*exact, *(name for _, name in moved), *plain]), None)

    def _of_source(self, checkout: Checkout, seen: Known) -> str | None:
        """The namespace of the checkout on this disk that it was cloned from."""
        origin = history.origin_of(checkout)
        source = checkout_at(origin) if isinstance(origin, Path) and (origin / ".git").exists() else None
        if source is None or source.git is None or source in self._settling:
            return None
        return self.settle(source) if _share_history(checkout, seen, self._describe(source), source) else None

    def _of_sibling(self, checkout: Checkout, seen: Known) -> str | None:
        """The namespace of a checkout with the same origin and a commit in common."""
        self._catch_up(checkout)
        for namespace, known in self._oldest_first():
            if _share_origin(seen, known) and _share_history(checkout, seen, known, known.present()):
                return namespace
        return None

    def _catch_up(self, checkout: Checkout) -> None:
        """Another may have gained a remote or a first commit since its last hook, or have no record."""
        if self._journal.database.read_only:
            return
        for namespace, known in self._oldest_first():
            if (other := known.present()) and other.git:
                cached = cache.read(self._store, other)
                if cached is None or cached.stamp != other.stamp() or not cached.had_git:
                    self.settle(other, namespace)
        for folder in unlinked.folders(self._journal, self._known, checkout.root).values():
            if (
                folder
                and (other := checkout_at(folder)).git
                and other.root == folder
                and other not in self._settling
            ):
                self.settle(other)

    def _describe(self, checkout: Checkout) -> Known:
        origin, commits = records.digest_of(history.origin_of(checkout)), history.commits_of(checkout)
        path, mark = records.spelt(checkout.root), checkout.mark()
        first = next((each for _, each in self._oldest_first() if mark and each.mark == mark), None)
        if first and not history.program():  # an agent may be started with a bare PATH
            origin, commits = first.origin, first.commits
        return Known(
            path, checkout.git is not None, mark, origin, commits, first.since if first else time.time()
        )

    def _record(self, seen: Known, namespace: str | None) -> None:
        def is_replaced(each: Known) -> bool:
            if each.path == seen.path:
                return not each.is_repository or (seen.is_repository and each.mark == seen.mark)
            return bool(seen.mark) and each.mark == seen.mark and not each.present()

        for name in sorted({*self._known, *filter(None, [namespace])}):
            before = self._known.get(name, [])
            after = [each for each in before if not is_replaced(each)] + [seen] * (name == namespace)
            if sorted(after) != sorted(before):
                self._changed.add(name)
                self._known[name] = after

    def _oldest_first(self) -> list[tuple[str, Known]]:
        pairs = ((name, each) for name, checkouts in self._known.items() for each in checkouts)
        return sorted(pairs, key=lambda pair: pair[1].since)

    def _holds(self, namespace: str) -> bool:
        return namespace in self._journal.namespaces() or spool.holds_any(self._store, namespace)


def _share_origin(seen: Known, known: Known) -> bool:
    if seen.origin and seen.origin == known.origin:
        return True
    is_in_its_place = (seen.path, seen.origin) == (known.path, known.origin)
    is_clone = seen.origin == records.digest_of(known.root) or known.origin == records.digest_of(seen.root)
    return bool(known.commits) and (is_in_its_place or is_clone)


def _share_history(checkout: Checkout, seen: Known, known: Known, other: Checkout | None) -> bool:
    """A repository with no commit yet has none to ask for."""
    if not known.commits or history.holds_any(checkout, known.commits):
        return True
    return other is not None and history.holds_any(other, seen.commits)
