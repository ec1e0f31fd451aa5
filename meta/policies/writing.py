"""Compiling a rule's words, by the local writer or by a language model. It runs outside every lock."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Protocol

from graph.errors import ModelUnavailable
from graph.language.fitted.roles import as_question
from graph.namespace import Namespace
from graph.records import Memory, MemoryType
from graph.view import Draft
from meta.actions import words
from meta.actions.words import stems
from meta.authority import can_bind
from meta.conflicts.candidates import PROVISIONAL
from meta.policies.local import write_policy
from meta.policies.meaning import is_named, shares_a_word
from meta.policies.mending import confirmed, mended, with_relative_clauses
from meta.policies.policy import Policy
from meta.policies.reading import Clause, RuleReading, read_rule
from meta.policies.rules import FACT_TYPES, RULE_TYPES, CompiledRule, compiled_rule, own_policy
from meta.policies.tools import Tool, known_tools

LONGEST_FACT = 600
FACT_BINDS = 0.8
"""How sure the tagger must be to make a rule of a plain fact."""
ONLY_ADVICE = 0.8
"""How sure it must be to leave unjudged a rule that was stored by itself."""
DESCRIBES = 0.0015
"""The tagger is too sure of itself on documents. From this doubt, what seems advice is a description."""
TOOLS_ASKED, NEAR_TOOL, DOES_IT, DOES_ALIKE = 4, 0.15, 0.6, 0.2
"""How many of the nearest tools the judge is asked about for an act, from what cosine, and its thresholds."""
NEAR_FOR_LM = 0.2
"""From this nearness to a new tool, a language model writes a rule's policy again."""
TOOLS_SHOWN, MOST_FACTS, NEAR_FACT = 60, 12, 0.1


class Task(NamedTuple):
    """What a language model is given of one rule."""

    rule: Memory
    place: str
    facts: list[str]


class Written(NamedTuple):
    policy: Policy | None = None
    """None for advice."""
    failure: str = ""


class PolicyWriter(Protocol):
    def write_policies(
        self, tasks: Sequence[Task], tools: Sequence[Tool], namespaces: Sequence[Namespace]
    ) -> list[Written]: ...


class Understood(NamedTuple):
    memory: Memory
    warning: str = ""
    is_foreign: bool = False
    """It may be a rule, in a language that was not read."""


@dataclass(frozen=True)
class RuleWriter:
    namespace: Namespace
    lm: PolicyWriter | None = None
    shared: Sequence[Namespace] = ()

    def understand(
        self, memories: Sequence[Memory], places: Sequence[str | None], tools: Sequence[Tool] | None = None
    ) -> list[Understood]:
        """Each with its compiled rule, if it is one. Only a line of a document has a place."""
        if not any(map(may_be_rule, memories)):
            return list(map(Understood, memories))
        if tools is None:
            with self.namespace.read() as view:
                tools = known_tools(view)
        found = [self._locally(memory, place, tools) for memory, place in zip(memories, places, strict=True)]
        return self._by_lm(found, places, tools) if self.lm else found

    def again(self, rules: Sequence[Memory]) -> list[Understood]:
        """Stored rules, compiled afresh by the present writer."""
        return self.understand(rules, [rule.details.get("rule", {}).get("place") for rule in rules])

    def rebound(self, rules: Sequence[Memory], tools: Sequence[Tool]) -> list[Understood]:
        """Those of the rules that a tool which is new to them may bear on, written again for it."""
        found, for_lm = [], []
        for memory in rules:
            rule = None if own_policy(memory) else compiled_rule(memory)
            new = [tool for tool in tools if rule and tool.number > rule.tools_seen]
            if not (rule and new):
                continue
            if self.lm and rule.by_lm and max(self._nearness(memory.text, new)) >= NEAR_FOR_LM:
                for_lm.append(memory)
            elif rule.by_lm:
                seen = tools[-1].number if self.lm else rule.tools_seen
                found.append(Understood(with_rule(memory, rule.replace(tools_seen=seen))))
            elif rule.policy and rule.bound:
                found.append(Understood(with_rule(memory, self._bound(memory.text, rule, tools))))
        written = self.again(for_lm)
        return found + [
            each._replace(memory=old) if each.warning else each
            for old, each in zip(for_lm, written, strict=True)
        ]

    def in_draft(self, draft: Draft, memory: Memory) -> Memory:
        """For words or a type that only a draft reveals. The draft is deferred until they are compiled."""
        stored = memory.details.get("rule", {})
        bare = memory.replace(
            details={kind: value for kind, value in memory.details.items() if kind != "rule"}
        )
        key = ("rule", memory.text, memory.memory_type)
        if may_be_rule(bare) and key not in draft.prepared:
            place = stored.get("place")
            draft.defer(lambda: draft.prepared.update({key: self.understand([bare], [place])[0].memory}))
        rule = draft.prepared.get(key, bare).details.get("rule")
        return bare.replace(details=bare.details | {"rule": rule}) if rule else bare

    def type_of_line(self, memory: Memory, place: str) -> MemoryType:
        """In a document, the rule tagger decides what instructs. It has seen more of them than the reader."""
        try:
            reading = read_rule(self.namespace.models, memory.text, place)
        except ModelUnavailable:
            return memory.memory_type
        is_sure_advice = reading.kind == "advice" and reading.kinds["none"] < DESCRIBES
        given, is_instruction = memory.memory_type, reading.kind in ("rule", "soft") or is_sure_advice
        if (
            given in (MemoryType.COMMITMENT, MemoryType.IDENTITY, MemoryType.GOAL)
            or reading.kind == "foreign"
        ):
            return given
        if is_instruction:
            return MemoryType.CONSTRAINT if reading.kind == "rule" else MemoryType.PREFERENCE
        is_taste = given is MemoryType.PREFERENCE and reading.kinds["none"] < 0.5
        return MemoryType.FACT if given in RULE_TYPES and not is_taste else given

    def type_of_fact(self, memory: Memory) -> MemoryType:
        """What the reader took for a fact is a constraint if it plainly bans a command."""
        try:
            reading = read_rule(self.namespace.models, memory.text, "") if may_be_rule(memory) else None
        except ModelUnavailable:
            reading = None
        bans = reading and reading.kinds["rule"] >= 0.99 and any("cmd" in each for each in reading.clauses)
        return MemoryType.CONSTRAINT if bans else memory.memory_type

    def _locally(self, memory: Memory, place: str | None, tools: Sequence[Tool]) -> Understood:
        if not may_be_rule(memory):
            return Understood(memory)
        try:
            reading = read_rule(self.namespace.models, memory.text, place or "")
            if memory.memory_type in FACT_TYPES and not _binds_as_fact(memory, reading):
                return Understood(memory, is_foreign=reading.kind == "foreign" and not self.lm)
            rule = self._compiled(memory, reading, place, tools)
        except ModelUnavailable as error:
            is_lost = memory.memory_type in RULE_TYPES and not own_policy(memory)
            return Understood(
                memory, f"The rule was not compiled. Run `memory policy compile`: {error}" * is_lost
            )
        return Understood(with_rule(memory, rule))

    def _compiled(
        self, memory: Memory, reading: RuleReading, place: str | None, tools: Sequence[Tool]
    ) -> CompiledRule:
        rule = CompiledRule(
            kind=reading.kind, place=place, tools_seen=max((t.number for t in tools), default=0)
        )
        is_taste = place is None and memory.memory_type is MemoryType.PREFERENCE and _is_own(memory.text)
        is_sure = place is not None or reading.kinds["advice"] >= ONLY_ADVICE
        is_advice = reading.kind == "advice" and is_sure and not is_taste
        if reading.kind == "foreign" or (is_advice and memory.memory_type is not MemoryType.IDENTITY):
            return rule
        clauses = mended(reading.clauses * (reading.kind != "advice"), memory.text, reading.kind)
        clauses = with_relative_clauses(self.namespace.models, clauses, memory.text)
        if place is not None:
            clauses = confirmed(self.namespace.models, clauses, memory.text, place)
        elif is_taste:
            clauses.append({"act": []})  # whatever else it tests, the judge weighs it
        bound = self._bound(memory.text, rule.replace(clauses=clauses, tools_seen=0), tools)
        # Most lines of an instruction file are about code, of which the judge sees nothing.
        has_act = reading.kind == "rule" and any("act" in clause for clause in clauses)
        is_personal = reading.kind == "safety" or (
            reading.kind == "soft" and not _is_of_code(clauses, memory)
        )
        is_checked = place is None or has_act or is_personal or (bound.policy and bound.policy.blocks)
        return bound if is_checked else rule

    def _bound(self, text: str, rule: CompiledRule, tools: Sequence[Tool]) -> CompiledRule:
        """The judge is asked only about the tools that the rule has not met."""
        new = [tool for tool in tools if tool.number > rule.tools_seen]
        bound: dict[str, list[str]] = {}

        @cache
        def bind(act: str) -> list[str]:
            kept = set(rule.bound.get(act, ())) - {tool.name for tool in new}
            return bound.setdefault(act, sorted(kept.union(self._tools_for(new, act))))

        policy = write_policy(rule.clauses, text, bind, self.namespace.zone)
        return rule.replace(policy=policy, bound=bound, tools_seen=max((t.number for t in tools), default=0))

    def _tools_for(self, tools: Sequence[Tool], act: str) -> list[str]:
        """Those whose names say it. Failing that, the judge chooses, and prefers one that shares a word."""
        if named := [tool.name for tool in tools if is_named(tool.bare_call, act, ())]:
            return named
        nearness = self._nearness(act, tools) if tools else []
        ranked = sorted(range(len(tools)), key=lambda n: -nearness[n])[:TOOLS_ASKED]
        asked = [tools[n] for n in ranked if nearness[n] >= NEAR_TOOL]
        answers = self.namespace.models.judge_actions([(t.bare_call.text, as_question(act)) for t in asked])
        shares = {tool.name: does for tool, (_, does) in zip(asked, answers, strict=True)}
        alike = [t.name for t in asked if shares_a_word(t.bare_call, act) and shares[t.name] >= DOES_ALIKE]
        return alike or [name for name, share in shares.items() if share >= DOES_IT]

    def _nearness(self, text: str, tools: Sequence[Tool]) -> list[float]:
        """Each tool's cosine with a text, and more where their words overlap."""
        with self.namespace.read() as view:
            vectors = view.memo.setdefault("tool vectors", {})
        shown = [f"{tool.bare_call.text}. {tool.description[:200]}" for tool in tools]
        new = [each for each in shown if each not in vectors]
        vectors.update(zip(new, self.namespace.models.embed(new) if new else (), strict=True))
        vector, terms = self.namespace.models.embed_query(text), stems(text) - words.LIGHT
        return [
            float(vectors[each] @ vector) + 0.2 * bool(terms & tool.bare_call.verbs)
            for each, tool in zip(shown, tools, strict=True)
        ]

    def _by_lm(
        self, found: list[Understood], places: Sequence[str | None], tools: Sequence[Tool]
    ) -> list[Understood]:
        """It also sees a document's lines that were taken for facts, and may find a rule in one."""
        rules = {
            n: compiled_rule(memory) or CompiledRule(kind="none", place=place)
            for n, ((memory, *_), place) in enumerate(zip(found, places, strict=True))
            if can_bind(memory) and not own_policy(memory) and PROVISIONAL not in memory.details
            if "rule" in memory.details or (place is not None and may_be_rule(memory))
        }
        if not (rules and self.lm):
            return found
        tasks = [
            Task(found[n].memory, rule.place or "", self._facts(found[n].memory.text))
            for n, rule in rules.items()
        ]
        written = self.lm.write_policies(tasks, self._nearest(tasks, tools), [self.namespace, *self.shared])
        seen = max((tool.number for tool in tools), default=0)
        for (n, rule), (policy, failure) in zip(rules.items(), written, strict=True):
            memory = found[n].memory
            if failure:
                found[n] = Understood(memory, f"The local writer was used, because {failure}.")
            elif "rule" in memory.details or (policy and policy.blocks):
                found[n] = Understood(
                    with_rule(memory, rule.replace(policy=policy, by_lm=True, tools_seen=seen))
                )
        return found

    def _nearest(self, tasks: Sequence[Task], tools: Sequence[Tool]) -> list[Tool]:
        if len(tools) <= TOOLS_SHOWN:
            return list(tools)
        nearness = [
            max(each) for each in zip(*(self._nearness(t.rule.text, tools) for t in tasks), strict=True)
        ]
        return [tools[n] for n in sorted(sorted(range(len(tools)), key=lambda n: -nearness[n])[:TOOLS_SHOWN])]

    def _facts(self, text: str) -> list[str]:
        vector = self.namespace.models.embed_query(text)
        with self.namespace.read() as view:
            view.require_embedder()
            near = view.index.nearest(vector, MOST_FACTS, FACT_TYPES)
            found = view.many(id for id, cosine in near if cosine >= NEAR_FACT)
        return [memory.text for memory in sorted(found, key=lambda each: each.order) if can_bind(memory)]


def may_be_rule(memory: Memory) -> bool:
    is_short_fact = memory.memory_type in FACT_TYPES and len(memory.text) <= LONGEST_FACT
    return memory.memory_type in RULE_TYPES or (is_short_fact and "relation" not in memory.details)


def with_rule(memory: Memory, rule: CompiledRule) -> Memory:
    return memory.replace(details=memory.details | {"rule": rule.stored()})


def _is_own(text: str) -> bool:
    return not {"i", "my", "me"}.isdisjoint(re.findall(r"\w+", text.lower()))


def _is_of_code(clauses: Sequence[Clause], memory: Memory) -> bool:
    return "`" in memory.text or any("good" in clause for clause in clauses)


def _binds_as_fact(memory: Memory, reading: RuleReading) -> bool:
    """A fact that is only a taste binds if it names what to avoid, as a diet does."""
    soft = reading.kinds["soft"] * (bool(reading.clauses) or memory.memory_type is MemoryType.CORRECTION)
    return reading.kinds["rule"] + reading.kinds["safety"] + soft >= FACT_BINDS
