"""Editing a memory in place. It keeps its id, and its earlier wording becomes a version of it."""

from __future__ import annotations

from datetime import datetime
from typing import Any, NamedTuple

from graph.endings import without_endings
from graph.errors import InvalidInput
from graph.records import RECORD_TYPES, Authority, Memory, MemoryType, Receipt, new_id, utc_now
from graph.summaries import as_rewritten
from graph.view import Draft
from memory.requests import Edit
from memory.tiers.long_term.quoting import ask_to_reread
from memory.tiers.long_term.writing import without_secrets
from memory.tiers.messages import role_of
from meta.authority import Caller
from meta.conflicts import Arrival, Referee, reconcile
from meta.conflicts.settle import without_dismissals
from meta.policies.attaching import vetted, vetted_matcher, with_policy
from meta.policies.rules import FACT_TYPES, describe, is_rule
from meta.policies.writing import RuleWriter

_EFFECTS = {"superseded", "partly_superseded", "warnings"}


class Revision(NamedTuple):
    memory: Memory
    receipt: Receipt
    """What else the edit did: the secrets that it removed, what it retired, and how a rule is now checked."""


def update(rules: RuleWriter, memory_id: str, edit: Edit, caller: Caller) -> Revision:
    namespace, (fields, redactions) = rules.namespace, without_secrets(edit.fields())
    policy = vetted(edit.policy, caller.authority, [namespace, *rules.shared]) if edit.policy else None
    referee, now = Referee(namespace.models), utc_now()

    def decide(draft: Draft) -> Revision:
        old = draft.get(memory_id)
        if fields or not (policy and is_rule(old)) or caller.authority is Authority.TOOL:
            caller.require_right_to_change([old])
        new = _checked_anew(old.replace(**fields), edit, policy, caller)
        if (new.text, new.memory_type) != (old.text, old.memory_type):
            details = {
                kind: value
                for kind, value in new.details.items()
                if kind != "relation" or new.text == old.text
            }
            authority = caller.authority if old.authority.outranks(caller.authority) else old.authority
            new = rules.in_draft(draft, new.replace(details=details, authority=authority))
        if new.text == old.text:
            return told(old if new == old else draft.put(new, action="update"))

        # A record keeps its place in time. Anything else holds in its new words from now on.
        since = old.at if old.memory_type in RECORD_TYPES or not old.held_at(now) else now
        new = as_rewritten(without_dismissals(without_endings(new)))
        new = new.replace(at=since, repeated_at=[], learned_at=now, conflicts=[])
        if (analysis := namespace.analysis_for(draft, new)) is None:
            return told(new)
        draft.put(_earlier_wording(old, until=since), draft.analysis(old.id), action="version")
        for rival in draft.many(old.conflicts):
            draft.put(rival.replace(conflicts=[key for key in rival.conflicts if key != old.id]))
        draft.put(new, analysis, action="update")
        if role_of(new) == "user":
            ask_to_reread(draft, new.id)
        if not new.is_current(now) or new.memory_type in RECORD_TYPES:
            return told(draft.get(new.id))
        found = reconcile(draft, Arrival(draft.get(new.id), analysis), referee)
        return told(draft.get(new.id), **found.model_dump(include=_EFFECTS))

    def told(memory: Memory, **effects: list[str]) -> Revision:
        receipt = Receipt(
            id=memory.id,
            memory_type=memory.memory_type,
            conflicts=memory.conflicts,
            redactions=redactions,
            understood=describe(memory) if is_rule(memory) else None,
        )
        return Revision(memory.detached(), receipt.replace(**effects))

    return namespace.write(decide)


def _checked_anew(memory: Memory, edit: Edit, policy: dict[str, Any] | None, caller: Caller) -> Memory:
    """With the edit's policy, matcher and watch. Only adding a policy can't weaken a rule."""
    given = edit.model_fields_set & {"policy", "matcher", "watch"}
    if not given:
        return memory
    if given != {"policy"} or not policy:
        caller.require_right_to_weaken(memory)
    if policy and edit.matcher:
        raise InvalidInput("policy: give a policy or a matcher, and not both")
    becomes_rule = bool(policy or edit.matcher) and memory.memory_type in FACT_TYPES
    if not (is_rule(memory) or becomes_rule):
        raise InvalidInput(f"Memory {memory.id} is not a rule. Give it the type constraint too.")
    details = dict(memory.details)
    if "policy" in given:
        details = (
            with_policy(details, policy) if policy else details | {"policy": None, "added_policies": None}
        )
    if "matcher" in given:
        details |= (
            {"matcher": vetted_matcher(edit.matcher), "policy": None} if edit.matcher else {"matcher": None}
        )
    if edit.watch is not None:
        details["watch"] = edit.watch or None
    is_new_rule = becomes_rule and not is_rule(memory) and not edit.memory_type
    return memory.replace(
        details={kind: value for kind, value in details.items() if value is not None},
        memory_type=MemoryType.CONSTRAINT if is_new_rule else memory.memory_type,
    )


def _earlier_wording(memory: Memory, until: datetime) -> Memory:
    return memory.replace(
        id=new_id(),
        revision_of=memory.id,
        superseded_by=memory.id,
        superseded_at=until,
        session=None if memory.memory_type in RECORD_TYPES else memory.session,
        conflicts=[],
        parent=None,
        depends_on=[],
    )
