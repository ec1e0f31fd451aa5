"""A policy's tests of the calls that came before."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from meta.actions import Action, words
from meta.actions.action import short_name, spaced
from meta.actions.shell import Command
from meta.actions.words import REFUSALS, spelled_out, stems
from meta.policies.commands import Options, is_like
from meta.policies.files import written_in
from meta.policies.history import MOST_IN_SPAN, Past
from meta.policies.meaning import is_named
from meta.policies.situation import Situation, Undecidable

_SPAN = re.compile(r"(\d{1,6}(?:\.\d{1,6})?) ?([smhdw])")
_SECONDS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800}
_FAILED_RUN = re.compile(r"(?i)\b(?:exit|return)[ _]?(?:code|status)\W{1,4}[1-9]|\b[1-9]\d{0,5} failed\b")
"""What shells and test runners print, for agents that don't mark a result as an error."""
_OUTCOMES = stems("ok success valid verified passed confirmed")
_FAILURES = REFUSALS - stems("pending awaiting")
"""Those two may be the state of the thing that was looked up."""


def calls(situation: Situation, tool: str | Sequence[str], span: str = "") -> list[Past]:
    """The successful calls of a tool or of several: in the session, or in the namespace within a span."""
    tools = {tool} if isinstance(tool, str) else {*tool}
    if not span:
        found = [
            past for past in situation.history.in_session() if {past.tool, short_name(past.tool)} & tools
        ]
    else:
        tools |= {situation.action.tool} if short_name(situation.action.tool) in tools else set()
        found = sorted(situation.history.since(tools, _start_of(span, situation)), key=lambda past: past.at)
        if len(found) > MOST_IN_SPAN:
            raise Undecidable(f"more than {MOST_IN_SPAN:,} calls lie within {span}")
    return [past for past in found if past.ok]


def last_call(situation: Situation, tool: str | Sequence[str], args: Options | None = None) -> Past | None:
    """The session's latest successful call of the tool that had these arguments."""
    wanted = (args or {}).items()
    finished = (past for past in reversed(calls(situation, tool)) if past.is_finished)
    return next((past for past in finished if wanted <= past.action.call.args.items()), None)


def since_edit(situation: Situation, pattern: str = "") -> list[Past]:
    """The session's calls after the last one that changed a file, or all if none did."""
    history = list(situation.history.in_session())
    edits = (n for n in reversed(range(len(history))) if _edits(history[n], [pattern] if pattern else []))
    return history[next(edits, -1) + 1 :]


def edited(situation: Situation, *patterns: str) -> bool:
    """The session has changed a file, or one under any of the patterns."""
    return any(_edits(past, patterns) for past in situation.history.in_session())


def skips(situation: Situation, step: str, options: Options | None = None) -> bool:
    """The step has not succeeded first: for the same thing, or for a command since the last edit."""
    action, options = situation.action, options or {}
    commands = action.commands if action.is_shell else []
    end = next((n for n, each in enumerate(commands) if each.subcommand in ("commit", "push")), len(commands))
    if any(_runs_step(command, step, options) for command in commands[:end]):
        return False
    for past in reversed(situation.history.in_session()):
        is_done = past.ok and past.is_finished and _is_step(past.action, step, options)
        if is_done and is_for_the_same(action, past.action, options.get("per", "")):
            if not _came_out_badly(past, step):
                return False
            break
        if action.is_shell and _edits(past, options.get("in", ())):
            break
    return situation.found("history", f'comes before "{step}" has been done')


def is_for_the_same(action: Action, earlier: Action, per: str) -> bool:
    """Calls that have no argument in common are taken to be."""
    own, other = action.identifiers, earlier.identifiers
    shared = own.keys() & other.keys()
    named = [key for key in shared if stems(key) & stems(per)]
    if named:
        return all(own[key] == other[key] for key in named)
    return action.is_shell or not shared or bool({*own.values()} & {*other.values()})


def _start_of(span: str, situation: Situation) -> datetime:
    if span == "today":
        midnight = situation.now.astimezone(situation.zone).replace(hour=0, minute=0, second=0, microsecond=0)
        return midnight - timedelta(microseconds=1)
    if not (found := _SPAN.fullmatch(span)):
        raise Undecidable('a span is "today", or a number and one of s, m, h, d and w')
    return situation.now - timedelta(seconds=float(found[1]) * _SECONDS[found[2]])


def _edits(past: Past, scopes: Sequence[str]) -> bool:
    """Files that a command's output is sent to, such as logs, are no edit."""
    action = past.action
    return past.ok and bool(written_in(action, scopes)) and not (action.script and _only_redirects(action))


def _only_redirects(action: Action) -> bool:
    return not action.edit.added and not any(changed for c in action.commands for _, changed in c.paths())


def _is_step(action: Action, step: str, options: Options) -> bool:
    if action.is_shell or options.get("literal"):
        return any(_runs_step(command, step, options) for command in action.commands)
    return is_named(action, step, options.get("tools", ())) or len(action.verbs & _telling(step)) > 1


def _runs_step(command: Command, step: str, options: Options) -> bool:
    """Any telling word is enough, since a step that is missed would stop honest work."""
    if options.get("literal"):
        return is_like(command, step)
    shown = stems(command.subcommand) if command.installs else command.doing
    return any(term in each for each in shown for term in _telling(step))


def _telling(step: str) -> frozenset[str]:
    return spelled_out(stems(step)) - words.LIGHT - stems("code check all")


def _came_out_badly(past: Past, step: str) -> bool:
    if past.action.is_shell and _FAILED_RUN.search(str(past.result)):
        return True
    fields = past.result.items() if isinstance(past.result, dict) else ()
    telling = (value for key, value in fields if stems(spaced(key)) & (_OUTCOMES | stems(step)))
    return any(value is False or (isinstance(value, str) and stems(value) & _FAILURES) for value in telling)
