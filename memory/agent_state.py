"""The agent-state interface: `context` and `observe` for a state that LangGraph carries."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Protocol, TypedDict

from pydantic import BaseModel

from graph.validation import MAX_TEXT_CHARACTERS
from memory.house_rules import house_rules
from memory.runs import Run
from memory.tiers.cache import CachedMemory
from memory.tiers.context import ContextRequest, build_context
from memory.tiers.long_term import LongTermMemory
from memory.tiers.messages import is_blank, turns_of
from memory.tiers.short_term import ShortTermMemory
from meta.narrative import NarrativeState, rules_in

_REPLY_KEYS = ("content", "response", "output", "answer", "reply", "text", "message", "result")


class AgentState(TypedDict, total=False):
    """What a graph of agents passes along. Any key may be missing."""

    messages: list[Any]
    """The latest user message among them is what `get_context_for_agent` recalls for."""
    session_id: str
    user_id: str
    """Picks the namespace. The manager's own constraints, commitments and identity still apply."""
    turn_count: int
    conversation_history: list[Any]
    working_memory: dict[str, Any]
    agent_outputs: Any
    memory_importance_scores: Any
    last_consolidation_turn: int
    narrative_state: NarrativeState
    """Its rules and goals are shown beside the stored ones."""
    coherence_violations: list[Any]
    meta_reasoning: Any
    long_term_memory: Any


class AgentMemory(Protocol):
    """What the agent-state interface needs of a `MemoryManager`."""

    long_term: LongTermMemory
    cached: CachedMemory

    @property
    def short_term(self) -> ShortTermMemory: ...

    def scope(self, namespace: str) -> AgentMemory: ...

    def observe(self, message: Mapping[str, Any], *, session: str) -> object: ...


def context_for(manager: AgentMemory, state: object, include_historical: bool = True) -> str:
    """Without `include_historical`: only rules, goals, the profile and this session's recent turns."""
    run = Run.of(state)
    return context_of(manager, _scoped(manager, run), run, include_historical)


def context_of(manager: AgentMemory, mem: AgentMemory, run: Run, include_historical: bool = True) -> str:
    """The context of a user's `mem`, with the rules of the `manager` that it is a scope of."""
    narrative = run.get("narrative_state")
    query = _latest_question(run) if include_historical else None
    return build_context(
        mem.long_term,
        mem.short_term,
        mem.cached,
        ContextRequest.of(query=query, session=run.session),
        extra_rules=[
            *house_rules(manager.long_term, mem.long_term),
            *(() if narrative is None else rules_in(narrative)),
        ],
        general=bool(include_historical),
    )


def save_interaction(
    manager: AgentMemory, state: object, message: object, agent_result: object = None
) -> None:
    """Observe a message and the agent's reply. The state is left as it is."""
    run = Run.of(state)
    mem = _scoped(manager, run)
    said = [_as_message(message, "user"), *_replies(agent_result)]
    for each in said:  # so that a bad reply doesn't leave half of the exchange stored
        turns_of(each)
    for each in said:
        mem.observe(each, session=run.session)


def _scoped(manager: AgentMemory, run: Run) -> AgentMemory:
    """A node that calls this on a scope has read the config itself, and may name its namespaces otherwise."""
    is_scope = manager.long_term.namespace.name != manager.long_term.settings.namespace
    user = run.get("user_id") if is_scope else run.user
    return manager if user is None else manager.scope(str(user))


def _as_message(entry: object, role: str) -> Any:
    """LangGraph also takes a bare text, or a pair of role and text, as a message."""
    match entry:
        case str():
            return {"role": role, "content": entry}
        case (str() as speaker, content):
            return {"role": speaker, "content": content}
        case Mapping() if "role" not in entry and "type" not in entry:
            return {**entry, "role": role}
    return entry


def _latest_question(run: Run) -> str | None:
    entries = run.get("messages") or run.get("conversation_history") or []
    for entry in reversed(entries if isinstance(entries, list | tuple) else [entries]):
        message = _as_message(entry, "user")
        for turn in [] if is_blank(message) else turns_of(message):
            if turn.role == "user":
                return turn.text[-MAX_TEXT_CHARACTERS:]
    return None


def _replies(result: object) -> list[Any]:
    """The messages in an agent's result. Whatever role they claim, none has the user's authority."""
    if isinstance(result, BaseModel):
        result = result.model_dump(exclude_none=True)
    if not result:
        return []
    if isinstance(result, list | tuple):
        return _after_the_question([_as_message(entry, "assistant") for entry in result])
    if not isinstance(result, Mapping):
        return _after_the_question([{"role": "assistant", "content": str(result)}])
    if result.keys() >= {"role", "content"} or result.get("tool_calls"):
        return _after_the_question([{"role": "assistant", **result}])
    for key in (*_REPLY_KEYS, "messages"):
        if key in result and (result[key] or len(result) == 1):
            return _replies(result[key])
    # A result of the program's own design is kept whole, as the data that it is.
    return [{"role": "tool", "name": "agent", "content": dict(result)}]


def _after_the_question(messages: list[Any]) -> list[Any]:
    """A graph's result repeats the whole conversation. What is new follows its last user message."""
    replies: list[Any] = []
    for message in reversed([each for each in messages if not is_blank(each)]):
        if any(turn.role == "user" for turn in turns_of(message)):
            break
        replies.insert(0, message)
    return replies
