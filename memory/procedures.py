"""Procedures: named sequences of steps, and how often each has worked.

A procedure is a memory whose text is its name and its numbered steps. So it is searched, redacted, edited
and purged like any other, and `details["procedure"]` holds only its counts.
"""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterable
from datetime import datetime
from typing import Annotated

from pydantic import Field

from graph.errors import NotFound
from graph.language.redaction import redact
from graph.records import Authority, Memory, MemoryType, Record, utc_now
from graph.search.query import Filters
from graph.validation import Count, Name, Note, OneOrMore, Share, checked
from graph.view import Draft, View
from memory.requests import NewMemory, Recall
from memory.tiers.long_term import LongTermMemory
from meta.conflicts.timeline import open_conflict, supersede

DETAILS = "procedure"
CANDIDATES = 20
ProcedureSteps = Annotated[builtins.list[Note], Field(min_length=1, max_length=200), OneOrMore]

_STEP_START = re.compile(r"\n\d{1,3}[.)] ")
_INDENT = "\n   "


class Procedure(Record):
    id: str
    name: str
    description: str | None = None
    steps: builtins.list[str]
    successes: int = 0
    failures: int = 0
    last_used: datetime | None = None
    score: float | None = None
    """From `find`: how well it fits the task, weighed by its reliability. From 0 to 1."""

    @property
    def reliability(self) -> float:
        """The chance that it works next time, by Laplace's rule of succession: 0.5 when untried."""
        return (self.successes + 1) / (self.successes + self.failures + 2)


class Procedures:
    """One namespace's procedures. Get this as `manager.procedures`.

    >>> mem.procedures.learn("Release", ["Run the tests", "Tag the commit", "Upload the wheel"])
    >>> mem.procedures.record("Release", success=True)
    >>> mem.procedures.find("publish a new version")[0].steps
    """

    def __init__(self, long_term: LongTermMemory) -> None:
        self._long_term = long_term
        self._namespace = long_term.namespace

    def learn(
        self,
        name: str,
        steps: Iterable[str],
        *,
        description: str | None = None,
        tags: Iterable[str] = (),
        authority: Authority | str = "user",
    ) -> Procedure:
        """Store a procedure. New steps under a known name supersede the old ones, and start a new count.

        A lower authority's version doesn't retire a higher one's: both stay, marked as in conflict.
        """
        text = _text(
            checked("name", name, Name),
            checked("description", description, Note | None),
            checked("steps", steps, ProcedureSteps),
        )
        request = NewMemory.of(text=text, memory_type=MemoryType.PROCEDURE, tags=tags, authority=authority)
        new = self._long_term.writer.prepare(request).memory
        analysis = self._namespace.analyse([new])[0]

        def decide(draft: Draft) -> Memory:
            versions = _named(draft, as_procedure(new).name)
            for old in versions:
                if old.text == new.text and not new.authority.outranks(old.authority):
                    return old
            stored = draft.put(new.replace(at=utc_now()), analysis, action="remember")
            for old in versions:
                if old.authority.outranks(new.authority):
                    open_conflict(draft, old.id, stored.id)
                else:
                    supersede(draft, old.id, by=stored.id, at=stored.at)
            return stored

        return as_procedure(self._namespace.write(decide))

    def record(self, procedure: str, success: bool) -> Procedure:
        """Count one run of the procedure with this name or id."""
        key, worked = checked("procedure", procedure, Name), checked("success", success, bool)

        def decide(draft: Draft) -> Memory:
            memory = _one(draft, key)
            before = as_procedure(memory)
            counts = {
                "successes": before.successes + worked,
                "failures": before.failures + (not worked),
                "last_used": utc_now().isoformat(),
            }
            return draft.put(memory.replace(details=memory.details | {DETAILS: counts}), action="outcome")

        return as_procedure(self._namespace.write(decide))

    def find(self, task: str, k: int = 3, *, min_score: float | None = None) -> builtins.list[Procedure]:
        """The procedures that best fit a task, shared ones included. Those that keep failing sink."""
        k, floor = checked("k", k, Count), checked("min_score", min_score, Share | None) or 0
        request = Recall.of(query=task, k=max(k, CANDIDATES), memory_types=[MemoryType.PROCEDURE])
        namespaces = {each.name: each for each in (self._namespace, *self._long_term.shared)}
        scored = []
        for hit in self._long_term.search(request):
            with namespaces[hit.namespace].read() as view:  # a hit holds only the best passage
                whole = [as_procedure(memory) for memory in view.many([hit.id])]
            scored += [(hit.score * (1 + each.reliability) / 2, each) for each in whole]
        scored.sort(key=lambda pair: -pair[0])
        return [each.replace(score=score) for score, each in scored[:k] if score >= floor]

    def get(self, procedure: str) -> Procedure:
        """The procedure with this name or id. Raises `NotFound`."""
        with self._namespace.read() as view:
            return as_procedure(_one(view, checked("procedure", procedure, Name)))

    def list(self) -> builtins.list[Procedure]:
        """The current procedures, newest first."""
        with self._namespace.read() as view:
            return [as_procedure(memory) for memory in _current(view)]


def as_procedure(memory: Memory) -> Procedure:
    """One from plain `remember`, with no numbered lines, has its whole text as its one step."""
    heading, *steps = _STEP_START.split(memory.text)
    name, _, description = heading.partition("\n")
    return Procedure(
        id=memory.id,
        name=name,
        description=(description.strip().replace(_INDENT, "\n") or None) if steps else None,
        steps=[step.replace(_INDENT, "\n") for step in steps] or [memory.text],
        **memory.details.get(DETAILS, {}),
    )


def _text(name: str, description: str | None, steps: Iterable[str]) -> str:
    """Further lines are indented, so that none is read back as a step."""
    numbered = (f"\n{n}. " + step.replace("\n", _INDENT) for n, step in enumerate(steps, 1))
    about = _INDENT + description.replace("\n", _INDENT) if description else ""
    return " ".join(name.split()) + about + "".join(numbered)


def _current(view: View) -> list[Memory]:
    return view.many(view.index.select(Filters(utc_now(), memory_types=[MemoryType.PROCEDURE])))


def _named(view: View, name: str) -> list[Memory]:
    wanted = " ".join(redact(name)[0].casefold().split())
    return [memory for memory in _current(view) if memory.text.partition("\n")[0].casefold() == wanted]


def _one(view: View, key: str) -> Memory:
    by_id = [memory for memory in view.many([key]) if memory.memory_type is MemoryType.PROCEDURE]
    if found := by_id or _named(view, key):
        return max(found, key=lambda memory: list(Authority).index(memory.authority))
    raise NotFound(f"No procedure has the name or id {key!r} in this namespace.")
