"""`manager.work`: what has been learned from an agent's work."""

from __future__ import annotations

from datetime import datetime

from pydantic import StrictStr

from graph.records import Memory
from graph.validation import Name, Text, checked, time_or_now
from memory.capturing.captures import storable
from memory.tiers.long_term import LongTermMemory
from memory.work import handoff, keeping, offering, records


class Work:
    """Lessons, decisions, commands and the hand-off. They are learned from observed and imported turns.

    >>> for lesson in mem.work.lessons(error_output):
    ...     print(lesson.text)
    """

    def __init__(self, long_term: LongTermMemory) -> None:
        self._namespace = long_term.namespace
        self._shared = long_term.shared

    def lessons(self, output: str | None = None, *, command: str | None = None) -> list[Memory]:
        """Those for the error in a command's `output`, or with none given, all. The newest come first.

        A short error, such as "Segmentation fault", matches only with the `command` that gave it.
        """
        if output is None:
            return self._known(records.LESSON)
        output, command = checked("output", output, StrictStr), checked("command", command, Text | None)
        found = offering.lessons_for([self._namespace, *self._shared], storable(output), command or "")
        return [each.detached() for each in found]

    def decisions(self) -> list[Memory]:
        """The choices of design and tools that the agent told of, newest first."""
        return self._known(records.DECISION)

    def commands(self) -> list[Memory]:
        """The commands that test, build and lint the project, newest first."""
        return self._known(records.COMMAND)

    def hand_off(
        self, *, session: str | None = None, now: datetime | str | None = None
    ) -> handoff.HandOff | None:
        """What was done and what is left, as of the latest working session other than `session`."""
        return handoff.hand_off(
            self._namespace, checked("session", session, Name | None), time_or_now("now", now)
        )

    def _known(self, kind: str) -> list[Memory]:
        with self._namespace.read() as view:
            return [each.detached() for each in keeping.known(view, kind)]
