"""A namespace's rules as a whole: the tools that they are bound to, their corrections, and guarded calls."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from graph.errors import Error, InvalidInput, StoreError
from graph.journal.calls import CallRow
from graph.records import Authority, Memory, utc_now
from graph.validation import Count, Name, checked
from graph.view import Draft, View
from memory.tiers.long_term import LongTermMemory
from meta.actions import read_action
from meta.coherence import Replayed, Rule, replay, rule_of
from meta.coherence.guarding import Admission
from meta.coherence.rule_index import rules_in_force
from meta.narrative import NarrativeState, rules_in
from meta.policies import tools
from meta.policies.attaching import corrected
from meta.policies.history import RecordedHistory
from meta.policies.recording import Recorder
from meta.policies.rules import corrections_of, is_rule, key_of
from meta.policies.tools import Tool
from meta.policies.writing import Understood

log = logging.getLogger("memory")


class Rulebook:
    def __init__(self, long_term: LongTermMemory) -> None:
        self._long_term, self._namespace = long_term, long_term.namespace

    def tools(self) -> list[Tool]:
        with self._namespace.read() as view:
            return tools.known_tools(view)

    def looks_back(self) -> bool:
        """Whether a rule in force reads the earlier calls."""
        return self._long_term.checker().looks_back()

    def declare(self, definitions: Iterable[object]) -> list[str]:
        """As `MemoryManager.declare_tools`."""
        if isinstance(definitions, str | Mapping) or not isinstance(definitions, Iterable):
            raise InvalidInput("tools: must be a list of definitions or functions")
        tools.keep(self._namespace, list(map(tools.declared, definitions)), replace=True)
        return self.bind()

    def bind(self) -> list[str]:
        """Bring each rule up to date with the tools that have appeared since it was written."""
        with self._namespace.read() as view:
            known, rules = tools.known_tools(view), list(rules_in_force(view, utc_now()))
        return self._store(self._long_term.writer.rules.rebound(rules, known)) if known else []

    def bind_quietly(self) -> None:
        """A failure is only logged: until this succeeds, the judge binds a new tool at each check."""
        try:
            for warning in self.bind():
                log.warning("%s", warning)
        except Error as error:
            log.warning("The rules were not bound to a new tool: %s", error)

    def compile(self, ids: Sequence[str] | None = None) -> list[str]:
        """As `MemoryManager.compile_rules`."""
        with self._namespace.read() as view:
            rules = list(rules_in_force(view, utc_now())) if ids is None else [_rule(view, id) for id in ids]
        return self._store(self._long_term.writer.rules.again(rules))

    def correct(self, action: object, rule_id: str, breaks: bool, authority: Authority | str) -> Rule:
        read, id, breaks = (
            read_action(action),
            checked("rule_id", rule_id, Name),
            checked("breaks", breaks, bool),
        )
        caller = self._long_term.caller(authority)

        def decide(draft: Draft) -> Memory:
            rule = _rule(draft, id)
            is_settled = any(
                key_of(read_action(each.action)) == key_of(read) for each in corrections_of(rule)
            )
            if is_settled or not breaks or caller.authority is Authority.TOOL:
                caller.require_right_to_weaken(rule)
            return draft.put(corrected(rule, read, breaks=breaks), action="correct")

        return rule_of(self._namespace.write(decide))

    def replay(self, rule_id: str, limit: int) -> list[Replayed]:
        with self._namespace.read() as view:
            rule = _rule(view, checked("rule_id", rule_id, Name))
        return replay(self._long_term.checker(), rule, checked("limit", limit, Count))

    def admit(
        self,
        action: Mapping[str, Any],
        session: str | None,
        function: Callable[..., Any] | None = None,
        *,
        call_id: str | None = None,
        narrative_state: NarrativeState | Mapping[str, Any] | None = None,
    ) -> Admission:
        """Check a call, and count it from now on. If another was counted meanwhile, it is checked again."""
        session, recorder = checked("session", session, Name | None), Recorder(self._namespace)
        extra = () if narrative_state is None else rules_in(narrative_state)
        if function is not None:
            self._meet(read_action(action).tool, function)
        while True:
            last, history, now = recorder.last_arrival(), RecordedHistory(self._namespace, session), utc_now()
            checker = self._long_term.checker()
            verdict = checker.check(action, now=now, extra_rules=extra, session=session, history=history)
            is_blocked = verdict.decision == "block"
            try:
                if is_blocked:
                    recorder.blocked(action, session, now, call_id)
                    return Admission(verdict)
                row = recorder.begin(action, session, now, last if history.was_read else None, call_id)
            except StoreError as error:
                if history.was_read and not is_blocked:  # it would slip under the next total
                    raise
                log.warning("A guarded call was not recorded: %s", error)
                return Admission(verdict)
            if row:
                return Admission(verdict, partial(_finish, recorder, row))

    def settle(self, session: str, results: Mapping[str, tuple[object, bool]]) -> None:
        """Give admitted calls their results, and whether they succeeded, by the framework's ids."""
        recorder = Recorder(self._namespace)
        for row in recorder.running(session):
            if row.call_id is not None and row.call_id in results:
                _finish(recorder, row, *results[row.call_id])

    def _meet(self, name: str, function: Callable[..., Any]) -> None:
        with self._namespace.read() as view:
            is_new = tools.number_of(view, name) is None
        if is_new and not self._namespace.read_only:
            try:
                tools.keep(self._namespace, [tools.declared(function).replace(name=name)], replace=False)
            except Error as error:
                log.warning("A guarded tool was not declared: %s", error)
            else:
                self.bind_quietly()

    def _store(self, found: Sequence[Understood]) -> list[str]:
        def decide(draft: Draft) -> None:
            for new, *_ in found:
                old, rule = draft.find(new.id), new.details.get("rule")
                is_same_rule = old and (old.text, old.memory_type) == (new.text, new.memory_type)
                if old and is_same_rule and rule and rule != old.details.get("rule"):
                    draft.put(old.replace(details=old.details | {"rule": rule}), action="compile")

        if found:
            self._namespace.write(decide)
        return list(dict.fromkeys(each.warning for each in found if each.warning))


def _rule(view: View, id: str) -> Memory:
    memory = view.get(id)
    if not is_rule(memory):
        raise InvalidInput(f"Memory {id} is not a rule. `rules()` lists those that are.")
    return memory


def _finish(recorder: Recorder, row: CallRow, result: object, ok: bool) -> None:
    """The call has had its effect, so its caller must get the result even if the disk is full."""
    try:
        recorder.finish(row, result, ok=ok)
    except StoreError as error:
        log.warning("A guarded call's result was not recorded: %s", error)
