"""Nodes for a graph whose state has `messages`, and may have `user_id` and `session_id`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage, ToolMessage, convert_to_messages
from langgraph.types import Command

from memory.agent_state import DEFAULT_SESSION
from memory.manager import MemoryManager
from memory.tiers.messages import is_blank

SIBLING_STOPPED = "Not run, because another call in the same step was stopped."


def recall_node(manager: MemoryManager, key: str = "long_term_memory") -> Callable[[Any], dict[str, str]]:
    """Puts the prompt context for the latest user message into `state[key]`."""

    def recall(state: Any) -> dict[str, str]:
        return {key: manager.get_context_for_agent(state)}

    return recall


def save_node(manager: MemoryManager) -> Callable[[Any], dict[str, Any]]:
    """Observes the latest user message and all that followed it. A message with an id is stored once."""

    def save(state: Any) -> dict[str, Any]:
        messages, session = (
            convert_to_messages(state["messages"]),
            str(state.get("session_id") or DEFAULT_SESSION),
        )
        asked = max((n for n, message in enumerate(messages) if isinstance(message, HumanMessage)), default=0)
        for message in messages[asked:]:
            if not is_blank(message):
                key = message.id and f"langgraph:{session}:{message.id}"
                fields = message.model_dump(exclude_none=True)
                _scoped(manager, state).observe(fields, session=session, idempotency_key=key)
        return {}

    return save


def guard_node(
    manager: MemoryManager, *, tools: str = "tools", agent: str = "agent", stop_on_warn: bool = False
) -> Callable[[Any], Command[Any]]:
    """Checks the last message's tool calls, and goes on to the node `tools`. It records them too.

    If one is blocked, none runs: each is answered with the reason, and the graph returns to `agent`.
    """
    stopping = ("block", "warn") if stop_on_warn else ("block",)

    def guard(state: Any) -> Command[Any]:
        messages = convert_to_messages(state["messages"])
        calls = messages[-1].tool_calls if isinstance(messages[-1], AIMessage) else []
        mem, narrative = _scoped(manager, state), state.get("narrative_state")
        session = str(state.get("session_id") or DEFAULT_SESSION)
        results = (each for each in messages if isinstance(each, ToolMessage))
        mem.rulebook.settle(
            session, {each.tool_call_id: (each.text, each.status != "error") for each in results}
        )
        admissions = [
            mem.rulebook.admit(call, session, call_id=call["id"], narrative_state=narrative) for call in calls
        ]
        verdicts = [each.verdict for each in admissions]
        violations = [violation.model_dump(mode="json") for each in verdicts for violation in each.violations]
        if not any(verdict.decision in stopping for verdict in verdicts):
            return Command(goto=tools, update={"coherence_violations": violations})
        for admission in admissions:
            admission.finish(SIBLING_STOPPED, False)
        refusals = [
            ToolMessage(
                f"Not run. {verdict.reasoning}" if verdict.decision in stopping else SIBLING_STOPPED,
                tool_call_id=call["id"],
                name=call["name"],
                status="error",
            )
            for call, verdict in zip(calls, verdicts, strict=True)
        ]
        return Command(goto=agent, update={"messages": refusals, "coherence_violations": violations})

    return guard


def _scoped(manager: MemoryManager, state: Any) -> MemoryManager:
    user = state.get("user_id")
    return manager if user is None else manager.scope(str(user))
