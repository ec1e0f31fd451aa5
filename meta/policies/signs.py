"""What an action must show before a test can be true of it.

Policies are indexed by these signs. Skipping a test whose signs are absent gives the same verdict as
running it, so the index saves time and ranks nothing.
"""

from __future__ import annotations

import json
import re
from itertools import groupby
from typing import Any

from meta.actions import Action
from meta.actions.action import short_name
from meta.actions.paths import normal
from meta.actions.words import stems
from meta.policies import syntax
from meta.policies.commands import wanted_command
from meta.policies.syntax import Group, Node

ANY, NEAR, NEAR_AND_NEW = "any:action", "any:near", "any:near and new"
"""The last two stand for an action that is near the rule in meaning, and one whose tool is not bound yet."""
_COMMAND, _PATH, _REMOVAL, _EDIT = "any:command", "any:path", "any:removal", "any:edit"
PARTS = 3
"""How many parts of a path make one sign."""
_WILD = re.compile(r"[*?\[\]]")


def signs_needed(nodes: list[Node]) -> frozenset[str]:
    """Those of the first test that has any, among the tests that `&&` joins."""
    found = (_needed(test) for test in syntax.split(nodes, "&&"))
    return frozenset(next(filter(None, found), {ANY}))


def names_needed(nodes: list[Node]) -> frozenset[str]:
    """Stems of which a call must involve one, where a test is about an act with named things."""
    for test in syntax.split(nodes, "&&"):
        match test:
            case ["does", Group("(", inner)]:
                match [*map(_value, syntax.split(inner, ","))]:
                    case [_, {"with": [*names]}] if all(isinstance(each, str) for each in names):
                        return stems(" ".join(names))
    return frozenset()


def signs_shown(action: Action) -> set[str]:
    shown = {ANY, *action.terms}
    for name in (action.tool, short_name(action.tool)):
        shown.update((f"tool:{name}", f"any case:{name.casefold()}"))
    shown.update(term for command in action.commands for term in command.doing)
    shown.update(f"program:{command.program}" for command in action.commands)
    for parts in (path.split("/") for path, _ in action.paths):
        ends = range(1, len(parts) + 1)
        shown.update(_path_sign(parts[max(end - n, 0) : end]) for end in ends for n in (1, 2, PARTS))
    if action.is_sentence:
        shown.add(f"program:{action.text.split()[0]}")
    flags = {_COMMAND: action.commands, _PATH: action.paths, _REMOVAL: action.removed}
    return shown.union(sign for sign, holds in (flags | {_EDIT: action.edit.added}).items() if holds)


def _needed(test: list[Node]) -> set[str]:
    match test:
        case ["tool", "==" | "in", value]:
            names = _value([value])
            names = [names] if isinstance(names, str) else names
            return {f"tool:{name}" for name in names} if isinstance(names, list) else set()
        case [Group("(", inner)]:
            each = [signs_needed(part) for part in syntax.alternatives(inner)]
            return set() if any(ANY in signs for signs in each) else set().union(*each)
        case ["judged", Group("(", [])]:
            return {NEAR}
        case [str(function), Group("(", inner)]:
            first, options, *_ = [*map(_value, syntax.split(inner, ",")), {}]
            return _for_call(function, first, options) if isinstance(first, str) else set()
    return set()


def _for_call(function: str, first: str, options: Any) -> set[str]:
    if function == "runs" and isinstance(options, dict):
        wanted = None if options.get("loosely") else wanted_command(first)
        return {f"program:{wanted.program}" if wanted else _COMMAND}
    if function == "is_tool":
        return set() if _WILD.search(first) else {f"any case:{first.casefold()}"}
    if function in ("changes", "may_change", "opens", "commits"):
        runs = groupby(normal(first).split("/"), lambda part: bool(part) and not _WILD.search(part))
        literal = [list(parts) for is_literal, parts in runs if is_literal]
        return {_path_sign(literal[-1][-PARTS:]) if literal else _PATH, _REMOVAL}
    if function == "does" and isinstance(options, dict):
        return {NEAR_AND_NEW, *stems(first), *(f"tool:{name}" for name in options.get("tools", ()))}
    if function == "touches_on":
        return {*stems(first), _PATH}
    if function == "mentions":  # it needs them all, and the longest is likely to be the rarest
        return set(sorted(sorted(stems(first)), key=len)[-1:])
    return {_EDIT} if function == "adds" else set()


def _path_sign(parts: list[str]) -> str:
    return f"part:{'/'.join(parts)}"


def _value(nodes: list[Node]) -> Any:
    """A literal that JSON can read, or None."""
    try:
        return json.loads("".join(syntax.tokens_in(nodes)))
    except ValueError:
        return None
