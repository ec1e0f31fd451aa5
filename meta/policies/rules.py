"""What a memory's details say of how it is checked. No model runs here."""

from __future__ import annotations

import hashlib
import json
from functools import lru_cache
from typing import Any, Literal, TypeAlias

from pydantic import Field, TypeAdapter

from graph.language.redaction import redact_json
from graph.namespace import FORGETTERS
from graph.records import Memory, MemoryType, Record
from meta.actions import Action
from meta.authority import can_bind
from meta.policies import format_1
from meta.policies.expression import compiled
from meta.policies.local import JUDGED, write_policy
from meta.policies.matcher import Matcher
from meta.policies.policy import Policy, StoredAction
from meta.policies.reading import MAX_CHARACTERS, Clause
from meta.policies.scope import scope_of

RuleStatus: TypeAlias = Literal["enforced", "judged", "advice"]

RULE_TYPES = (MemoryType.CONSTRAINT, MemoryType.COMMITMENT, MemoryType.PREFERENCE, MemoryType.IDENTITY)
FACT_TYPES = (MemoryType.FACT, MemoryType.CORRECTION)
VERSION = 7
"""Of `CompiledRule`. The earlier ones are those of format 1."""
LONGEST_SHOWN = 300
NOT_READ = "if this is a rule, it is not enforced, because only English is read with no language model."

_POLICIES = TypeAdapter(list[Policy])


class CompiledRule(Record):
    """What a writer made of a rule's words. It is `details["rule"]`, and goes when they change."""

    version: int = VERSION
    kind: str
    """One of the rule tagger's."""
    place: str | None = None
    """For a line of a document: the heading or lead-in that it stands under, if any."""
    clauses: list[Clause] = Field(default_factory=list)
    policy: Policy | None = None
    """With none it is advice."""
    bound: dict[str, list[str]] = Field(default_factory=dict)
    """For each of its acts and steps, the tools that do it."""
    tools_seen: int = 0
    """The number of the last tool that was known when it was written."""
    by_lm: bool = False

    def stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True) | {"version": VERSION}


class Correction(Record):
    """An action whose verdict the user has settled."""

    action: StoredAction
    breaks: bool


_CORRECTIONS = TypeAdapter(list[Correction])


def is_rule(memory: Memory) -> bool:
    """Whether a memory bears on actions: by its type, or because it was compiled as one."""
    return memory.memory_type in RULE_TYPES or bool(
        {"rule", "matcher", "policy", "added_policies"} & memory.details.keys()
    )


def is_hard(memory: Memory) -> bool:
    """Whether a sure breach blocks."""
    if memory.memory_type in FACT_TYPES:
        return bool(own_policy(memory)) or is_safety_fact(memory)
    return memory.memory_type in (MemoryType.CONSTRAINT, MemoryType.COMMITMENT)


def is_safety_fact(memory: Memory) -> bool:
    """An allergy or a condition, which the coherence check enforces."""
    if (stored := memory.details.get("rule")) is None:
        return False
    kind: str = stored["kind"] if stored["version"] >= VERSION else format_1.kind_of(memory.text)
    return kind == "safety"


def is_advice(memory: Memory) -> bool:
    """An instruction that no action can be checked against, such as one on how to answer."""
    return bool(memory.details.get("rule", {}).get("kind") == "advice")


def compiled_rule(memory: Memory) -> CompiledRule | None:
    """None if it has not been read, as when the tagger was missing."""
    stored = memory.details.get("rule")
    if stored is None:
        return None
    if stored["version"] >= VERSION:
        return CompiledRule.model_validate(stored)
    return _of_format_1(memory.text, json.dumps(stored))


def own_policy(memory: Memory) -> Policy | None:
    """A person's policy or matcher. It stands in place of what was made of the words."""
    if stored := memory.details.get("policy"):
        return Policy.model_validate(stored)
    return Matcher.model_validate(stored).as_policy() if (stored := memory.details.get("matcher")) else None


def added_policies(memory: Memory) -> list[Policy]:
    """Those that agents have added."""
    return _POLICIES.validate_python(memory.details.get("added_policies", []))


def corrections_of(memory: Memory) -> list[Correction]:
    return _CORRECTIONS.validate_python(memory.details.get("corrections", []))


def policies_of(memory: Memory) -> list[Policy]:
    """All that run. Any one of them can find a breach."""
    rule = compiled_rule(memory)
    main = own_policy(memory) or (rule.policy if rule else Policy(breach=JUDGED, author="local"))
    return [*filter(None, [main]), *added_policies(memory)]


def decides(policy: Policy) -> bool:
    """Whether it can stop an action with no judge. The local writer has to show one."""
    if policy.author == "local":
        return bool(policy.blocks)
    return not all(branch.needs_judge for branch in compiled(policy.breach))


def status_of(memory: Memory) -> RuleStatus:
    policies = policies_of(memory)
    return "enforced" if any(map(decides, policies)) else "judged" if policies else "advice"


def key_of(action: Action) -> str:
    """The same for one action in any shape. A shell call's description is no part of it."""
    told = action.text if action.is_shell else action.given
    return hashlib.sha256(json.dumps(_whole(redact_json(told)[0]), sort_keys=True).encode()).hexdigest()


def describe(memory: Memory) -> str:
    """How it is checked, from the policies that run."""
    if not can_bind(memory):
        return "not enforced: it came from a tool"
    rule, status = compiled_rule(memory), status_of(memory)
    if status == "enforced":
        line = "enforced: " + "; ".join(_shown(policy) for policy in policies_of(memory) if decides(policy))
    elif status == "judged":
        line = "judged: a model weighs each action that is near it in meaning."
    elif rule and rule.kind == "foreign":
        line = "advice: it is not enforced, because only English is read with no language model."
    else:
        line = "advice: it is not enforced, and comes back as a reminder when it bears on an action."
    if len(memory.text) > MAX_CHARACTERS and not own_policy(memory):
        line += f" Only its first {MAX_CHARACTERS:,} characters are read."
    if scope := scope_of(memory):
        line += f"{'' if line.endswith('.') else '.'} It holds only in {scope}."
    return line + " It is watched, so a breach is only recorded." * bool(memory.details.get("watch"))


def _shown(policy: Policy) -> str:
    tests = policy.breach.split("\n|| ") if policy.author == "local" else [policy.breach]
    sure = " ".join(" || ".join(test for test in tests if JUDGED not in test or len(tests) == 1).split())
    sure = sure if len(sure) <= LONGEST_SHOWN else f"{sure[:LONGEST_SHOWN]}…"
    stopped = (
        f"it stops {policy.blocks[0]!s:.{LONGEST_SHOWN}}, and any action"
        if policy.blocks
        else "it stops an action"
    )
    return f"{stopped} for which {sure}"


def _whole(value: Any) -> Any:
    """JSON from another language may write 450.0 as 450."""
    if isinstance(value, dict):
        return {key: _whole(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_whole, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value


@lru_cache(4_096)
def _of_format_1(text: str, stored: str) -> CompiledRule:
    clauses = format_1.clauses_of(json.loads(stored))
    bound: dict[str, list[str]] = {}
    policy = write_policy(clauses, text, bind=lambda act: bound.setdefault(act, []))
    return CompiledRule(kind=format_1.kind_of(text), clauses=clauses, policy=policy, bound=bound)


FORGETTERS.append(_of_format_1.cache_clear)
