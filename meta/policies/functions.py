"""Every function that an expression may call. docs/policies.md describes them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from meta.policies import amounts, clock, commands, files, leave, meaning, sequence, values
from meta.policies.situation import Situation


def is_a(situation: Situation, name: str, kind: str) -> bool:
    found = situation.facts.is_a(name, kind)
    return found and situation.found("fact", f"involves {name}, which is {kind}")


def related(situation: Situation, name: str, relation: str) -> list[str]:
    return situation.facts.related(name, relation)


def facts(situation: Situation, name: str) -> list[str]:
    return list(dict.fromkeys(each.statement for each in situation.facts.about(name)))


def names_in(situation: Situation, text: str) -> list[str]:
    return situation.facts.names_in(text[: values.LONGEST_READ])


_OF_THE_SITUATION: tuple[Callable[..., Any], ...] = (
    commands.runs,
    *(files.changes, files.may_change, files.opens, files.commits, files.changes_outside),
    *(files.adds, files.in_message),
    *(meaning.does, meaning.involves, meaning.has_members, meaning.mentions, meaning.touches_on),
    *(meaning.judged, meaning.plainly, meaning.unsure),
    *(amounts.over, amounts.under, amounts.reaches, amounts.total_over, amounts.lacks_amount),
    *(clock.during, clock.outside, clock.states_time),
    *(leave.approved, leave.asked, leave.sent_beyond, leave.other_than),
    *(sequence.calls, sequence.last_call, sequence.since_edit, sequence.edited, sequence.skips),
    *(values.values, values.is_tool, values.out_of_range, values.any_fits, values.any_misfits),
    *(values.date, values.same_day, is_a, related, facts, names_in),
)


def _ignoring_the_situation(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda situation, *arguments: function(*arguments)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{function.__name__: function for function in _OF_THE_SITUATION},
    **{name: _ignoring_the_situation(function) for name, function in values.OF_VALUES.items()},
}
OF_A_CALL = frozenset({"runs", "changes", "opens", "adds", "does", "values", "is_tool"})
"""These may also be asked of an earlier call: `history.exists(c, c.runs("pytest"))`."""
LOOKING_BACK = frozenset(
    {"history", "calls", "last_call", "since_edit", "edited", "skips", "total_over", "other_than"}
)
"""The names by which an expression's verdict turns on the latest calls."""
