"""The rule judge's examples from instruction files: lines about code and commits, with edits and commands."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from itertools import groupby

from meta.actions import read_action
from meta.actions.words import stems
from training import corpus
from training.rule_markup import Case

OTHERS = 0.6
"""How often an action is also shown to keep another rule of its project."""


def cases() -> list[Case]:
    given = corpus.cases("conventions", held_out=False)
    return [_varied(case) for case in (*given, *_others(given)) if case.rule]


def _others(cases: Sequence[Case]) -> Iterator[Case]:
    """Mostly with a rule that shares its words, since a check picks the rules that are near."""
    for _, members in groupby(cases, lambda case: case.group):
        group = list(members)
        rules = {case.rule: stems(case.rule) for case in group if case.rule}
        for case in group:
            words = stems(read_action(case.action).text)
            near = {rule: len(words & terms) + 3 * random.random() for rule, terms in rules.items()}
            near.pop(case.rule, None)
            for rule in sorted(near, key=near.__getitem__)[-(1 if case.rule else 2) :]:
                if random.random() < OTHERS:
                    yield case._replace(rule=rule, breaks=False)


def _varied(case: Case) -> Case:
    """A line may come without its heading, and a path with the folder that the repository is in."""
    rule = case.rule.rpartition(" >> ")[2] if random.random() < 0.25 else case.rule
    if isinstance(case.action, str) or "file_path" not in case.action["args"] or random.random() < 0.6:
        return case._replace(rule=rule)
    root = random.choice(["/home/dev/src", "/Users/kim/code", "/workspace", "/srv", "/opt/build", ""])
    name = random.choice(["app", "project", "main", "service", "repo", "site"])
    args = case.action["args"] | {"file_path": f"{root}/{name}/{case.action['args']['file_path']}"}
    return case._replace(rule=rule, action=case.action | {"args": args})
