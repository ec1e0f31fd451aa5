"""Keeping the agents' MEMORY.md files in step from the warm server, where no hook waits for it."""

from __future__ import annotations

import logging
from collections import OrderedDict
from functools import partial
from pathlib import Path

from pydantic import field_validator

from graph.errors import Error
from graph.records import Record
from graph.validation import Name, Request
from memory.capturing import spool
from memory.interfaces.hooks.replay import Replayer
from memory.mirror import removals
from memory.mirror.ledger import Link
from memory.mirror.notebooks import Agent, notebook_at
from memory.mirror.rounds import given_by, keep_in_step

log = logging.getLogger("memory")

CAPTURE_PATIENCE = 30.0
SESSIONS_KEPT = 256


class Notes(Request):
    path: Path
    agent: Agent
    session: Name
    is_start: bool = False
    is_end: bool = False
    """No notice would be seen."""

    @field_validator("path")
    @classmethod
    def _is_an_agents_notes(cls, path: Path) -> Path:
        """A round rewrites this file. It is known by its real folder."""
        if not path.is_absolute() or path.name != "MEMORY.md":
            raise ValueError("must be the full path of a MEMORY.md")
        return path.parent.resolve() / path.name


class Troubles(Record):
    problems: list[str]


class Mirroring:
    def __init__(self, replayer: Replayer) -> None:
        self._manager, self._replayer = replayer.manager, replayer
        self._loaded: OrderedDict[tuple[str, str], list[Link]] = OrderedDict()
        self._problems: dict[Path, list[str]] = {}
        self._told: dict[Path, list[str]] = {}

    def given(self, namespace: str, notes: Notes | None) -> frozenset[str]:
        """The memories that the session has from the file. An agent reads that once, as it starts."""
        if notes is None or not self._manager.settings.mirror_notes:
            return frozenset()
        space, key = self._manager.scope(namespace).long_term.namespace, (namespace, notes.session)
        if notes.is_start:
            self._loaded[key] = given_by(space, notes.path, notes.agent)
            if len(self._loaded) > SESSIONS_KEPT:
                self._loaded.popitem(last=False)
        with space.read() as view:
            return frozenset(link.id for link in self._loaded.get(key, ()) if not link.is_stale(view))

    def ask(self, namespace: str, notes: Notes) -> Troubles:
        """Start a round. Removals are told once, and what went wrong is told again when a session starts."""
        problems = self._problems.get(notes.path, [])
        news = [each for each in problems if notes.is_start or each not in self._told.get(notes.path, ())]
        self._told[notes.path] = problems
        if self._manager.settings.mirror_notes:
            with self._manager.scope(namespace).long_term.namespace.read() as view:
                told, notice = ([], "") if notes.is_end else removals.news_of(view, notes.path, namespace)
            news += filter(None, [notice])
            self._manager.background.start(f"\0{notes.path}", partial(self._round, namespace, notes, told))
        return Troubles(problems=news)

    def _round(self, namespace: str, notes: Notes, told: list[str]) -> None:
        try:
            long_term = self._manager.scope(namespace).long_term
            if told:
                long_term.namespace.write(partial(removals.mark_told, notes.path, told))
            self._replayer.wait_for(namespace, spool.KINDS, CAPTURE_PATIENCE)  # they may teach something
            problems = keep_in_step(long_term, notebook_at(notes.path, notes.agent)).problems
        except Exception as error:  # noqa: BLE001 - the user must hear of it, and later rounds must run
            # Another library's message may quote the file, and a purge doesn't reach the log.
            cause = error if isinstance(error, Error | OSError) else type(error).__name__
            problems = [f"{notes.path} was not brought into step: {cause}"]
            log.warning("%s", problems[0])
        self._problems[notes.path] = problems
