"""Keeps a `fork` away from work that it would break.

A child has only the thread that forked, so a lock that another thread held stays locked for ever. And SQLite
believes that a child holds its parent's file locks, which it doesn't: a connection that the child opens then
takes none, and the parent deletes the log under it. So a fork waits for such work, and connections are closed
before it.
"""

from __future__ import annotations

import os
import pkgutil
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from graph.errors import StoreError

GIVE_WAY_SECONDS = 1.0
"""How long new work yields to a waiting fork. Not for ever, since the work that it waits for may need it."""
PATIENCE_SECONDS = 60.0
"""How long a fork waits. Another library's hook may have run first, and hold a lock that the work needs."""
BEFORE_FORK: list[Callable[[], None]] = []
"""Each is called once the other threads have left their `unforked` blocks."""


class _Gate:
    def __init__(self, *, is_torn: bool = False) -> None:
        self.is_torn = is_torn
        """The fork that made this process cut another thread's work short."""
        self.changed = threading.Condition()
        self.inside: Counter[int] = Counter()
        self.forks = 0


_gate = _Gate()


@contextmanager
def unforked() -> Iterator[None]:
    """Another thread's fork waits until this block has ended. Blocks may nest, and run side by side."""
    gate, thread = _gate, threading.get_ident()
    if gate.is_torn:
        raise StoreError("This process was forked in the middle of another thread's call. Start a new one.")
    with gate.changed:
        if gate.forks and thread not in gate.inside:
            gate.changed.wait_for(lambda: not gate.forks, GIVE_WAY_SECONDS)
        gate.inside[thread] += 1
    try:
        yield
    finally:
        with gate.changed:
            gate.inside[thread] -= 1
            if not gate.inside[thread]:
                del gate.inside[thread]
                if gate.forks:
                    gate.changed.notify_all()


def require_process(opener: int) -> None:
    if opener != os.getpid():
        raise StoreError("A store can't be used across a fork. Open it again in the new process.")


def _before() -> None:
    _gate.changed.acquire()
    _gate.forks += 1
    if threading.get_ident() not in _gate.inside:  # if it is, the others may be waiting for it
        _gate.changed.wait_for(lambda: not _gate.inside, PATIENCE_SECONDS)
    for prepare in BEFORE_FORK:
        prepare()


def _after_in_parent() -> None:
    _gate.forks -= 1
    _gate.changed.notify_all()
    _gate.changed.release()


def _after_in_child() -> None:
    global _gate
    _gate.changed.release()
    _gate = _Gate(is_torn=_gate.is_torn or bool(_gate.inside.keys() - {threading.get_ident()}))


if hasattr(os, "register_at_fork"):
    # The hook registered last runs first. Theirs take locks that the awaited work needs, so they come after.
    for _name in ("logging", "concurrent.futures.thread", "filelock:FileLock"):
        pkgutil.resolve_name(_name)
    os.register_at_fork(before=_before, after_in_parent=_after_in_parent, after_in_child=_after_in_child)
