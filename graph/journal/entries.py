"""Journal rows and positions."""

from __future__ import annotations

from typing import NamedTuple

from graph.errors import StoreError


class Head(NamedTuple):
    """The end of one namespace's journal.

    After a restore or a failover the same `seq` can stand for other data, so `entry_id` goes with it.
    """

    seq: int = 0
    entry_id: str = ""
    epoch: int = 0
    """The `seq` of the last tombstone. A copy made in an earlier epoch may hold purged text."""
    size: int = 0
    """Payload bytes, which decide whether the graph is worth a file."""

    def after(self, entry: Entry) -> Head:
        epoch = entry.seq if entry.kind == "tombstone" else self.epoch
        return Head(entry.seq, entry.entry_id, epoch, self.size + len(entry.payload or b""))


class Entry(NamedTuple):
    kind: str
    """put, delete, state, tombstone, or key for an entry that only carries an idempotency key."""
    action: str
    """What the writer was doing, for the audit trail."""
    subject: str
    """A memory's id, or a state's key."""
    payload: bytes | None
    idempotency_key: str | None = None
    seq: int = 0
    entry_id: str = ""
    written_at: str = ""

    @property
    def is_erasure(self) -> bool:
        """Whether it is the tombstone that took the place of all earlier entries."""
        return (self.kind, self.action) == ("tombstone", "erase")


class HeadMoved(StoreError):
    """Another writer appended first. Catch up and decide again."""


class Diverged(StoreError):
    """The journal no longer holds the history that a copy was built from."""


class ConnectionLost(StoreError):
    """The database went away before the commit, so it is safe to try again."""


class ReplyLost(StoreError):
    """The database went away during the commit. The entry's id settles whether it was applied."""
