"""Checking an action against a `Matcher`. No model and no reading of English takes part."""

from __future__ import annotations

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from meta.rules.action import Action, as_number, short_name, spaced
from meta.rules.findings import Breach
from meta.rules.matcher import Matcher
from meta.rules.paths import covers, holds, normal
from meta.rules.quantities import find_quantities
from meta.rules.shell import Command, parse_script

_PROSE = re.compile(r" (?:an?|the|to|of|that|is|are) ")


def match(matcher: Matcher, action: Action) -> Breach | None:
    reasons: list[str | None] = []
    if matcher.tool:
        if not action.tool or not (
            _fits(action.tool, matcher.tool) or _fits(short_name(action.tool), matcher.tool)
        ):
            return None
        reasons.append(f"calls {action.tool}")
    if matcher.command:
        command = find_command(matcher.command, action)
        reasons.append(f"runs `{command}`" if command else None)
    if matcher.path:
        touched = (path for path, changed in action.paths if matcher.reads or changed is not False)
        guarded = [normal(path) for path in matcher.path]
        found = [f"touches {path}" for path in touched if any(covers(g, path) for g in guarded)]
        found += [f"removes {path}" for path in action.removed if any(holds(path, g) for g in guarded)]
        reasons.append(next(iter(found), None))
    if matcher.tests_arguments:
        reasons.append(_failed_argument(matcher, action))
    return (
        Breach(f"The action {' and '.join(map(str, reasons))}.", "matcher", sure=True)
        if all(reasons)
        else None
    )


def find_command(patterns: Iterable[str], action: Action) -> Command | None:
    """The first command of the action that includes one of the patterns."""
    for text in patterns:
        commands = action.commands or _spelled_out(text, action)
        if not any(command.program in text for command in commands):
            continue
        for wanted in parse_script(text).commands[-1:]:
            globs = [word for word in wanted.operands if set(word) & set("*?")]
            literal = Command(wanted.program, tuple(word for word in wanted.arguments if word not in globs))
            for command in commands:
                if command.includes(literal) and all(
                    any(_fits(v, [g]) for v in command.values) for g in globs
                ):
                    return command
    return None


def _spelled_out(pattern: str, action: Action) -> list[Command]:
    """`make deploy` passes for a sentence, until a rule says that it is a command."""
    if action.tool or action.text.split()[:1] != pattern.split()[:1] or _PROSE.search(action.text):
        return []
    return parse_script(action.text).commands


def _failed_argument(matcher: Matcher, action: Action) -> str | None:
    def values(name: str) -> list[object]:
        key = spaced(name)
        return [
            argument.value
            for argument in action.arguments
            if argument.key == key and argument.value is not None
        ]

    for bounds, sign, side in ((matcher.at_most, 1, "at most"), (matcher.at_least, -1, "at least")):
        for name, bound in bounds.items():
            for value in values(name):
                number = _number(value)
                if number is None or not sign * number <= sign * bound:  # so NaN fails too
                    return f"gives {name} {value!s:.80}, which must be a number of {side} {bound:g}"
    for patterns, wanted in ((matcher.forbidden, False), (matcher.allowed, True)):
        for name, listed in patterns.items():
            for value in values(name):
                parts = [part.strip() for part in str(value).split(",")]
                if (all if wanted else any)(_fits(part, listed) for part in [str(value), *parts]) != wanted:
                    return f"gives {name} {value!s:.80}, which is not allowed"
    return None


def _number(value: object) -> float | None:
    if (number := as_number(value)) is not None:
        return number
    found = find_quantities(str(value)[:100])
    return (
        found[0].value
        if len(found) == 1 and found[0].text == str(value) and str(value)[0] in "$€£¥₹"
        else None
    )


def _fits(value: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(value.casefold(), one.casefold()) for one in patterns)
