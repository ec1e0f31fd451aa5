"""What the repository's own files add to a hook's answer. It runs in the warm server."""

from __future__ import annotations

import os
import shlex
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, closing
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from graph.validation import Request
from graph.view import Draft
from memory.interfaces.hooks.options import MAX_SECONDS
from memory.locations import default_store
from memory.manager import MemoryManager
from memory.repository import Waiting
from memory.repository.ledger import Ledger
from memory.repository.loaded import loaded_by, needless, repeated
from memory.repository.survey import Survey
from memory.repository.tree import with_parents
from memory.repository.watching import Sight, Watcher
from memory.repository.worktree import Worktree
from meta.actions import read_action
from meta.actions.shell import Command
from meta.coherence import Verdict
from meta.policies.scope import touched_by

MOST_LISTED = 5
MOST_HINTS = 3
"""For each repository. The first session meets a cold server, whose answer may come too late to be shown."""
_HINTED = "repository.hinted."
_HINT = "this repository's instruction files are not enforced. To put them into force, run `{}`."
_ASK = "This command gives files or memories your authority, which can lift rules. Only you should run it."
_OUR_PROGRAMS = {"memory", "coherent-memory"}


class Whereabouts(Request):
    agent: str = ""
    folder: str | None = None
    project: str | None = None
    """Where its session began."""
    is_start: bool = False
    patience: Annotated[float, Field(le=MAX_SECONDS)] = 0
    """Seconds to wait for edits to be taken in."""


class Briefing(NamedTuple):
    leave_out: frozenset[str] = frozenset()
    notice: str = ""


class Readiness(NamedTuple):
    action: dict[str, Any]
    waiting: Sequence[Waiting] = ()
    is_behind: bool = False
    notice: str = ""
    command: str = "memory trust"

    def amended(self, verdict: Verdict) -> Verdict:
        """It tells of a rule that its file has lost, and puts an agent's `memory trust` to the user."""
        broken = {violation.memory_id for violation in verdict.violations}
        if verdict.decision != "block" and any(map(_vouches, read_action(self.action).commands)):
            loosened = [f"It would accept that {each}." for each in self.waiting[:MOST_LISTED]]
            earlier = [verdict.reasoning] * (verdict.decision == "warn")
            return verdict.replace(decision="warn", reasoning="\n".join([*earlier, _ASK, *loosened]))
        note = _told(
            [each for each in self.waiting if each.rule_id in broken], f"the user runs `{self.command}`"
        )
        return verdict.replace(reasoning=f"{verdict.reasoning}\n{note}".strip())


class TrustedFiles:
    def __init__(self, manager: MemoryManager) -> None:
        self._manager, self._watcher = manager, Watcher()
        self._untrusted: dict[tuple[str, str], Survey] = {}

    @asynccontextmanager
    async def lifespan(self, app: object) -> AsyncIterator[None]:
        with closing(self._watcher):
            yield

    def before_context(self, namespace: str, where: Whereabouts) -> Briefing:
        mem = self._manager.scope(namespace)
        if not (trusted := _trusted(mem, where)):
            checkout = next(_checkouts(where.project or where.folder), None)
            return self._before_trust(mem, checkout, where) if checkout else Briefing()
        checkout, ledger = trusted
        start = _inside(checkout, where.project or where.folder)
        sight = self._watcher.look(
            mem.long_term, checkout, ledger, near=[start], walk=where.is_start, patience=where.patience
        )
        ledger, survey = mem.repository.ledger(checkout) or ledger, sight.survey
        with mem.long_term.namespace.read() as view:
            ids = needless(view, ledger, survey, loaded_by(where.agent, survey, start)) if survey else ()
            waiting = ledger.waiting(view, checkout.key)
        in_full = where.is_start and not sight.is_behind
        return Briefing(frozenset(ids), _notice(sight, waiting, _command(mem), in_full=in_full))

    def _before_trust(self, mem: MemoryManager, checkout: Worktree, where: Whereabouts) -> Briefing:
        """Its lines may be stored all the same: by an import, or by the trust in another clone."""
        start = _inside(checkout, where.project or where.folder)
        survey = self._untrusted.get((checkout.key, start))
        if survey is None or survey.tree.has_changed():
            survey = self._untrusted[checkout.key, start] = Survey.of(checkout.real, with_parents(start))
        with mem.long_term.namespace.read() as view:
            ids = repeated(view, loaded_by(where.agent, survey, start))
        return Briefing(frozenset(ids), _hint(mem, checkout) if where.is_start and survey.lines else "")

    def before_check(self, namespace: str, where: Whereabouts, action: dict[str, Any]) -> Readiness:
        mem = self._manager.scope(namespace)
        if not (trusted := _trusted(mem, where)):
            return Readiness(action)
        checkout, ledger = trusted
        # A rule's folder is measured from here, even if the agent is now in a submodule or elsewhere.
        action = action | {"project": checkout.top.as_posix()}
        near = (each.path for each in touched_by(read_action(action)))
        sight = self._watcher.look(mem.long_term, checkout, ledger, near=near, patience=where.patience)
        waiting, command = mem.repository.waiting(checkout.top), _command(mem)
        return Readiness(action, waiting, sight.is_behind, _notice(sight, waiting, command), command)


def _command(mem: MemoryManager) -> str:
    """As the user has to type it, in a shell that knows none of the hook's options."""
    store = [] if mem.settings.store == default_store() else ["--store", str(mem.settings.store)]
    namespace = [] if mem.namespace.startswith("project:") else [f"--namespace={mem.namespace}"]
    return shlex.join(["memory", "trust", *store, *namespace])


def _trusted(mem: MemoryManager, where: Whereabouts) -> tuple[Worktree, Ledger] | None:
    """An agent that has moved to a worktree is under that one's files."""
    for checkout in _checkouts(where.folder, where.project):
        if ledger := mem.repository.ledger(checkout):
            return checkout, ledger
    return None


def _checkouts(*folders: str | None) -> Iterator[Worktree]:
    return map(Worktree.holding, filter(os.path.isdir, dict.fromkeys(filter(None, folders))))


def _inside(checkout: Worktree, folder: str | None) -> str:
    path = Path(folder or checkout.top)
    return "/".join(path.relative_to(checkout.top).parts) if path.is_relative_to(checkout.top) else ""


def _hint(mem: MemoryManager, checkout: Worktree) -> str:
    key = _HINTED + checkout.ids[0]

    def decide(draft: Draft) -> str:
        if (shown := draft.state(key) or 0) >= MOST_HINTS:
            return ""
        draft.set_state(key, shown + 1)
        return _HINT.format(_command(mem))

    return mem.long_term.namespace.write(decide)


def _notice(sight: Sight, waiting: Sequence[Waiting], command: str, *, in_full: bool = False) -> str:
    told = _told([each for each in waiting if in_full or each in sight.news], f"you run `{command}`")
    problems = [f"New rules may be missing: {each}" for each in sight.problems[:MOST_LISTED]]
    return "\n".join(filter(None, [told, *problems]))


def _told(waiting: Sequence[Waiting], until: str) -> str:
    changes = list(dict.fromkeys(map(str, waiting)))
    if len(changes) < 2:
        return "".join(f"{each}; the rule stays in force until {until}." for each in changes)
    lines = [f"- {each}" for each in changes[:MOST_LISTED]] + ["- …"] * (len(changes) > MOST_LISTED)
    return "\n".join([f"{len(changes)} rules stay in force until {until}:", *lines])


def _vouches(command: Command) -> bool:
    """`memory trust`, `memory import --trust` or `memory policy import`, through any launcher."""
    words = [word.rpartition("/")[2] for word in (command.program, *command.arguments)]
    ours = next((words[n:] for n, word in enumerate(words) if word in _OUR_PROGRAMS), [])
    is_trust = "trust" in ours or any(len(word) > 3 and "--trust".startswith(word) for word in ours)
    return not command.only_reads and (is_trust or {"policy", "import"} <= {*ours})
