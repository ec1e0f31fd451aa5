"""What an action must show before a typed check can find anything in it.

Rules are indexed by these cues. Skipping a clause whose cues are absent gives the same verdict as
running its check, so the index saves time and ranks nothing.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from meta.rules import words
from meta.rules.action import Action
from meta.rules.checks import literal_command
from meta.rules.clauses import RuleClause
from meta.rules.shell import parse_script

RuleCue = frozenset[str]
"""Signs that an action must all show. A sign is a stem, or a label with a colon, which no stem has."""

ALWAYS, SPEECH = "any:action", "any:speech"
_PATH, _SWEEP, _COMMAND, _MOMENT = "any:path", "any:sweep", "any:command", "any:moment"
_WILD = re.compile(r"[*?\[\]]")


def cues(clause: RuleClause) -> list[RuleCue] | None:
    """The cues, any of which may breach the clause, or None if a near meaning is enough."""
    if clause.kind == "path":
        return [cue for guarded in clause.guarded for cue in _path_cues(guarded, inside=clause.inside)]
    if clause.kind == "command":
        return [*_each(*_programs(clause)), *filter(None, clause.variants)]
    if clause.kind == "choice":
        programs = parse_script("\n".join(clause.banned).lower()).commands
        return _each(*clause.words, *(f"program:{command.program}" for command in programs))
    if clause.kind == "time":
        return _each(_MOMENT, *clause.terms)
    if clause.limit and not clause.limit.dimension and not clause.text.startswith("I "):
        counted = {"", *clause.limit.nouns, *clause.terms, *words.QUANTITY_KEYS, *words.PEOPLE}
        return _each(*(f"count:{noun}" for noun in counted))
    return None


def signs(action: Action) -> set[str]:
    """All that an action shows."""
    shown = {ALWAYS, *action.terms}
    shown.update(f"program:{command.program}" for command in action.commands)
    shown.update(f"count:{noun}" for amount in action.quantities for noun in amount.nouns or ("",))
    shown.update(f"part:{part}" for path, _ in action.paths for part in path.split("/"))
    shown.update(f"removed:{part}" for path in action.removed for part in path.split("/"))
    sweeps = any(path in (".", "/") or _WILD.search(path) for path in action.removed)
    flags = {_PATH: action.paths, _SWEEP: sweeps, _COMMAND: action.commands}
    flags |= {_MOMENT: action.states_time, SPEECH: action.message}
    return shown.union(sign for sign, holds in flags.items() if holds)


def _each(*shown: str) -> list[RuleCue]:
    return [frozenset({sign}) for sign in shown]


def _path_cues(guarded: str, *, inside: bool) -> list[RuleCue]:
    if inside:
        return _each(_PATH)
    parts = [part for part in guarded.replace("**/", "").split("/") if not _WILD.search(part)]
    touched = frozenset({_PATH, *(f"part:{part}" for part in parts if part)})
    return [touched, *_each(_SWEEP, f"removed:{guarded.lstrip('/').partition('/')[0]}")]


def _programs(clause: RuleClause) -> Iterator[str]:
    for banned in clause.banned:
        literal = literal_command(banned, clause)
        if not literal or literal.startswith("-"):
            yield _COMMAND
        yield from (f"program:{command.program}" for command in parse_script(literal).commands[-1:])
