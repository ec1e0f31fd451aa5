"""Keeps the process's freed memory out of graph files, and hands it back to the system.

The engine writes whole pages from buffers that it has only partly filled. So about 10 KB of each file would
be whatever the heap held before, which may be purged text, or another namespace's.
"""

from __future__ import annotations

import ctypes
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from graph.forking import unforked

M_PERTURB = -6
"""glibc then fills each block that it hands out with the complement of the value. 0 turns that off."""

_libc = ctypes.CDLL(None) if sys.platform == "linux" else None
_mallopt, _malloc_trim = getattr(_libc, "mallopt", None), getattr(_libc, "malloc_trim", None)
_lock = threading.Lock()
_users = 0


@contextmanager
def zeroed_allocations() -> Iterator[None]:
    """Only glibc has such a switch. Elsewhere this does nothing."""
    with unforked():
        _count(1)
        try:
            yield
        finally:
            _count(-1)


def release_freed() -> None:
    """A bulk load frees about 40 MB, which glibc would keep in the heap of each engine's own thread."""
    if _malloc_trim:
        _malloc_trim(0)


def _count(change: int) -> None:
    global _users
    with _lock:
        _users += change
        if _mallopt:
            _mallopt(M_PERTURB, 0xFF if _users else 0)
