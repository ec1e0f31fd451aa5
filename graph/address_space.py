"""Fitting the graph engines, which reserve far more than they use, into a limit such as `ulimit -v`."""

from __future__ import annotations

import sys

MOST_GRAPHS = 16
MOST_RESERVED_BYTES = 64 << 30
"""At the engine's default, 8 TiB, the sixteenth database fails to open."""
BYTES_A_GRAPH = 2 << 30
"""An open graph takes under half of this. The rest is for the models and for Arrow, which reserves too."""


def address_space_limit() -> int | None:
    if sys.platform == "win32":
        return None
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    return None if limit == resource.RLIM_INFINITY else limit


def graphs_that_fit() -> int:
    limit = address_space_limit()
    return MOST_GRAPHS if limit is None else min(max(limit // BYTES_A_GRAPH, 1), MOST_GRAPHS)


def reservation(needed: int) -> int:
    """The size that a database may reach: a power of two, as the engine demands."""
    limit = address_space_limit()
    if limit is None:
        return MOST_RESERVED_BYTES
    wanted = max(limit // (8 * graphs_that_fit()), 2 * needed)
    return min(1 << wanted.bit_length() - 1, MOST_RESERVED_BYTES)
