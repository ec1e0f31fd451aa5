"""Pinning a question, and reading its present answer."""

from __future__ import annotations

import builtins
from datetime import datetime

from graph.errors import NotFound, PermissionDenied
from graph.records import Authority
from graph.validation import Name, Time, checked
from graph.view import Draft
from memory.questions.answers import current_answer
from memory.questions.pins import STATE_PREFIX, Pin, PinnedText, add_pin, pins_in
from memory.tiers.cache import CachedMemory
from memory.tiers.long_term import LongTermMemory
from reasoning.answer import Answer


class PinnedQuestion(Pin):
    answer: Answer
    """What `reason` says now. With no evidence, nothing supports an answer yet."""


class Questions:
    """One namespace's pinned questions, whose answers `context` shows. Get this as `manager.questions`.

    >>> pin = mem.questions.pin("Who is on call?")
    >>> mem.questions.list()[0].answer.text
    >>> mem.questions.unpin(pin.id)
    """

    def __init__(self, long_term: LongTermMemory, cached: CachedMemory) -> None:
        self._long_term, self._cached = long_term, cached

    def pin(self, question: str, *, authority: Authority | str = "user") -> PinnedQuestion:
        """Save a question, less any secret, and give it with its answer. Pinning twice makes one pin."""
        new = Pin(
            question=checked("question", question, PinnedText),
            authority=checked("authority", authority, Authority),
        )
        if new.authority is Authority.TOOL:
            raise PermissionDenied("A tool can't pin a question, since a pin stands in every prompt.")
        return self._answered(self._long_term.namespace.write(lambda draft: add_pin(draft, new)), None)

    def list(self, *, now: datetime | str | None = None) -> builtins.list[PinnedQuestion]:
        """Each pinned question with its present answer, oldest first. `now` anchors dates and expiry."""
        moment = checked("now", now, Time | None)
        with self._long_term.namespace.read() as view:
            pins = pins_in(view)
        return [self._answered(pin, moment) for pin in pins]

    def unpin(self, id: str, *, purge: bool = False, authority: Authority | str = "user") -> None:
        """Remove a pin. Raises `NotFound`.

        `purge` also wipes its question from the store's files, even if it was unpinned earlier.
        """
        key, purge = STATE_PREFIX + checked("id", id, Name), checked("purge", purge, bool)
        caller = checked("authority", authority, Authority)
        if purge and caller is not Authority.USER:
            raise PermissionDenied("Only the user can purge a pinned question.")

        space = self._long_term.namespace
        is_in_journal = purge and space.storage.journal.trail(space.name, subject=key, before=None, limit=1)

        def decide(draft: Draft) -> None:
            stored = draft.state(key)
            if not (stored or is_in_journal):
                raise NotFound(f"No pinned question has the id {id!r} in this namespace.")
            if stored and (owner := Pin.model_validate(stored).authority).outranks(caller):
                raise PermissionDenied(f"Question {id} was pinned with {owner} authority, and you have less.")
            draft.set_state(key, None, purge=purge)

        space.write(decide)

    def _answered(self, pin: Pin, now: datetime | None) -> PinnedQuestion:
        return PinnedQuestion(
            **dict(pin), answer=current_answer(self._long_term, self._cached, pin.question, now)
        )
