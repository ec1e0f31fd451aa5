"""The nodes, in real graphs."""

from typing import Any

from langchain_core.messages import AIMessage, ToolMessage
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode

from memory.integrations.langgraph import guard_node, recall_node, save_node


class State(MessagesState):
    user_id: str
    long_term_memory: str
    coherence_violations: list[Any]


def test_a_graph_recalls_saves_and_stops_a_tool_call_that_breaks_a_rule(mem):
    mem.scope("ana").remember("Never issue a refund over $200.", memory_type="constraint")
    refunded, amounts = [], iter([450, 150])

    def issue_refund(amount: int) -> str:
        """Refund a customer."""
        refunded.append(amount)
        return "Refunded."

    def agent(state):
        amount = next(amounts, None)
        calls = [{"name": "issue_refund", "args": {"amount": amount}, "id": f"c{amount}"}] if amount else []
        return {"messages": [AIMessage("" if calls else "Done.", tool_calls=calls)]}

    graph = StateGraph(State)
    graph.add_sequence([("recall", recall_node(mem)), ("agent", agent)])
    graph.add_node("guard", guard_node(mem))
    graph.add_node("tools", ToolNode([issue_refund]))
    graph.add_node("save", save_node(mem))
    graph.add_conditional_edges(
        "agent", lambda state: "guard" if state["messages"][-1].tool_calls else "save"
    )
    for source, target in ((START, "recall"), ("tools", "agent"), ("save", END)):
        graph.add_edge(source, target)
    state = graph.compile().invoke({"messages": [("user", "Refund my order, please.")], "user_id": "ana"})

    assert refunded == [150]
    assert "$200" in state["long_term_memory"]
    assert (
        "$200" in next(message for message in state["messages"] if isinstance(message, ToolMessage)).content
    )
    save_node(mem)(state)
    assert len(mem.scope("ana").list(memory_types="episode")) == len(state["messages"]) == 6
