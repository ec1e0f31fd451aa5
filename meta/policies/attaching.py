"""Giving a rule a policy, a matcher or a correction, as far as the caller's authority goes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graph.errors import InvalidInput
from graph.language.redaction import redact_json
from graph.namespace import Namespace
from graph.records import Authority, Memory
from meta.actions import Action, read_action
from meta.policies.examples import require_sound
from meta.policies.expression import compiled
from meta.policies.matcher import Matcher
from meta.policies.policy import Policy
from meta.policies.rules import Correction, corrections_of, key_of

MOST_ADDED = 5
MOST_CORRECTIONS = 200
LONGEST_CORRECTION = 20_000


def vetted(policy: Policy, authority: Authority, namespaces: Sequence[Namespace]) -> dict[str, Any]:
    """Its stored form. Raises `InvalidInput` if it doesn't parse, or fails an example."""
    stored = policy.model_copy(
        update={"author": "person" if authority is Authority.USER else "agent"}
    ).stored()
    _require_no_secret("policy.breach", policy.breach)
    clean = Policy.model_validate(redact_json(stored)[0])
    require_sound(clean, namespaces, namespaces[0].zone)
    return clean.stored()


def vetted_matcher(matcher: Matcher) -> dict[str, Any]:
    stored = matcher.model_dump(mode="json")
    _require_no_secret("matcher", stored)
    compiled(matcher.as_policy().breach)
    return stored


def with_policy(details: dict[str, Any], policy: dict[str, Any]) -> dict[str, Any]:
    """A person's replaces the others of its kind. An agent's joins them, so it can't weaken the rule."""
    if policy.get("author") != "agent":
        return {kind: value for kind, value in details.items() if kind != "matcher"} | {"policy": policy}
    added = [each for each in details.get("added_policies", []) if each["breach"] != policy["breach"]]
    if len(added) >= MOST_ADDED:
        raise InvalidInput(f"policy: agents have added {MOST_ADDED} to this rule, which is the most")
    return details | {"added_policies": [*added, policy]}


def corrected(rule: Memory, action: Action, *, breaks: bool) -> Memory:
    new = Correction(action=redact_json(action.given)[0], breaks=breaks)
    if action.cut or len(new.model_dump_json()) > LONGEST_CORRECTION:
        raise InvalidInput(f"action: a correction may have at most {LONGEST_CORRECTION:,} characters")
    others = [each for each in corrections_of(rule) if key_of(read_action(each.action)) != key_of(action)]
    if len(others) >= MOST_CORRECTIONS:
        raise InvalidInput(f"This rule has {MOST_CORRECTIONS} corrections. Give it a better policy instead.")
    stored = [each.model_dump(mode="json") for each in (*others, new)]
    return rule.replace(details=rule.details | {"corrections": stored})


def _require_no_secret(name: str, value: object) -> None:
    """Redacting it would change what the rule matches."""
    if found := redact_json(value)[1]:
        raise InvalidInput(f"{name}: must not hold a secret, and seems to ({found[0]})")
