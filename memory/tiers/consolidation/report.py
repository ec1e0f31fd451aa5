"""What a run did, and how a failure is made to show."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pydantic import Field

from graph.errors import StoreError
from graph.language.redaction import redact
from graph.namespace import Namespace
from graph.records import Event, Record
from memory.events import FAILURE_EVENT

log = logging.getLogger("memory")

LONGEST_MESSAGE = 300


class ConsolidationReport(Record):
    """The ids that one run made or changed."""

    turns: int = 0
    """How many observed turns it read."""
    promoted: list[str] = Field(default_factory=list)
    """New memories drawn from turns."""
    repeated: list[str] = Field(default_factory=list)
    """Memories that a turn said again."""
    superseded: list[str] = Field(default_factory=list)
    """Memories that a promoted one replaced."""
    forgotten: list[str] = Field(default_factory=list)
    """Memories that a turn asked to have forgotten."""
    summaries: list[str] = Field(default_factory=list)
    insights: list[str] = Field(default_factory=list)
    learned: list[str] = Field(default_factory=list)
    """Lessons, decisions, commands and tasks that were drawn from an agent's work."""
    merged: list[str] = Field(default_factory=list)
    """Near-duplicates that were folded into the memory that their `superseded_by` names."""
    archived: list[str] = Field(default_factory=list)
    expired: list[str] = Field(default_factory=list)
    """Memories that were purged because their time to live had ended."""
    events_pruned: int = 0
    busy: bool = False
    """Another runner was at work, so this one only promoted."""
    errors: list[str] = Field(default_factory=list)
    """What failed in this run, and in the automatic runs since the last report."""


@contextmanager
def failures_shown(
    namespace: Namespace, errors: list[str], step: str, about: Sequence[str] = ()
) -> Iterator[None]:
    """Turn a step's failure into a log line, an event and an entry in `errors`, and carry on.

    `about` names the memories that the error might quote, so that purging them removes the event.
    """
    try:
        yield
    except Exception as error:  # noqa: BLE001 - a language model's client is the user's code, and may raise anything
        detail = redact(str(error))[0][:LONGEST_MESSAGE]
        show_failure(namespace, errors, f"{step} failed: {type(error).__name__}: {detail}", about)


def show_failure(namespace: Namespace, errors: list[str], message: str, about: Sequence[str] = ()) -> None:
    errors.append(message)
    log.warning("Consolidation: %s", message)
    try:
        namespace.record(Event(kind=FAILURE_EVENT, text=message, memory_ids=list(about)))
    except StoreError as unsaved:
        log.warning("The failure was not saved as an event: %s", unsaved)
