"""Testing a policy on its own examples."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import UTC, tzinfo

from graph.errors import InvalidInput
from graph.namespace import Namespace
from graph.records import utc_now
from meta.actions import read_action
from meta.policies.evaluation import Evaluator, Outcome
from meta.policies.expression import compiled
from meta.policies.facts import Facts
from meta.policies.history import GivenHistory, Past, parsed_result
from meta.policies.policy import Policy, PolicyExample
from meta.policies.situation import Situation, Trace


def outcome_of(
    breach: str, example: PolicyExample, namespaces: Sequence[Namespace] = (), zone: tzinfo = UTC
) -> Outcome:
    """The gravest of its tests' outcomes. The judge is not asked."""
    now = example.now or utc_now()
    calls = [
        Past(str(n), read_action(each.action).given, parsed_result(each.result), each.ok, each.at or now)
        for n, each in enumerate(example.history)
    ]
    facts = Facts(namespaces, now, example.facts)
    evaluator = Evaluator(
        Situation(read_action(example.action), now, zone, GivenHistory(calls, example.said), facts)
    )
    outcomes = [
        evaluator.outcome(branch, Trace(answer=lambda question: False)) for branch in compiled(breach)
    ]
    return max(outcomes, key=lambda each: (each.is_breach, bool(each.failure)))


def faults(policy: Policy, namespaces: Sequence[Namespace] = (), zone: tzinfo = UTC) -> Iterator[str]:
    """What is wrong with it: that it doesn't parse, or each example that it fails."""
    try:
        compiled(policy.breach)
    except InvalidInput as error:
        yield str(error)
        return
    for field, examples in (("blocks", policy.blocks), ("allows", policy.allows)):
        for number, example in enumerate(examples):
            outcome = outcome_of(policy.breach, example, namespaces, zone)
            if outcome.failure:
                yield f"policy.{field}.{number}: can't be evaluated on {example!s:.200}: {outcome.failure}"
            elif outcome.is_breach != (field == "blocks"):
                did = "stops" if outcome.is_breach else "allows"
                yield f"policy.{field}.{number}: it {did} {example!s:.200}"


def require_sound(policy: Policy, namespaces: Sequence[Namespace], zone: tzinfo) -> None:
    if found := list(faults(policy, namespaces, zone)):
        raise InvalidInput("; ".join(found))
