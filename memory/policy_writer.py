"""The language model's writer: it drafts policies, runs their examples, and has what fails repaired."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from graph.errors import Error
from graph.language.redaction import redact_json
from graph.namespace import Namespace
from meta.policies.examples import faults
from meta.policies.local import JUDGED
from meta.policies.policy import Policy
from meta.policies.rules import corrections_of
from meta.policies.writing import Task, Written

if TYPE_CHECKING:
    from reasoning.programs.policies import Draft

Drafter = Callable[[Sequence[Mapping[str, Any]]], Sequence["Draft"]]

RULES_A_CALL = 8
TRIES = 3
SHOWN_CORRECTIONS = 8


def write_policies(draft: Drafter, tasks: Sequence[Task], namespaces: Sequence[Namespace]) -> list[Written]:
    written: dict[int, Written] = {}
    waiting = dict(enumerate(map(_shown, tasks)))
    for _ in range(TRIES):
        numbers = list(waiting)
        for batch in (
            numbers[start : start + RULES_A_CALL] for start in range(0, len(numbers), RULES_A_CALL)
        ):
            asked = [waiting.pop(number) for number in batch]
            try:
                drafts = draft(asked)
            except Error as error:
                written |= dict.fromkeys(batch, Written(failure=str(error)))
                continue
            for number, rule, each in zip(batch, asked, drafts, strict=True):
                policy, found = _tested(each, namespaces)
                written[number] = Written(
                    policy, "the language model's policy failed its own examples" * bool(found)
                )
                if found:
                    waiting[number] = rule | {"earlier": each.model_dump(exclude={"number"}), "faults": found}
    return [written[number] for number in range(len(tasks))]


def _shown(task: Task) -> dict[str, Any]:
    settled = [each.model_dump(mode="json") for each in corrections_of(task.rule)[-SHOWN_CORRECTIONS:]]
    return {
        "rule": task.rule.text,
        "under": task.place,
        "facts": task.facts,
        "the user's corrections": settled,
    }


def _tested(draft: Draft, namespaces: Sequence[Namespace]) -> tuple[Policy | None, list[str]]:
    if draft.status != "enforced":
        return Policy(breach=JUDGED, author="lm") if draft.status == "judged" else None, []
    try:
        fields = redact_json(draft.model_dump(include={"breach", "blocks", "allows"}))[0]
        policy = Policy(**fields, author="lm")
    except ValidationError as error:
        return None, [f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()]
    missing = [] if policy.blocks else ["policy.blocks: give an example that it stops"]
    return policy, [*faults(policy, namespaces, namespaces[0].zone), *missing]
