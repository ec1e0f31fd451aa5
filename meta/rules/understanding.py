"""Which memories are rules, and how each is checked."""

from __future__ import annotations

import re

from graph.records import Memory, MemoryType
from meta.authority import can_bind
from meta.rules.clauses import COMPILER_VERSION, CompiledRule
from meta.rules.compiler import MAX_CHARACTERS, MAX_SENTENCE, compile_rule
from meta.rules.matcher import Matcher
from meta.rules.words import DIET_CUES, LIMITS, SAFETY, stems

RULE_TYPES = (MemoryType.CONSTRAINT, MemoryType.COMMITMENT, MemoryType.PREFERENCE, MemoryType.IDENTITY)
FACT_TYPES = (MemoryType.FACT, MemoryType.CORRECTION)

_ORDER = re.compile(
    r"\b(?:never|must|cannot|may only|no (?:[\w'-]+ ){1,5}may|(?:not|only) (?:allowed|permitted))\b",
    re.IGNORECASE,
)
"""Each form has one of `ORDER_CUES`, by which the keyword index finds the fact."""
_INSTRUCTION = re.compile(r"\b(?:use|don['’]t|do not|stop|always|only|instead)\b", re.IGNORECASE)


def understand(memory: Memory) -> tuple[Memory, str | None]:
    """The memory with its compiled rule, and how that will be checked. Compiling runs no model."""
    if not is_rule(memory):
        return memory, None
    rule = compile_rule(memory.text).model_dump(mode="json", exclude_defaults=True)
    memory = memory.replace(details=memory.details | {"rule": rule | {"version": COMPILER_VERSION}})
    return memory, describe(memory)


def is_rule(memory: Memory) -> bool:
    """Whether a memory bears on actions: by its type, or as a fact about safety or limits."""
    if memory.memory_type in RULE_TYPES or memory.details.get("matcher"):
        return True
    if memory.memory_type not in FACT_TYPES or len(memory.text) > MAX_SENTENCE:
        return False
    if memory.memory_type == MemoryType.CORRECTION and _INSTRUCTION.search(memory.text):
        return True
    words = stems(memory.text)
    if words & (SAFETY | stems("vegan vegetarian")):
        return True
    if words & stems(DIET_CUES) and any(clause.kind == "hazard" for clause in compiled(memory).clauses):
        return True
    worded = words & LIMITS or _ORDER.search(memory.text)
    return bool(worded) and any(clause.kind != "statement" for clause in compiled(memory).clauses)


def is_hard(memory: Memory) -> bool:
    """Whether a sure breach blocks."""
    if memory.memory_type in FACT_TYPES:
        return bool(memory.details.get("matcher") or stems(memory.text) & SAFETY)
    return memory.memory_type in (MemoryType.CONSTRAINT, MemoryType.COMMITMENT)


def compiled(memory: Memory) -> CompiledRule:
    stored = memory.details.get("rule")
    if isinstance(stored, dict) and stored.get("version") == COMPILER_VERSION:
        return CompiledRule.model_validate(stored)
    return compile_rule(memory.text)


def matcher_of(memory: Memory) -> Matcher | None:
    stored = memory.details.get("matcher")
    return Matcher.model_validate(stored) if stored else None


def describe(memory: Memory) -> str:
    if not can_bind(memory):
        return "not enforced: it came from a tool"
    if matcher := matcher_of(memory):
        return f"matcher: {matcher.model_dump_json(exclude_defaults=True)}"
    cut = (
        f"; only its first {MAX_CHARACTERS:,} characters are read"
        if len(memory.text) > MAX_CHARACTERS
        else ""
    )
    return f"{compiled(memory)}{cut}"
