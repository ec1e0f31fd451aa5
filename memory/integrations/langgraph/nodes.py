"""Nodes for a graph whose state has `messages`. Each run's user has a namespace, and its thread a session."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage, convert_to_messages
from langgraph.graph import MessagesState
from langgraph.types import Command

from graph.errors import InvalidInput
from memory.agent_state import context_of
from memory.house_rules import under_house_rules
from memory.manager import MemoryManager
from memory.rulebook import Rulebook
from memory.runs import Run
from memory.tiers.messages import is_blank
from meta.coherence.guarding import log_warning

SIBLING_STOPPED = "Not run, because another call in the same step was stopped."


class MemoryState(MessagesState, total=False):
    """`MessagesState`, with the keys that the nodes read and write."""

    user_id: str
    session_id: str
    long_term_memory: str
    coherence_violations: list[dict[str, Any]]


def recall_node(
    manager: MemoryManager, key: str = "long_term_memory", *, require_user: bool = False
) -> Callable[..., dict[str, str]]:
    """Puts the prompt context for the latest user message into `state[key]`.

    With `require_user`, a run that names no user raises, and doesn't use the manager's own namespace.
    """

    def recall(state: Any, runtime: Any = None) -> dict[str, str]:
        run = Run.of(state)
        # Only the graph passes `runtime`. A node of the program's that calls this uses the result itself.
        if runtime is not None and not _has_channel(run, key):
            raise InvalidInput(
                f"The graph's state has no key {key!r}, so LangGraph would drop what is recalled. "
                f"Add `{key}: str` to the state, or use memory.integrations.langgraph.MemoryState."
            )
        return {key: context_of(manager, _scoped(manager, run, require_user), run)}

    return recall


def save_node(manager: MemoryManager, *, require_user: bool = False) -> Callable[[Any], dict[str, Any]]:
    """Observes the user's latest messages and all that followed them. A message with an id is stored once."""

    def save(state: Any) -> dict[str, Any]:
        run = Run.of(state)
        mem, session = _scoped(manager, run, require_user), run.session
        for message in _latest_exchange(_messages(run)):
            if not is_blank(message):
                key = message.id and f"langgraph:{session}:{message.id}"
                mem.observe(message.model_dump(exclude_none=True), session=session, idempotency_key=key)
        return {}

    return save


def guard_node(
    manager: MemoryManager,
    *,
    tools: str = "tools",
    agent: str = "agent",
    stop_on_warn: bool = False,
    require_user: bool = False,
) -> Callable[[Any], Command[Any]]:
    """Checks the last message's tool calls, and goes on to the node `tools`. It records them too.

    If one is blocked, none runs: each is answered with the reason, and the graph returns to `agent`.
    """
    stopping = ("block", "warn") if stop_on_warn else ("block",)

    def guard(state: Any) -> Command[Any]:
        run = Run.of(state)
        messages, session, narrative = _messages(run), run.session, run.get("narrative_state")
        calls = messages[-1].tool_calls if messages and isinstance(messages[-1], AIMessage) else []
        user = _scoped(manager, run, require_user)
        rulebook = Rulebook(under_house_rules(manager.long_term, user.long_term))
        results = (each for each in messages if isinstance(each, ToolMessage))
        rulebook.settle(session, {each.tool_call_id: (each.text, each.status != "error") for each in results})
        admissions = [
            rulebook.admit(call, session, call_id=call["id"], narrative_state=narrative) for call in calls
        ]
        verdicts = [each.verdict for each in admissions]
        violations = [violation.model_dump(mode="json") for each in verdicts for violation in each.violations]
        if not any(verdict.decision in stopping for verdict in verdicts):
            for verdict in verdicts:
                if verdict.decision == "warn":  # the state may have no key for its violations
                    log_warning(verdict)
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


def _scoped(manager: MemoryManager, run: Run, require_user: bool) -> MemoryManager:
    user = run.user
    if user is None and require_user:
        raise InvalidInput(
            "The run names no user. Give `user_id` in its context, in its config's `configurable`, "
            "or in a state that declares that key."
        )
    return manager if user is None else manager.scope(user)


def _messages(run: Run) -> list[BaseMessage]:
    messages = run.get("messages")
    if not isinstance(messages, list | tuple):
        raise InvalidInput("state: needs a list of `messages`. Add that key, as MessagesState has it.")
    return convert_to_messages(messages)


def _latest_exchange(messages: list[BaseMessage]) -> list[BaseMessage]:
    """A run may begin with several messages from the user."""
    asking = [isinstance(message, HumanMessage) for message in messages]
    starts = (n for n, asks in enumerate(asking) if asks and not (n and asking[n - 1]))
    return messages[max(starts, default=0) :]


def _has_channel(run: Run, key: str) -> bool:
    """A key that is not yet set is missing from the state too, so this asks the graph's own reader."""
    try:
        if read := run.configurable.get("__pregel_read"):
            read(key, False)
    except KeyError:
        return False
    return True
