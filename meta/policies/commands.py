"""A policy's tests of shell commands."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

from meta.actions import Action
from meta.actions.paths import covers, find_paths, normal
from meta.actions.programs import QUOTERS
from meta.actions.shell import Command, parse_script
from meta.actions.words import LIGHT, PLACES, stems
from meta.policies.situation import Situation

Options = Mapping[str, Any]

_PROSE = re.compile(r" (?:an?|the|to|of|that|is|are) ")


def runs(situation: Situation, pattern: str, options: Options | None = None) -> bool:
    """A command has the pattern's program, flags and operands. A pattern may be a flag alone."""
    options = options or {}
    for command in matching(situation.action, pattern, loosely=bool(options.get("loosely"))):
        if meets(command, options):
            return situation.found("command", f"runs `{command}`")
    return False


def meets(command: Command, options: Options) -> bool:
    """Whether it names one of `with`, is not excused by `without` or `sparing`, and lacks a needed flag."""
    wanted, needed = options.get("with"), options.get("lacking")
    return (
        (not wanted or any(_names(command, name) for name in wanted))
        and not (needed and (_only_asks(command) or all(_has(command, flag) for flag in needed)))
        and not any(is_like(command, pattern) for pattern in options.get("sparing", ()))
        and not _is_excused(command, options.get("without", ()))
    )


def matching(action: Action, pattern: str, *, loosely: bool = False) -> Iterator[Command]:
    for command in action.commands or _spelled_out(pattern, action):
        if is_like(command, pattern) or (loosely and stems(pattern) <= command.doing):
            yield command


def is_like(command: Command, pattern: str) -> bool:
    if (wanted := wanted_command(pattern)) is None:
        return command.program not in QUOTERS and _has(command, pattern)
    globs = [word for word in wanted.operands if set(word) & set("*?")]
    literal = Command(wanted.program, tuple(word for word in wanted.arguments if word not in globs))
    return command.includes(literal) and all(any(fits(v, [glob]) for v in command.values) for glob in globs)


@lru_cache(8_192)
def wanted_command(pattern: str) -> Command | None:
    """None for a flag, or a suffix such as `@latest`, which any program may have."""
    commands = [] if pattern.startswith(("-", "@")) else parse_script(pattern).commands
    return commands[-1] if commands else None


def fits(value: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(value.casefold(), one.casefold()) for one in patterns)


def _only_asks(command: Command) -> bool:
    """With a value, `--version` picks what is installed."""
    return "help" in command.flags or command.arguments[-1:] in (("--version",), ("-version",))


def _has(command: Command, words: str) -> bool:
    given = {command.program, *command.arguments, *(word.partition("=")[0] for word in command.arguments)}
    given |= command.values | {f"{dashes}{flag}" for flag in command.flags for dashes in ("-", "--")}
    return bool(words.split()) and all(
        word in given or (word[0] == "@" and any(each.endswith(word) for each in given))
        for word in words.split()
    )


def _names(command: Command, name: str) -> bool:
    terms = stems(name) - PLACES - LIGHT
    if name in command.values or (terms and terms <= command.terms and "/" not in name):
        return True
    return _is_path(name) and any(covers(normal(name), path) for path, _ in command.paths())


def _is_excused(command: Command, names: Iterable[str]) -> bool:
    """A folder excuses a command only if all that it names lies in such folders."""
    folders, paths = [normal(name) for name in names if _is_path(name)], [path for path, _ in command.paths()]
    if folders and paths and all(any(covers(folder, path) for folder in folders) for path in paths):
        return True
    return any(_names(command, name) for name in names if not _is_path(name))


def _is_path(name: str) -> bool:
    return find_paths(name) == [name]


def _spelled_out(pattern: str, action: Action) -> list[Command]:
    """`make deploy` passes for a sentence, until a rule says that it is a command."""
    if action.tool or action.text.split()[:1] != pattern.split()[:1] or _PROSE.search(action.text):
        return []
    return parse_script(action.text).commands
